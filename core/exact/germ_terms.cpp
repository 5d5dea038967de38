#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "core/exact/germ_representation.hpp"
#include "core/exact/real_representation.hpp"
#include "core/resources/symbolic_work.hpp"

namespace trilemma {
namespace {

/// Repeated squaring would overflow the power of a symbol.
constexpr int max_symbol_power = 1000;

Coefficient make_fraction_sequence() {
  return Coefficient::make_sequence(Interval::from_bounds(0, 1));
}

/// Adds up the terms that differ only in their coefficients.
std::vector<GermTerm> collect_like_terms(std::vector<GermTerm> terms) {
  std::vector<GermTerm> result;
  for (GermTerm& term : terms) {
    const auto match = std::ranges::find_if(result, [&](const GermTerm& other) {
      return is_same_scale(term.scale, other.scale) && term.powers == other.powers;
    });
    if (match == result.end()) {
      result.push_back(std::move(term));
    } else {
      match->coefficient = match->coefficient + term.coefficient;
    }
  }
  std::erase_if(result, [](const GermTerm& term) { return term.coefficient.is_zero(); });
  return result;
}

/// Orders the terms from the largest scale to the smallest, as far as that is known. Only the
/// precision of results depends on the order.
std::vector<GermTerm> sort_by_scale(std::vector<GermTerm> terms) {
  std::vector<std::pair<long, std::size_t>> ranks;
  for (const GermTerm& term : terms) {
    const auto is_larger = [&](const GermTerm& other) {
      return is_negligible(term.scale, other.scale);
    };
    ranks.emplace_back(std::ranges::count_if(terms, is_larger), ranks.size());
  }
  std::ranges::sort(ranks);
  std::vector<GermTerm> result;
  result.reserve(terms.size());
  for (const auto& rank : ranks) result.push_back(std::move(terms[rank.second]));
  return result;
}

/// A remainder of unknown sign makes all smaller terms useless.
bool can_absorb(const GermTerm& remainder, const GermTerm& term) {
  return !remainder.coefficient.is_constant && !remainder.coefficient.get_range().is_bounded() &&
         !remainder.coefficient.has_weak_sign(1) && !remainder.coefficient.has_weak_sign(-1) &&
         is_negligible(term.scale, remainder.scale);
}

bool is_ordinary_number(const GermTerm& term) {
  return term.coefficient.is_constant && !term.coefficient.has_open_end() &&
         term.coefficient.get_range().is_bounded() && term.powers.empty() &&
         is_same_scale(term.scale, {});
}

}  // namespace

bool is_negligible(const GermScale& x, const GermScale& y) {
  for (std::size_t level = 0; level < x.size(); ++level) {
    if (is_strictly_below(x[level], y[level])) return true;
    if (!is_at_most(x[level], y[level])) return false;
  }
  return false;
}

bool is_bounded_by(const GermScale& x, const GermScale& y) {
  return is_negligible(x, y) || std::ranges::equal(x, y, is_at_most);
}

bool is_same_scale(const GermScale& x, const GermScale& y) {
  return std::ranges::equal(x, y, is_same_coefficient);
}

Coefficient get_full_coefficient(const GermTerm& term) {
  if (term.powers.empty()) return term.coefficient;
  return term.coefficient * Coefficient{Real(Interval::from_bounds(0, HUGE_VAL)), true, true};
}

GermTerm multiply_terms(GermTerm x, const GermTerm& y, int sign) {
  x.coefficient = sign > 0 ? x.coefficient * y.coefficient : x.coefficient / y.coefficient;
  for (std::size_t level = 0; level < x.scale.size(); ++level)
    x.scale[level] = sign > 0 ? x.scale[level] + y.scale[level] : x.scale[level] - y.scale[level];
  bool exceeds_max_power = false;
  for (const auto& [symbol, power] : y.powers) {
    const int total = x.powers[symbol] += sign * power;
    exceeds_max_power = exceeds_max_power || std::abs(total) > max_symbol_power;
    if (total == 0) x.powers.erase(symbol);
  }
  return exceeds_max_power ? GermTerm{get_full_coefficient(x), x.scale} : x;
}

GermTerm merge_terms(const GermTerm& x, const GermTerm& y) {
  if (is_negligible(x.scale, y.scale)) return merge_terms(y, x);
  const Coefficient a = get_full_coefficient(x);
  const Coefficient b = get_full_coefficient(y);
  if (is_same_scale(x.scale, y.scale)) return GermTerm(a + b, x.scale);
  if (is_negligible(y.scale, x.scale)) {
    // x + y = x (1 + o(1)) if a stays away from 0. In any case y.scale <= x.scale for large n.
    if (a.get_strict_sign() == 0) return GermTerm(a + b * make_fraction_sequence(), x.scale);
    return GermTerm(x.coefficient * Coefficient::make_sequence(Interval::from_bounds(0.5, 2)),
                    x.scale, x.powers);
  }
  // Each sequence between the two scales is a scale with exponents between theirs. That includes
  // their mean with weights a and b of one sign, and their maximum.
  GermTerm sum{a + b};
  if (!(a.has_weak_sign(1) && b.has_weak_sign(1)) && !(a.has_weak_sign(-1) && b.has_weak_sign(-1)))
    sum.coefficient = a * make_fraction_sequence() + b * make_fraction_sequence();
  for (std::size_t level = 0; level < sum.scale.size(); ++level)
    sum.scale[level] = make_hull(x.scale[level], y.scale[level]);
  return sum;
}

std::optional<std::vector<GermTerm>> get_terms(const Real& x) {
  if (is_germ(x)) return x.get_representation().germ->terms;
  if (!x.get_enclosure().is_bounded()) return std::nullopt;
  return x.is_zero() ? std::vector<GermTerm>{} : std::vector{GermTerm({x})};
}

std::size_t get_max_term_count(Bits bits) { return bits.count < 256 ? 4 : 6; }

bool is_integer_monomial(const GermTerm& term) {
  const auto is_exact_integer = [](const Coefficient& x) {
    return x.value.is_exact() && x.value.is_integer();
  };
  return is_exact_integer(term.coefficient) && term.powers.empty() && term.scale[0].is_zero() &&
         is_exact_integer(term.scale[1]) && term.scale[1].has_weak_sign(1) &&
         term.scale[2].is_zero() && term.scale[3].is_zero();
}

Real sum_terms(std::vector<GermTerm> terms, Bits bits, bool is_integer) {
  SymbolicWorkScope::throw_if_expired();
  std::vector<GermTerm> kept;
  for (GermTerm& term : sort_by_scale(collect_like_terms(std::move(terms)))) {
    if (kept.size() == get_max_term_count(bits) ||
        (!kept.empty() && can_absorb(kept.back(), term))) {
      kept.back() = merge_terms(kept.back(), term);
      if (kept.back().coefficient.is_zero()) kept.pop_back();
    } else {
      kept.push_back(std::move(term));
    }
  }
  if (kept.empty()) return 0;
  if (kept.size() == 1 && is_ordinary_number(kept[0]))
    return kept[0].coefficient.value.with_precision(bits);
  return store_terms(std::move(kept), bits, is_integer);
}

Real store_terms(std::vector<GermTerm> terms, Bits bits, bool is_integer) {
  auto result = std::make_shared<Real::Representation>();
  result->enclosure = Interval::from_bounds(-HUGE_VAL, HUGE_VAL, bits);
  result->integer = is_integer || std::ranges::all_of(terms, is_integer_monomial);
  result->germ = std::make_shared<const Germ>(Germ{std::move(terms)});
  return Real(std::move(result));
}

Real make_germ(GermTerm term, Bits bits) { return sum_terms({std::move(term)}, bits); }

LeadingTermSplit split_leading_term(const std::vector<GermTerm>& terms) {
  LeadingTermSplit split{terms.at(0), {}};
  for (std::size_t i = 1; i < terms.size(); ++i) {
    if (is_negligible(terms[i].scale, split.leading.scale)) {
      split.others.push_back(terms[i]);
    } else {
      split.leading = merge_terms(split.leading, terms[i]);
    }
  }
  return split;
}

}  // namespace trilemma
