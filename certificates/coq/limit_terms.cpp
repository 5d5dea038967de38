#include "certificates/coq/limit_terms.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/language/system.hpp"

namespace trilemma::coq {
namespace {

bool is_natural_literal(const Node& node) {
  return node.op == Op::literal && node.text.find_first_not_of("0123456789") == std::string::npos;
}

/// As the tactic by_affine_form.
bool is_affine(const Graph& graph, NodeId id, Slot slot) {
  const Node& node = graph[id];
  if (!node.depends_on(slot) || node.op == Op::variable) return true;
  const auto is_fixed = [&](std::size_t i) { return !graph[node.args[i]].depends_on(slot); };
  return (is_one_of(node.op, {Op::negate, Op::add, Op::subtract}) ||
          (node.op == Op::multiply && (is_fixed(0) || is_fixed(1))) ||
          (node.op == Op::divide && is_fixed(1))) &&
         std::ranges::all_of(node.args, [&](NodeId arg) { return is_affine(graph, arg, slot); });
}

class LimitWriter {
 public:
  LimitWriter(const Claim& claim, Slot index, const FixedTermWriter& writer)
      : claim_(claim), graph_(claim.graph), index_(index), writer_(writer) {}

  [[nodiscard]] CoqTerm apply_rule(std::string_view name,
                                   const std::vector<CoqTerm>& arguments) const {
    return make_application(fmt::format("{}.{}", is_calculation() ? "Limits" : "LimitForms", name),
                            arguments);
  }

  [[nodiscard]] CoqTerm write_varying(NodeId id) const {
    const Node& node = graph_[id];
    if (!is_varying(id)) {
      return apply_rule(node.type == Type::number ? "fixed_number" : "fixed_function",
                        {writer_.write_term(id)});
    }
    if (node.domain != 0) reject("of a function on an index set");
    if (node.op == Op::variable) reject("of a term that reads the index other than as a round");
    if (node.op == Op::constant) return apply_rule("constant_limit", {write_varying(node.args[0])});
    if (node.op == Op::round && !is_varying(node.args[0]))
      return apply_rule("round_limit", {write_shift(node), writer_.write_term(node.args[0])});
    if (node.op == Op::term)
      return apply_rule("term_limit", {write_shift(node), write_sequence(node)});
    if (is_increment(graph_, node, index_)) {
      const Node& first = graph_[node.args[0]];
      return apply_rule("increment_limit", {write_shift(first), write_shift(graph_[node.args[1]]),
                                            write_sequence(first)});
    }
    if (is_pointwise(node.op)) return write_arithmetic(node);
    if (node.op == Op::expectation) return write_expectation(node);
    if (!is_one_of(node.op, {Op::at, Op::sum_over, Op::min_over, Op::max_over}) ||
        is_varying(node.args[1]))
      reject_operation(node);
    return apply_rule(get_definition_name(claim_, node) + "_limit",
                      {write_varying(node.args[0]), writer_.write_term(node.args[1])});
  }

 private:
  [[nodiscard]] bool is_calculation() const { return writer_.dialect == Dialect::proof; }
  [[nodiscard]] bool is_varying(NodeId id) const { return graph_[id].depends_on(index_); }

  [[noreturn]] static void reject(std::string_view description) {
    throw NotExportable(fmt::format("the theory has no rule for a limit {}", description));
  }

  [[noreturn]] void reject_operation(const Node& node) const {
    reject(fmt::format("through {}", node.op >= Op::pi     ? describe_extended_form(node)
                                     : node.op == Op::list ? "a list"
                                                           : get_definition_name(claim_, node)));
  }

  /// The proof that the round of `read` is the index plus a constant.
  [[nodiscard]] CoqTerm write_shift(const Node& read) const {
    const Node& round = graph_[read.args[1]];
    const bool is_shifted = round.op == Op::add && is_natural_literal(graph_[round.args[1]]);
    const Node& index = is_shifted ? graph_[round.args[0]] : round;
    if (index.op != Op::variable || index.slot != index_)
      reject("in which a round is not the index plus a numeral");
    return is_shifted
               ? make_application("Convergence.shift_by", {{graph_[round.args[1]].text + "%N"}})
               : CoqTerm{"Convergence.no_shift"};
  }

