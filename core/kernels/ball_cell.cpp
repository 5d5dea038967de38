#include "core/kernels/ball_cell.hpp"

#include <algorithm>
#include <cstdint>

namespace trilemma {
namespace {

__extension__ using Int128 = __int128;

/// Sums of magnitudes are scaled to below 2^this, which leaves room for their rounding errors.
constexpr slong fixed_point_bits = 126;
/// A product is within 3 units, and the offset's error adds less than 1. An offset is at most 1/2,
/// so a chain of products, each with one more rounded term, stays within this many units.
constexpr ulong max_chain_error = 10;

/// a b / 2^128, within 3 units.
Int128 multiply_fixed_point(Int128 a, Int128 b) {
  const auto a_high = static_cast<std::int64_t>(a >> 64);
  const auto b_high = static_cast<std::int64_t>(b >> 64);
  return Int128{a_high} * b_high + (Int128{a_high} * static_cast<std::uint64_t>(b) >> 64) +
         (Int128{b_high} * static_cast<std::uint64_t>(a) >> 64);
}

/// Converts between floating point and integer multiples of a power of 2.
class FixedPointConverter {
 public:
  FixedPointConverter() { fmpz_init(&integer_); }
  FixedPointConverter(const FixedPointConverter&) = delete;
  FixedPointConverter& operator=(const FixedPointConverter&) = delete;
  ~FixedPointConverter() { fmpz_clear(&integer_); }

  /// Within one unit. Requires |x| < 2^(unit_exponent + 127).
  Int128 to_fixed_point(arf_srcptr x, slong unit_exponent) {
    arf_get_fmpz_fixed_si(&integer_, x, unit_exponent);
    ulong high = 0;
    ulong low = 0;
    fmpz_get_signed_uiui(&high, &low, &integer_);
    return Int128{static_cast<std::int64_t>(high)} << 64 | low;
  }

  void set_midpoint(Ball& x, Int128 value, slong unit_exponent) {
    fmpz_set_signed_uiui(&integer_, static_cast<ulong>(value >> 64), static_cast<ulong>(value));
    arf_set_fmpz(x.mid(), &integer_);
    arf_mul_2exp_si(x.mid(), x.mid(), unit_exponent);
  }

