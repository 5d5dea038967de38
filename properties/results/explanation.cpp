#include "properties/results/explanation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/exact/distribution.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/extensions/evaluation.hpp"
#include "properties/results/brief_literal.hpp"
#include "properties/results/missing_hypothesis.hpp"
#include "properties/results/root_text.hpp"
#include "properties/results/strategy_text.hpp"
#include "properties/results/value_format.hpp"
#include "properties/sampling/exact_point.hpp"

namespace trilemma {
namespace {

constexpr std::size_t max_explained_entries = 60;
constexpr std::size_t max_definitions = 8;
constexpr std::int64_t trace_steps = 20'000'000'000;
/// A definition that the verdict did not use may cost far more steps than the certificate.
constexpr std::int64_t definition_steps = 200'000'000;

/// A certificate has only the precision that decides it, which may give too few digits to display.
InstanceProof increase_precision(InstanceProof proof) {
  proof.bits = proof.bits + 40;
  return proof;
}

Explanation make_witness_explanation(const Claim& claim, const InstanceProof& proof) {
  Explanation explanation{.values = proof.witness};
  for (std::size_t k = 0; k < proof.index_sizes.size(); ++k) {
    explanation.witness.push_back(
        {fmt::format("size({})", claim.index_sets[k].name), std::to_string(proof.index_sizes[k])});
  }
  for (const Assignment& value : format_instance(proof.witness))
    (proof.is_unbounded(value.name) ? explanation.unbounded : explanation.witness).push_back(value);
  if (proof.root) mark_approximate_values(*proof.root, explanation.witness);
  return explanation;
}

/// Builds an explanation incrementally, so that OutOfBudget leaves a partial one.
class Explainer {
 public:
  Explainer(const Verified& verified, Budget& budget, Explanation& result)
      : claim_(verified.get_claim()),
        graph_(claim_.graph),
        proof_(verified.certificate().instance),
        interpreter_(load_instance(claim_, increase_precision(proof_), budget)),
        result_(result) {}

  void describe_pinned() {
    for (const Variable& variable : claim_.variables) {
      if (!variable.pinned) continue;
      add_definition(variable.name, variable.node);
      const Value& value = interpreter_.evaluate_node(variable.node);
      if (is_exact(value))
        result_.values.push_back(
            search::make_witness_value(claim_, variable, value, proof_.states));
    }
  }

  void describe_definitions(NodeId conclusion) {
    std::vector<NodeId> roots{conclusion};
    for (const Statement& hypothesis : claim_.hypotheses) roots.push_back(hypothesis.formula);
    const std::vector<bool> is_reachable = find_reachable_nodes(graph_, roots);
    for (const NamedNode& definition : claim_.definitions) {
      const Type type = graph_[definition.node].type;
      if (is_reachable[definition.node] && type != Type::loop && type != Type::formula)
        add_definition(definition.name, definition.node);
    }
  }

  /// Descends from formula `id`, which evaluates to `truth_value`, to the subformula that decides
  /// it.
  void trace_formula(NodeId id, bool truth_value) {
    const Node& node = graph_[id];
    const auto has_truth_value = [&](NodeId operand) {
      return truth_value ? interpreter_.evaluate_formula(operand).is_true()
                         : interpreter_.evaluate_formula(operand).is_false();
    };
    if (claim_.prelude_calls.contains(id)) return describe_truth_value(id, truth_value);
    if (is_comparison(node.op)) return describe_comparison(id, truth_value);
    // `exists t` is a negated `forall t`, which has no text of its own.
    if (node.op == Op::negation && !truth_value && graph_[node.args[0]].op == Op::forall_round)
      return describe_truth_value(id, truth_value);
    if (node.op == Op::negation) return trace_formula(node.args[0], !truth_value);
    if (node.op == Op::choose)
      return trace_formula(node.args[interpreter_.evaluate_formula(node.args[0]).is_true() ? 1 : 2],
                           truth_value);
    if (node.op == Op::conjunction || node.op == Op::disjunction) {
      const bool first_decides =
          (node.op == Op::disjunction) == truth_value && has_truth_value(node.args[0]);
      return trace_formula(node.args[first_decides ? 0 : 1], truth_value);
    }
    if (node.op == Op::decays && !truth_value) return describe_decay_failure(id);
    const bool existential = node.op == Op::exists_state || node.op == Op::exists_range;
    if (is_quantifier(node.op) && existential == truth_value &&
        bind_first_match(node, [&] { return has_truth_value(node.args.back()); })) {
      return trace_formula(node.args.back(), truth_value);
    }
    describe_truth_value(id, truth_value);
  }

