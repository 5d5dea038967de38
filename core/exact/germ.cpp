#include "core/exact/germ.hpp"

#include <algorithm>
#include <cmath>

#include "core/exact/germ_representation.hpp"
#include "core/exact/real_representation.hpp"

namespace trilemma {

Real make_limit_index(Bits bits) {
  GermTerm index({Real(1).with_precision(bits)});
  index.scale[1] = {1};
  return make_germ(index, bits);
}

Real make_unknown_constant(const std::optional<RangeEnd>& lower,
                           const std::optional<RangeEnd>& upper) {
  if (auto missing = propagate_missing_value(lower ? lower->value : 0, upper ? upper->value : 0))
    return *missing;
  const Bits bits =
      std::max(lower ? lower->value.get_bits() : Bits{}, upper ? upper->value.get_bits() : Bits{});
  if (lower && !upper && lower->is_open) {
    return lower->value + make_germ(GermTerm({1}, {}, {{std::make_shared<GermSymbol>(), 1}}), bits);
  }
  const Interval whole_line = Interval::from_bounds(-HUGE_VAL, HUGE_VAL);
  const Interval range((lower ? lower->value.get_enclosure() : whole_line).lo(),
                       (upper ? upper->value.get_enclosure() : whole_line).hi(), bits);
  if (range.is_point()) return Real(range);
  return store_terms(
      {GermTerm({Real(range), true, lower && lower->is_open, upper && upper->is_open})}, bits);
}

Real make_bounded_sequence(const Interval& range) {
  return make_germ(GermTerm(Coefficient::make_sequence(range)), range.get_bits());
}

Real make_bounded_sequence() {
  return make_bounded_sequence(Interval::from_bounds(-HUGE_VAL, HUGE_VAL));
}

bool is_germ(const Real& x) { return x.get_representation().germ != nullptr; }

bool contains_germ(const Function& f) { return std::ranges::any_of(f, is_germ); }

bool depends_on_index(const Real& x) {
  const auto is_varying = [](const GermTerm& term) {
    return !term.coefficient.is_constant || !is_same_scale(term.scale, {});
  };
  return is_germ(x) && std::ranges::any_of(x.get_representation().germ->terms, is_varying);
}

std::size_t count_germ_terms(const Real& x) {
  return is_germ(x) ? x.get_representation().germ->terms.size() : 0;
}

bool has_strict_sign(const Real& x, int sign) {
  const auto terms = x.has_value() ? get_terms(x) : std::nullopt;
  if (!terms) return false;
  const auto is_strict = [&](const GermTerm& term) {
    return term.coefficient.get_strict_sign() == sign;
  };
  // Each term that may have the opposite sign is negligible beside a term of strict sign.
  const auto is_dominated = [&](const GermTerm& term) {
    return term.coefficient.has_weak_sign(sign) ||
           std::ranges::any_of(*terms, [&](const GermTerm& other) {
             return is_strict(other) && is_negligible(term.scale, other.scale);
           });
  };
  return std::ranges::any_of(*terms, is_strict) && std::ranges::all_of(*terms, is_dominated);
}

bool has_weak_sign(const Real& x, int sign) {
  const auto terms = x.has_value() ? get_terms(x) : std::nullopt;
  const auto has_sign = [&](const GermTerm& term) { return term.coefficient.has_weak_sign(sign); };
  return terms && (std::ranges::all_of(*terms, has_sign) || has_strict_sign(x, sign));
}

Real add_germs(const Real& x, const Real& y, int sign) {
  auto terms = get_terms(x);
  auto addends = get_terms(y);
  if (!terms || !addends) return Real::make_indeterminate();
  for (GermTerm& addend : *addends) {
    // Subtracting here, before negation, lets copies of one inexact coefficient cancel.
    const auto match = std::ranges::find_if(*terms, [&](const GermTerm& term) {
      return is_same_scale(term.scale, addend.scale) && term.powers == addend.powers;
    });
    GermTerm& total = match != terms->end()
                          ? *match
                          : terms->emplace_back(Coefficient{}, addend.scale, addend.powers);
    total.coefficient =
        sign > 0 ? total.coefficient + addend.coefficient : total.coefficient - addend.coefficient;
  }
  return sum_terms(std::move(*terms), std::max(x.get_bits(), y.get_bits()),
                   x.is_integer() && y.is_integer());
}

Real multiply_germs(const Real& x, const Real& y) {
  const auto lhs = get_terms(x);
  const auto rhs = get_terms(y);
  if (!lhs || !rhs) return Real::make_indeterminate();
  std::vector<GermTerm> terms;
  for (const GermTerm& a : *lhs) {
    for (const GermTerm& b : *rhs) terms.push_back(multiply_terms(a, b));
  }
  return sum_terms(std::move(terms), std::max(x.get_bits(), y.get_bits()),
                   x.is_integer() && y.is_integer());
}

GermLimit compute_germ_limit(const Real& x) {
  if (auto missing = propagate_missing_value(x)) return {*missing};
  auto terms = get_terms(x);
  if (!terms) return {};
  for (const int sign : {1, -1}) {
    // The terms of the opposite sign are negligible, so |x| is at least half of each other term.
    const auto is_unbounded = [&](const GermTerm& term) {
      return term.coefficient.get_strict_sign() == sign && is_negligible({}, term.scale);
    };
    if (has_strict_sign(x, sign) && std::ranges::any_of(*terms, is_unbounded))
      return {Real::make_undefined(), false, sign};
  }
  std::erase_if(*terms, [](const GermTerm& term) { return is_negligible(term.scale, {}); });
  bool converges = true;
  for (GermTerm& term : *terms) {
    if (!is_bounded_by(term.scale, {})) return {};
    if (!is_same_scale(term.scale, {})) {
      term.coefficient = term.coefficient * Coefficient::make_sequence(Interval::from_bounds(0, 1));
      term.scale = {};
    }
    if (term.coefficient.is_constant) continue;
    // A limit point lies in the same compact set. It is a new unknown, since limit points differ.
    converges = false;
    term.coefficient.value = Real(term.coefficient.get_range());
    term.coefficient.is_constant = true;
  }
  return {sum_terms(std::move(*terms), x.get_bits()), converges};
}

std::optional<long> find_residue(const Real& x, long modulus) {
  return (x - modulus * floor(x / modulus)).to_long();
}

}  // namespace trilemma
