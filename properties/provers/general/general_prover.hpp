#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "certificates/format/general_proof.hpp"
#include "core/exact/budget.hpp"
#include "core/language/claim.hpp"

namespace trilemma::general {

/// The first goal for which no proof was found.
struct OpenGoal {
  enum class Reason : std::uint8_t {
    unsupported,       // the rules have no term for a part of the claim
    no_sample,         // no sample meets the hypotheses
    false_in_samples,  // the goal appears to be false
    may_lack_value,    // a condition for a value is open
    lemma_hypothesis,  // a hypothesis of a lemma is open
    not_found,         // the search or its budget was exhausted
  };

  Reason reason = Reason::not_found;
  /// The source text of the step, conclusion or hypothesis, if the goal comes from one.
  std::string statement;
  /// The part that is open as claim text, or the message for `unsupported`.
  std::string detail;
  /// Open subgoals that are true in all samples, as the formulas of `have` steps.
  std::vector<std::string> suggested_steps;
  /// The goal belongs to the proof of a lemma that the claim uses.
  bool is_in_lemma = false;
};

struct ProverOptions {
  /// See Budget. The search with the library of lemmas gets a third of this in addition.
  std::int64_t max_steps = 1'000'000'000;
  Budget::Clock::time_point deadline = Budget::Clock::time_point::max();
  /// Whether the claim's own `have`, `using` and `threshold` are read.
  bool uses_steps = true;
  std::uint64_t seed = 0;
  /// Returns the lemmas that are applied without a step, which must outlive the search. It is
  /// called only after a cheap attempt has failed. Null for no library.
  const std::vector<Claim>& (*load_lemmas)() = nullptr;
};

struct ProverResult {
  /// Untrusted until the checker has accepted it.
  std::optional<GeneralProof> proof;
  /// Without a proof.
  std::optional<OpenGoal> open_goal;
  /// For each step of the claim's script, whether the search found a proof of it.
  std::vector<bool> is_step_proved;
  /// With a proof, the indices of the hypotheses on which it does not rest.
  std::vector<std::size_t> unused_hypotheses;
  std::int64_t step_count = 0;
};

/// Searches for a proof of `claim` for every number of states, pool size and round. Without a
/// deadline, the result depends only on the claim and the options.
[[nodiscard]] ProverResult find_general_proof(const Claim& claim,
                                              const ProverOptions& options = {});

}  // namespace trilemma::general
