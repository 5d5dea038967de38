#include "core/exact/interval.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "core/exact/numeric_environment.hpp"

namespace trilemma {
namespace {

Bits get_max_precision(const Interval& x, const Interval& y) {
  return std::max(x.get_bits(), y.get_bits());
}

/// Members are finite, so an endpoint of 0 times an infinite endpoint is 0.
void multiply_endpoints(mpfr_ptr out, mpfr_srcptr a, mpfr_srcptr b, mpfr_rnd_t rounding) {
  mpfr_mul(out, a, b, rounding);
  if (mpfr_nan_p(out)) mpfr_set_zero(out, 1);
}

double to_double(mpfr_srcptr x, mpfr_rnd_t rounding) {
  const NumericEnvironment environment;
  return mpfr_get_d(x, rounding);
}

}  // namespace

void Interval::allocate_limbs(Bits bits) {
  const std::size_t limbs = mpfr_custom_get_size(bits.count) / sizeof(mp_limb_t);
  heap_ = limbs > inline_limbs ? new mp_limb_t[2 * limbs] : nullptr;
  mp_limb_t* storage = heap_ != nullptr ? heap_ : limbs_.data();
  (mpfr_custom_init_set)(lo_, MPFR_ZERO_KIND, 0, bits.count, storage);
  (mpfr_custom_init_set)(hi_, MPFR_ZERO_KIND, 0, bits.count, storage + limbs);
}

void Interval::move_from(Interval& other) {
  *lo_ = *other.lo_;
  *hi_ = *other.hi_;
  heap_ = other.heap_;
  if (heap_ != nullptr) {
    other.allocate_limbs({});
    return;
  }
  limbs_ = other.limbs_;
  const auto* storage = static_cast<const mp_limb_t*>(mpfr_custom_get_significand(other.hi_));
  mpfr_custom_move(lo_, limbs_.data());
  mpfr_custom_move(hi_, limbs_.data() + (storage - other.limbs_.data()));
}

Interval::Interval(Bits bits) { allocate_limbs(bits); }

Interval::Interval(long value, Bits bits) : Interval(bits) {
  mpfr_set_si(lo_, value, MPFR_RNDD);
  mpfr_set_si(hi_, value, MPFR_RNDU);
}

Interval::Interval(mpq_srcptr value, Bits bits) : Interval(bits) {
  const bool rounded = mpfr_set_q(lo_, value, MPFR_RNDD) != 0;
  mpfr_set(hi_, lo_, MPFR_RNDU);
  if (rounded) mpfr_nextabove(hi_);
}

Interval::Interval(mpfr_srcptr lo, mpfr_srcptr hi, Bits bits) : Interval(bits) {
  mpfr_set(lo_, lo, MPFR_RNDD);
  mpfr_set(hi_, hi, MPFR_RNDU);
}

Interval Interval::from_bounds(double lo, double hi, Bits bits) {
  if (!(lo <= hi)) throw std::logic_error("interval bounds must satisfy lo <= hi");
  Interval result(bits);
  mpfr_set_d(result.lo_, lo, MPFR_RNDD);
  mpfr_set_d(result.hi_, hi, MPFR_RNDU);
  return result;
}

Interval Interval::pi(Bits bits) {
  Interval result(bits);
  mpfr_const_pi(result.lo_, MPFR_RNDD);
  mpfr_const_pi(result.hi_, MPFR_RNDU);
  return result;
}

Interval::Interval(const Interval& other) : Interval(other.lo_, other.hi_, other.get_bits()) {}
Interval::Interval(Interval&& other) noexcept { move_from(other); }
Interval::~Interval() { delete[] heap_; }

Interval& Interval::operator=(const Interval& other) {
  if (this != &other) *this = Interval(other);
  return *this;
}

Interval& Interval::operator=(Interval&& other) noexcept {
  if (this == &other) return *this;
  delete[] heap_;
  move_from(other);
  return *this;
}

double Interval::lo_double() const { return to_double(lo_, MPFR_RNDD); }
double Interval::hi_double() const { return to_double(hi_, MPFR_RNDU); }

bool Interval::contains(const Interval& other) const {
  return mpfr_lessequal_p(lo_, other.lo_) && mpfr_lessequal_p(other.hi_, hi_);
}

bool Interval::overlaps(const Interval& other) const {
  return mpfr_lessequal_p(lo_, other.hi_) && mpfr_lessequal_p(other.lo_, hi_);
}

Interval Interval::apply_increasing(MonotoneFunction function) const {
  Interval result(get_bits());
  function(result.lo_, lo_, MPFR_RNDD);
  function(result.hi_, hi_, MPFR_RNDU);
  return result;
}

Interval Interval::apply_to_endpoints(BinaryFunction lower, BinaryFunction upper, const Interval& x,
                                      const Interval& y) {
  Interval result(get_max_precision(x, y));
  lower(result.lo_, x.lo_, y.lo_, MPFR_RNDD);
  upper(result.hi_, x.hi_, y.hi_, MPFR_RNDU);
  return result;
}

Interval operator-(const Interval& x) {
  Interval result(x.get_bits());
  mpfr_neg(result.lo_, x.hi_, MPFR_RNDD);
  mpfr_neg(result.hi_, x.lo_, MPFR_RNDU);
  return result;
}

Interval operator+(const Interval& x, const Interval& y) {
  return Interval::apply_to_endpoints(mpfr_add, mpfr_add, x, y);
}

Interval operator-(const Interval& x, const Interval& y) {
  Interval result(get_max_precision(x, y));
  mpfr_sub(result.lo_, x.lo_, y.hi_, MPFR_RNDD);
  mpfr_sub(result.hi_, x.hi_, y.lo_, MPFR_RNDU);
  return result;
}

Interval operator*(const Interval& x, const Interval& y) {
  // Certificates may rely on such a product having at least the default precision.
  if (y.get_bits() < Bits{} && !y.is_nonnegative()) return x * y.with_precision({});
  if (!y.is_nonnegative() && !y.is_nonpositive()) {
    if (x.is_nonnegative() || x.is_nonpositive()) return y * x;
    // y is a member of its positive part or of its negative part.
    const Interval zero;
    return hull(x * min(y, zero), x * max(y, zero));
  }
  // The product increases with x if y >= 0, and decreases with x if y <= 0.
  const mpfr_srcptr least = y.is_nonnegative() ? x.lo_ : x.hi_;
  const mpfr_srcptr greatest = y.is_nonnegative() ? x.hi_ : x.lo_;
  Interval result(get_max_precision(x, y));
  multiply_endpoints(result.lo_, least, mpfr_sgn(least) >= 0 ? y.lo_ : y.hi_, MPFR_RNDD);
  multiply_endpoints(result.hi_, greatest, mpfr_sgn(greatest) <= 0 ? y.lo_ : y.hi_, MPFR_RNDU);
  return result;
}

Interval operator/(const Interval& x, const Interval& y) {
  Interval result(get_max_precision(x, y));
  if (y.is_positive()) {
    mpfr_div(result.lo_, x.lo_, x.is_nonnegative() ? y.hi_ : y.lo_, MPFR_RNDD);
    mpfr_div(result.hi_, x.hi_, x.is_nonpositive() ? y.hi_ : y.lo_, MPFR_RNDU);
    return result;
  }
  if (y.is_nonnegative() == y.is_nonpositive())
    return x * Interval::from_bounds(-HUGE_VAL, HUGE_VAL);
  if (y.is_nonpositive()) return -(x / -y);
  mpfr_ui_div(result.lo_, 1, y.hi_, MPFR_RNDD);
  mpfr_set_inf(result.hi_, 1);
  return x * result;
}

Interval exp(const Interval& x) { return x.apply_increasing(mpfr_exp); }
Interval log(const Interval& x) {
  return max(x, Interval(x.get_bits())).apply_increasing(mpfr_log);
}
Interval sqrt(const Interval& x) {
  return max(x, Interval(x.get_bits())).apply_increasing(mpfr_sqrt);
}
Interval floor(const Interval& x) { return x.apply_increasing(mpfr_rint_floor); }
Interval abs(const Interval& x) { return max(max(x, -x), Interval(x.get_bits())); }

Interval pow(const Interval& x, mpz_srcptr exponent) {
  // An odd power increases with x, and an even one with |x|.
  Interval result = mpz_odd_p(exponent) || x.is_nonnegative() ? x : abs(x);
  mpfr_pow_z(result.lo_, result.lo_, exponent, MPFR_RNDD);
  mpfr_pow_z(result.hi_, result.hi_, exponent, MPFR_RNDU);
  return result;
}

Interval pow(const Interval& x, unsigned long exponent) {
  const mp_limb_t limb = exponent;
  mpz_t view;
  return pow(x, mpz_roinit_n(view, &limb, 1));
}

Interval min(const Interval& x, const Interval& y) {
  return Interval::apply_to_endpoints(mpfr_min, mpfr_min, x, y);
}

Interval max(const Interval& x, const Interval& y) {
  return Interval::apply_to_endpoints(mpfr_max, mpfr_max, x, y);
}

Interval hull(const Interval& x, const Interval& y) {
  return Interval::apply_to_endpoints(mpfr_min, mpfr_max, x, y);
}

Interval intersect(const Interval& x, const Interval& y) {
  if (!x.overlaps(y)) throw std::logic_error("two enclosures of one value are disjoint");
  return Interval::apply_to_endpoints(mpfr_max, mpfr_min, x, y);
}

}  // namespace trilemma
