#pragma once

#include <mpfr.h>

#include <array>
#include <string>

#include "core/exact/precision.hpp"

namespace trilemma {

/// A closed interval with MPFR endpoints. Invariant: the result of each operation contains the
/// exact result for all members of its arguments. An infinite endpoint means "unbounded"; members
/// are finite. A result has the higher precision of its arguments.
class Interval {
 public:
  /// Zero.
  explicit Interval(Bits bits = {});
  Interval(long value, Bits bits);
  Interval(mpq_srcptr value, Bits bits);
  Interval(mpfr_srcptr lo, mpfr_srcptr hi, Bits bits);
  static Interval from_bounds(double lo, double hi, Bits bits = {});
  static Interval pi(Bits bits);

  Interval(const Interval& other);
  Interval(Interval&& other) noexcept;
  Interval& operator=(const Interval& other);
  Interval& operator=(Interval&& other) noexcept;
  ~Interval();

  [[nodiscard]] mpfr_srcptr lo() const { return lo_; }
  [[nodiscard]] mpfr_srcptr hi() const { return hi_; }
  [[nodiscard]] Bits get_bits() const { return {mpfr_get_prec(lo_)}; }
  [[nodiscard]] Interval with_precision(Bits bits) const { return {lo_, hi_, bits}; }
  /// The endpoints as point intervals. They must be finite.
  [[nodiscard]] Interval get_lower_endpoint() const { return {lo_, lo_, get_bits()}; }
  [[nodiscard]] Interval get_upper_endpoint() const { return {hi_, hi_, get_bits()}; }
  /// Rounded outwards.
  [[nodiscard]] double lo_double() const;
  [[nodiscard]] double hi_double() const;
  [[nodiscard]] std::string lo_decimal(int digits) const;
  [[nodiscard]] std::string hi_decimal(int digits) const;

  [[nodiscard]] bool is_positive() const { return mpfr_sgn(lo_) > 0; }
  [[nodiscard]] bool is_negative() const { return mpfr_sgn(hi_) < 0; }
  [[nodiscard]] bool is_nonnegative() const { return mpfr_sgn(lo_) >= 0; }
  [[nodiscard]] bool is_nonpositive() const { return mpfr_sgn(hi_) <= 0; }
  [[nodiscard]] bool contains_zero() const { return !is_positive() && !is_negative(); }
  [[nodiscard]] bool is_point() const { return mpfr_equal_p(lo_, hi_) != 0; }
  [[nodiscard]] bool is_bounded() const { return mpfr_number_p(lo_) && mpfr_number_p(hi_); }
  [[nodiscard]] bool contains(const Interval& other) const;
  [[nodiscard]] bool overlaps(const Interval& other) const;
  /// Whether the width is at most 2^-bits times the minimum magnitude of a member.
  [[nodiscard]] bool is_accurate_to(Bits bits) const;

  friend Interval operator-(const Interval& x);
  friend Interval operator+(const Interval& x, const Interval& y);
  friend Interval operator-(const Interval& x, const Interval& y);
  friend Interval operator*(const Interval& x, const Interval& y);
  /// Encloses the quotients by the nonzero members of y.
  friend Interval operator/(const Interval& x, const Interval& y);
  friend Interval exp(const Interval& x);
  /// Over the positive members; there must be one.
  friend Interval log(const Interval& x);
  /// Over the nonnegative members; there must be one.
  friend Interval sqrt(const Interval& x);
  friend Interval floor(const Interval& x);
  friend Interval abs(const Interval& x);
  /// For an exponent of at least 0.
  friend Interval pow(const Interval& x, mpz_srcptr exponent);
  friend Interval pow(const Interval& x, unsigned long exponent);
  friend Interval min(const Interval& x, const Interval& y);
  friend Interval max(const Interval& x, const Interval& y);
  friend Interval hull(const Interval& x, const Interval& y);
  /// For two enclosures of one value, which therefore overlap.
  friend Interval intersect(const Interval& x, const Interval& y);

 private:
  using MonotoneFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
  using BinaryFunction = int (*)(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t);
  [[nodiscard]] Interval apply_increasing(MonotoneFunction function) const;
  static Interval apply_to_endpoints(BinaryFunction lower, BinaryFunction upper, const Interval& x,
                                     const Interval& y);
  void allocate_limbs(Bits bits);
  void move_from(Interval& other);

  /// Endpoints of up to 320 bits are stored inline, since allocation would cost more than
  /// arithmetic.
  static constexpr std::size_t inline_limbs = 5;
  mpfr_t lo_;
  mpfr_t hi_;
  mp_limb_t* heap_ = nullptr;
  std::array<mp_limb_t, 2 * inline_limbs> limbs_;
};

}  // namespace trilemma
