#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/exact/precision.hpp"

namespace trilemma {

/// How far the true distribution is from a computed point: it is proportional to point_x exp(e_x),
/// for some e with |e_x| <= radii[x] 2^exponent.
class ErrorBox {
 public:
  ErrorBox(std::size_t states, double radius, long exponent)
      : radii(states, radius), exponent_(exponent), max_radius_(radius) {}

  /// Call after adding to the radii. Covers the rounding of those sums, and keeps them in range.
  void finalise_radii() {
    max_radius_ = 0;
    for (double& radius : radii) {
      radius = radius * (1 + 0x1p-40) + 0x1p-100;
      // In this form a NaN becomes infinite, and so cannot compare as small.
      if (!(radius <= max_radius_)) max_radius_ = std::isnan(radius) ? INFINITY : radius;
    }
    if (max_radius_ < 0x1p100) return;
    for (double& radius : radii) radius *= 0x1p-100;
    max_radius_ *= 0x1p-100;
    exponent_ += 100;
  }

  /// Adds an unscaled `error` to each radius, and finalises the radii.
  void add_to_radii(double error) {
    const double increment = std::ldexp(error, static_cast<int>(-exponent_));
    for (double& radius : radii) radius += increment;
    finalise_radii();
  }

  /// The largest of the radii, as of the last `finalise_radii`.
  [[nodiscard]] double get_max_radius() const { return max_radius_; }
  [[nodiscard]] long get_exponent() const { return exponent_; }
  /// At least scaled * 2^(exponent + shift).
  [[nodiscard]] double remove_scaling(double scaled, long shift = 0) const {
    return std::ldexp(scaled, static_cast<int>(std::max(exponent_ + shift, -800L)));
  }

  std::vector<double> radii;

 private:
  long exponent_;
  double max_radius_;
};

}  // namespace trilemma
