#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "commands/merge.hpp"
#include "commands/tighten.hpp"
#include "properties/check/check_claims.hpp"

namespace trilemma::reports {

/// Whether verdicts get ANSI colour codes.
enum class Colour : std::uint8_t { disabled, enabled };

/// The verdict of one claim with its evidence, followed by an empty line.
[[nodiscard]] std::string format_checked_claim(const CheckedClaim& checked,
                                               Colour colour = Colour::disabled);

/// The status of the published results, the count of each verdict, and the claims that did not
/// meet their `expect`.
[[nodiscard]] std::string format_check_summary(const std::vector<CheckedClaim>& checked);

/// The table's heading, every claim and the summary.
[[nodiscard]] std::string format_claim_results(const commands::ClaimResults& results,
                                               Colour colour = Colour::disabled);

/// One line each for the missing and the repeated shards, if there are any.
[[nodiscard]] std::string format_shard_warnings(const commands::MergeResult& result);

[[nodiscard]] std::string format_tighten(const commands::TightenResult& result,
                                         Colour colour = Colour::disabled);

/// The witness and the failure at it, as indented rows.
[[nodiscard]] std::string format_explanation(const Explanation& explanation);

/// One indented row for each of the hypotheses that a proof does not use.
[[nodiscard]] std::string format_unused_hypotheses(const std::vector<std::string>& hypotheses);

/// Whether a refutation holds for all large pools, in one sentence. Empty if no pool size is free.
[[nodiscard]] std::string format_large_pools(const LargePoolResult& large_pools);

/// The number of proof steps with each status. Steps for which no test was attempted are omitted.
[[nodiscard]] std::string format_step_counts(const std::vector<StepResult>& steps);

/// The expected verdict, with the conclusion if the expectation is that conclusion's own.
[[nodiscard]] std::string describe_expectation(const ClaimResult& result,
                                               const UnmetExpectation& unmet);

[[nodiscard]] std::string format_trial_statistics(const TrialStatistics& statistics);

/// The row that says when the `exists` variables are chosen. Empty if `claim` has none.
[[nodiscard]] std::string format_choice_order(const Claim& claim);

}  // namespace trilemma::reports