 private:
  fmpz integer_ = 0;
};

/// The exponent of the unit in which `magnitude` is below 2^fixed_point_bits.
slong get_unit_exponent(mag_srcptr magnitude) {
  return mag_is_zero(magnitude) ? 0 : fmpz_get_si(MAG_EXPREF(magnitude)) - fixed_point_bits;
}

}  // namespace

BallCell::BallCell(std::span<const Ball> strengths, std::size_t term_count)
    : centre_(strengths.front()) {
  if (strengths.size() == 1) return;
  term_count_ = term_count;
  arf_add(centre_.mid(), strengths.front().mid(), strengths.back().mid(), 30, ARF_RND_NEAR);
  arb_mul_2exp_si(centre_, centre_, -1);
  mag_mul_2exp_si(half_width_, Magnitude::from_upper_bound(centre_), -40);
  Balls differences(strengths.size());
  for (std::size_t j = 0; j < strengths.size(); ++j) {
    arf_sub(differences[j].mid(), strengths[j].mid(), centre_.mid(), ARF_PREC_EXACT, ARF_RND_NEAR);
    mag_max(half_width_, half_width_, Magnitude::from_upper_bound(differences[j]));
  }
  scale_exponent_ = get_unit_exponent(half_width_) + fixed_point_bits + 1;
  FixedPointConverter converter;
  offsets_.reserve(strengths.size());
  for (const Ball& difference : differences)
    offsets_.push_back(converter.to_fixed_point(difference.mid(), scale_exponent_ - 128));
}

Magnitude BallCell::get_lower_bound() const {
  Magnitude bound = Magnitude::from_lower_bound(centre_);
  mag_sub_lower(bound, bound, half_width_);
  return bound;
}

Magnitude BallCell::get_upper_bound() const {
  Magnitude bound = Magnitude::from_upper_bound(centre_);
  mag_add(bound, bound, half_width_);
  return bound;
}

Balls BallCell::compute_moments(std::span<const Ball> masses) const {
  if (offsets_.empty()) return {masses.front()};
  Magnitude total;
  Magnitude error;
  for (const Ball& mass : masses) {
    mag_add(total, total, Magnitude::from_upper_bound(mass));
    mag_add(error, error, mass.rad());
  }
  const slong unit_exponent = get_unit_exponent(total);
  FixedPointConverter converter;
  std::vector<Int128> terms;
  terms.reserve(masses.size());
  for (const Ball& mass : masses)
    terms.push_back(converter.to_fixed_point(mass.mid(), unit_exponent));
  if (!mag_is_zero(total)) {
    Magnitude rounding;
    mag_set_ui_2exp_si(rounding, max_chain_error * masses.size(), unit_exponent);
    mag_add(error, error, rounding);
  }
  Balls moments(term_count_);
  for (std::size_t k = 0; k < term_count_; ++k) {
    Int128 sum = 0;
    for (std::size_t j = 0; j < terms.size(); ++j) {
      sum += terms[j];
      terms[j] = multiply_fixed_point(terms[j], offsets_[j]);
    }
    converter.set_midpoint(moments[k], sum, unit_exponent);
    mag_set(moments[k].rad(), error);
    arb_mul_2exp_si(moments[k], moments[k], scale_exponent_ * static_cast<slong>(k));
  }
  return moments;
}

void BallCell::evaluate_polynomial(const Balls& coefficients, std::span<Ball> values) const {
  if (offsets_.empty()) {
    values.front() = coefficients.front();
    return;
  }
  Balls scaled = coefficients;
  Magnitude total;
  Magnitude error;
  for (std::size_t k = 0; k < scaled.size(); ++k) {
    arb_mul_2exp_si(scaled[k], scaled[k], scale_exponent_ * static_cast<slong>(k));
    mag_add(total, total, Magnitude::from_upper_bound(scaled[k]));
    mag_add(error, error, scaled[k].rad());
  }
  if (mag_is_inf(total)) {
    for (Ball& value : values) arb_zero_pm_inf(value);
    return;
  }
  const slong unit_exponent = get_unit_exponent(total);
  Magnitude rounding;
  mag_set_ui_2exp_si(rounding, max_chain_error, unit_exponent);
  mag_add(error, error, rounding);
  FixedPointConverter converter;
  std::vector<Int128> sums(offsets_.size());
  for (std::size_t k = scaled.size(); k-- > 0;) {
    const Int128 coefficient = converter.to_fixed_point(scaled[k].mid(), unit_exponent);
    for (std::size_t j = 0; j < sums.size(); ++j)
      sums[j] = multiply_fixed_point(sums[j], offsets_[j]) + coefficient;
  }
  for (std::size_t j = 0; j < sums.size(); ++j) {
    converter.set_midpoint(values[j], sums[j], unit_exponent);
    mag_set(values[j].rad(), error);
  }
}

// Pass i of synthetic division yields coefficient i. Moments transform by the transposed steps.
void BallCell::add_shifted_polynomial(Balls polynomial, Balls& coefficients,
                                      slong precision) const {
  for (std::size_t i = 0; i < std::min(term_count_, polynomial.size()); ++i) {
    for (std::size_t k = polynomial.size() - 1; k > i; --k)
      arb_addmul(polynomial[k - 1], polynomial[k], centre_, precision);
    arb_add(coefficients[i], coefficients[i], polynomial[i], precision);
  }
}

void BallCell::add_raw_moments(const Balls& moments, Balls& raw_moments, slong precision) const {
  Balls shifted(raw_moments.size());
  for (std::size_t i = std::min(term_count_, shifted.size()); i-- > 0;) {
    shifted[i] = moments[i];
    for (std::size_t k = i + 1; k < shifted.size(); ++k)
      arb_addmul(shifted[k], shifted[k - 1], centre_, precision);
  }
  _arb_vec_add(raw_moments[0], raw_moments[0], shifted[0], std::ssize(shifted), precision);
}

}  // namespace trilemma
