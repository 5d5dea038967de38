#include <algorithm>

#include "core/exact/germ_representation.hpp"

namespace trilemma {
namespace {

Real to_germ(const Coefficient& coefficient, Bits bits) {
  return make_germ(GermTerm(coefficient), bits);
}

/// `index` after `level` logarithms.
Real iterate_logarithm(const Real& index, std::size_t level) {
  return level == 0 ? index : log(iterate_logarithm(index, level - 1));
}

/// `scale`, whose exponents are constant, with `index` in place of n.
Real evaluate_scale(const GermScale& scale, const Real& index) {
  Real product = exp(to_germ(scale[0], index.get_bits()) * index);
  for (std::size_t level = 1; level < scale.size(); ++level) {
    if (scale[level].is_zero()) continue;
    product =
        product * pow(iterate_logarithm(index, level - 1), to_germ(scale[level], index.get_bits()));
  }
  return product;
}

/// The sum of `term` up to `last`, without its constant.
Real sum_term(const GermTerm& term, const Real& last) {
  const Bits bits = last.get_bits();
  if (!std::ranges::all_of(term.scale, &Coefficient::is_constant))
    return Real::make_indeterminate();
  // The first exponent that integration leaves nonzero gives the divisor.
  GermScale integral = term.scale;
  std::size_t level = 0;
  while (integral[level].is_zero()) {
    if (++level == integral.size()) return Real::make_indeterminate();
    integral[level] = integral[level] + Coefficient{1};
  }
  const Real exponent = to_germ(integral[level], bits);
  Real sum = evaluate_scale(integral, last) / (level == 0 ? 1 - exp(-exponent) : exponent);
  if (!term.coefficient.is_constant) {
    // A mean of the late coefficients, times 1 + o(1).
    const Coefficient mean =
        term.coefficient * Coefficient::make_sequence(Interval::from_bounds(0.5, 2));
    return sum * make_germ(GermTerm(mean, {}, term.powers), bits);
  }
  if (!std::all_of(term.scale.begin() + static_cast<long>(level) + 1, term.scale.end(),
                   [](const Coefficient& later) { return later.is_zero(); }))
    sum = sum * (1 + make_bounded_sequence() / iterate_logarithm(last, level));
  // The Euler-Maclaurin correction.
  if (level > 0)
    sum = sum + evaluate_scale(term.scale, last) * (Real(1) / 2 + make_bounded_sequence() / last);
  return sum * make_germ(GermTerm(term.coefficient, {}, term.powers), bits);
}

}  // namespace

Real sum_germ(const Real& summand, const Real& last) {
  if (auto missing = propagate_missing_value(summand)) return *missing;
  const auto terms = get_terms(summand);
  if (!terms) return Real::make_indeterminate();
  Real total = 0;
  for (const GermTerm& term : *terms) total = total + sum_term(term, last);
  return total;
}

}  // namespace trilemma
