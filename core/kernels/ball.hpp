#pragma once

// MPFR comes first, so that FLINT declares its conversions.
#include <mpfr.h>

#if __has_include(<flint/arb.h>)
#include <flint/arb.h>
#include <flint/arb_poly.h>
#else
#include <arb.h>
#include <arb_poly.h>
#endif

#include "core/exact/interval.hpp"
#include "core/runtime/large_vector.hpp"

namespace trilemma {

/// Owns one of Arb's balls, a midpoint and a radius, and converts to the pointer that Arb takes.
/// It has the layout of an `arb_struct`, so a vector of them is an Arb vector.
class Ball {
 public:
  Ball() { arb_init(&value_); }
  explicit Ball(double exact) : Ball() { arb_set_d(&value_, exact); }
  Ball(const Interval& x, slong precision);
  Ball(const Ball& other) : Ball() { arb_set(&value_, other); }
  Ball(Ball&& other) noexcept : value_(other.value_) { arb_init(&other.value_); }
  Ball& operator=(Ball other) noexcept {
    arb_swap(&value_, other);
    return *this;
  }
  ~Ball() { arb_clear(&value_); }

  operator arb_ptr() { return &value_; }
  operator arb_srcptr() const { return &value_; }
  [[nodiscard]] arf_ptr mid() { return &value_.mid; }
  [[nodiscard]] arf_srcptr mid() const { return &value_.mid; }
  [[nodiscard]] mag_ptr rad() { return &value_.rad; }
  [[nodiscard]] mag_srcptr rad() const { return &value_.rad; }

  [[nodiscard]] Interval to_interval(Bits bits) const;
  /// Near the midpoint, and near its natural logarithm: for heuristics only.
  [[nodiscard]] double to_double() const { return arf_get_d(mid(), ARF_RND_NEAR); }
  [[nodiscard]] double get_approximate_log() const;

 private:
  arb_struct value_;
};

using Balls = LargeVector<Ball>;
static_assert(sizeof(Ball) == sizeof(arb_struct));

/// Owns one of Arb's magnitudes: a bound with 30 bits and an exponent that cannot overflow.
class Magnitude {
 public:
  Magnitude() { mag_init(&value_); }
  Magnitude(const Magnitude& other) : Magnitude() { mag_set(&value_, other); }
  Magnitude& operator=(Magnitude other) noexcept {
    mag_swap(&value_, other);
    return *this;
  }
  ~Magnitude() { mag_clear(&value_); }

  /// Bounds on |x| from above and from below.
  static Magnitude from_upper_bound(const Ball& x);
  static Magnitude from_lower_bound(const Ball& x);
  static Magnitude from_power_of_two(slong exponent);

  operator mag_ptr() { return &value_; }
  operator mag_srcptr() const { return &value_; }

 private:
  mag_struct value_;
};

/// Adds 2 relative |x| to the radius. That covers x (1 + d) and x / (1 + d) if |d| <= relative <=
/// 1/2.
void add_relative_error(Ball& x, const Magnitude& relative);

/// x^draws for the members of x in [0, 1], and its approximate steps (see Budget).
void raise_to_power(Ball& x, unsigned long draws, slong precision);
[[nodiscard]] double estimate_power_steps(unsigned long draws, slong precision);

/// The steps (see Budget) of one product of balls.
[[nodiscard]] inline double get_ball_product_steps(slong precision) {
  return Bits{precision}.get_multiplication_steps() / 4;
}

}  // namespace trilemma
