#include "certificates/rules/algebra/generators.hpp"

#include <algorithm>
#include <numeric>

#include "core/exact/interval.hpp"

namespace trilemma::proof {
namespace {

constexpr long max_generators = 96;
constexpr long max_root = 12;
constexpr long max_power = 64;
/// The precision of exp and log of a constant. Longer coefficients slow down all later arithmetic.
constexpr Bits constant_bits{40};
constexpr long max_constant_exponent = 1000;
constexpr long max_trial_divisor = 1000;

Rational convert_to_rational(mpfr_srcptr value) {
  Rational result;
  mpfr_get_q(result.backend().data(), value);
  return result;
}

/// Strict lower and upper bounds on every number in `range`.
std::pair<Rational, Rational> get_strict_bounds(const Interval& range) {
  const Rational lo = convert_to_rational(range.lo());
  const Rational hi = convert_to_rational(range.hi());
  const Rational slack = (hi - lo) / 4;
  return {lo - slack, hi + slack};
}

template <typename MemoTable, typename Make>
RationalFunction get_or_insert(MemoTable& table, const RationalFunction& key, const Make& make) {
  for (const auto& [stored_key, value] : table) {
    if (stored_key.is_structurally_equal(key)) return value;
  }
  RationalFunction value = make();
  table.emplace_back(key, value);
  return value;
}

/// The index of the generator in a term of degree 1, or -1 in a constant one.
long get_generator_index(const Polynomial::Term& term) {
  const auto found = std::find(term.exponents.begin(), term.exponents.end(), 1);
  return found == term.exponents.end() ? -1 : found - term.exponents.begin();
}

}  // namespace

Generators::Generators(const Region& region, long order, GeneratorLayout& layout,
                       std::shared_ptr<Ring> ring)
    : order_(order), layout_(layout), ring_(std::move(ring)), used_count_(region.generator_count) {
  for (long i = 0; i < used_count_; ++i) images_.push_back(make_generator(i));
  // Each split expresses a generator in terms of those after the split, so apply them in reverse.
  std::for_each(region.splits.rbegin(), region.splits.rend(),
                [this](const Split& split) { apply_split(split); });
}

RationalFunction Generators::make_generator(long index) const {
  return RationalFunction(Polynomial::make_generator(ring_, index));
}

RationalFunction Generators::sum_monomials(const std::vector<Monomial>& monomials) const {
  RationalFunction total;
  for (const Monomial& monomial : monomials) {
    RationalFunction product = monomial[0];
    for (std::size_t i = 1; i < monomial.size(); ++i) product = product * get_image(monomial[i]);
    total = total + product;
  }
  return total;
}

void Generators::apply_split(const Split& split) {
  const auto& [index, numerator, denominator] = *split.pivot;
  const RationalFunction pivot = sum_monomials(numerator) / sum_monomials(denominator);
  RationalFunction& g = images_.at(index);
  if (split.side != Split::Side::below) {
    g = split.side == Split::Side::at ? pivot : pivot + g;
  } else if (numerator.size() == 1 && numerator[0].size() == 2) {
    // g < c h / d is h > g d / c. Where h is not in d, that needs no denominator.
    const long other = numerator[0][1];
    const auto has_other = [other](const Monomial& monomial) {
      return std::count(monomial.begin() + 1, monomial.end(), other) > 0;
    };
    if (std::none_of(denominator.begin(), denominator.end(), has_other)) {
      images_.at(other) = get_image(other) + g * sum_monomials(denominator) / numerator[0][0];
    } else {
      g = pivot * g / (g + 1);
    }
  } else {
    g = pivot * g / (g + 1);
  }
}

RationalFunction Generators::allocate_generator() {
  if (used_count_ < layout_.generator_count) return make_generator(used_count_++);
  if (used_count_ >= max_generators)
    throw UnsupportedClaim("the non-rational terms need more than " +
                           std::to_string(max_generators) + " generators");
  layout_.generator_count += 8;
  throw RestartEvaluation();
}

RationalFunction Generators::make_value_between(const RationalFunction& a,
                                                const RationalFunction& b) {
  const RationalFunction odds = allocate_generator();
  return (a + b * odds) / (odds + 1);
}

RationalFunction Generators::compute_positive_exp(const RationalFunction& x) {
  return get_or_insert(exponentials_, x, [&] {
    if (x.is_constant() && x.get_scale() <= max_constant_exponent) {
      const auto [lo, hi] =
          get_strict_bounds(exp(Interval(x.get_scale().backend().data(), constant_bits)));
      return make_value_between(lo, hi);
    }
    // Every partial sum of the series is strictly less.
    RationalFunction series = 1;
    for (long i = order_; i > 0; --i) series = series * x / i + 1;
    if (order_ == 0 || !(RationalFunction(2) - x).is_syntactically_positive())
      return series + allocate_generator();
    // After the first omitted term, each term is less than x / 2 times the previous one.
    RationalFunction next_term = 1;
    for (long i = 1; i <= order_ + 1; ++i) next_term = next_term * x / i;
    return series + next_term * make_value_between(1, (RationalFunction(1) - x / 2).pow(-1));
  });
}

RationalFunction Generators::get_generator_exp(long index) {
  if (!generator_exps_.contains(index)) {
    const long root = layout_.roots.try_emplace(index, 1).first->second;
    generator_exps_[index] = compute_positive_exp(make_generator(index) / root);
  }
  return generator_exps_[index];
}

std::optional<RationalFunction> Generators::try_linear_exp(const RationalFunction& x) {
  if (x.get_factors().size() != 1 || x.get_factors()[0].exponent != 1 ||
      x.get_factors()[0].base.get_degree() != 1)
    return std::nullopt;
  const Polynomial& linear = x.get_factors()[0].base;
  RationalFunction product = 1;
  for (long i = 0; i < linear.length(); ++i) {
    const Polynomial::Term term = linear.get_term(i);
    const Rational coefficient = x.get_scale() * term.coefficient;
    const long index = get_generator_index(term);
    if (index < 0) {
      product = product * compute_positive_exp(abs(coefficient)).pow(coefficient.sign());
      continue;
    }
    long& root = layout_.roots.try_emplace(index, 1).first->second;
    const Rational power = coefficient * root;
    if (abs(numerator(power)) > max_power || denominator(power) * root > max_root)
      return std::nullopt;
    if (!is_integer(power)) {
      root *= denominator(power).convert_to<long>();
      throw RestartEvaluation();
    }
    product = product * get_generator_exp(index).pow(numerator(power).convert_to<long>());
  }
  return product;
}

RationalFunction Generators::make_logarithm(const RationalFunction& x) {
  has_logarithms_ = true;
  // log x is a - b, where exp(a) = x exp(b). It is a alone if x is certainly above 1.
  const bool above_one = (x - 1).is_syntactically_positive();
  const RationalFunction b = above_one ? 0 : allocate_generator();
  const RationalFunction exp_b = above_one ? 1 : allocate_generator() + 1;
  const RationalFunction a = allocate_generator();
  const auto record_exponential = [&](const RationalFunction& g,
                                      const RationalFunction& exponential) {
    const long index = get_generator_index(g.get_factors()[0].base.get_term(0));
    // If root > 1, exp(g / root) is a separate number, known only to exceed 1.
    if (layout_.roots.try_emplace(index, 1).first->second == 1)
      generator_exps_[index] = exponential;
  };
  record_exponential(a, x * exp_b);
  if (!above_one) record_exponential(b, exp_b);
  return a - b;
}

std::optional<RationalFunction> Generators::try_exact_log(const RationalFunction& x) {
  const auto try_factor_log =
      [&](const RationalFunction& factor) -> std::optional<RationalFunction> {
    for (const auto& [argument, exponential] : exponentials_) {
      if (exponential.is_structurally_equal(factor)) return argument;
    }
    if (order_ > 0) return std::nullopt;
    return get_or_insert(logarithms_, factor, [&] { return make_logarithm(factor); });
  };
  if (!x.is_syntactically_positive()) return std::nullopt;
  std::vector<std::pair<RationalFunction, long>> powers;
  powers.reserve(x.get_factors().size());
  for (const auto& [base, exponent] : x.get_factors())
    powers.emplace_back(RationalFunction(base), exponent);
  for (auto [cofactor, exponent] :
       {std::pair{numerator(x.get_scale()), 1L}, {denominator(x.get_scale()), -1L}}) {
    for (long divisor = 2; divisor <= max_trial_divisor && cofactor > 1; ++divisor) {
      for (; cofactor % divisor == 0; cofactor /= divisor) powers.emplace_back(divisor, exponent);
    }
    if (cofactor > 1) powers.emplace_back(Rational(cofactor), exponent);
  }
  RationalFunction total;
  for (const auto& [base, exponent] : powers) {
    const auto logarithm = try_factor_log(base);
    if (!logarithm) return std::nullopt;
    total = total + *logarithm * exponent;
  }
  return total;
}

RationalFunction Generators::compute_bounded_log(const RationalFunction& x) {
  return get_or_insert(logarithms_, x, [&] {
    if (x.is_constant()) {
      const auto [lo, hi] =
          get_strict_bounds(log(Interval(x.get_scale().backend().data(), constant_bits)));
      return make_value_between(lo, hi);
    }
    // log x is the integral of the convex 1/s from 1 to x. It lies between the rectangles at the
    // two ends, and between the midpoint and trapezoid rules.
    const RationalFunction width = x - 1;
    if (order_ <= 1) return width * make_value_between(x.pow(-1), 1);
    return width * make_value_between((x + 1).pow(-1) * 2, (x + 1) / x / 2);
  });
}

}  // namespace trilemma::proof