  /// Descends from the undefined term `id` to its smallest undefined subterm.
  void trace_undefined(NodeId id) {
    const Node& node = graph_[id];
    const bool binds_variable = is_quantifier(node.op) || node.op == Op::filter ||
                                node.op == Op::tabulate || has_category(node.op, OpCategory::fold);
    if (node.op == Op::choose && !is_undefined(node.args[0])) {
      return trace_undefined(
          node.args[interpreter_.evaluate_formula(node.args[0]).is_true() ? 1 : 2]);
    }
    for (std::size_t i = 0;
         i < node.args.size() && !claim_.prelude_calls.contains(id) && !is_opaque(node.op); ++i) {
      const NodeId operand = node.args[i];
      const auto is_operand_undefined = [&] { return is_undefined(operand); };
      if (binds_variable && i + 1 == node.args.size() ? bind_first_match(node, is_operand_undefined)
                                                      : is_operand_undefined())
        return trace_undefined(operand);
    }
    result_.lines.push_back(fmt::format("{} has no value", get_source_text(id)));
    for (const NodeId operand : is_pointwise(node.op) ? node.args : std::vector<NodeId>()) {
      if (graph_[operand].op != Op::literal && graph_[operand].op != Op::variable)
        result_.lines.push_back(
            fmt::format("{} = {}", get_source_text(operand), format_node_value(operand)));
    }
  }

 private:
  [[nodiscard]] std::string get_source_text(NodeId id) const {
    const auto found = claim_.source_text.find(id);
    return found != claim_.source_text.end() ? found->second : "a part of a built-in function";
  }

  std::string format_node_value(NodeId id, int digits = 4) {
    return format_value(interpreter_.evaluate_node(id), graph_[id].type, digits);
  }

  void add_definition(const std::string& name, NodeId id) {
    if (result_.definitions.size() < max_definitions)
      result_.definitions.push_back({name, format_node_value(id)});
  }

  bool is_undefined(NodeId id) {
    if (graph_[id].type == Type::loop) return false;
    const Value& value = interpreter_.evaluate_node(id);
    if (const auto* truth = std::get_if<Truth>(&value)) return truth->is_undefined();
    if (const auto* set = std::get_if<StateSet>(&value)) return set->definedness.is_undefined();
    if (const auto* number = std::get_if<Real>(&value)) return number->is_undefined();
    return std::ranges::any_of(std::get<Function>(value), &Real::is_undefined);
  }

  /// Binds the variable of `node` to the first value that satisfies `predicate`.
  template <typename Predicate>
  bool bind_first_match(const Node& node, Predicate predicate) {
    const bool over_integers = get_operation(node.op).bound_slots == BoundSlots::one_integer;
    long first = 0;
    const Node& domain = node.args.size() == 2 ? graph_[node.args[0]] : node;
    long last = over_integers ? proof_.horizon
                              : static_cast<long>(interpreter_.get_domain_size(domain)) - 1;
    if (over_integers && node.op != Op::forall_round) {
      first = ceil(interpreter_.evaluate_number(node.args[0])).to_long().value_or(0);
      last = floor(interpreter_.evaluate_number(node.args[1])).to_long().value_or(-1);
    }
    for (long k = first; k <= last; ++k) {
      if (node.args.size() == 2 &&
          !interpreter_.evaluate_set(node.args[0]).members[static_cast<std::size_t>(k)])
        continue;
      interpreter_.bind_slot(node.slot, Real(k));
      if (!predicate()) continue;
      result_.site.bindings.emplace_back(static_cast<NodeId>(&node - graph_.nodes.data()), k);
      result_.quantifier_values.push_back(
          {graph_.slot_names[node.slot],
           over_integers ? std::to_string(k)
                         : format_element(graph_, domain.domain, static_cast<std::size_t>(k))});
      return true;
    }
    return false;
  }

  void describe_truth_value(NodeId id, bool truth_value) {
    result_.lines.push_back(fmt::format("{} is {}", get_source_text(id), truth_value));
  }

  void describe_decay_failure(NodeId id) {
    const Node& node = graph_[id];
    result_.site.formula = id;
    const std::string loop = graph_.slot_names[graph_[node.args[0]].slot];
    const Function& limit = interpreter_.find_loop_fact(node.args[0])->limit;
    describe_truth_value(id, false);
    result_.lines.push_back(
        propagate_missing_value(limit)
            ? fmt::format("{}[t] keeps more mass there than any geometric bound allows", loop)
            : fmt::format("limit({}) = {}, and the set is {}", loop,
                          format_value(limit, Type::function), format_node_value(node.args[1])));
  }

