#pragma once

#include <optional>
#include <set>
#include <string>

#include "certificates/format/certificate.hpp"
#include "core/exact/budget.hpp"
#include "core/language/claim.hpp"
#include "core/runtime/random.hpp"

namespace trilemma {

/// The attempts to prove the dual claims of one claim, which must outlive this object.
class DualProver {
 public:
  DualProver(const Claim& claim, search::Random random) : claim_(claim), random_(random) {}

  /// Returns `strategy` with a proof of its dual claim, which the checker has not yet verified. No
  /// prover runs if a short search in doubles finds a choice that satisfies the claim, or after
  /// several failures. Throws OutOfBudget.
  [[nodiscard]] std::optional<CounterStrategy> prove_dual_claim(const InstanceProof& instance,
                                                                CounterStrategy strategy,
                                                                Budget& budget);

 private:
  const Claim& claim_;
  search::Random random_;
  /// The certificates without a proof, as JSON, that have been tried.
  std::set<std::string> tried_strategies_;
  int prover_run_count_ = 0;
};

}  // namespace trilemma
