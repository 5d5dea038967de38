#include "properties/search/constant_recognition.hpp"

#include <algorithm>
#include <cmath>

#include "properties/sampling/numbers.hpp"

namespace trilemma::search {
namespace {

/// A random number is this close to a fraction with such terms with a probability below 1e-4.
constexpr double max_recognised_term = 1000;
constexpr double recognition_tolerance = 1e-11;

std::optional<Real> recognise_fraction(double x) {
  for (const SmallFraction fraction : compute_convergents(x)) {
    const double candidate = fraction.to_double();
    const double max_term = fraction.denominator == 1 ? HUGE_VAL : max_recognised_term;
    if (std::max(std::abs(fraction.numerator), fraction.denominator) <= max_term &&
        std::abs(candidate - x) <= recognition_tolerance * std::abs(x))
      return to_exact_number(candidate);
  }
  return std::nullopt;
}

}  // namespace

std::optional<Real> recognise_constant(double x) {
  if (std::abs(x) < recognition_tolerance) return Real(0);
  if (auto fraction = recognise_fraction(x)) return fraction;
  if (!(std::abs(x) < max_recognised_term)) return std::nullopt;
  for (int degree = 2; degree <= 3 && x > 0; ++degree) {
    if (const auto power = recognise_fraction(std::pow(x, degree)))
      return pow(*power, Real(1) / Real(degree));
  }
  if (const auto power = recognise_fraction(std::exp(x)); power && !power->is_zero())
    return log(*power);
  if (const auto exponent = recognise_fraction(std::log(x))) return exp(*exponent);
  return std::nullopt;
}

}  // namespace trilemma::search
