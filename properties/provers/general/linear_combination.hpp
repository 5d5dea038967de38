#pragma once

#include "properties/provers/general/facts.hpp"

namespace trilemma::general {

/// Proves the inequality `goal` as a nonnegative combination of facts without premises, in which
/// each monomial is an unknown. A linear program in doubles selects the facts, and their
/// multipliers are exact.
[[nodiscard]] Proof prove_by_linear_combination(Ref goal, const HypothesisIndex& index);

}  // namespace trilemma::general
