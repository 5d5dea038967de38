#pragma once

#include <map>
#include <optional>

#include "core/exact/budget.hpp"
#include "core/language/graph.hpp"

namespace trilemma {

/// Decomposes a function into a linear combination of `terms` that cannot be decomposed further.
/// `evaluate_scalar` maps a number's node to an optional Coefficient, and `invert_coefficient`
/// returns the reciprocal of one.
template <typename Coefficient, typename Scalar, typename Inverse>
bool collect_mixture(const Graph& graph, NodeId id, const Coefficient& scale,
                     const Scalar& evaluate_scalar, const Inverse& invert_coefficient,
                     Budget& budget, std::map<NodeId, Coefficient>& terms) {
  budget.charge_steps(1000);
  const Node& node = graph[id];
  const auto collect_operand = [&](NodeId operand, const Coefficient& factor) {
    return collect_mixture(graph, operand, factor, evaluate_scalar, invert_coefficient, budget,
                           terms);
  };
  const auto is_number = [&](std::size_t i) { return graph[node.args[i]].type == Type::number; };
  if (node.type != Type::function) return false;
  if (node.op == Op::negate) return collect_operand(node.args[0], -scale);
  if (node.op == Op::add || node.op == Op::subtract) {
    return collect_operand(node.args[0], scale) &&
           collect_operand(node.args[1], node.op == Op::add ? scale : -scale);
  }
  if ((node.op == Op::multiply && (is_number(0) || is_number(1))) ||
      (node.op == Op::divide && is_number(1))) {
    const std::size_t scalar_index = is_number(1) ? 1 : 0;
    std::optional<Coefficient> factor = evaluate_scalar(node.args[scalar_index]);
    if (factor && node.op == Op::divide) factor = invert_coefficient(*factor);
    return factor && collect_operand(node.args[1 - scalar_index], scale * *factor);
  }
  const auto [entry, inserted] = terms.try_emplace(id, scale);
  if (!inserted) entry->second = entry->second + scale;
  return true;
}

}  // namespace trilemma
