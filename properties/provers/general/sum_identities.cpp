#include "properties/provers/general/sum_identities.hpp"

#include <algorithm>
#include <cstddef>
#include <vector>

#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/sum_bodies.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// The pairs of at most this many nested sums are compared.
constexpr std::size_t max_compared_sums = 24;

struct NestedSum {
  Ref atom;
  Polynomial body;
  /// body(x, y) + body(y, x).
  Polynomial symmetric_body;
};

/// Whether no atom of `body` depends on both states, so that its total has no nested sum.
bool is_separable(const Polynomial& body, Ref x, Ref y) {
  return std::ranges::none_of(list_atoms(body),
                              [&](Ref atom) { return atom->depends_on(x) && atom->depends_on(y); });
}

/// The identity for `atom` that `double_sum` gives if `body` is antisymmetric.
SumIdentity make_exchange(Ref atom, const Polynomial& body, Ref x, Ref y) {
  const auto bind_states = [&](const Polynomial& part) {
    return bind_variable(x, bind_variable(y, make_number(part)));
  };
  return {atom,
          to_term(atom) - sum_over_states(body, {x, y}),
          "double_sum",
          {bind_states(body), bind_states(-body)}};
}

/// Two sums whose symmetric bodies have a separable sum or difference determine each other. So
/// does one sum whose symmetric body is separable.
std::optional<SumIdentity> find_exchange(const Polynomial& term, Ref x, Ref y) {
  std::vector<NestedSum> sums;
  for (const Ref atom : list_atoms(term, Form::sum)) {
    const auto body = open_nested_sum(atom, x, y);
    const auto mirror = body ? open_nested_sum(atom, y, x) : std::nullopt;
    // A squared sum belongs to a variance, whose symmetric body is a square as it stands.
    if (!mirror || sums.size() >= max_compared_sums ||
        collect_powers(term, atom).rbegin()->first > 1)
      continue;
    const Polynomial symmetric_body = *body + *mirror;
    const auto find_separable_part = [&](const Polynomial& part) -> std::optional<Polynomial> {
      const Polynomial reduced = cancel_common_denominators(part);
      if (!is_separable(reduced, x, y)) return std::nullopt;
      return reduced * Fraction(1, 2);
    };
    if (const auto rest = find_separable_part(symmetric_body))
      return make_exchange(atom, *body - *rest, x, y);
    for (const NestedSum& other : sums) {
      for (const int sign : {-1, 1}) {
        if (const auto rest = find_separable_part(symmetric_body + sign * other.symmetric_body))
          return make_exchange(atom, *body + sign * other.body - *rest, x, y);
      }
    }
    sums.push_back({atom, *body, symmetric_body});
  }
  return std::nullopt;
}

/// An indicator at `state` in the argument of an elementary function in `body`, or null.
Ref find_inner_indicator(const Polynomial& body, Ref state) {
  for (const Ref atom : list_atoms(body)) {
    if (atom->form != Form::exp && atom->form != Form::log && atom->form != Form::denominator)
      continue;
    for (const Ref indicator : list_atoms(atom->get_operand(), Form::indicator)) {
      if (indicator->depends_on(state)) return indicator;
    }
    if (const Ref indicator = find_inner_indicator(atom->get_operand(), state)) return indicator;
  }
  return nullptr;
}

/// Whether `atom` occurs inside an atom of `term`, where no identity would replace it.
bool occurs_inside_atom(const Polynomial& term, Ref atom) {
  return std::ranges::any_of(list_atoms(term), [&](Ref other) {
    return other != atom && contains(find_subexprs(other, atom->form), atom);
  });
}

std::optional<SumIdentity> find_split(const Polynomial& term, Ref state) {
  std::vector<Ref> sums = list_atoms(term, Form::sum);
  std::erase_if(sums, [](Ref sum) {
    return find_inner_indicator(sum->args[0]->get_operand(1), sum->args[0]->args[0]) == nullptr;
  });
  // Splitting only some of these sums would hide how they relate.
  if (std::ranges::any_of(sums, [&](Ref sum) { return occurs_inside_atom(term, sum); }))
    return std::nullopt;
  for (const Ref atom : sums) {
    const Ref body = apply_lambda(atom->args[0], state);
    const Ref indicator = find_inner_indicator(body->value, state);
    if (indicator == nullptr) continue;
    const auto evaluate_case = [&](int value) {
      return replace_subexpr(body, indicator, make_number(value))->value;
    };
    const Polynomial gap = body->value - to_term(indicator) * evaluate_case(1) -
                           (1 - to_term(indicator)) * evaluate_case(0);
    return SumIdentity{
        atom,
        to_term(atom) - sum_over_states(gap, {state}),
        "sum",
        {bind_variable(state, make_number(gap)), bind_variable(state, make_number(-gap))}};
  }
  return std::nullopt;
}

}  // namespace

Polynomial cancel_common_denominators(const Polynomial& term) {
  Polynomial result = term;
  for (const auto& [atom, exponent] : term.find_content()) {
    for (int left = -exponent; left > 0 && atom->form == Form::denominator; --left) {
      const auto quotient =
          atom->sign == Sign::positive ? divide_exactly(result, atom->get_operand()) : std::nullopt;
      if (!quotient) break;
      result = quotient->shift_exponents({{atom, -1}});
    }
  }
  return expand_denominators(result);
}

std::optional<SumIdentity> find_sum_identity(const Polynomial& term, Ref x, Ref y) {
  std::optional<SumIdentity> identity = find_exchange(term, x, y);
  if (!identity) identity = find_split(term, x);
  if (identity && contains(list_atoms(identity->value), identity->atom)) identity.reset();
  return identity;
}

}  // namespace trilemma::general
