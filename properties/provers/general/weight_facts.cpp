#include "properties/provers/general/curated_sum_facts.hpp"
#include "properties/provers/general/facts.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// The greatest (sign 1) or least (sign -1) reward of a weight atom on `set`.
Ref get_level(Ref atom, int sign, Ref set = make_whole_space()) {
  return apply_lambda(atom->args[1], make_extreme_state(atom->args[1], sign, set));
}

Ref get_own_level(Ref atom) { return apply_lambda(atom->args[1], atom->args[3]); }

void add_pair_facts(Facts& facts, Ref first, Ref second, const Polynomial& term) {
  const auto differs = [&](std::size_t index) { return first->args[index] != second->args[index]; };
  const Ref y = second->args[3];
  if (differs(0) + differs(1) + differs(2) > 1) return;
  if (differs(0)) {
    if (differs(3)) add_axiom_facts(facts, "weight_order", {first, second->args[0], y});
  } else if (differs(1)) {
    if (!differs(3)) add_axiom_facts(facts, "weight_shift", {first, second->args[1]});
  } else if (differs(2)) {
    add_axiom_facts(facts, "weight_pool", {first, second->args[2], y}, 0, differs(3) ? 0 : 3);
    const Ref swapped = move_weight(first, y);
    if (differs(3))
      add_axiom_facts(facts, "weight_pool", {swapped, second->args[2], first->args[3]}, 0, 0);
  } else {
    add_axiom_facts(facts, "weight_monotone", {first, y});
    add_axiom_facts(facts, "weight_spread", {first, y, get_level(first, 1), get_level(first, -1)},
                    0, 0);
    add_axiom_facts(facts, "weight_ratio", {first, y, get_level(first, 1)}, 0, 0);
    add_axiom_facts(facts, "weight_ratio", {first, y, get_level(first, -1)}, 1, 1);
    for (const Ref atom : {first, second})
      add_axiom_facts(facts, "weight_ratio", {first, y, get_own_level(atom)});
    for (const Polynomial& scale : list_reward_scales(term)) {
      add_axiom_facts(facts, "weight_ratio", {first, y, make_number(scale)}, 0, 0);
      add_axiom_facts(facts, "weight_ratio", {first, y, make_number(-scale)}, 1, 1);
    }
  }
}

/// Two weights are equal if they differ only in the form of their masses.
void add_congruence_facts(Facts& facts, Ref first, Ref second) {
  if (!std::equal(first->args.begin() + 1, first->args.end(), second->args.begin() + 1)) return;
  for (const int sign : {1, -1}) {
    const Ref predicate = make_lambda(
        [&](Ref masses) {
          const Ref weight =
              make_expr(first->form, {masses, first->args[1], first->args[2], first->args[3]});
          return make_at_least(sign * (to_term(weight) - to_term(first)));
        },
        Sort::function);
    add_axiom_facts(facts, "equality", {predicate, first->args[0], second->args[0]}, 0, 0);
  }
}

/// Bounds from the event that the rivals are in a set, where `term` has a power of its mass.
void add_event_facts(Facts& facts, Ref atom, const Polynomial& term) {
  for (const Ref power : list_atoms(term, Form::power)) {
    if (power->get_operand(1) != atom->get_operand(2) - 1) continue;
    for (const Ref sum : list_atoms(power->get_operand(0), Form::sum)) {
      const Ref selected = find_selected_set(sum);
      if (selected == nullptr) continue;
      for (const Ref set : {selected, make_complement(selected)}) {
        add_axiom_facts(facts, "weight_event", {atom, set, get_level(atom, 1, set)}, 0, 0);
        add_axiom_facts(facts, "weight_event", {atom, set, get_level(atom, -1, set)}, 1, 2);
        for (const Ref state : get_summary(make_number(term)).states)
          add_axiom_facts(facts, "weight_event", {atom, set, apply_lambda(atom->args[1], state)}, 0,
                          2);
      }
    }
  }
}

}  // namespace

Ref find_selected_set(Ref atom) {
  const Ref function = atom->args[0];
  std::vector<Ref> conditions;
  for (const Ref indicator : list_atoms(function->get_operand(1), Form::indicator))
    conditions.push_back(indicator->args[0]);
  return conditions.empty() ? nullptr : bind_variable(function->args[0], conjoin(conditions));
}

std::vector<Ref> list_closed_weights(Ref atom, Form form) {
  std::vector<Ref> weights;
  for (const Ref weight : find_subexprs(atom->args[0], form)) {
    if (weight->args[3] != atom->args[0]->args[0]) continue;
    const Ref closed = move_weight(weight, make_witness(make_whole_space()));
    if (!has_bound_variable(closed)) weights.push_back(closed);
  }
  return weights;
}

Ref find_curated_integrand(Ref atom, Ref weight) {
  const Temporary state;
  const auto quotient =
      divide_exactly(read_entry(atom->args[0], state),
                     read_entry(weight->args[0], state) * to_term(move_weight(weight, state)));
  return quotient ? bind_variable(state, make_number(*quotient)) : nullptr;
}

