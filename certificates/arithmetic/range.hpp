#pragma once

#include <cmath>

#include "certificates/arithmetic/signs.hpp"
#include "core/exact/rational.hpp"

namespace trilemma::proof {

/// An Interval with double endpoints, which is about 20 times faster. The guarantee is the same: a
/// result contains the exact one for all members, which are finite. The rounding mode stays
/// round-to-nearest, and an endpoint moves outwards by one ulp if the exact error term requires it.
struct Range {
  double lo = 0;
  double hi = 0;

  static constexpr Range make_unbounded() { return {-HUGE_VAL, HUGE_VAL}; }
  static Range enclose_rational(const Rational& value);

  [[nodiscard]] bool is_zero() const { return lo == 0 && hi == 0; }
  [[nodiscard]] bool is_bounded() const { return std::isfinite(lo) && std::isfinite(hi); }
  [[nodiscard]] double get_magnitude() const { return -lo > hi ? -lo : hi; }
  [[nodiscard]] double get_midpoint() const { return lo / 2 + hi / 2; }
  [[nodiscard]] Signs get_signs() const { return {lo < 0, lo <= 0 && hi >= 0, hi > 0}; }
  /// The members whose sign is in `signs`. There should be at least one.
  [[nodiscard]] Range restrict_to_signs(Signs signs) const;
};

inline Range operator-(Range x) { return {-x.hi, -x.lo}; }
Range operator+(Range x, Range y);
Range operator*(Range x, Range y);
/// Over the members other than 0.
Range reciprocal(Range x);
Range pow(Range x, long exponent);
Range exp(Range x);
/// Over the positive members.
Range log(Range x);
/// x log x, over the positive members.
Range x_log_x(Range x);
Range hull(Range x, Range y);
/// For two enclosures of one value. If they are disjoint, no such value exists and x is returned.
Range intersect(Range x, Range y);

}  // namespace trilemma::proof
