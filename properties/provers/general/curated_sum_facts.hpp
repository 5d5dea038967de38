#pragma once

#include "properties/provers/general/facts.hpp"

/// Facts that relate a sum over curated masses to the other atoms of a goal.
namespace trilemma::general {

/// `atom` is a sum in `term`.
void add_curated_sum_facts(Facts& facts, Ref atom, const Polynomial& term);

// level_facts.cpp
/// Instances of `telescope` and `dominance`, and the mass of a reward level, for the sum `atom`.
void add_level_facts(Facts& facts, Ref atom, const Polynomial& term);
/// Reduces a bound on the reward level of the best-of-n atom `weight` to a scalar inequality.
void add_single_level_facts(Facts& facts, Ref weight, const Polynomial& term);
/// The same for the atom log(B). A division needs a cofactor of one sign, which B itself may lack.
void add_level_log_facts(Facts& facts, Ref logarithm, const Polynomial& term);
/// The same for a bound without B, in which `power` is a^K.
void add_level_power_facts(Facts& facts, Ref power, const Polynomial& term);

// weight_facts.cpp
/// The set that the indicators in the body of the sum `atom` select, or null.
[[nodiscard]] Ref find_selected_set(Ref atom);
/// The weights of `form` at the bound state of the sum `atom`, each moved to a fixed state. An
/// axiom on a whole distribution ignores that state.
[[nodiscard]] std::vector<Ref> list_closed_weights(Ref atom, Form form);
/// The body of the sum `atom` over the curated masses of `weight`, as a function, or null.
[[nodiscard]] Ref find_curated_integrand(Ref atom, Ref weight);
/// The greatest (sign 1) or least (sign -1) reward of `weight`.
[[nodiscard]] Ref make_extreme_level(Ref weight, int sign);
/// Each u that has no state and for which `term` has a power of exp(u). A bound in exp(u) suggests
/// that the rewards lie in [-u, u] or in [0, u].
[[nodiscard]] std::vector<Polynomial> list_reward_scales(const Polynomial& term);

}  // namespace trilemma::general