Ref make_extreme_level(Ref weight, int sign) { return get_level(weight, sign); }

std::vector<Polynomial> list_reward_scales(const Polynomial& term) {
  std::vector<Polynomial> scales;
  for (const Ref atom : list_atoms(term, Form::exp)) {
    if (get_summary(atom).states.empty() && get_rank(atom) == 1)
      scales.push_back(exp_subdivision * atom->get_operand());
  }
  return scales;
}

void add_weight_facts(Facts& facts, Ref atom, const Polynomial& term) {
  const bool is_best_of = atom->form == Form::best_weight;
  for (const Ref other : list_atoms(term, atom->form)) {
    if (other == atom) continue;
    add_congruence_facts(facts, atom, other);
    if (!is_best_of) {
      add_pair_facts(facts, atom, other, term);
      add_pair_facts(facts, other, atom, term);
    } else if (std::equal(atom->args.begin(), atom->args.begin() + 3, other->args.begin())) {
      add_axiom_facts(facts, "best_bounds", {atom, other->args[3]}, 4);
      add_axiom_facts(facts, "best_bounds", {other, atom->args[3]}, 4);
    }
  }
  if (is_best_of) {
    add_axiom_facts(facts, "best_bounds", {atom, atom->args[3]});
    add_single_level_facts(facts, atom, term);
    return add_axiom_facts(facts, "best_law", {atom}, 0, 3);
  }
  if (term.size() <= 2) {
    // A weight against the mean weight, which is 1. This can be strict.
    for (const int sign : {1, -1}) {
      const Ref body = make_lambda([&](Ref z) {
        return sign * read_entry(atom->args[0], z) *
               (to_term(atom) - to_term(move_weight(atom, z)));
      });
      add_axiom_facts(facts, "sum", {body}, 1, 1);
    }
  }
  add_axiom_facts(facts, "weight_level", {atom, get_own_level(atom)});
  add_axiom_facts(facts, "weight_bounds", {atom}, 0, 2);
  add_axiom_facts(facts, "weight_level", {atom, get_level(atom, 1)}, 0, 0);
  add_axiom_facts(facts, "weight_level", {atom, get_level(atom, -1)}, 1, 1);
  add_axiom_facts(facts, "weight_spread",
                  {atom, atom->args[3], get_level(atom, 1), get_level(atom, -1)}, 1, 1);
  add_event_facts(facts, atom, term);
  if (atom->get_operand(2) == 2) add_axiom_facts(facts, "weight_pair", {atom});
  // The masses may lie on one level that `term` names.
  if (atom->args[0]->sign == Sign::positive) return;
  for (const Ref state : get_summary(make_number(term)).states)
    add_axiom_facts(facts, "weight_level", {atom, apply_lambda(atom->args[1], state)});
}

/// A power of the mass of a lower set is the mass that best-of-n puts on it. The law of
/// best-of-n has such powers too.
void add_best_of_facts(Facts& facts, Ref power, const Polynomial& term) {
  add_level_power_facts(facts, power, term);
  for (const Ref weight : list_atoms(term, Form::best_weight)) {
    add_axiom_facts(facts, "best_law", {weight}, 0, 3);
    const Ref state = weight->args[3];
    if (power->get_operand(0) != read_entry(weight->args[0], state)) continue;
    const Ref singleton = make_lambda([&](Ref z) { return make_same(z, state); });
    add_axiom_facts(facts, "best_lower_set", {weight, singleton});
  }
  for (const Ref sum : list_atoms(power->get_operand(0), Form::sum)) {
    const Ref selected = find_selected_set(sum);
    for (const Ref weight : selected != nullptr
                                ? find_subexprs(make_number(term), Form::best_weight)
                                : std::vector<Ref>()) {
      const Ref closed = move_weight(weight, make_witness(make_whole_space()));
      if (has_bound_variable(closed)) continue;
      for (const Ref set : {selected, make_complement(selected)})
        add_axiom_facts(facts, "best_lower_set", {closed, set});
    }
  }
}

void add_curation_facts(Facts& facts, Ref atom) {
  for (const Form form : {Form::weight, Form::best_weight}) {
    const std::vector<Ref> weights = list_closed_weights(atom, form);
    const Ref selected = form == Form::best_weight ? find_selected_set(atom) : nullptr;
    for (const Ref weight : weights) {
      if (weight->args[0]->get_operand(1).size() > 1) {
        if (form == Form::weight) add_axiom_facts(facts, "weight_bounds", {weight}, 3);
        if (form == Form::best_weight) add_axiom_facts(facts, "best_law", {weight}, 4);
      }
      for (const Ref other : weights) {
        if (weight->id < other->id && weight->args[1] == other->args[1] &&
            weight->args[2] == other->args[2])
          add_axiom_facts(facts, "weight_coupling", {weight, other->args[0]});
      }
      if (selected == nullptr) continue;
      for (const Ref set : {selected, make_complement(selected)})
        add_axiom_facts(facts, "best_lower_set", {weight, set});
    }
  }
}

}  // namespace trilemma::general
