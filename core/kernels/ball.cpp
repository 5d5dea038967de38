#include "core/kernels/ball.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace trilemma {

Ball::Ball(const Interval& x, slong precision) : Ball() {
  arb_set_interval_mpfr(&value_, x.lo(), x.hi(), precision);
}

Interval Ball::to_interval(Bits bits) const {
  mpfr_t lo;
  mpfr_t hi;
  mpfr_inits2(bits.count, lo, hi, nullptr);
  // Arb's exponents are unbounded, and it aborts on one that MPFR cannot hold.
  const Magnitude size = Magnitude::from_upper_bound(*this);
  const slong max_safe_exponent = mpfr_get_emax() - 2 * bits.count - 256;
  if (!arb_is_finite(&value_) || mag_cmp_2exp_si(size, max_safe_exponent) > 0) {
    mpfr_set_inf(lo, -1);
    mpfr_set_inf(hi, 1);
  } else if (!mag_is_zero(size) && mag_cmp_2exp_si(size, -max_safe_exponent) < 0) {
    mpfr_set_si_2exp(lo, arb_is_nonnegative(&value_) ? 0 : -1, -max_safe_exponent, MPFR_RNDD);
    mpfr_set_si_2exp(hi, 1, -max_safe_exponent, MPFR_RNDU);
  } else {
    arb_get_interval_mpfr(lo, hi, &value_);
  }
  Interval result(lo, hi, bits);
  mpfr_clears(lo, hi, nullptr);
  return result;
}

double Ball::get_approximate_log() const {
  if (arf_sgn(mid()) <= 0) return -HUGE_VAL;
  mp_srcptr limbs = nullptr;
  mp_size_t limb_count = 0;
  ARF_GET_MPN_READONLY(limbs, limb_count, mid());
  const double fraction = std::ldexp(static_cast<double>(limbs[limb_count - 1]), -FLINT_BITS);
  return std::log(fraction) + fmpz_get_d(ARF_EXPREF(mid())) * std::numbers::ln2;
}

Magnitude Magnitude::from_upper_bound(const Ball& x) {
  Magnitude bound;
  arb_get_mag(bound, x);
  return bound;
}

Magnitude Magnitude::from_lower_bound(const Ball& x) {
  Magnitude bound;
  arb_get_mag_lower(bound, x);
  return bound;
}

Magnitude Magnitude::from_power_of_two(slong exponent) {
  Magnitude power;
  mag_set_ui_2exp_si(power, 1, exponent);
  return power;
}

void add_relative_error(Ball& x, const Magnitude& relative) {
  // 1 / (1 - d) <= 1 + 2 d for d <= 1/2.
  Magnitude size = Magnitude::from_upper_bound(x);
  mag_mul_2exp_si(size, size, 1);
  mag_addmul(x.rad(), size, relative);
}

void raise_to_power(Ball& x, unsigned long draws, slong precision) {
  const auto length = static_cast<slong>(std::bit_width(draws));
  if (arb_rel_accuracy_bits(x) < length + 4) {
    // Powers of a wide ball grow without bound, so the endpoints are raised instead.
    Ball lo;
    Ball hi;
    arb_get_interval_arf(lo.mid(), hi.mid(), x, precision);
    if (arf_sgn(lo.mid()) < 0) arb_zero(lo);
    if (arf_cmp_si(hi.mid(), 1) > 0) arb_one(hi);
    arb_pow_ui(lo, lo, draws, precision);
    arb_pow_ui(hi, hi, draws, precision);
    arb_union(x, lo, hi, precision);
  } else if (length <= 20) {
    arb_pow_ui(x, x, draws, precision);
  } else {
    arb_log(x, x, precision);
    arb_mul_ui(x, x, draws, precision);
    arb_exp(x, x, precision);
  }
}

double estimate_power_steps(unsigned long draws, slong precision) {
  return (4 + 2 * std::min(20, static_cast<int>(std::bit_width(draws)))) *
         get_ball_product_steps(precision);
}

}  // namespace trilemma
