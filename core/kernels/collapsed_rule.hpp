#pragma once

#include <memory>

#include "core/exact/budget.hpp"
#include "core/kernels/ball.hpp"

namespace trilemma {

/// The trapezoid rule in log t for 1/z = integral of exp(-t z), with all nodes up to `cutoff`
/// collapsed into a Gauss rule. The other nodes are t = cutoff 2^(i / per_octave) for i = 1, 2,
/// ..., with weights h t and h = log(2) / per_octave. See docs/internals/fast-kernels.md.
struct RuleShape {
  long per_octave = 0;
  long gauss_nodes = 0;
  double cutoff = 0;

  /// A shape whose error is near 2^-bits.
  static RuleShape from_precision(Bits bits);
  /// The approximate node count needed to cover rewards with this `range`.
  [[nodiscard]] double estimate_node_count(double range, Bits bits) const;
};

struct CollapsedRule {
  CollapsedRule(RuleShape shape, slong precision, Budget& budget);

  /// Node and weight number `index`, in increasing order of nodes.
  void get_node(std::size_t index, Ball& node, Ball& weight) const;

  RuleShape shape;
  /// The Gauss nodes, then one octave of the others.
  Balls nodes;
  Balls weights;
  /// For 0 < z <= 1, the sum over all nodes is (1 + d) / z with |d| <= error.
  Magnitude error;
};

/// A rule with an error near 2^-bits. Rules are built once and shared between threads. The budget
/// is charged the same whether or not the rule was cached.
[[nodiscard]] std::shared_ptr<const CollapsedRule> get_cached_rule(Bits bits, Budget& budget);

}  // namespace trilemma
