#include "properties/provers/squares/polynomial_ideal.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace trilemma::squares {
namespace {

/// Limits on the elements that Buchberger's algorithm adds to the equations.
constexpr std::size_t max_added_element_count = 10;
constexpr std::size_t max_element_size = 60;
constexpr int max_pair_degree = 6 * unit_weight;

void add_multiple(Ideal::Combination& target, const Polynomial& factor,
                  const Ideal::Combination& source) {
  target.value = target.value + factor * source.value;
  for (std::size_t i = 0; i < source.multipliers.size(); ++i) {
    if (!source.multipliers[i].is_zero())
      target.multipliers[i] = target.multipliers[i] + factor * source.multipliers[i];
  }
}

/// The factor by which the leading summand of `divisor` becomes `target`.
Polynomial divide_by_lead(const Summand& target, const Polynomial& divisor) {
  return Polynomial(target.coefficient / divisor.get_lead().coefficient,
                    target.monomial / divisor.get_lead().monomial);
}

}  // namespace

Ideal::Ideal(const Polynomials& equations, const std::vector<Monomial>& variables)
    : equation_count_(equations.size()) {
  for (std::size_t i = 0; i < equations.size(); ++i) {
    Combination element{equations[i], Polynomials(equation_count_)};
    element.multipliers[i] = Polynomial(1);
    element = reduce_combination(std::move(element));
    if (!element.value.is_zero()) basis_.push_back(std::move(element));
  }
  try {
    add_critical_pairs(variables);
  } catch (const UnsupportedClaim&) {
    // A coefficient overflowed; the basis stays incomplete.
  }
}

void Ideal::add_critical_pairs(const std::vector<Monomial>& variables) {
  for (std::size_t j = 1; j < basis_.size(); ++j) {
    for (std::size_t i = 0; i < j; ++i) {
      if (basis_.size() >= equation_count_ + max_added_element_count) return;
      const Monomial first = basis_[i].value.get_lead().monomial;
      const Monomial second = basis_[j].value.get_lead().monomial;
      Monomial multiple = first;
      for (std::size_t k = 0; k < variables.size(); ++k) {
        while (multiple.get_exponent(k) < second.get_exponent(k))
          multiple = multiple * variables[k];
      }
      if (multiple == first * second || multiple.get_degree() > max_pair_degree) continue;
      Combination element{{}, Polynomials(equation_count_)};
      add_multiple(element, divide_by_lead({multiple, 1}, basis_[i].value), basis_[i]);
      add_multiple(element, divide_by_lead({multiple, -1}, basis_[j].value), basis_[j]);
      element = reduce_combination(std::move(element));
      if (!element.value.is_zero() && element.value.size() <= max_element_size)
        basis_.push_back(std::move(element));
    }
  }
}

const Ideal::Combination* Ideal::find_divisor(Monomial monomial) const {
  const auto match = std::ranges::find_if(basis_, [monomial](const Combination& element) {
    return monomial.is_divisible_by(element.value.get_lead().monomial);
  });
  return match == basis_.end() ? nullptr : &*match;
}

Ideal::Combination Ideal::reduce_combination(Combination combination) const {
  while (true) {
    std::optional<Summand> greatest;
    for (const Summand& summand : combination.value) {
      if (is_reducible(summand.monomial)) greatest = summand;
    }
    if (!greatest) return combination;
    const Combination& divisor = *find_divisor(greatest->monomial);
    add_multiple(combination, -divide_by_lead(*greatest, divisor.value), divisor);
  }
}

Ideal::Combination Ideal::divide_polynomial(Polynomial dividend) const {
  return reduce_combination({std::move(dividend), Polynomials(equation_count_)});
}

const Polynomial& Ideal::reduce_monomial(Monomial monomial) {
  if (const auto match = remainders_.find(monomial); match != remainders_.end())
    return match->second;
  const Polynomial& divisor = find_divisor(monomial)->value;
  Polynomial remainder =
      compute_remainder(Polynomial(1, monomial) - divide_by_lead({monomial, 1}, divisor) * divisor);
  return remainders_[monomial] = std::move(remainder);
}

Polynomial Ideal::compute_remainder(Polynomial term) {
  if (std::ranges::none_of(term, [&](const Summand& item) { return is_reducible(item.monomial); }))
    return term;
  std::vector<Summand> summands;
  for (const Summand& summand : term) {
    if (!is_reducible(summand.monomial)) {
      summands.push_back(summand);
      continue;
    }
    for (const auto& [monomial, coefficient] : reduce_monomial(summand.monomial))
      summands.push_back({monomial, coefficient * summand.coefficient});
  }
  return Polynomial(std::move(summands));
}

}  // namespace trilemma::squares