  void describe_comparison(NodeId id, bool truth_value) {
    const Node& node = graph_[id];
    result_.site.formula = id;
    const auto source_sides = claim_.comparison_side_texts.find(id);
    auto [left, right] =
        source_sides != claim_.comparison_side_texts.end()
            ? source_sides->second
            : std::pair(get_source_text(node.args[0]), get_source_text(node.args[1]));
    // The graph has A <= B as A - B == empty, and its sides are those of that equation.
    const Node& first = graph_[node.args[0]];
    if (first.op == Op::set_subtract && graph_[node.args[1]].op == Op::no_states &&
        left != get_source_text(node.args[0]) && right != get_source_text(node.args[0])) {
      left = fmt::format("the part of {} outside {}", get_source_text(first.args[0]),
                         get_source_text(first.args[1]));
      right = "empty";
    }
    Type type = graph_[node.args[0]].type;
    Value a = interpreter_.evaluate_node(node.args[0]);
    Value b = interpreter_.evaluate_node(node.args[1]);
    for (std::size_t x = 0; type == Type::function && !truth_value && node.op != Op::equal &&
                            x < interpreter_.get_domain_size(node);
         ++x) {
      const Real u = std::get<Function>(a)[x];
      const Real v = std::get<Function>(b)[x];
      if (!(node.op == Op::less ? less(u, v) : less_equal(u, v)).is_false()) continue;
      result_.quantifier_values.push_back({"", format_element(graph_, node.domain, x)});
      result_.site.state = x;
      std::tie(a, b, type) = std::tuple(u, v, Type::number);
    }
    const int digits = count_distinguishing_digits(a, b);
    const auto make_side = [&](const std::string& text, NodeId term, const Value& value) {
      return Assignment{text, graph_[term].op == Op::literal
                                  ? graph_[term].text
                                  : format_comparison_side(value, type, digits)};
    };
    result_.sides = {make_side(left, node.args[0], a), make_side(right, node.args[1], b)};
    // The graph has only < and <=, so the operands of a > b are swapped back to source order.
    const bool is_swapped =
        !get_source_text(id).starts_with(left) && get_source_text(id).starts_with(right);
    if (is_swapped) std::swap(result_.sides[0], result_.sides[1]);
    const bool first_is_less = (node.op == Op::less) != is_swapped;
    const std::string relation =
        node.op == Op::equal
            ? (truth_value ? "equals" : "differs from")
            : fmt::format("is {}{}", (node.op == Op::less) == truth_value ? "" : "not ",
                          first_is_less ? "below" : "above");
    const auto format_side = [](const Assignment& make_side) {
      return make_side.value.starts_with(make_side.name) &&
                     (make_side.value == make_side.name ||
                      make_side.value[make_side.name.size()] == ' ')
                 ? make_side.value
                 : make_side.name + " = " + make_side.value;
    };
    result_.lines.push_back(format_side(result_.sides[0]));
    result_.lines.push_back(fmt::format("{} {}", relation, format_side(result_.sides[1])));
  }

  const Claim& claim_;
  const Graph& graph_;
  const InstanceProof& proof_;
  Interpreter interpreter_;
  Explanation& result_;
};

}  // namespace

std::vector<Assignment> format_instance(const std::vector<WitnessValue>& values) {
  std::vector<Assignment> assignments;
  assignments.reserve(values.size());
  for (const WitnessValue& value : values) {
    if (value.member_count > 0) {
      std::vector<std::string> members;
      for (const std::vector<std::string>& member : split_members(value))
        members.push_back(format_function_literal(member, max_explained_entries));
      assignments.push_back({value.name, format_list(members, max_explained_entries)});
      continue;
    }
    assignments.push_back(
        {value.name, value.is_function
                         ? format_function_literal(value.entries, max_explained_entries)
                         : abbreviate_literal(value.entries.at(0))});
  }
  return assignments;
}

Explanation explain_failure(const Verified& verified, Budget::Clock::time_point deadline) {
  const NumericEnvironment environment;
  // Ctrl-C should still print what was found.
  const auto make_budget =
      [end = std::max(deadline, Budget::Clock::now() + grace_period)](std::int64_t steps) {
        return Budget(steps, end, Budget::Interrupts::ignored);
      };
  const NodeId conclusion =
      verified.get_claim().conclusions.at(verified.certificate().show).formula;
  Explanation explanation =
      make_witness_explanation(verified.get_claim(), verified.certificate().instance);
  try {
    Budget budget = make_budget(trace_steps);
    if (verified.certificate().strategy) {
      explain_strategy(verified, budget, explanation);
      return explanation;
    }
    Explainer explainer(verified, budget, explanation);
    explainer.describe_pinned();
    verified.finding() == Finding::undefined ? explainer.trace_undefined(conclusion)
                                             : explainer.trace_formula(conclusion, false);
    if (verified.finding() == Finding::undefined)
      explanation.suggestion = suggest_hypothesis(verified, budget);
    budget = make_budget(definition_steps);
    explainer.describe_definitions(conclusion);
  } catch (const OutOfBudget&) {
    // The verdict is unaffected; the explanation is truncated.
  }
  if (const auto& root = verified.certificate().instance.root)
    explanation.lines.push_back(describe_root(*root));
  return explanation;
}

}  // namespace trilemma
