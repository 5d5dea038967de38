#pragma once

#include <cstddef>
#include <vector>

namespace trilemma {

/// The relative error of one rounded operation on doubles.
inline constexpr double roundoff = 0x1p-53;

/// The collapsed rule in floating point. For exp(-range) <= z <= 1, the sum of weights[q]
/// exp(-nodes[q] z) is (1 + d) / z with |d| <= `error`, but for the rounding of each node and
/// weight, which is at most 2 `roundoff`. Nodes are in increasing order. Scalar is double or long
/// double.
template <class Scalar>
struct Quadrature {
  /// Pads the rule to a multiple of `group` nodes by repeating the last with weight 0.
  explicit Quadrature(double range, std::size_t group = 1);

  static constexpr long per_octave = 3;
  static constexpr long gauss_nodes = 12;
  static constexpr double cut = 14;
  static constexpr double error = 40 * roundoff;

  std::vector<Scalar> nodes;
  std::vector<Scalar> weights;
};

}  // namespace trilemma
