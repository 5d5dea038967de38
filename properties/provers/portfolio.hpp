#pragma once

#include "properties/provers/region/task.hpp"

namespace trilemma::proof {

/// Runs the provers in turn, and reserves enough of `budget_limits` to verify their result.
[[nodiscard]] ProverResult find_proof(const Claim& claim, const ProofTask& task,
                                      const BudgetLimits& budget_limits);

}  // namespace trilemma::proof
