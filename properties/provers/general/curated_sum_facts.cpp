#include "properties/provers/general/curated_sum_facts.hpp"

#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// The total variation between two distributions, curated with the same rewards and pool.
void add_lipschitz_facts(Facts& facts, Ref weight, Ref masses, const Polynomial& term) {
  // Without an exponential in the goal, `weight_coupling` gives the best constant.
  if (list_atoms(term, Form::exp).empty()) return;
  const auto add_range = [&](Ref upper, Ref lower) {
    add_axiom_facts(facts, "weight_lipschitz", {weight, masses, upper, lower});
  };
  for (const Polynomial& scale : list_reward_scales(term)) {
    add_range(make_number(scale), make_number(-scale));
    add_range(make_number(scale), make_number(0));
  }
  add_range(make_extreme_level(weight, 1), make_extreme_level(weight, -1));
}

/// The total variation between one distribution, curated with two reward functions.
void add_reward_change_facts(Facts& facts, Ref weight, Ref rewards, const Polynomial& term) {
  const Ref shift =
      make_lambda([&](Ref z) { return read_entry(rewards, z) - read_entry(weight->args[1], z); });
  const auto add_range = [&](const Polynomial& upper, const Polynomial& lower) {
    add_axiom_facts(facts, "weight_reward",
                    {weight, rewards, make_number(upper), make_number(lower)});
  };
  for (const Ref state : get_summary(make_number(term)).states) {
    const Polynomial radius = make_max(read_entry(shift, state), -read_entry(shift, state));
    add_range(radius, -radius);
  }
  add_range(read_entry(shift, make_extreme_state(shift, 1)),
            read_entry(shift, make_extreme_state(shift, -1)));
}

/// The gain in a mean against a covariance with exp(r), if `term` has the mean of exp(r).
void add_gain_facts(Facts& facts, Ref atom, Ref weight, const Polynomial& term) {
  const Polynomial mean_strength = make_sum(make_lambda([&](Ref z) {
    return read_entry(weight->args[0], z) * make_exp(read_entry(weight->args[1], z));
  }));
  const std::vector<Ref> mean_atoms = list_atoms(mean_strength, Form::sum);
  if (mean_atoms.empty() || !contains(list_atoms(term), mean_atoms[0])) return;
  const Ref integrand = find_curated_integrand(atom, weight);
  if (integrand == nullptr) return;
  std::vector<Ref> levels;
  for (const Ref state : get_summary(make_number(term)).states)
    append_unique(levels, apply_lambda(weight->args[1], state));
  for (const Polynomial& scale : list_reward_scales(term)) {
    for (const int sign : {1, -1}) append_unique(levels, make_number(sign * scale));
  }
  for (const int sign : {1, -1}) append_unique(levels, make_extreme_level(weight, sign));
  for (const int sign : {1, -1}) {
    const Ref function = make_lambda([&](Ref z) { return sign * read_entry(integrand, z); });
    for (const Ref level : levels) add_axiom_facts(facts, "weight_gain", {weight, function, level});
  }
}

/// The gain in a mean under a mixture m, whose summands each have their own sum. As the sum of m H
/// is 1, the gain is the double sum of m(x) m(y) H(x) (f(x) - f(y)).
void add_mixture_gain_facts(Facts& facts, Ref atom, Ref weight) {
  if (weight->args[0]->get_operand(1).size() <= 1) return;
  const Ref state = atom->args[0]->args[0];
  std::vector<Factor> factors = atom->args[0]->get_operand(1).begin()->monomial->factors;
  std::erase_if(factors, [&](const Factor& factor) {
    return is_mass(factor.atom, state) || is_weight(factor.atom);
  });
  if (factors.empty()) return;
  const auto get_mass = [&](Ref z) { return read_entry(weight->args[0], z); };
  const auto get_curated_mass = [&](Ref z) {
    return get_mass(z) * to_term(move_weight(weight, z));
  };
  for (const int sign : {1, -1}) {
    const Ref f = bind_variable(state, make_number(Polynomial::from_factors(factors, sign)));
    const Ref pairs = make_lambda([&](Ref x) {
      return make_lambda([&](Ref y) {
        return get_curated_mass(x) * get_mass(y) * (read_entry(f, x) - read_entry(f, y));
      });
    });
    add_axiom_facts(facts, "double_sum", {pairs}, 0, 0);
    const auto make_mean = [&](const auto& get_density) {
      return make_sum(make_lambda([&](Ref z) { return get_density(z) * read_entry(f, z); }));
    };
    const Ref predicate = make_lambda(
        [&](Ref total) {
          return make_at_least(make_mean(get_curated_mass), total->value * make_mean(get_mass));
        },
        Sort::real);
    add_axiom_facts(
        facts, "equality",
        {predicate, make_number(make_sum(make_lambda(get_curated_mass))), make_number(1)}, 0, 0);
  }
}

/// The curated mass of a set against the probability that the whole pool is in that set.
void add_subset_facts(Facts& facts, Ref atom, Ref weight, const Polynomial& term) {
  const Ref selected = find_selected_set(atom);
  if (selected == nullptr) return;
  const auto has_pool_exponent = [&](Ref power) { return power->args[1] == weight->args[2]; };
  if (std::ranges::none_of(list_atoms(term, Form::power), has_pool_exponent) &&
      find_subexprs(make_number(term), Form::best_weight).empty())
    return;
  for (const Ref set : {selected, make_complement(selected)})
    add_axiom_facts(facts, "weight_event", {weight, set, make_number(0)}, 3);
}

}  // namespace

void add_curated_sum_facts(Facts& facts, Ref atom, const Polynomial& term) {
  const std::vector<Ref> weights = list_closed_weights(atom, Form::weight);
  for (const Ref weight : weights) {
    add_gain_facts(facts, atom, weight, term);
    add_mixture_gain_facts(facts, atom, weight);
    add_subset_facts(facts, atom, weight, term);
    for (const Ref other : weights) {
      if (weight->id >= other->id || weight->args[2] != other->args[2]) continue;
      if (weight->args[1] == other->args[1])
        add_lipschitz_facts(facts, weight, other->args[0], term);
      if (weight->args[0] == other->args[0])
        add_reward_change_facts(facts, weight, other->args[1], term);
    }
  }
  add_level_facts(facts, atom, term);
}

}  // namespace trilemma::general
