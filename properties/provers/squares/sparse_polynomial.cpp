#include "properties/provers/squares/sparse_polynomial.hpp"

#include <algorithm>
#include <iterator>
#include <numeric>
#include <utility>

#include "certificates/terms/term_store.hpp"

namespace trilemma::squares {
namespace {

constexpr std::size_t max_product_size = 200'000;

/// Adds adjacent summands with equal monomials, and drops those with the coefficient 0.
void merge_summands(std::vector<Summand>& summands) {
  std::size_t count = 0;
  for (const Summand summand : summands) {
    if (count > 0 && summands[count - 1].monomial == summand.monomial) {
      summands[count - 1].coefficient = summands[count - 1].coefficient + summand.coefficient;
    } else {
      summands[count++] = summand;
    }
  }
  summands.resize(count);
  std::erase_if(summands,
                [](const Summand& summand) { return summand.coefficient.get_sign() == 0; });
}

}  // namespace

void charge_work(double steps) {
  general::TermStore::get_current().get_budget().charge_steps(steps);
}

std::int64_t get_charged_work() {
  return general::TermStore::get_current().get_budget().get_charged_steps();
}

Monomial Monomial::from_variable(std::size_t index, int weight) {
  Monomial variable(static_cast<std::uint64_t>(weight) << degree_shift, 0);
  (index < 8 ? variable.low_ : variable.high_) |= std::uint64_t{1} << (8 * (index % 8));
  return variable;
}

Polynomial::Polynomial(Fraction coefficient, Monomial monomial) {
  if (coefficient.get_sign() != 0) summands_.push_back({monomial, coefficient});
}

Polynomial::Polynomial(std::vector<Summand> summands) : summands_(std::move(summands)) {
  charge_work(30 + 30 * static_cast<double>(summands_.size()));
  std::sort(summands_.begin(), summands_.end(),
            [](const Summand& a, const Summand& b) { return a.monomial < b.monomial; });
  merge_summands(summands_);
}

Fraction Polynomial::get_coefficient(Monomial monomial) const {
  const auto match = std::ranges::find(summands_, monomial, &Summand::monomial);
  return match == summands_.end() ? 0 : match->coefficient;
}

Fraction Polynomial::compute_scale() const {
  std::int64_t divisor = 0;
  Fraction multiple = 1;
  for (const auto& [monomial, coefficient] : summands_) {
    divisor = std::gcd(divisor, coefficient.get_numerator());
    if (!coefficient.is_integer())
      multiple = multiple * (multiple / coefficient.get_denominator()).get_denominator();
  }
  return is_zero() ? 1 : divisor / multiple;
}

Polynomial operator+(const Polynomial& a, const Polynomial& b) {
  charge_work(30 + 8 * static_cast<double>(a.size() + b.size()));
  Polynomial sum;
  sum.summands_.reserve(a.size() + b.size());
  std::merge(a.begin(), a.end(), b.begin(), b.end(), std::back_inserter(sum.summands_),
             [](const Summand& x, const Summand& y) { return x.monomial < y.monomial; });
  merge_summands(sum.summands_);
  return sum;
}

Polynomial operator*(const Polynomial& a, const Polynomial& b) {
  if (a.size() * b.size() > max_product_size)
    throw UnsupportedClaim("a product has more than 200000 summands");
  charge_work(30 + 5 * static_cast<double>(a.size() * b.size()));
  Polynomial product;
  product.summands_.reserve(a.size() * b.size());
  for (const Summand& x : a) {
    for (const Summand& y : b)
      product.summands_.push_back({x.monomial * y.monomial, x.coefficient * y.coefficient});
  }
  // Multiplication by a monomial preserves the order.
  if (a.size() <= 1 || b.size() <= 1) return product;
  return Polynomial(std::move(product.summands_));
}

Polynomial substitute_variables(const Polynomial& term, const Polynomials& values) {
  std::vector<Polynomials> powers(values.size());
  std::vector<Summand> summands;
  for (const auto& [monomial, coefficient] : term) {
    Polynomial product(coefficient);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto exponent = static_cast<std::size_t>(monomial.get_exponent(i));
      while (powers[i].size() < exponent)
        powers[i].push_back(powers[i].empty() ? values[i] : powers[i].back() * values[i]);
      if (exponent > 0) product = product * powers[i][exponent - 1];
    }
    summands.insert(summands.end(), product.begin(), product.end());
  }
  return Polynomial(std::move(summands));
}

}  // namespace trilemma::squares
