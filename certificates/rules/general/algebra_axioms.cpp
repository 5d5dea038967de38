#include <algorithm>

#include "certificates/rules/general/axioms.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {
namespace {

Clauses list_instance_clauses(const Arguments& args) {
  const Ref in_range = make_range_condition(args[0]->args[0], args[1]);
  return {
      {conjoin({in_range, make_quantifier(Form::all, args[0])}), apply_lambda(args[0], args[1])}};
}

Clauses list_equality_clauses(const Arguments& args) {
  const Ref in_range = conjoin({make_range_condition(args[0]->args[0], args[1]),
                                make_range_condition(args[0]->args[0], args[2])});
  const Ref is_equal = conjoin({in_range, make_equal_values(args[1], args[2])});
  const Ref first = apply_lambda(args[0], args[1]);
  const Ref second = apply_lambda(args[0], args[2]);
  return {{conjoin({is_equal, first}), second}, {conjoin({is_equal, second}), first}};
}

Clauses list_choice_clauses(const Arguments& args) {
  const Ref best = make_expr(Form::choice, args);
  return {{make_quantifier(Form::any, args[1]), apply_lambda(args[1], best)},
          {make_true(), make_all([&](Ref state) {
             return make_implication(
                 apply_lambda(args[1], state),
                 conjoin({apply_lambda(args[1], best),
                          make_at_least(read_entry(args[0], best), read_entry(args[0], state))}));
           })}};
}

Clauses list_induction_clauses(const Arguments& args) {
  const Ref variable = args[0]->args[0];
  require_side_condition(variable->sort == Sort::integer && variable->sign == Sign::nonnegative,
                         "induction is over the natural numbers");
  const auto make_case = [&](const Polynomial& n) { return apply_lambda(args[0], make_number(n)); };
  const Ref step = make_all_rounds(
      [&](const Polynomial& n) { return make_implication(make_case(n), make_case(n + 1)); });
  return {{conjoin({make_case(0), step}), make_quantifier(Form::all, args[0])}};
}

/// The arguments are those of a `recurrence` atom.
Clauses list_recurrence_clauses(const Arguments& args) {
  const Polynomial& index = args[2]->value;
  const Polynomial term = make_recurrence(args[0], args[1], index);
  return {{make_at_least(0, index), make_equal(term, args[0]->value)},
          {make_pool_condition(index, 1),
           make_equal(term, make_successor(args[0], args[1], index - 1))}};
}

Clauses list_indicator_clauses(const Arguments& args) {
  const Polynomial value = Polynomial::from_atom(make_expr(Form::indicator, args));
  return {{args[0], make_equal(value, 1)}, {negate(args[0]), make_equal(value, 0)}};
}

Clauses list_sign_clauses(const Arguments& args) {
  const Sign sign = get_sign_with_pools(args[0]->value);
  require_side_condition(sign != Sign::unknown, "the sign does not follow from the form");
  return {{make_true(), make_sign(args[0]->value, sign == Sign::positive)}};
}

Clauses list_integer_clauses(const Arguments& args) {
  require_side_condition(is_integer(args[0]->value), "the term is not an integer by its form");
  return {{make_greater(args[0]->value), make_at_least(args[0]->value, 1)}};
}

/// The arguments are G, a, and pairs Q, f. With R = a G - sum Q f, G is (R + sum Q f) / a.
Clauses list_combine_clauses(const Arguments& args) {
  require_side_condition(args.size() >= 2 && args.size() % 2 == 0, "a multiplier has no fact");
  Polynomial remainder = args[1]->value * args[0]->value;
  std::vector<Ref> premises{make_greater(args[1]->value)};
  std::vector<Ref> strict_cases;
  for (std::size_t i = 2; i < args.size(); i += 2) {
    const Polynomial& multiplier = args[i]->value;
    const Polynomial& fact = args[i + 1]->value;
    remainder = remainder - multiplier * fact;
    premises.push_back(conjoin({make_at_least(multiplier), make_at_least(fact)}));
    strict_cases.push_back(conjoin({make_greater(multiplier), make_greater(fact)}));
  }
  premises.push_back(make_at_least(remainder));
  strict_cases.push_back(make_greater(remainder));
  return {{conjoin(premises), make_at_least(args[0]->value)},
          {conjoin({conjoin(premises), disjoin(strict_cases)}), make_greater(args[0]->value)}};
}

Clauses list_product_clauses(const Arguments& args) {
  const Polynomial& u = args[0]->value;
  const Polynomial& v = args[1]->value;
  return {{conjoin({make_implication(make_greater(u), make_at_least(v)),
                    make_implication(make_greater(-u), make_at_least(-v))}),
           make_at_least(u * v)},
          {conjoin({make_greater(u), make_greater(v)}), make_greater(u * v)},
          {conjoin({make_greater(-u), make_greater(-v)}), make_greater(u * v)}};
}

/// The arguments are G and an atom u. The clauses for u > 0 come first, then those for u < 0.
Clauses list_clear_clauses(const Arguments& args) {
  const Polynomial& term = args[0]->value;
  int least_exponent = 0;
  for (const Summand& summand : term)
    least_exponent = std::min(least_exponent, summand.monomial->get_exponent(args[1]));
  const Polynomial cleared = expand_denominators(term.shift_exponents({{args[1], least_exponent}}));
  Clauses clauses;
  for (const int sign : {1, -1}) {
    const Ref has_sign = make_greater(sign * expand_denominators(Polynomial::from_atom(args[1])));
    const Polynomial product = least_exponent % 2 == 0 ? cleared : sign * cleared;
    for (const bool is_strict : {false, true}) {
      clauses.push_back(
          {has_sign, make_equal_values(make_sign(term, is_strict), make_sign(product, is_strict))});
    }
  }
  return clauses;
}

/// The arguments are a, b, c and x in a x^2 + b x + c.
Clauses list_quadratic_clauses(const Arguments& args) {
  const Polynomial& a = args[0]->value;
  const Polynomial& b = args[1]->value;
  const Polynomial& c = args[2]->value;
  const Polynomial& x = args[3]->value;
  Clauses clauses;
  for (const bool is_strict : {false, true}) {
    clauses.push_back({conjoin({make_sign(a, is_strict), make_sign(c, is_strict),
                                make_sign(4 * a * c - b * b, is_strict)}),
                       make_sign((a * x + b) * x + c, is_strict)});
  }
  return clauses;
}

Clauses list_sum_clauses(const Arguments& args) {
  const Ref all = make_all([&](Ref x) { return make_at_least(read_entry(args[0], x)); });
  const Ref any = make_any([&](Ref x) { return make_greater(read_entry(args[0], x)); });
  const Polynomial total = make_sum(args[0]);
  return {{all, make_at_least(total)}, {conjoin({all, any}), make_greater(total)}};
}

Clauses list_double_sum_clauses(const Arguments& args) {
  const auto symmetrize = [&](Ref x, Ref y) {
    return read_entry(apply_lambda(args[0], x), y) + read_entry(apply_lambda(args[0], y), x);
  };
  const Ref all = make_all(
      [&](Ref x) { return make_all([&](Ref y) { return make_at_least(symmetrize(x, y)); }); });
  const Ref any = make_any(
      [&](Ref x) { return make_any([&](Ref y) { return make_greater(symmetrize(x, y)); }); });
  const Polynomial total =
      make_sum(make_lambda([&](Ref x) { return make_sum(apply_lambda(args[0], x)); }));
  return {{all, make_at_least(total)}, {conjoin({all, any}), make_greater(total)}};
}

/// Unlike the other axioms, this holds only from some sizes of the large pools on.
Clauses list_large_clauses(const Arguments& args) {
  const TermStore& store = TermStore::get_current();
  const Polynomial& term = args[0]->value;
  for (const Ref variable : store.list_variables(args[0]->free_variables)) {
    require_side_condition(is_constant(variable) || variable->sort == Sort::state,
                           "the threshold would depend on a variable with infinitely many values");
  }
  std::vector<Factor> degrees;
  for (const Ref pool : store.large_pools) {
    Factor& degree = degrees.emplace_back(Factor{pool, 0});
    for (const auto& [monomial, coefficient] : term) {
      degree.exponent = std::max(degree.exponent, monomial->get_exponent(pool));
      for (const Factor& factor : monomial->factors) {
        require_side_condition(factor.atom == pool || !factor.atom->depends_on(pool),
                               "a coefficient depends on a large pool");
      }
    }
  }
  std::vector<Summand> leading(term.begin(), term.end());
  std::erase_if(leading, [&](const Summand& summand) {
    return std::ranges::any_of(degrees, [&](const Factor& degree) {
      return summand.monomial->get_exponent(degree.atom) != degree.exponent;
    });
  });
  return {{make_greater(Polynomial(std::move(leading))), make_greater(term)}};
}

}  // namespace

std::vector<Axiom> list_algebra_axioms() {
  using enum Shape;
  return {{"instance", {predicate, anything}, list_instance_clauses},
          {"equality", {predicate, anything, anything}, list_equality_clauses},
          {"choice", {function, set}, list_choice_clauses},
          {"induction", {predicate}, list_induction_clauses},
          {"recurrence", {number, recursion, number}, list_recurrence_clauses},
          {"indicator", {formula}, list_indicator_clauses},
          {"sign", {number}, list_sign_clauses},
          {"integer", {number}, list_integer_clauses},
          {"combine", {number}, list_combine_clauses, true},
          {"product", {number, number}, list_product_clauses},
          {"clear", {number, atom}, list_clear_clauses},
          {"quadratic", {number, number, number, number}, list_quadratic_clauses},
          {"sum", {function}, list_sum_clauses},
          {"double_sum", {pair_function}, list_double_sum_clauses},
          {"large", {number}, list_large_clauses}};
}

}  // namespace trilemma::general
