#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/exact/interval.hpp"
#include "core/exact/truth.hpp"

namespace trilemma {

/// The reference scalar: an enclosure of one number, with its exact form while that stays small.
/// Exact forms are q + sum q_i log(n_i) with rational q's, and the exponentials of those.
///
/// A Real may also be undefined (1/0), indeterminate (possibly undefined), or the pool size `inf`,
/// on which arithmetic is undefined. It is immutable, cheap to copy and safe to share between
/// threads. A result has the higher precision of its arguments.
class Real {
 public:
  /// An exact integer at the minimum precision, so results take the precision of the other operand.
  Real(long value = 0);
  Real(int value) : Real(long{value}) {}
  Real(double) = delete;
  Real(mpq_srcptr value, Bits bits);
  /// Some member of the interval. Copies are the same member, so x - x is 0: build one Real for
  /// each unknown, never a vector of copies.
  explicit Real(Interval enclosure);
  /// Exactly the number written, such as -1.5e-9. Throws InputError.
  static Real from_decimal(std::string_view text, Bits bits = {});
  /// Exactly the finite double.
  static Real from_double(double value, Bits bits = {});
  /// An arbitrary integer >= `lower_bound` >= 1. Reals with the same `symbol` are the same integer.
  static Real make_unbounded_integer(int symbol, const Real& lower_bound);
  static Real make_infinity();
  static Real make_undefined();
  static Real make_indeterminate();

  /// Certainly a finite number.
  [[nodiscard]] bool has_value() const;
  /// Certainly undefined.
  [[nodiscard]] bool is_undefined() const;
  [[nodiscard]] bool is_infinity() const;
  [[nodiscard]] bool is_exact() const;
  /// Certainly 0; certainly an integer.
  [[nodiscard]] bool is_zero() const;
  [[nodiscard]] bool is_integer() const;
  /// The exact value if it is known to be rational, else null.
  [[nodiscard]] mpq_srcptr get_mpq() const;
  [[nodiscard]] std::optional<long> to_long() const;

  /// (-inf, inf) if the number may be undefined.
  [[nodiscard]] const Interval& get_enclosure() const;
  [[nodiscard]] Bits get_bits() const { return get_enclosure().get_bits(); }
  /// The same number at a precision of at least `bits`. The enclosure of an exact number is
  /// recomputed.
  [[nodiscard]] Real with_precision(Bits bits) const;
  /// The same number, with its enclosure narrowed to `bounds`, which must contain it.
  [[nodiscard]] Real intersect_with(const Interval& bounds) const;
  /// A nearby double, for heuristics and display; NaN if undefined or indeterminate.
  [[nodiscard]] double to_double() const;
  /// The exact value in the claim language, such as "1/2" or "log(3)". Requires is_exact() or
  /// `inf`.
  [[nodiscard]] std::string to_literal() const;

  struct Representation;
  explicit Real(std::shared_ptr<const Representation> representation);
  [[nodiscard]] const Representation& get_representation() const { return *representation_; }

 private:
  std::shared_ptr<const Representation> representation_;
};

/// A function on states. Each entry is defined or undefined independently.
using Function = std::vector<Real>;

Real operator-(const Real& x);
Real operator+(const Real& x, const Real& y);
Real operator-(const Real& x, const Real& y);
Real operator*(const Real& x, const Real& y);
Real operator/(const Real& x, const Real& y);
Real pow(const Real& base, const Real& exponent);
Real exp(const Real& x);
Real log(const Real& x);
Real sqrt(const Real& x);
Real abs(const Real& x);
Real floor(const Real& x);
Real ceil(const Real& x);
Real min(const Real& x, const Real& y);
Real max(const Real& x, const Real& y);
/// Some number between x and y.
Real make_hull(const Real& x, const Real& y);

/// The undefined or indeterminate result of an operation on x and y, if one is not certainly
/// finite.
std::optional<Real> propagate_missing_value(const Real& x, const Real& y = {});

Truth equal(const Real& x, const Real& y);
Truth less(const Real& x, const Real& y);
Truth less_equal(const Real& x, const Real& y);

}  // namespace trilemma
