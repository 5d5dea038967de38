#include "properties/provers/general/inverse_facts.hpp"

#include <cstddef>
#include <iterator>
#include <vector>

#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

void add_hypothesis_logarithms(Facts& facts, Ref logarithm, const HypothesisIndex& index) {
  const std::vector<Ref> atoms = list_atoms(logarithm->get_operand());
  if (atoms.size() != 1) return;
  for (const Fact& fact : index.find_facts(atoms[0])) {
    const Polynomial& term = fact.conclusion->get_operand();
    if (fact.origin != Fact::Origin::hypothesis || term.size() != 2 ||
        term.begin()->coefficient.get_sign() == std::next(term.begin())->coefficient.get_sign() ||
        list_atoms(term).size() <= 2)
      continue;
    Polynomial difference;
    for (const Summand& summand : term) {
      const int sign = summand.coefficient.get_sign();
      difference = difference + sign * remove_guards(make_log(sign * to_term(summand)));
    }
    const std::size_t clause = is_strict(fact.conclusion) ? 3 : 2;
    add_axiom_facts(facts, "exp_order", {make_number(difference)}, clause, clause);
  }
}

void add_maximum_exponentials(Facts& facts, Ref exponential, Samples& samples) {
  const Polynomial exponent = exp_subdivision * exponential->get_operand();
  for (const Ref maximum : list_atoms(exponent, Form::max)) {
    for (const Ref operand : maximum->args) {
      Polynomial value = operand->value;
      for (const Ref indicator : list_atoms(value, Form::indicator)) {
        if (samples.check_formula(indicator->args[0])) value = replace_atom(value, indicator, 1);
      }
      const Polynomial difference = exponent - replace_atom(exponent, maximum, value);
      for (const Polynomial& u : {difference, -difference})
        add_axiom_facts(facts, "exp_order", {make_number(u)}, 0, 0);
    }
  }
}

}  // namespace

Polynomial remove_guards(const Polynomial& term) {
  Polynomial result = term;
  for (const Ref indicator : list_atoms(term, Form::indicator)) {
    const Ref test = indicator->args[0];
    if (test->form == Form::positive && test->get_operand().size() == 1)
      result = replace_atom(result, indicator, 1);
  }
  return result;
}

void add_inverse_facts(Facts& facts, Ref atom, const HypothesisIndex& index, Samples& samples) {
  if (atom->form == Form::log) add_hypothesis_logarithms(facts, atom, index);
  if (atom->form == Form::exp) add_maximum_exponentials(facts, atom, samples);
}

}  // namespace trilemma::general
