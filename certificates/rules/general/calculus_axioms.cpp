#include "certificates/rules/general/calculus_axioms.hpp"

#include <algorithm>

#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

/// Adds `condition` to the conjunction `conditions`, in an order that is the same in every store.
void add_condition(Ref& conditions, Ref condition) {
  std::vector<Ref> parts = split_formula(conjoin({conditions, condition}), Form::conjunction);
  std::ranges::sort(parts, {}, &Expr::hash);
  conditions = conjoin(parts);
}

Derivative differentiate_sum(Ref function, Ref variable) {
  const Temporary state;
  const Derivative body = differentiate(read_entry(function, state), variable);
  return {make_sum(bind_variable(state, make_number(body.value))),
          make_quantifier(Form::all, bind_variable(state, body.is_continuous)),
          make_quantifier(Form::all, bind_variable(state, body.is_differentiable))};
}

/// `cofactor` times the derivative of `atom`.
Derivative differentiate_atom(Ref atom, const Polynomial& cofactor, Ref variable) {
  if (atom == variable) return {cofactor, make_true(), make_true()};
  const Form form = atom->form;
  require_side_condition(form == Form::sum || form == Form::denominator || form == Form::exp ||
                             form == Form::log || form == Form::root ||
                             (form == Form::power && !atom->args[1]->depends_on(variable)),
                         "a term that depends on the variable has no derivative");
  const Polynomial& inner = atom->get_operand();
  Derivative result = form == Form::sum ? differentiate_sum(atom->args[0], variable)
                                        : differentiate(inner, variable);
  result.value = result.value * cofactor;
  if (form == Form::exp) result.value = result.value * Polynomial::from_atom(atom);
  if (form == Form::log) {
    // No factor of a nonzero product is 0, so subtracting exponents divides by it.
    const Polynomial product = to_single_summand(inner);
    require_side_condition(product.size() == 1, "the argument of a logarithm is 0");
    result.value =
        expand_denominators(result.value.shift_exponents(product.begin()->monomial->factors)) *
        (1 / product.begin()->coefficient);
    add_condition(result.is_continuous, make_nonzero(inner));
  }
  if (form == Form::root) {
    result.value = result.value.shift_exponents({{atom, 1}}) * Fraction(1, 2);
    add_condition(result.is_differentiable, make_greater(inner));
  }
  if (form == Form::power) {
    result.value =
        result.value * atom->get_operand(1) * make_power(inner, atom->get_operand(1) - 1);
    add_condition(result.is_continuous, make_pool_condition(atom->get_operand(1), 0));
  }
  return result;
}

/// The arguments are a function f of a real variable, and numbers a and b.
Clauses list_mean_value_clauses(const Arguments& args) {
  require_side_condition(args[0]->form == Form::lambda && args[0]->args[0]->sort == Sort::real &&
                             has_shape(args[0]->get_body(), Shape::number),
                         "the function is not from reals to numbers");
  const Temporary variable(Sort::real, args[0]->args[0]->sign);
  const Polynomial u = Polynomial::from_atom(variable);
  const Polynomial& a = args[1]->value;
  const Polynomial& b = args[2]->value;
  const auto require_between = [&](bool is_open, Ref condition) {
    const Ref is_between = conjoin({make_sign(u - a, is_open), make_sign(b - u, is_open)});
    return make_quantifier(Form::all,
                           bind_variable(variable, make_implication(is_between, condition)));
  };
  const Derivative derivative = differentiate(read_entry(args[0], to_value(variable)), variable);
  const Ref is_regular =
      conjoin({make_range_condition(variable, args[1]), make_range_condition(variable, args[2]),
               require_between(false, derivative.is_continuous),
               require_between(true, derivative.is_differentiable)});
  Clauses clauses;
  for (const bool is_strict : {false, true}) {
    clauses.push_back(
        {conjoin({make_sign(b - a, is_strict), is_regular,
                  require_between(true, make_sign(derivative.value, is_strict))}),
         make_sign(read_entry(args[0], args[2]) - read_entry(args[0], args[1]), is_strict)});
  }
  return clauses;
}

/// The arguments are a formula, and then triples of an atom and its two bounds.
Clauses list_box_clauses(const Arguments& args) {
  require_side_condition(holds_on_boxes(args, Budget::unlimited),
                         "the formula is not certainly true on some box");
  std::vector<Ref> bounds;
  for (std::size_t i = 1; i < args.size(); i += 3) {
    bounds.push_back(make_at_least(Polynomial::from_atom(args[i]), args[i + 1]->value));
    bounds.push_back(make_at_least(args[i + 2]->value, Polynomial::from_atom(args[i])));
  }
  return {{conjoin(bounds), args[0]}};
}

}  // namespace

Derivative differentiate(const Polynomial& term, Ref variable) {
  Derivative result{0, make_true(), make_true()};
  for (const Summand& summand : term) {
    TermStore::get_current().charge_steps(5 + 3 * summand.monomial->factors.size());
    for (const auto& [atom, exponent] : summand.monomial->factors) {
      if (!atom->depends_on(variable)) continue;
      const Polynomial cofactor =
          exponent * Polynomial(std::vector{summand}).shift_exponents({{atom, 1}});
      const Derivative part = differentiate_atom(atom, cofactor, variable);
      result.value = result.value + part.value;
      add_condition(result.is_continuous, part.is_continuous);
      add_condition(result.is_differentiable, part.is_differentiable);
      if (exponent < 0)
        add_condition(result.is_continuous,
                      make_nonzero(expand_denominators(Polynomial::from_atom(atom))));
    }
  }
  return result;
}

std::vector<Axiom> list_calculus_axioms() {
  using enum Shape;
  return {{"mean_value", {anything, number, number}, list_mean_value_clauses},
          {"boxes", {anything}, list_box_clauses, true}};
}

}  // namespace trilemma::general
