#include <algorithm>
#include <cstdlib>

#include "core/exact/germ_representation.hpp"
#include "core/exact/real_representation.hpp"

namespace trilemma {
namespace {

/// A power with a larger integer exponent is computed through the logarithm.
constexpr long max_product_exponent = 64;
/// The exponent that bounds an exponential which decays faster than every scale of one level.
constexpr long fast_decay_exponent = -(1L << 20);
/// The logarithms of the first three factors of a scale are scales themselves.
constexpr std::size_t logarithm_level_count = 3;

/// n, log(n) or log(log(n)), for `level` 0, 1 or 2.
GermScale make_level_scale(std::size_t level) {
  GermScale scale;
  scale.at(level + 1) = {1};
  return scale;
}

/// The power series with coefficients `get_coefficient(k)`, which are nonzero for k >= 1, at the
/// sum g of `terms`. Indeterminate unless g tends to 0.
Real evaluate_series(std::vector<GermTerm> terms, Bits bits, Real (*get_coefficient)(long)) {
  const auto is_null = [](const GermTerm& term) { return is_negligible(term.scale, {}); };
  if (!std::ranges::all_of(terms, is_null)) return Real::make_indeterminate();
  const Real g = sum_terms(std::move(terms), bits);
  // The tail from order k on is c_k g^k (1 + o(1)).
  long order = static_cast<long>(get_max_term_count(bits)) - 1;
  Real result = get_coefficient(order) * make_bounded_sequence(Interval::from_bounds(0.5, 2));
  while (order-- > 0) result = result * g + get_coefficient(order);
  return result;
}

Real get_reciprocal_coefficient(long k) { return k % 2 == 0 ? 1 : -1; }
Real get_log_coefficient(long k) { return k == 0 ? 0 : -get_reciprocal_coefficient(k) / k; }
Real get_exp_coefficient(long k) { return k == 0 ? 1 : get_exp_coefficient(k - 1) / k; }

std::vector<GermTerm> divide_terms(std::vector<GermTerm> terms, const GermTerm& divisor) {
  for (GermTerm& term : terms) term = multiply_terms(std::move(term), divisor, -1);
  return terms;
}

/// exp(x) for an x that has an unbounded term other than a multiple of n, log(n) or log(log(n)).
Real bound_fast_decay(const Real& x) {
  for (std::size_t level = 0; level < logarithm_level_count; ++level) {
    const Real exponent =
        make_germ(GermTerm({fast_decay_exponent}, make_level_scale(level)), x.get_bits());
    if (less(x, exponent).is_true())
      return make_bounded_sequence(Interval::from_bounds(0, 1)) * exp(exponent);
  }
  return Real::make_indeterminate();
}

Real multiply_repeatedly(const Real& base, long count) {
  if (count <= 1) return count == 0 ? 1 : base;
  const Real root = multiply_repeatedly(base, count / 2);
  return count % 2 == 0 ? root * root : root * root * base;
}

/// base^exponent for a germ `base` >= 0 that may be 0, and an ordinary `exponent` > 0.
Real bound_nonnegative_power(const Real& base, const Real& exponent) {
  const std::vector<GermTerm>& terms = base.get_representation().germ->terms;
  GermTerm total = terms[0];
  for (std::size_t i = 1; i < terms.size(); ++i) total = merge_terms(total, terms[i]);
  Real size = pow(Real(abs(get_full_coefficient(total).get_range())), exponent);
  if (!size.has_value()) return size;
  return make_bounded_sequence(size.get_enclosure()) *
         pow(make_germ(GermTerm({1}, total.scale), base.get_bits()), exponent);
}

/// An unknown number in `range`, which may depend on n only if `x` does.
Real make_unknown_factor(const Real& x, const Interval& range) {
  return depends_on_index(x) ? make_bounded_sequence(range) : Real(range);
}

}  // namespace

Real divide_germs(const Real& x, const Real& y) {
  const auto dividend = get_terms(x);
  const auto divisor = get_terms(y);
  if (!dividend || !divisor || !equal(y, 0).is_false()) return Real::make_indeterminate();
  if (is_identical(x, y)) return 1;
  const auto [leading, others] = split_leading_term(*divisor);
  if (leading.coefficient.get_strict_sign() == 0) return Real::make_indeterminate();
  const Bits bits = std::max(x.get_bits(), y.get_bits());
  return sum_terms(divide_terms(*dividend, leading), bits) *
         evaluate_series(divide_terms(others, leading), bits, get_reciprocal_coefficient);
}

Real compute_germ_exp(const Real& x) {
  Coefficient bounded_part;
  GermScale scale;
  std::vector<GermTerm> null_terms;
  for (const GermTerm& term : x.get_representation().germ->terms) {
    std::size_t level = 0;
    while (level < logarithm_level_count && !is_same_scale(term.scale, make_level_scale(level)))
      ++level;
    if (level < logarithm_level_count) {
      scale.at(level) = scale.at(level) + get_full_coefficient(term);
    } else if (is_negligible(term.scale, {})) {
      null_terms.push_back(term);
    } else if (is_same_scale(term.scale, {})) {
      bounded_part = bounded_part + get_full_coefficient(term);
    } else {
      return bound_fast_decay(x);
    }
  }
  return make_germ(GermTerm(exp(bounded_part, x.get_bits()), scale), x.get_bits()) *
         evaluate_series(std::move(null_terms), x.get_bits(), get_exp_coefficient);
}

Real compute_germ_log(const Real& x) {
  if (has_weak_sign(x, -1)) return Real::make_undefined();
  const auto [leading, others] = split_leading_term(x.get_representation().germ->terms);
  const Coefficient factor = get_full_coefficient(leading);
  if (factor.get_strict_sign() <= 0 || !leading.scale.back().is_zero())
    return Real::make_indeterminate();
  std::vector<GermTerm> terms{GermTerm(log(factor, x.get_bits()))};
  for (std::size_t level = 0; level < logarithm_level_count; ++level)
    terms.emplace_back(leading.scale.at(level), make_level_scale(level));
  return sum_terms(std::move(terms), x.get_bits()) +
         evaluate_series(divide_terms(others, leading), x.get_bits(), get_log_coefficient);
}

Real compute_germ_power(const Real& base, const Real& exponent) {
  const auto count = exponent.to_long();
  if (count && *count >= -max_product_exponent && *count <= max_product_exponent) {
    const Real size = multiply_repeatedly(base, std::abs(*count));
    return *count < 0 ? 1 / size : size;
  }
  if (less(0, base).is_true()) return exp(exponent * log(base.with_precision(exponent.get_bits())));
  if (base.is_zero() && less(0, exponent).is_true()) return 0;
  if (base.is_zero() && less(exponent, 0).is_true()) return Real::make_undefined();
  if (less(base, 0).is_true()) {
    if (equal(floor(exponent), exponent).is_false()) return Real::make_undefined();
    if (!exponent.is_integer()) return Real::make_indeterminate();
    const auto parity = find_residue(exponent, 2);
    const Real sign =
        parity ? 1 - 2 * *parity : make_unknown_factor(exponent, Interval::from_bounds(-1, 1));
    return sign * pow(-base, exponent);
  }
  if (!is_germ(exponent) && less(0, exponent).is_true() && less_equal(0, base).is_true())
    return bound_nonnegative_power(base, exponent);
  return Real::make_indeterminate();
}

Real compute_germ_abs(const Real& x) {
  if (has_weak_sign(x, 1)) return x;
  if (has_weak_sign(x, -1)) return -x;
  // |a + b| differs from |a| by at most |b|.
  auto [leading, others] = split_leading_term(x.get_representation().germ->terms);
  leading.coefficient = {abs(Real(leading.coefficient.get_range())),
                         leading.coefficient.is_constant};
  return make_germ(leading, x.get_bits()) + make_unknown_factor(x, Interval::from_bounds(-1, 1)) *
                                                sum_terms(std::move(others), x.get_bits());
}

Real compute_germ_floor(const Real& x) {
  std::vector<GermTerm> terms = x.get_representation().germ->terms;
  std::erase_if(terms, [](const GermTerm& term) { return !is_integer_monomial(term); });
  const Real polynomial = sum_terms(std::move(terms), x.get_bits());
  const Real rest = x - polynomial;
  const Real estimate = compute_germ_limit(rest).value;
  if (const auto nearest = is_germ(estimate) ? std::nullopt : floor(estimate).to_long()) {
    for (const Real& k : {Real(*nearest), Real(*nearest) - 1}) {
      if (polynomial.is_integer() && less_equal(k, rest).is_true() && less(rest, k + 1).is_true())
        return polynomial + k;
    }
  }
  terms = x.get_representation().germ->terms;
  // floor(x) - x is above -1, but stays away from -1 only if x is constant.
  const bool is_constant = !depends_on_index(x);
  terms.emplace_back(Coefficient{Real(Interval::from_bounds(-1, 0)), is_constant, is_constant});
  return sum_terms(std::move(terms), x.get_bits(), /*is_integer=*/true);
}

}  // namespace trilemma
