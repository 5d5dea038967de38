#include "certificates/rules/general/axioms.hpp"

#include <algorithm>

#include "certificates/rules/general/calculus_axioms.hpp"
#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "certificates/terms/substitution.hpp"

namespace trilemma::general {

const std::vector<Axiom>& get_axioms() {
  static const std::vector<Axiom> axioms = [] {
    std::vector<Axiom> all;
    for (const auto list_axioms : {list_algebra_axioms, list_function_axioms, list_calculus_axioms,
                                   list_weight_axioms, list_limit_axioms})
      std::ranges::move(list_axioms(), std::back_inserter(all));
    return all;
  }();
  return axioms;
}

Clauses instantiate_axiom(std::string_view name, const Arguments& arguments) {
  const auto axiom = std::ranges::find(get_axioms(), name, &Axiom::name);
  if (axiom == get_axioms().end())
    throw UnsupportedClaim("'" + std::string(name.substr(0, 40)) + "' is not a known rule");
  require_shapes(name, arguments, axiom->parameters, axiom->is_variadic);
  return axiom->list_clauses(arguments);
}

Polynomial make_total_variation(Ref left, Ref right) {
  return Fraction(1, 2) * make_sum(make_lambda([&](Ref state) {
           const Polynomial difference = read_entry(left, state) - read_entry(right, state);
           return make_max(difference, -difference);
         }));
}

Ref make_eventually(Ref index, Ref formula) {
  const auto require_from = [&](Ref threshold) {
    return make_all_rounds([&](const Polynomial& offset) {
      return substitute(formula, index, make_number(threshold->value + offset));
    });
  };
  return make_quantifier(Form::any, make_lambda(require_from, Sort::integer, Sign::nonnegative));
}

Polynomial make_sum_over(Ref function, Ref set) {
  return make_sum(make_lambda([&](Ref state) {
    return make_indicator(apply_lambda(set, state)) * read_entry(function, state);
  }));
}

}  // namespace trilemma::general
