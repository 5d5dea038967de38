#pragma once

#include "properties/provers/general/workspace.hpp"

/// Short proofs from the trusted rules that need no search. Each returns null if it does not apply.
namespace trilemma::general {

/// The instance at `value` of a universal theorem. `in_range` proves the range condition.
[[nodiscard]] Proof instantiate_theorem(Proof theorem, Ref value, const Proofs& in_range = {});
/// The defining facts of a choice state.
[[nodiscard]] Proofs describe_choice(Ref state);
/// That `body` is positive at some state, from `positive_sum`, which shows that its sum is.
[[nodiscard]] Proof derive_positive_entry(Ref body, const Proofs& positive_sum);
/// That some entry is positive, for each conjunct of `fact` that states a positive sum. That two
/// distributions cross, for each conjunct that states that they differ.
[[nodiscard]] Proofs derive_witnesses(Proof fact);
/// That `function`, whose sum is 0 by form, is at least 0 at some state. `variable` is a fresh
/// state eigenvariable.
[[nodiscard]] Proof derive_nonnegative_entry(Ref function, Ref variable);
/// For a short inequality that is linear in logarithms: it holds between the exponentials of its
/// sides, if their arguments are positive.
[[nodiscard]] Proof exponentiate_fact(Proof fact);
/// Splits an inequality on its first indicator: two implications.
[[nodiscard]] Proofs split_fact_on_indicator(Proof fact);

/// The predicate that gives `inequality` at atom^unit. If `is_deep`, also inside other atoms.
[[nodiscard]] Ref abstract_atom(Ref inequality, Ref atom, bool is_deep, int unit = 1);

/// That the indicator `atom` has `value`, from `condition`, which proves its formula or the
/// negation.
[[nodiscard]] Proof derive_indicator_value(Ref atom, bool value, Proof condition);

}  // namespace trilemma::general
