#include "properties/results/missing_hypothesis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <vector>

#include "core/exact/distribution.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/language/input_error.hpp"
#include "core/language/limits.hpp"
#include "core/language/reader.hpp"
#include "properties/results/term_printer.hpp"

namespace trilemma {
namespace {

/// A formula as claim text, and the nodes that it mentions.
struct Condition {
  std::string text;
  std::vector<NodeId> terms;
};

/// The states at which the enclosing term reads a function.
struct StateDomain {
  /// Null for all states. Otherwise the `at`, reduction or expectation that reads the function.
  const Node* reader = nullptr;
  /// One of those states, at which the function has no value.
  std::optional<std::size_t> state;
};

/// Descends to an undefined operation whose operands have values, and returns the condition of its
/// domain under the quantifiers and guards that enclose it.
class ConditionFinder {
 public:
  ConditionFinder(const Verified& verified, Budget& budget)
      : claim_(verified.get_claim()),
        graph_(claim_.graph),
        interpreter_(load_instance(claim_, verified.certificate().instance, budget)),
        printer_(claim_) {}

  /// Returns nullopt unless node `id` is undefined in `domain` for a reason that a condition can
  /// exclude.
  std::optional<Condition> find_condition(NodeId id, StateDomain domain = {}) {
    const Node& node = graph_[id];
    if (node.type != Type::function) domain = {};
    if (!is_undefined(id, domain.state)) return std::nullopt;
    for (std::size_t x = 0; node.type == Type::function && !domain.state; ++x) {
      if (is_undefined(id, x)) domain.state = x;
    }
    if (const auto call = claim_.prelude_calls.find(id); call != claim_.prelude_calls.end()) {
      if (auto condition = describe_prelude_call(call->second)) return condition;
    }
    if (node.op == Op::choose && !is_undefined(node.args[0])) {
      const bool is_first = interpreter_.evaluate_formula(node.args[0]).is_true();
      return add_guard(node.args[0], is_first, find_condition(node.args[is_first ? 1 : 2], domain));
    }
    if (node.op == Op::disjunction && !is_undefined(node.args[0]))
      return add_guard(node.args[0], false, find_condition(node.args[1]));
    if (is_opaque(node.op) || has_category(node.op, OpCategory::fold)) return std::nullopt;
    const bool is_binder = get_operation(node.op).bound_slots != BoundSlots::none;
    for (std::size_t i = 0; i + (is_binder ? 1 : 0) < node.args.size(); ++i) {
      if (const auto operand_domain = find_undefined_domain(node, i, domain))
        return find_condition(node.args[i], *operand_domain);
    }
    if (is_binder) return search_binder(node, domain);
    return is_pointwise(node.op) ? describe_pointwise(node, domain) : describe_operation(node);
  }

 private:
  /// A function is tested at `state`, or at all states if that is null.
  bool is_undefined(NodeId id, std::optional<std::size_t> state = {}) {
    if (graph_[id].type == Type::loop) return false;
    const Value& value = interpreter_.evaluate_node(id);
    if (const auto* truth = std::get_if<Truth>(&value)) return truth->is_undefined();
    if (const auto* set = std::get_if<StateSet>(&value)) return set->definedness.is_undefined();
    if (const auto* number = std::get_if<Real>(&value)) return number->is_undefined();
    const auto& function = std::get<Function>(value);
    return state ? function.at(*state).is_undefined()
                 : std::ranges::any_of(function, &Real::is_undefined);
  }

  /// The states at which `node` reads its argument `index`, if that is undefined at one of them.
  std::optional<StateDomain> find_undefined_domain(const Node& node, std::size_t index,
                                                   const StateDomain& domain) {
    const NodeId operand = node.args[index];
    if (is_pointwise(node.op))
      return is_undefined(operand, domain.state) ? std::optional(domain) : std::nullopt;
    const bool is_partial_read =
        node.op == Op::expectation
            ? index == 1
            : index == 0 && (node.op == Op::at || has_category(node.op, OpCategory::reduction));
    if (!is_partial_read)
      return is_undefined(operand) ? std::optional(StateDomain{}) : std::nullopt;
    for (std::size_t x = 0; x < interpreter_.get_domain_size(node); ++x) {
      if (reads_state(node, x) && is_undefined(operand, x)) return StateDomain{&node, x};
    }
    return std::nullopt;
  }

  bool reads_state(const Node& reader, std::size_t x) {
    if (reader.op == Op::expectation)
      return less(0, interpreter_.evaluate_entry(reader.args[0], x)).is_true();
    if (reader.op == Op::at)
      return interpreter_.evaluate_number(reader.args[1]).to_long() == static_cast<long>(x);
    const StateSet& set = interpreter_.evaluate_set(reader.args[1]);
    return set.definedness.is_true() && set.members[x];
  }

