#include "core/exact/expansion.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "core/resources/symbolic_work.hpp"

namespace trilemma {
namespace {

/// The order of the remainder, relative to the leading term.
constexpr int remainder_order = 3;
/// The cube of n terms has about n^3 / 6, so a series is abandoned once a partial result has more
/// terms than this. Four symbols need 70.
constexpr std::size_t max_partial_terms = 128;

/// x y^sign, for a sign of 1 or -1.
Monomial multiply_monomials(Monomial x, const Monomial& y, int sign) {
  x.order += sign * y.order;
  for (const auto& [symbol, power] : y.powers) {
    int& total = x.powers[symbol];
    total += sign * power;
    if (total == 0) x.powers.erase(symbol);
  }
  return x;
}

Interval enclose_monomial(const Monomial& x) {
  Interval result(1, {});
  for (const auto& [symbol, power] : x.powers) {
    const Interval size = pow(Interval::from_bounds(symbol.min_value, INFINITY),
                              static_cast<unsigned long>(std::abs(power)));
    result = power > 0 ? result / size : result * size;
  }
  return result;
}

void add_term(Expansion& x, const Monomial& monomial, const Real& coefficient, int sign = 1) {
  SymbolicWorkScope::throw_if_expired();
  Real& total = x[monomial];
  total = sign > 0 ? total + coefficient : total - coefficient;
  if (total.is_zero()) x.erase(monomial);
}

/// Moves factors 1 / K from the monomials above the remainder's order into their coefficients.
Expansion truncate_terms(Expansion x) {
  while (!x.empty() && x.rbegin()->first.order > x.begin()->first.order + remainder_order) {
    const auto term = x.extract(std::prev(x.end()));
    const auto excess = multiply_monomials(term.key(), x.begin()->first, -1).powers;
    const auto largest = std::ranges::max_element(excess, {}, [](auto& p) { return p.second; });
    const Monomial factor{1, {{largest->first, 1}}};
    add_term(x, multiply_monomials(term.key(), factor, -1),
             term.mapped() * Real(enclose_monomial(factor)));
  }
  return x;
}

/// The same sum, with each term merged into an earlier one whose monomial divides its own.
std::vector<std::pair<Monomial, Interval>> merge_dominated_terms(const Expansion& x) {
  std::vector<std::pair<Monomial, Interval>> result;
  for (const auto& term : x) {
    const auto divide_by = [&](auto& other) {
      return multiply_monomials(term.first, other.first, -1);
    };
    const auto divisor = std::ranges::find_if(result, [&](auto& other) {
      return std::ranges::all_of(divide_by(other).powers, [](auto& p) { return p.second > 0; });
    });
    const Interval& coefficient = term.second.get_enclosure();
    if (divisor == result.end()) {
      result.emplace_back(term.first, coefficient);
    } else {
      divisor->second = divisor->second + coefficient * enclose_monomial(divide_by(*divisor));
    }
  }
  return result;
}

/// a + b g + c g^2 + d g^3 for `coefficients` {a, b, c} and some d in `remainder`.
std::optional<Expansion> evaluate_cubic(const Expansion& g, const std::array<Real, 3>& coefficients,
                                        const Interval& remainder) {
  Expansion result{{{}, Real(remainder)}};
  for (std::size_t k = coefficients.size(); k-- > 0;) {
    result = multiply_expansions(result, g);
    if (result.size() > max_partial_terms) return std::nullopt;
    add_term(result, {}, coefficients.at(k));
  }
  return truncate_terms(std::move(result));
}

/// x divided by the leading term of y, whose coefficient must not be 0.
Expansion divide_by_leading_term(const Expansion& x, const Expansion& y) {
  Expansion result;
  for (const auto& [monomial, coefficient] : x) {
    add_term(result, multiply_monomials(monomial, y.begin()->first, -1),
             coefficient / y.begin()->second);
  }
  return result;
}

/// The g for which x is its leading term times 1 + g, and an enclosure of 1 + g, if that is
/// positive and bounded.
std::optional<std::pair<Expansion, Interval>> compute_relative_tail(const Expansion& x) {
  if (x.empty() || x.begin()->second.get_enclosure().contains_zero()) return std::nullopt;
  Expansion g = divide_by_leading_term({std::next(x.begin()), x.end()}, x);
  Interval range = Interval(1, {}) + enclose_expansion(g);
  if (!range.is_positive() || !range.is_bounded()) return std::nullopt;
  return std::pair(std::move(g), std::move(range));
}

}  // namespace

Expansion add_expansions(Expansion x, const Expansion& y) {
  for (const auto& [monomial, coefficient] : y) add_term(x, monomial, coefficient);
  return truncate_terms(std::move(x));
}

Expansion subtract_expansions(Expansion x, const Expansion& y) {
  for (const auto& [monomial, coefficient] : y) add_term(x, monomial, coefficient, -1);
  return truncate_terms(std::move(x));
}

Expansion multiply_expansions(const Expansion& x, const Expansion& y) {
  Expansion result;
  for (const auto& [m, a] : x) {
    for (const auto& [n, b] : y) add_term(result, multiply_monomials(m, n, 1), a * b);
  }
  return truncate_terms(std::move(result));
}

std::optional<Expansion> divide_expansions(const Expansion& x, const Expansion& y) {
  const auto tail = compute_relative_tail(y);
  if (!tail) return std::nullopt;
  // 1 / (1 + g) = 1 - g + g^2 - g^3 / (1 + g).
  const auto series = evaluate_cubic(tail->first, {1, -1, 1}, Interval(-1, {}) / tail->second);
  if (!series) return std::nullopt;
  return multiply_expansions(divide_by_leading_term(x, y), *series);
}

std::optional<Expansion> expand_exp(Expansion x) {
  const Real constant = x[Monomial{}];
  x.erase(Monomial{});
  const Interval range = hull(Interval(), enclose_expansion(x));
  if (!range.is_bounded()) return std::nullopt;
  // exp(g) = 1 + g + g^2 / 2 + g^3 exp(s) / 6 for some s between 0 and g.
  const auto series = evaluate_cubic(x, {1, 1, Real(1) / 2}, exp(range) / Interval(6, {}));
  if (!series) return std::nullopt;
  return multiply_expansions({{{}, exp(constant)}}, *series);
}

std::optional<Expansion> expand_log(const Expansion& x) {
  const auto tail = compute_relative_tail(x);
  if (!tail || !x.begin()->second.get_enclosure().is_positive()) return std::nullopt;
  // log(1 + g) = g - g^2 / 2 + g^3 / (3 s^3) for some s between 1 and 1 + g.
  const Interval one(1, {});
  auto result = evaluate_cubic(tail->first, {log(x.begin()->second), 1, Real(-1) / 2},
                               one / Interval(3, {}) / pow(hull(one, tail->second), 3));
  if (!result) return std::nullopt;
  for (const auto& [symbol, power] : x.begin()->first.powers) {
    const double min_log = log(Interval::from_bounds(symbol.min_value, INFINITY)).lo_double();
    if (!(min_log > 0)) return std::nullopt;
    add_term(*result, {-1, {{{symbol.index, symbol.log_count + 1, min_log}, -1}}}, -power);
  }
  return truncate_terms(std::move(*result));
}

Interval enclose_expansion(const Expansion& x) {
  Interval total;
  for (const auto& [monomial, coefficient] : merge_dominated_terms(x))
    total = total + coefficient * enclose_monomial(monomial);
  return total;
}

Interval enclose_sign(const Expansion& x) {
  // Monomials are positive, so the sum is a positive multiple of a mean of the coefficients.
  std::optional<Interval> range;
  for (const auto& term : merge_dominated_terms(x))
    range = hull(range.value_or(term.second), term.second);
  return range.value_or(Interval());
}

}  // namespace trilemma
