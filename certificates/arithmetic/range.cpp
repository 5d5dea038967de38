#include "certificates/arithmetic/range.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/exact/interval.hpp"
#include "core/exact/numeric_environment.hpp"

namespace trilemma::proof {
namespace {

constexpr Bits double_bits{53};
/// Between these magnitudes, the rounding error of a product or a reciprocal is itself a double.
constexpr double min_safe_magnitude = 1e-280;
constexpr double max_safe_magnitude = 1e280;

/// Rounds `result` down, where `error` is the exact value minus `result`, or NaN if unknown.
double round_down(double result, double error) {
  return error >= 0 ? result : std::nextafter(result, -HUGE_VAL);
}

/// Knuth's error term is exact, or NaN after an overflow.
double add_round_down(double a, double b) {
  const double sum = a + b;
  const double rounded_b = sum - a;
  const double error = (a - (sum - rounded_b)) + (b - rounded_b);
  return round_down(sum, std::isfinite(error) ? error : NAN);
}

bool has_safe_magnitude(double x) {
  return std::abs(x) > min_safe_magnitude && std::abs(x) < max_safe_magnitude;
}

double multiply_round_down(double a, double b) {
  if (a == 0 || b == 0) return 0;
  const double product = a * b;
  const double bound =
      round_down(product, has_safe_magnitude(product) ? std::fma(a, b, -product) : NAN);
  return (a > 0) == (b > 0) ? std::max(bound, 0.0) : bound;
}

double multiply_round_up(double a, double b) { return -multiply_round_down(-a, b); }

/// For a >= 0.
Range enclose_reciprocal(double a) {
  if (a == 0) return {0, HUGE_VAL};
  const double quotient = 1 / a;
  const double error = has_safe_magnitude(a) ? std::fma(-quotient, a, 1) : NAN;
  return {std::max(round_down(quotient, error), 0.0), -round_down(-quotient, -error)};
}

/// The correctly rounded bounds of `function(a)`. Adjacent boxes share most of their arguments.
template <auto function>
Range enclose_function(double a) {
  thread_local std::array<std::pair<double, Range>, 1024> cache{};
  auto& [argument, result] = cache[std::bit_cast<std::uint64_t>(a) * 0x9e3779b97f4a7c15 >> 54];
  if (argument == a && !result.is_zero()) return result;
  const NumericEnvironment environment;
  MPFR_DECL_INIT(value, double_bits.count);
  mpfr_set_d(value, argument = a, MPFR_RNDN);
  const bool is_inexact = function(value, value, MPFR_RNDD) != 0;
  const double lo = mpfr_get_d(value, MPFR_RNDD);
  if (is_inexact) mpfr_nextabove(value);
  return result = {lo, mpfr_get_d(value, MPFR_RNDU)};
}

/// For a >= 0, by squaring.
Range enclose_power(double a, long exponent) {
  Range result{1, 1};
  for (Range square{a, a}; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = result * square;
    if (exponent > 1) square = square * square;
  }
  return result;
}

}  // namespace

Range Range::enclose_rational(const Rational& value) {
  const mpq_srcptr raw = value.backend().data();
  if (mpz_cmp_ui(mpq_denref(raw), 1) == 0 && mpz_fits_sint_p(mpq_numref(raw)) != 0) {
    const double integer = mpz_get_d(mpq_numref(raw));
    return {integer, integer};
  }
  const Interval enclosure(raw, double_bits);
  return {enclosure.lo_double(), enclosure.hi_double()};
}

Range Range::restrict_to_signs(Signs signs) const {
  return intersect(*this, {signs.negative ? -HUGE_VAL : 0, signs.positive ? HUGE_VAL : 0});
}

Range operator+(Range x, Range y) {
  return {add_round_down(x.lo, y.lo), -add_round_down(-x.hi, -y.hi)};
}

Range operator*(Range x, Range y) {
  if (x.lo >= 0) {
    return {multiply_round_down(y.lo >= 0 ? x.lo : x.hi, y.lo),
            multiply_round_up(y.hi >= 0 ? x.hi : x.lo, y.hi)};
  }
  if (x.hi <= 0) return -(-x * y);
  return {std::min(multiply_round_down(x.lo, y.hi), multiply_round_down(x.hi, y.lo)),
          std::max(multiply_round_up(x.lo, y.lo), multiply_round_up(x.hi, y.hi))};
}

Range reciprocal(Range x) {
  if (x.lo >= 0) return {enclose_reciprocal(x.hi).lo, enclose_reciprocal(x.lo).hi};
  return x.hi <= 0 ? -reciprocal(-x) : Range::make_unbounded();
}

Range pow(Range x, long exponent) {
  if (exponent < 0) return reciprocal(pow(x, -exponent));
  if (exponent == 0) return {1, 1};
  if (x.lo >= 0) return {enclose_power(x.lo, exponent).lo, enclose_power(x.hi, exponent).hi};
  const Range left = pow(Range{std::max(-x.hi, 0.0), -x.lo}, exponent);
  const Range signed_left = exponent % 2 == 0 ? left : -left;
  return x.hi <= 0 ? signed_left : hull(signed_left, pow(Range{0, x.hi}, exponent));
}

Range exp(Range x) {
  return {enclose_function<mpfr_exp>(x.lo).lo, enclose_function<mpfr_exp>(x.hi).hi};
}

Range log(Range x) {
  if (x.hi <= 0) return Range::make_unbounded();
  return {enclose_function<mpfr_log>(std::max(x.lo, 0.0)).lo, enclose_function<mpfr_log>(x.hi).hi};
}

Range x_log_x(Range x) {
  // x log x is convex, tends to 0 at 0, and has its minimum -1/e at 1/e = 0.36787944...
  const auto evaluate_at = [](double a) {
    return a <= 0 ? Range{} : Range{a, a} * log(Range{a, a});
  };
  if (!x.is_bounded()) return {-0.36788, HUGE_VAL};
  const Range endpoint_hull = hull(evaluate_at(x.lo), evaluate_at(x.hi));
  return x.lo <= 0.36788 && x.hi >= 0.36787 ? Range{-0.36788, endpoint_hull.hi} : endpoint_hull;
}

Range hull(Range x, Range y) { return {std::min(x.lo, y.lo), std::max(x.hi, y.hi)}; }

Range intersect(Range x, Range y) {
  const Range intersection{std::max(x.lo, y.lo), std::min(x.hi, y.hi)};
  return intersection.lo <= intersection.hi ? intersection : x;
}

}  // namespace trilemma::proof