  [[nodiscard]] CoqTerm write_sequence(const Node& term) const {
    const NodeId system = graph_[term.args[0]].args[0];
    const SystemView view(graph_, system);
    if (!is_calculation() || term.type != Type::number || view.get_size() != 1 ||
        view.has_sample(0) || is_varying(system) || !view.is_autonomous() ||
        !is_affine(graph_, view.get_step(0), view.get_value_slot(0)))
      reject("of a sequence, unless it is of numbers, with a fixed affine step");
    std::vector<CoqTerm> arguments = writer_.write_system(system);
    arguments.push_back({"ltac:(Limits.by_affine_form)"});
    return apply_rule("affine_sequence", arguments);
  }

  [[nodiscard]] CoqTerm write_arithmetic(const Node& node) const {
    const std::string_view lifting = node.type == Type::number ? "scalar" : "pointwise";
    if (node.op == Op::power && is_natural_literal(graph_[node.args[1]])) {
      return apply_rule(fmt::format("{}_power_limit", lifting),
                        {{graph_[node.args[1]].text + "%N"}, write_varying(node.args[0])});
    }
    if (!is_one_of(node.op, {Op::negate, Op::add, Op::subtract, Op::multiply, Op::divide, Op::exp,
                             Op::log, Op::abs, Op::min, Op::max}))
      reject_operation(node);
    const std::string name = get_definition_name(claim_, node);
    std::vector<CoqTerm> arguments{{name + (is_calculation() ? "_ok" : "_form")},
                                   {fmt::format("Convergence.{}_continuous", name)}};
    arguments.reserve(2 + node.args.size());
    for (const NodeId operand : node.args) {
      arguments.push_back(graph_[operand].type == node.type
                              ? write_varying(operand)
                              : apply_rule("constant_limit", {write_varying(operand)}));
    }
    return apply_rule(fmt::format("{}{}_limit", lifting, node.args.size()), arguments);
  }

  [[nodiscard]] CoqTerm write_expectation(const Node& node) const {
    const NodeId masses = get_coq_operands(claim_, node)[0];
    if (!is_varying(masses))
      return apply_rule("E_limit", {writer_.write_term(masses), write_varying(node.args[1])});
    const Node& round = graph_[masses];
    if (round.op != Op::round || is_varying(round.args[0]))
      reject("of an expectation under a distribution that is neither fixed nor a round");
    return apply_rule("round_expectation_limit",
                      {write_shift(round),
                       writer_.write_loop(round.args[0]),
                       {is_calculation() ? "(Convergence.loop_is_loop _ _)"
                                         : "(fun _ _ => Convergence.loop_is_loop _ _)"},
                       write_varying(node.args[1])});
  }

  const Claim& claim_;
  const Graph& graph_;
  Slot index_;
  const FixedTermWriter& writer_;
};

}  // namespace

bool is_index_limit(const Node& node) {
  return has_category(node.op, OpCategory::asymptotic) && node.op != Op::eventually;
}

bool is_increment(const Graph& graph, const Node& node, Slot index) {
  const auto is_varying_term = [&](NodeId id) {
    return graph[id].op == Op::term && graph[id].depends_on(index);
  };
  return node.op == Op::subtract && std::ranges::all_of(node.args, is_varying_term) &&
         graph[node.args[0]].args[0] == graph[node.args[1]].args[0];
}

CoqTerm write_index_limit(const Claim& claim, const Node& limit, const FixedTermWriter& writer) {
  const LimitWriter limit_writer(claim, limit.slot, writer);
  if (limit.op == Op::eventually) {
    const Node& body = claim.graph[limit.args[0]];
    if (!is_comparison(body.op) || claim.graph[body.args[0]].type != Type::number)
      throw NotExportable(
          "the theory calculates 'eventually' of rounds only for one comparison of numbers");
    const std::string relation = get_definition_name(claim, body);
    return limit_writer.apply_rule("compare_eventually",
                                   {{relation + "_ok"},
                                    {fmt::format("Limits.{}_order", relation)},
                                    limit_writer.write_varying(body.args[0]),
                                    limit_writer.write_varying(body.args[1])});
  }
  const CoqTerm form{fmt::format("Convergence.{}_approached", get_limit_name(limit.op))};
  const CoqTerm operand = limit_writer.write_varying(limit.args[0]);
  return limit_writer.apply_rule(limit.type == Type::number ? "take_limit" : "take_entry_limits",
                                 {form, operand});
}

}  // namespace trilemma::coq
