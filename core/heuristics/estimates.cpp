// The functions of core/exact for which every result is sound: they choose between valid methods,
// propose a value that the caller verifies, or set Truth::unrefuted.

#include <algorithm>
#include <cmath>

#include "core/exact/kernel.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/exact/real_representation.hpp"
#include "core/exact/trapezoid_rule.hpp"

namespace trilemma {
namespace {

/// More multisets than this would take hours, and their recursion could exhaust the stack.
constexpr double max_multisets = 1e10;

/// The size in bits of the largest entry of `f`, whose entries must be rational.
double get_max_size_in_bits(const Function& f) {
  long largest = 0;
  for (const Real& entry : f) largest = std::max(largest, get_size_in_bits(*get_rational(entry)));
  return static_cast<double>(largest);
}

}  // namespace

double Real::to_double() const {
  const NumericEnvironment environment;
  if (is_infinity()) return INFINITY;
  if (!has_value()) return NAN;
  const double lo = mpfr_get_d(get_enclosure().lo(), MPFR_RNDN);
  const double hi = mpfr_get_d(get_enclosure().hi(), MPFR_RNDN);
  return lo == hi ? lo : lo / 2 + hi / 2;
}

bool agree_to_200_bits(const Real& x, const Real& y) {
  const Bits bits = std::max(x.get_bits(), y.get_bits());
  const Interval joint_hull =
      hull(x.with_precision(bits).get_enclosure(), y.with_precision(bits).get_enclosure());
  const double tolerance = std::ldexp(1.0, -201);
  return joint_hull.contains_zero()
             ? Interval::from_bounds(-tolerance, tolerance).contains(joint_hull)
             : joint_hull.is_accurate_to({200});
}

double count_multisets(const Function& masses, unsigned long draws) {
  double count = 1;
  double levels = 0;
  for (const Real& mass : masses) {
    if (mass.is_zero()) continue;
    if (levels > 0) count *= (static_cast<double>(draws) + levels) / levels;
    ++levels;
  }
  return count;
}

double estimate_enumeration_bits(const Function& masses, const Function& strengths,
                                 unsigned long draws) {
  // Each multiset may add a new denominator, and each probability is a product of `draws` masses.
  const double count = count_multisets(masses, draws);
  return count * (get_max_size_in_bits(strengths) + 4) +
         (count > 1 ? static_cast<double>(draws) * get_max_size_in_bits(masses) : 0);
}

bool Curator::prefers_enumeration(const Function& masses, unsigned long draws) const {
  const double range = -rewards_.front().get_enclosure().lo_double();
  // With a faster method, quadrature is cheaper at far fewer multisets, but only enumeration can be
  // exact.
  const auto is_rational = [](const Real& x) { return x.get_mpq() != nullptr; };
  const bool exact = std::all_of(masses.begin(), masses.end(), is_rational) &&
                     std::all_of(strengths_.begin(), strengths_.end(), is_rational);
  const double cost_ratio = weight_method_ == prepare_trapezoid_rule || exact ? 2 : 0.02;
  return count_multisets(masses, draws) <=
         std::min(max_multisets, cost_ratio * TrapezoidRule::estimate_node_count(range, bits_));
}

bool Interval::is_accurate_to(Bits bits) const {
  if (is_point()) return true;
  if (contains_zero()) return false;
  Interval width;
  mpfr_sub(width.hi_, hi_, lo_, MPFR_RNDU);
  mpfr_mul_2si(width.hi_, width.hi_, bits.count, MPFR_RNDU);
  return mpfr_cmpabs(width.hi_, is_positive() ? lo_ : hi_) <= 0;
}

std::optional<Rational> LogSum::guess_quotient(const LogSum& other) const {
  // In any multiple of `other`, the coefficient of one coprime factor determines the multiplier.
  for (const Term& lhs : logs_) {
    for (const Term& rhs : other.logs_) {
      if (gcd(lhs.base, rhs.base) == 1) continue;
      LogSum coprime_basis;
      coprime_basis.add_term({lhs.base, 1});
      coprime_basis.add_term({rhs.base, 1});
      const Integer& factor = coprime_basis.logs_.front().base;
      const auto get_factor_coefficient = [&factor](const Term& term) {
        Integer rest;
        return term.coefficient * mpz_remove(rest.backend().data(), term.base.backend().data(),
                                             factor.backend().data());
      };
      if (get_factor_coefficient(rhs) == 0) return std::nullopt;
      return get_factor_coefficient(lhs) / get_factor_coefficient(rhs);
    }
  }
  return std::nullopt;
}

}  // namespace trilemma
