#pragma once

#include <string>

#include "properties/results/explanation.hpp"

namespace trilemma {

/// Says that the `exists` variables of `claim` may depend on the sizes of its sets. Empty if it has
/// none.
[[nodiscard]] std::string describe_choice_order(const Claim& claim);

/// Adds the cases of the counter-strategy of `verified` to `explanation`. Throws OutOfBudget.
void explain_strategy(const Verified& verified, Budget& budget, Explanation& explanation);

}  // namespace trilemma
