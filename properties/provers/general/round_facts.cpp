#include <algorithm>
#include <vector>

#include "properties/provers/general/facts.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

bool is_moving_mass(Ref atom, Ref round) {
  return (atom->form == Form::sum || atom->form == Form::apply) && atom->depends_on(round);
}

/// The masses of `round` in `term`, then those that it mentions only for the start of a loop.
std::vector<Polynomial> collect_moving_masses(const Polynomial& term, Ref round) {
  std::vector<Polynomial> masses;
  const std::vector<Ref> atoms = list_atoms(term);
  for (const Ref atom : atoms) {
    if (is_moving_mass(atom, round)) masses.push_back(to_term(atom));
  }
  for (const Ref loop : find_subexprs(make_number(term), Form::loop)) {
    for (const Ref start : list_free_variables(loop->args[0])) {
      for (const Ref atom : start->sort == Sort::distribution ? atoms : std::vector<Ref>()) {
        if (is_moving_mass(atom, start) && !atom->depends_on(round))
          append_unique(masses, substitute(atom, start, make_round(loop, to_term(round)))->value);
      }
    }
  }
  masses.resize(std::min<std::size_t>(masses.size(), 3));
  return masses;
}

}  // namespace

void add_geometric_facts(Facts& facts, const Polynomial& term, Ref round) {
  for (const Ref power : list_atoms(term, Form::power)) {
    Powers powers = collect_powers(term, power);
    if (power->get_operand(1) != to_term(round) || powers.size() != 2 || !powers.contains(1) ||
        make_number(powers[1])->depends_on(round) || !make_number(powers[0])->depends_on(round))
      continue;
    add_axiom_facts(facts, "odds",
                    {bind_variable(round, make_number(-powers[0])),
                     bind_variable(round, make_number(1)), power->args[0], power->args[1]});
  }
}

void add_recurrence_facts(Facts& facts, Ref atom, const Polynomial& term,
                          const HypothesisIndex& index) {
  const Ref start = atom->args[0];
  const Ref step = atom->args[1];
  // Unfolding to a term that occurs nowhere else could continue without end.
  const Ref previous =
      make_expr(Form::recurrence, {start, step, make_number(atom->get_operand(2) - 1)});
  const bool has_previous = contains(list_atoms(term), previous) || contains(index.atoms, previous);
  add_axiom_facts(facts, "recurrence", atom->args, 0, has_previous ? 1 : 0);
  if (list_round_variables(atom->args[2]).empty()) return;
  const Polynomial value = to_term(atom);
  const std::vector<Ref> conjectures{make_greater(value), make_at_least(value),
                                     make_at_least(1, value), make_at_least(value, start->value),
                                     make_at_least(start->value, value)};
  for (const Ref conjecture : conjectures)
    add_conjecture(facts, conjecture, Fact::Origin::invariant);
}

void add_invariant_facts(Facts& facts, Ref atom, const Polynomial& term) {
  for (const Ref round : list_round_variables(atom)) {
    const bool is_mass_atom = is_moving_mass(atom, round);
    if (is_mass_atom) {
      const Polynomial change = to_term(atom) - substitute(atom, round, make_number(0))->value;
      add_conjecture(facts, make_at_least(change), Fact::Origin::invariant);
      add_conjecture(facts, make_at_least(-change), Fact::Origin::invariant);
    }
    for (const Ref power : list_atoms(term, Form::power)) {
      if (power->get_operand(1) != to_term(round) || (!is_mass_atom && atom != power)) continue;
      const auto add_odds = [&](const Polynomial& falling, const Polynomial& rising) {
        add_axiom_facts(
            facts, "odds",
            {bind_variable(round, make_number(falling)), bind_variable(round, make_number(rising)),
             power->args[0], power->args[1]});
      };
      const std::vector<Polynomial> masses = collect_moving_masses(term, round);
      for (const Polynomial& mass : masses) {
        for (const Polynomial& falling : {mass, 1 - mass}) {
          add_odds(falling, 1 - falling);
          for (const Polynomial& other : masses) {
            if (other != mass) add_odds(falling, other);
          }
        }
      }
    }
  }
}

}  // namespace trilemma::general
