#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

/// Arithmetic with about 104 bits. The functions are always inlined, so that they use the caller's
/// instruction set.
namespace trilemma {

/// The sum `high` + `low`, where `low` is at most half a unit in the last place of `high`.
struct DoubleDouble {
  double high = 0;
  double low = 0;
};

/// The error of a product is at most this times |a b|, and that of a sum this times |a| + |b|.
inline constexpr double double_double_roundoff = 0x1p-102;

/// Exact if |high| >= |low|.
[[gnu::always_inline]] inline DoubleDouble renormalise_sum(double high, double low) {
  const double sum = high + low;
  return {sum, low - (sum - high)};
}

[[gnu::always_inline]] inline DoubleDouble operator+(DoubleDouble a, DoubleDouble b) {
  const double sum = a.high + b.high;
  const double b_part = sum - a.high;
  const double error = (a.high - (sum - b_part)) + (b.high - b_part);
  return renormalise_sum(sum, error + (a.low + b.low));
}

[[gnu::always_inline]] inline DoubleDouble operator*(DoubleDouble a, DoubleDouble b) {
  const double product = a.high * b.high;
  const double error = std::fma(a.high, b.high, -product);
  return renormalise_sum(product, std::fma(a.low, b.high, std::fma(a.high, b.low, error)));
}

/// Exact for a power of 2 or its negative, unless the result underflows.
[[gnu::always_inline]] inline DoubleDouble scale_exactly(DoubleDouble x, double power_of_two) {
  return {x.high * power_of_two, x.low * power_of_two};
}

/// 2^exponent for an exponent up to 1023, or 0 if the exponent is below -700. That bound keeps the
/// products of scaled terms in the normal range.
[[gnu::always_inline]] inline double make_flushed_scale(std::int64_t exponent) {
  return exponent < -700 ? 0 : std::bit_cast<double>((exponent + 1023) << 52);
}

/// The number mantissa * 2^exponent, with `mantissa.high` in [1, 2) unless the number is 0.
struct ScaledDoubleDouble {
  /// The exponent of 0. Lower exponents are raised to it, so that their sums cannot overflow.
  static constexpr std::int64_t min_exponent = -(std::int64_t{1} << 60);

  DoubleDouble mantissa;
  std::int64_t exponent = min_exponent;

  /// `value` is 0, or from 2^-600 to 2^600.
  [[gnu::always_inline]] static ScaledDoubleDouble from_parts(DoubleDouble value,
                                                              std::int64_t exponent) {
    if (value.high == 0) return {};
    const std::int64_t shift = (std::bit_cast<std::int64_t>(value.high) >> 52) - 1023;
    return {scale_exactly(value, make_flushed_scale(-shift)),
            std::max(exponent + shift, min_exponent)};
  }

  /// This number over 2^unit_exponent, which must be at most 2^1023. See make_flushed_scale().
  [[nodiscard, gnu::always_inline]] DoubleDouble to_units(std::int64_t unit_exponent) const {
    return scale_exactly(mantissa, make_flushed_scale(exponent - unit_exponent));
  }
};

[[gnu::always_inline]] inline ScaledDoubleDouble operator*(const ScaledDoubleDouble& a,
                                                           const ScaledDoubleDouble& b) {
  return ScaledDoubleDouble::from_parts(a.mantissa * b.mantissa, a.exponent + b.exponent);
}

}  // namespace trilemma
