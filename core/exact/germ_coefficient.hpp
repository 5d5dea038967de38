#pragma once

#include "core/exact/real.hpp"

namespace trilemma {

/// A coefficient or an exponent of a germ: a sequence whose values, for all large n, lie in one
/// compact subset of the enclosure of `value` without its open ends. So it is bounded even if the
/// enclosure is not, and it stays away from an open end. Copies are the same sequence.
struct Coefficient {
  /// An ordinary number that has a value.
  Real value;
  bool is_constant = true;
  bool is_lower_open = false;
  bool is_upper_open = false;

  /// A new sequence in the closed `range`.
  static Coefficient make_sequence(const Interval& range) { return {Real(range), false}; }

  [[nodiscard]] const Interval& get_range() const { return value.get_enclosure(); }
  [[nodiscard]] bool has_open_end() const { return is_lower_open || is_upper_open; }
  [[nodiscard]] bool is_zero() const { return value.is_zero(); }
  /// 1 or -1 if the sequence has that sign and stays away from 0, otherwise 0.
  [[nodiscard]] int get_strict_sign() const;
  /// Whether the product with `sign`, which is 1 or -1, is certainly at least 0.
  [[nodiscard]] bool has_weak_sign(int sign) const {
    return sign > 0 ? get_range().is_nonnegative() : get_range().is_nonpositive();
  }
};

Coefficient operator-(const Coefficient& x);
Coefficient operator+(const Coefficient& x, const Coefficient& y);
Coefficient operator-(const Coefficient& x, const Coefficient& y);
Coefficient operator*(const Coefficient& x, const Coefficient& y);
/// Requires a strict sign of `y`.
Coefficient operator/(const Coefficient& x, const Coefficient& y);
Coefficient exp(const Coefficient& x, Bits bits);
/// Requires a strict sign of 1.
Coefficient log(const Coefficient& x, Bits bits);
/// Some sequence between x and y.
Coefficient make_hull(const Coefficient& x, const Coefficient& y);

[[nodiscard]] bool is_same_coefficient(const Coefficient& x, const Coefficient& y);
/// Whether y - x is certainly positive and stays away from 0.
[[nodiscard]] bool is_strictly_below(const Coefficient& x, const Coefficient& y);
[[nodiscard]] bool is_at_most(const Coefficient& x, const Coefficient& y);

}  // namespace trilemma
