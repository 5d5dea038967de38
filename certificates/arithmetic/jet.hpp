#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "certificates/arithmetic/range.hpp"

namespace trilemma::proof {

inline constexpr std::size_t max_axes = 12;

/// At each point of a box where a function is defined, it is a member of `offset` plus a polynomial
/// in the axes, which are scaled to [-1, 1]. docs/internals/error-bounds.md derives the bounds.
struct TaylorModel {
  Range offset = Range::make_unbounded();
  /// Null if there is no polynomial; local to a thread. All operands must belong to the same box.
  const struct MonomialTable* table = nullptr;
  std::vector<double> coefficients{};
};

/// Encloses a function on a box by its range, by the mean value theorem, and by a Taylor model.
struct Jet {
  Range value;
  /// Tracked separately from the range: for example, a mass is positive on a box that is open at 0.
  Signs signs;
  /// At the centre of the box. Unbounded where the theorem does not apply.
  Range centre;
  /// Each partial derivative over the box, times half the box's width on that axis. At a point of
  /// non-differentiability it encloses the one-sided derivatives. Entries from `axis_count` on are
  /// 0.
  std::size_t axis_count = 0;
  std::array<Range, max_axes> slopes{};
  TaylorModel model{value};

  static Jet make_constant(Range value) { return {value, value.get_signs(), value}; }
  /// The coordinate function of `axis`. The endpoints and midpoint of `side` must be exact. The
  /// Taylor model has a polynomial only if the box's number of axes is given as `model_axis_count`.
  static Jet make_coordinate(std::size_t axis, Range side, std::size_t model_axis_count = 0);

  /// Narrows the range and the signs by each other, the mean value theorem and the Taylor model.
  void tighten_enclosure();
};

Jet operator-(const Jet& x);
Jet operator+(const Jet& x, const Jet& y);
Jet operator*(const Jet& x, const Jet& y);
/// These enclose the result at every point of the box where it is defined.
Jet pow(const Jet& x, long exponent);
Jet exp(const Jet& x);
Jet log(const Jet& x);
Jet sqrt(const Jet& x);
Jet floor(const Jet& x);
Jet abs(const Jet& x);
Jet max(const Jet& x, const Jet& y);

}  // namespace trilemma::proof
