#include "certificates/terms/laurent_polynomial.hpp"

#include <algorithm>
#include <cstdlib>

#include "certificates/terms/numbers.hpp"
#include "certificates/terms/summands.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

/// Adds `scale` times the exponents of `right` to those of `left`, and keeps zero exponents.
std::vector<Factor> add_exponents(std::vector<Factor> left, const std::vector<Factor>& right,
                                  int scale) {
  for (const Factor& factor : right) {
    const auto match = std::ranges::find(left, factor.atom, &Factor::atom);
    if (match == left.end()) {
      left.push_back({factor.atom, scale * factor.exponent});
    } else {
      match->exponent += scale * factor.exponent;
    }
  }
  return left;
}

const Monomial* multiply_monomials(const Monomial* a, const Monomial* b) {
  if (a->factors.empty() || b->factors.empty()) return a->factors.empty() ? b : a;
  const Monomial*& product = TermStore::get_current().get_cached_product(a, b);
  if (product != nullptr) return product;
  std::vector<Factor> factors = add_exponents(a->factors, b->factors, 1);
  // u / u = [u != 0].
  std::vector<Factor> guards;
  for (const Factor& factor : factors) {
    if (factor.exponent == 0 && factor.atom->sign != Sign::positive)
      guards = add_exponents(guards, {{make_nonzero_indicator(factor.atom), 1}}, 1);
  }
  product = TermStore::get_current().intern_monomial(add_exponents(std::move(factors), guards, 1));
  return product;
}

}  // namespace

int Monomial::get_exponent(Ref atom) const {
  const auto match = std::ranges::find(factors, atom, &Factor::atom);
  return match == factors.end() ? 0 : match->exponent;
}

Polynomial::Polynomial(Fraction constant) {
  if (constant != 0) summands_.push_back({TermStore::get_current().get_unit(), constant});
}

Polynomial::Polynomial(std::vector<Summand> summands) : summands_(std::move(summands)) {
  const auto get_id = [](const Summand& summand) { return summand.monomial->id; };
  if (!std::ranges::is_sorted(summands_, {}, get_id)) std::ranges::sort(summands_, {}, get_id);
  std::size_t count = 0;
  for (const Summand summand : summands_) {
    if (count > 0 && summands_[count - 1].monomial == summand.monomial) {
      summands_[count - 1].coefficient = summands_[count - 1].coefficient + summand.coefficient;
    } else {
      summands_[count++] = summand;
    }
  }
  summands_.resize(count);
  std::erase_if(summands_, [](const Summand& summand) { return summand.coefficient == 0; });
}

Polynomial Polynomial::from_factors(std::vector<Factor> factors, Fraction coefficient) {
  const Summand summand{TermStore::get_current().intern_monomial(std::move(factors)), coefficient};
  return Polynomial(std::vector{summand});
}

std::optional<Fraction> Polynomial::get_constant() const {
  if (is_zero()) return 0;
  if (size() == 1 && begin()->monomial->factors.empty()) return begin()->coefficient;
  return std::nullopt;
}

Sign Polynomial::get_sign() const {
  Sign sign = Sign::nonnegative;
  for (const auto& [monomial, coefficient] : summands_) {
    if (coefficient.get_sign() < 0 || monomial->sign == Sign::unknown) return Sign::unknown;
    sign = std::max(sign, monomial->sign);
  }
  return sign;
}

std::uint64_t Polynomial::compute_hash() const {
  std::uint64_t hash = 0;
  for (const auto& [monomial, coefficient] : summands_) {
    hash += combine_hashes(combine_hashes(monomial->hash, coefficient.get_numerator()),
                           coefficient.get_denominator());
  }
  return hash;
}

Fraction Polynomial::compute_scale() const {
  std::int64_t divisor = 0;
  Fraction multiple = 1;
  for (const Summand& summand : summands_) {
    divisor = std::gcd(divisor, summand.coefficient.get_numerator());
    if (!summand.coefficient.is_integer())
      multiple = multiple * (multiple / summand.coefficient.get_denominator()).get_denominator();
  }
  return is_zero() ? 1 : divisor / multiple;
}

std::vector<Factor> Polynomial::find_content() const {
  if (is_zero()) return {};
  std::vector<Factor> content = begin()->monomial->factors;
  for (const Summand& summand : summands_) {
    TermStore::get_current().charge_steps(content.size() * summand.monomial->factors.size());
    std::erase_if(content, [&](Factor& factor) {
      const int exponent = summand.monomial->get_exponent(factor.atom);
      factor.exponent = std::min(factor.exponent, exponent);
      return factor.atom->sign == Sign::positive ? factor.exponent == 0 : exponent == 0;
    });
    for (const Factor& factor : summand.monomial->factors) {
      if (factor.exponent < 0 && factor.atom->sign == Sign::positive &&
          std::ranges::count(content, factor.atom, &Factor::atom) == 0)
        content.push_back(factor);
    }
  }
  return content;
}

Polynomial Polynomial::shift_exponents(const std::vector<Factor>& divisor) const {
  if (divisor.empty()) return *this;
  std::vector<Summand> summands = summands_;
  for (Summand& summand : summands) {
    summand.monomial = TermStore::get_current().intern_monomial(
        add_exponents(summand.monomial->factors, divisor, -1));
  }
  return Polynomial(std::move(summands));
}

Polynomial operator+(const Polynomial& a, const Polynomial& b) {
  require_summand_count(a.size() + b.size());
  TermStore::get_current().charge_steps(30 + 15 * (a.size() + b.size()));
  std::vector<Summand> summands;
  summands.reserve(a.size() + b.size());
  std::ranges::merge(a, b, std::back_inserter(summands), [](const Summand& x, const Summand& y) {
    return x.monomial->id < y.monomial->id;
  });
  return Polynomial(std::move(summands));
}

Polynomial operator-(Polynomial a) {
  for (Summand& summand : a.summands_) summand.coefficient = -summand.coefficient;
  return a;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  require_summand_count(a.size() * b.size());
  TermStore::get_current().charge_steps(30 + 50 * a.size() * b.size());
  std::vector<Summand> summands;
  summands.reserve(a.size() * b.size());
  for (const Summand& x : a) {
    for (const Summand& y : b) {
      summands.push_back(
          {multiply_monomials(x.monomial, y.monomial), x.coefficient * y.coefficient});
    }
  }
  return Polynomial(std::move(summands));
}

}  // namespace trilemma::general