  std::optional<Condition> search_binder(const Node& node, const StateDomain& domain) {
    const bool is_over_states = get_operation(node.op).bound_slots == BoundSlots::one_state;
    long first = node.op == Op::tabulate ? static_cast<long>(domain.state.value()) : 0;
    long last = is_over_states ? static_cast<long>(interpreter_.get_domain_size(node)) - 1
                               : interpreter_.get_settings().horizon;
    if (node.args.size() == 3) {
      first = ceil(interpreter_.evaluate_number(node.args[0])).to_long().value_or(0);
      last = floor(interpreter_.evaluate_number(node.args[1])).to_long().value_or(-1);
    }
    for (long k = first; k <= last; ++k) {
      if (node.args.size() == 2 &&
          !interpreter_.evaluate_set(node.args[0]).members[static_cast<std::size_t>(k)])
        continue;
      interpreter_.bind_slot(node.slot, Real(k));
      if (!is_undefined(node.args.back())) continue;
      auto condition = find_condition(node.args.back());
      const auto uses_variable = [&](NodeId term) { return graph_[term].depends_on(node.slot); };
      if (!condition || std::ranges::none_of(condition->terms, uses_variable)) return condition;
      condition->text = printer_.format_binder(node, "forall ") + ": " + condition->text;
      condition->terms.insert(condition->terms.end(), node.args.begin(), node.args.end() - 1);
      return condition;
    }
    return std::nullopt;
  }

  /// The condition is needed only where `guard` has the value `truth_value`.
  std::optional<Condition> add_guard(NodeId guard, bool truth_value,
                                     std::optional<Condition> condition) const {
    if (!condition) return condition;
    if (graph_[guard].op == Op::negation && !truth_value)
      return add_guard(graph_[guard].args[0], true, std::move(condition));
    const auto format_guard = [&] {
      return is_comparison(graph_[guard].op) ? printer_.format_side(guard)
                                             : printer_.format_operand(guard);
    };
    const bool is_compound = condition->text.starts_with("forall ") ||
                             condition->text.find(" implies ") != std::string::npos;
    condition->text = fmt::format("{} {} {}", format_guard(), truth_value ? "implies" : "or",
                                  is_compound ? "(" + condition->text + ")" : condition->text);
    condition->terms.push_back(guard);
    return condition;
  }

  /// The first undefined round is undefined because of the start or of one step.
  std::optional<Condition> search_loop(NodeId loop, long last_round) {
    const Node& node = graph_[loop];
    if (is_undefined(node.args[0])) return find_condition(node.args[0]);
    for (long t = 0; t < last_round; ++t) {
      if (!interpreter_.evaluate_round(loop, t + 1).front().is_undefined()) continue;
      interpreter_.bind_slot(node.slot, interpreter_.evaluate_round(loop, t));
      interpreter_.bind_slot(node.slot + 1, Real(t));
      printer_.substitute_slot(node.slot, fmt::format("{}[{}]", printer_.format_term(loop), t));
      printer_.substitute_slot(node.slot + 1, std::to_string(t));
      return find_condition(node.args[1]);
    }
    return std::nullopt;
  }

  /// Lowering normalises a distribution argument, which does not change its support.
  [[nodiscard]] NodeId skip_normalisation(NodeId id) const {
    return graph_[id].op == Op::normalize && !claim_.source_text.contains(id) &&
                   !claim_.prelude_calls.contains(id)
               ? graph_[id].args[0]
               : id;
  }

  bool is_normalisable(NodeId id) {
    return !propagate_missing_value(normalize(interpreter_.evaluate_function(id)));
  }

