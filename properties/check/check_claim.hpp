#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "core/runtime/shard.hpp"
#include "properties/provers/region/shared_budget.hpp"
#include "properties/results/result.hpp"

namespace trilemma {

struct CheckOptions {
  std::uint64_t seed = 1;
  /// `trials` is per conclusion, and `seconds` is per claim. If neither is set, the search runs for
  /// a fixed step count. If `trials` is 0, there is no search for a counterexample.
  std::optional<long> trials;
  std::optional<double> seconds;
  /// That step count (see Budget), for the double-precision search.
  std::int64_t steps = 1'000'000'000;
  /// Raises the limits of the proof search, as `expect proved` does.
  bool prove = false;
  /// The raised step limit of the finite provers if `seconds` is unset. Exhausting it takes tens of
  /// seconds. Without `prove`, they get a quarter of `steps`.
  std::int64_t proof_steps = 40'000'000'000;
  /// The step limit of the general prover before any retry. 0 turns that prover off.
  std::int64_t general_proof_steps = 1'000'000'000;
  /// Turns all proving off. It overrides `prove` and `expect proved`.
  bool no_prove = false;
  /// This run does one shard of the trials and of the cases of a proof.
  long shard_index = 0;
  long shard_count = 1;
  /// Certificates of earlier runs, whose witnesses are tried first. A proof is verified again if
  /// the general prover finds none.
  std::vector<Certificate> saved_certificates;
  /// Called between batches of trials, by several threads at once if there are several conclusions.
  std::function<void(const TrialStatistics&)> on_progress;
  /// If this is below `steps`, a search of this size precedes the provers, and the full search runs
  /// only if the claim is still open after them.
  std::int64_t pilot_steps = Budget::unlimited;
  /// Whether the search includes roots, extreme values, late rounds and many states.
  bool extends_search = true;

  /// The step limit of that part of the search. It grows with `trials`, and one shard runs it.
  [[nodiscard]] std::int64_t get_extended_steps() const;
  [[nodiscard]] Shard get_shard() const { return {shard_index, shard_count}; }
  /// The further attempts of the general prover with raised limits. The last has the highest.
  [[nodiscard]] std::vector<ProofAttemptSettings> list_retries() const;
  /// The deadline is relative to the time of this call.
  [[nodiscard]] proof::BudgetLimits make_proof_limits() const {
    return seconds ? proof::BudgetLimits{.deadline = Budget::after(*seconds)}
                   : proof::BudgetLimits{proof_steps};
  }
};

/// Searches each conclusion for a counterexample and the claim for a proof, on all threads that
/// oneTBB allows. Without `seconds`, the result depends only on the claim and the options.
ClaimResult check_claim(const Claim& claim, const CheckOptions& options = {});

}  // namespace trilemma
