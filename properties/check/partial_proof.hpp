#pragma once

#include <optional>
#include <string>

#include "certificates/check/checker.hpp"
#include "properties/provers/region/shared_budget.hpp"
#include "properties/results/result.hpp"

namespace trilemma {

struct ProofAttempt {
  /// A proof of the entire claim.
  std::optional<Verified> verified;
  /// Otherwise the subdomain that the same rules accept, such as "up to 3 states, K <= 3". Empty if
  /// there is none.
  std::string proved_subdomain;
  /// The reason why there is no proof of the entire claim.
  std::string failure_reason;
};

/// Runs the checker on `unchecked_proof`, or if that has open leaves, on the subdomain that it
/// covers.
[[nodiscard]] ProofAttempt submit_proof(const Claim& claim, const UncheckedProof& unchecked_proof,
                                        const proof::BudgetLimits& budget_limits);

/// Searches for a proof at small state counts and pool sizes, and returns a description of the
/// maximum sizes at which the checker accepted one, or an empty string. With
/// `include_entire_domain` it finally tries the entire domain.
[[nodiscard]] std::string prove_small_sizes(const Claim& claim,
                                            const proof::BudgetLimits& budget_limits,
                                            bool include_entire_domain = false);

}  // namespace trilemma
