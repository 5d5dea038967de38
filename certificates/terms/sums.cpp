#include <algorithm>
#include <optional>

#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "certificates/terms/substitution.hpp"

namespace trilemma::general {
namespace {

/// A round t + c unfolds only up to this c, which bounds the recursion.
constexpr std::int64_t max_unfolded_rounds = 8;

/// The factors of `monomial` that depend on `state`, or the others.
std::vector<Factor> select_factors(const Monomial& monomial, Ref state, bool is_dependent) {
  std::vector<Factor> factors = monomial.factors;
  std::erase_if(factors, [&](const Factor& factor) {
    return factor.atom->depends_on(state) != is_dependent;
  });
  return factors;
}

/// Whether `weight` is the weight at `state` for masses c * rest, with c constant in `state`.
bool is_weight_of(Ref weight, const Polynomial& rest, Ref state) {
  if (weight->args[3] != state || std::any_of(weight->args.begin(), weight->args.begin() + 3,
                                              [&](Ref arg) { return arg->depends_on(state); }))
    return false;
  const Polynomial& masses = read_entry(weight->args[0], state);
  return masses.size() == 1 &&
         Polynomial::from_factors(select_factors(*masses.begin()->monomial, state, true)) == rest;
}

/// The sum over `state` of `rest` times the sum `inner`, if exchanging the two sums eliminates the
/// one over `state`, as for a mixture of the rows of a kernel.
std::optional<Polynomial> exchange_sums(Ref state, const Polynomial& rest, Ref inner) {
  const Temporary other;
  const Polynomial body =
      make_sum(bind_variable(state, make_number(rest * read_entry(inner->args[0], other))));
  for (const Summand& summand : body) {
    for (const Factor& factor : summand.monomial->factors) {
      if (factor.atom->form == Form::sum) return std::nullopt;
    }
  }
  return make_sum(bind_variable(other, make_number(body)));
}

/// The sum over `state` of a product of factors that all depend on it.
Polynomial sum_product(Ref state, const std::vector<Factor>& factors) {
  const Polynomial body = Polynomial::from_factors(factors);
  for (const auto& [atom, exponent] : factors) {
    if (atom->form == Form::indicator && atom->args[0]->form == Form::same) {
      const std::vector<Ref>& sides = atom->args[0]->args;
      const Ref other = sides[0] == state ? sides[1] : sides[0];
      if (std::ranges::count(sides, state) > 0 && !other->depends_on(state))
        return substitute(make_number(body), state, other)->value;
    }
    if ((atom->form == Form::weight || atom->form == Form::best_weight) && exponent == 1) {
      // Weights average to 1 under their masses, and are 1 if those cannot be normalised.
      const Polynomial rest = body.shift_exponents({{atom, 1}});
      if (is_weight_of(atom, rest, state)) return make_sum(bind_variable(state, make_number(rest)));
    }
    if (atom->form == Form::sum && exponent == 1 && has_family(atom)) {
      if (const auto total = exchange_sums(state, body.shift_exponents({{atom, 1}}), atom))
        return *total;
    }
  }
  if (factors.size() == 1 && factors[0].exponent == 1 && is_mass(factors[0].atom, state)) return 1;
  return Polynomial::from_atom(make_expr(Form::sum, {bind_variable(state, make_number(body))}));
}

bool has_distribution_step(Ref loop) {
  const Temporary masses(Sort::distribution, loop->sign);
  const Temporary round(Sort::integer, Sign::nonnegative);
  return is_distribution_by_form(apply_step(loop, to_value(masses), Polynomial::from_atom(round)));
}

}  // namespace

Polynomial make_sum(Ref function) {
  const Ref state = function->args[0];
  Polynomial total;
  for (const auto& [monomial, coefficient] : function->get_operand(1)) {
    total = total + Polynomial::from_factors(select_factors(*monomial, state, false), coefficient) *
                        sum_product(state, select_factors(*monomial, state, true));
  }
  return divide(total, 1);
}

bool is_distribution_by_form(Ref function) {
  return function->sign != Sign::unknown && make_sum(function) == 1;
}

Polynomial make_entry(Ref table, Ref state) {
  if (table->form == Form::iterate) {
    const Ref loop = table->args[0];
    const Polynomial& round = table->get_operand(1);
    if (round.is_zero() && is_distribution_by_form(loop->args[0]))
      return read_entry(loop->args[0], state);
    if (is_natural(round - 1) && !is_natural(round - max_unfolded_rounds - 1) &&
        has_distribution_step(loop))
      return read_entry(apply_step(loop, make_round(loop, round - 1), round - 1), state);
  }
  return Polynomial::from_atom(make_expr(Form::apply, {table, state}));
}

Ref make_round(Ref loop, const Polynomial& round) {
  return to_value(make_expr(Form::iterate, {loop, make_number(round)}));
}

Ref apply_step(Ref loop, Ref masses, const Polynomial& round) {
  return apply_lambda(apply_lambda(loop->args[1], masses), make_number(round));
}

Polynomial make_recurrence(Ref start, Ref step, const Polynomial& index) {
  if ((-index).get_sign() != Sign::unknown) return start->value;
  if (is_natural(index - 1) && !is_natural(index - max_unfolded_rounds - 1))
    return make_successor(start, step, index - 1);
  return Polynomial::from_atom(make_expr(Form::recurrence, {start, step, make_number(index)}));
}

Polynomial make_successor(Ref start, Ref step, const Polynomial& index) {
  const Ref previous = make_number(make_recurrence(start, step, index));
  return apply_lambda(apply_lambda(step, previous), make_number(index))->value;
}

}  // namespace trilemma::general