  std::optional<Condition> describe_prelude_call(const PreludeCall& call) {
    if (call.name == "KL" && is_normalisable(call.args[0]) && is_normalisable(call.args[1])) {
      return Condition{fmt::format("support({}) <= support({})", printer_.format_term(call.args[0]),
                                   printer_.format_term(call.args[1])),
                       call.args};
    }
    if (call.name == "condition" && is_normalisable(call.args[0]) && !is_undefined(call.args[1])) {
      // p(A | B) is rejected as ambiguous.
      const NodeId set = call.args[1];
      return Condition{fmt::format("{}({}) > 0", printer_.format_operand(call.args[0]),
                                   graph_[set].op == Op::unite ? printer_.format_operand(set)
                                                               : printer_.format_term(set)),
                       call.args};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string make_unused_name() const {
    const auto is_used = [&](const std::string& name) {
      return std::ranges::count(graph_.slot_names, name) > 0 ||
             std::ranges::count(claim_.definitions, name, &NamedNode::name) > 0;
    };
    std::string name = "x";
    for (int suffix = 1; is_used(name); ++suffix) name = fmt::format("x{}", suffix);
    return name;
  }

  /// Formats `pattern` with `operand`, which is taken at the states of `domain` if it is a
  /// function.
  [[nodiscard]] Condition quantify_over_states(std::string_view pattern, NodeId operand,
                                               const StateDomain& domain) const {
    std::vector<NodeId> operands{operand};
    if (graph_[operand].type != Type::function)
      return {fmt::format(fmt::runtime(pattern), printer_.format_side(operand)), operands};
    const Node* reader = domain.reader;
    const bool is_single_state = reader != nullptr && reader->op == Op::at;
    const std::string state =
        is_single_state ? printer_.format_term(reader->args[1]) : make_unused_name();
    const std::string text = fmt::format(
        fmt::runtime(pattern), fmt::format("{}({})", printer_.format_operand(operand), state));
    std::string set = "X";
    if (reader != nullptr) {
      const bool is_expectation = reader->op == Op::expectation;
      operands.push_back(is_expectation ? skip_normalisation(reader->args[0]) : reader->args[1]);
      set = is_expectation ? "support(" + printer_.format_term(operands.back()) + ")"
                           : printer_.format_side(operands.back());
    }
    return {is_single_state ? text : fmt::format("forall {} in {}: {}", state, set, text),
            operands};
  }

  std::optional<Condition> describe_pointwise(const Node& node, const StateDomain& domain) {
    const auto evaluate_operand = [&](std::size_t index) {
      return interpreter_.evaluate_entry(node.args[index], domain.state.value_or(0));
    };
    const auto require = [&](std::size_t index, std::string_view pattern) {
      return quantify_over_states(pattern, node.args[index], domain);
    };
    for (std::size_t i = 0; i < node.args.size(); ++i) {
      if (evaluate_operand(i).is_infinity()) return std::nullopt;
    }
    if (node.op == Op::divide) return require(1, "{0} != 0");
    if (node.op == Op::log) return require(0, "{0} > 0");
    if (node.op == Op::sqrt) return require(0, "{0} >= 0");
    if (node.op == Op::power) {
      const bool is_constant = graph_[node.args[1]].free_slots.empty();
      const Real exponent = evaluate_operand(1);
      if (is_constant && exponent.is_integer()) return require(0, "{0} != 0");
      return require(0, is_constant && less(0, exponent).is_true() ? "{0} >= 0" : "{0} > 0");
    }
    if (node.op != Op::binomial_cdf) return std::nullopt;
    const Real trial_count = evaluate_operand(0);
    if (less(trial_count, 0).is_true()) return require(0, "{0} >= 0");
    return equal(floor(trial_count), trial_count).is_false() ? require(0, "floor({0}) == {0}")
                                                             : require(1, "0 <= {0} <= 1");
  }

  /// An index or a pool size must be an integer that satisfies `range_pattern`.
  Condition describe_integer(NodeId id, std::string_view range_pattern) {
    const Real& value = interpreter_.evaluate_number(id);
    const bool is_fractional = equal(floor(value), value).is_false();
    return quantify_over_states(is_fractional ? "floor({0}) == {0}" : range_pattern, id, {});
  }

  std::optional<Condition> describe_operation(const Node& node) {
    if (has_category(node.op, OpCategory::reduction))
      return Condition{printer_.format_side(node.args[1]) + " != empty", {node.args[1]}};
    if (has_category(node.op, OpCategory::curation))
      return describe_integer(node.args[2], "{0} >= 1");
    if (node.op == Op::nth_state) return describe_integer(node.args[0], "1 <= {0} <= size(X)");
    if (node.op == Op::limit) return search_loop(node.args[0], 1);
    if (node.op == Op::round) {
      const long round = interpreter_.evaluate_number(node.args[1]).to_long().value_or(-1);
      return round < 0 ? describe_integer(node.args[1], "{0} >= 0")
                       : search_loop(node.args[0], std::min<long>(round, limits::max_rounds));
    }
    if (node.op != Op::normalize) return std::nullopt;
    const bool has_negative_entry =
        std::ranges::any_of(interpreter_.evaluate_function(node.args[0]),
                            [](const Real& entry) { return less(entry, 0).is_true(); });
    return Condition{fmt::format(fmt::runtime(has_negative_entry ? "min({}) >= 0" : "sum({}) > 0"),
                                 printer_.format_term(node.args[0])),
                     node.args};
  }

  const Claim& claim_;
  const Graph& graph_;
  Interpreter interpreter_;
  TermPrinter printer_;
};

}  // namespace

std::string suggest_hypothesis(const Verified& verified, Budget& budget) {
  const Certificate& certificate = verified.certificate();
  try {
    const auto condition =
        ConditionFinder(verified, budget)
            .find_condition(verified.get_claim().conclusions.at(certificate.show).formula);
    // A condition on constants alone is false at every instance.
    const auto is_constant = [&](NodeId id) {
      return verified.get_claim().graph[id].free_slots.empty();
    };
    if (!condition ||
        (!verified.get_claim().uses_states && std::ranges::all_of(condition->terms, is_constant)))
      return "";
    std::string line = "assume " + condition->text;
    const Claim amended = read_claim({"suggestion", certificate.source + "\n  " + line + "\n"});
    Interpreter interpreter = load_instance(amended, certificate.instance, budget);
    return check_hypotheses(interpreter, amended).truth.is_false() ? line : "";
  } catch (const InputError&) {
    // A name of the condition is hidden or out of scope at the end of the claim.
    return "";
  } catch (const Rejected&) {
    return "";
  } catch (const std::length_error&) {
    return "";
  }
}

}  // namespace trilemma
