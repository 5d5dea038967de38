#include "certificates/coq/step_shape.hpp"

#include <algorithm>

#include "certificates/coq/operations.hpp"
#include "core/exact/distribution.hpp"

namespace trilemma::coq {
namespace {

std::optional<StepShape> analyse_shape(const Claim& claim, Slot distribution_slot, NodeId id) {
  const auto is_loop_invariant = [&](NodeId operand) {
    return !claim.graph[operand].depends_on(distribution_slot) &&
           !claim.graph[operand].depends_on(distribution_slot + 1);
  };
  const Node& node = claim.graph[id];
  if (is_loop_invariant(id)) return StepShape{id, true};
  if (node.type != Type::function) return std::nullopt;
  if (node.op == Op::variable) return StepShape{id, false, true};
  const bool is_weighting = (node.op == Op::weight || node.op == Op::curate) &&
                            is_loop_invariant(node.args[1]) && is_loop_invariant(node.args[2]);
  if (!is_weighting && node.op != Op::normalize && node.op != Op::multiply) return std::nullopt;

  const auto first = analyse_shape(claim, distribution_slot, get_coq_operands(claim, node)[0]);
  if (!first) return std::nullopt;
  if (node.op != Op::multiply) {
    if (!first->has_mass_factor) return std::nullopt;
    return StepShape{id, false, node.op != Op::weight, {*first}};
  }
  const auto second = analyse_shape(claim, distribution_slot, node.args[1]);
  if (!second || (first->has_mass_factor && second->has_mass_factor)) return std::nullopt;
  return StepShape{id, false, first->has_mass_factor || second->has_mass_factor, {*first, *second}};
}

/// Bounds on the ratio of each state's factor to the leader's, as in theory/Ratios.v.
Real compute_ratio_bound(Interpreter& interpreter, const StepShape& shape, std::size_t x,
                         std::size_t leader) {
  if (shape.is_constant) {
    const Real& factor = interpreter.evaluate_entry(shape.node, x);
    return less(0, factor).is_true() ? factor / interpreter.evaluate_entry(shape.node, leader)
                                     : Real::make_indeterminate();
  }
  const Op op = interpreter.get_graph()[shape.node].op;
  Real bound = has_pool_argument(op)
                   ? interpreter.get_curator(shape.node).enclose_weight_ratio(x, leader)
                   : 1;
  for (const StepShape& part : shape.children) {
    const Real inner = compute_ratio_bound(interpreter, part, x, leader);
    if (op != Op::weight || !inner.has_value()) bound = bound * inner;
  }
  return bound;
}

/// The limit, if `leader` has positive mass and each other state has ratio 1, zero mass, or a ratio
/// below 1.
std::optional<Function> derive_limit_for_leader(Interpreter& interpreter, NodeId loop,
                                                const StepShape& shape, std::size_t leader) {
  Function limit_masses = interpreter.evaluate_round(loop, 0);
  if (!less(0, limit_masses[leader]).is_true()) return std::nullopt;
  for (std::size_t x = 0; x < limit_masses.size(); ++x) {
    const Real bound = compute_ratio_bound(interpreter, shape, x, leader);
    if (bound.to_long() == 1) continue;
    if (!bound.has_value() || !(limit_masses[x].is_zero() || less(bound, 1).is_true()))
      return std::nullopt;
    limit_masses[x] = 0;
  }
  return normalize(limit_masses);
}

}  // namespace

std::optional<StepShape> analyse_step_shape(const Claim& claim, const Node& loop) {
  auto shape = analyse_shape(claim, loop.slot, get_coq_operands(claim, loop)[1]);
  return shape && shape->has_mass_factor ? shape : std::nullopt;
}

std::optional<Function> derive_limit_by_ratios(const Claim& claim, Interpreter& interpreter,
                                               NodeId loop) {
  const auto shape = analyse_step_shape(claim, claim.graph[loop]);
  for (std::size_t leader = 0; shape && leader < interpreter.get_state_count(); ++leader) {
    if (auto limit = derive_limit_for_leader(interpreter, loop, *shape, leader)) return limit;
  }
  return std::nullopt;
}

const LoopFact* find_fact(const Claim& claim, const InstanceProof& instance, NodeId loop) {
  for (const LoopFact& fact : instance.facts) {
    const auto named = std::ranges::find(claim.loops, fact.loop, &NamedNode::name);
    if (named != claim.loops.end() && named->node == loop) return &fact;
  }
  return nullptr;
}

std::optional<LoopFact::Rule> find_supported_fact(const Claim& claim, const InstanceProof& instance,
                                                  NodeId loop) {
  const LoopFact* fact = find_fact(claim, instance, loop);
  if (fact == nullptr) return std::nullopt;
  const Node& node = claim.graph[loop];
  const bool is_at_rest = fact->rule == LoopFact::Rule::cycle && fact->round == 0 &&
                          fact->parameter == 1 &&
                          !claim.graph[node.args[1]].depends_on(node.slot + 1);
  if (is_at_rest || fact->rule == LoopFact::Rule::accumulation) return fact->rule;
  return std::nullopt;
}

}  // namespace trilemma::coq
