#pragma once

#include "properties/search/equation_systems.hpp"
#include "properties/search/exact_evaluator.hpp"

namespace trilemma::search {

/// Evaluates the claim at the root of `system` that `approximation` matches to about 14 digits.
/// The root is exact if its numbers are recognised, and otherwise enclosed by a RootProof. Throws
/// OutOfBudget.
[[nodiscard]] ExactResult evaluate_near_root(const ExactEvaluator& exact_evaluator,
                                             const EquationSystem& system,
                                             const Instance& approximation, long horizon,
                                             Budget& budget);

}  // namespace trilemma::search
