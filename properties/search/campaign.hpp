#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "core/runtime/shard.hpp"
#include "properties/sampling/trial_statistics.hpp"
#include "properties/search/confirmation.hpp"

namespace trilemma::search {

struct CampaignLimits {
  Random random{1};
  /// The campaign ends at the first of these limits that is set. Trials are counted over all
  /// shards.
  std::optional<long> trials;
  std::optional<std::int64_t> steps;
  Budget::Clock::time_point deadline = Budget::Clock::time_point::max();
  /// Selects the work units (see UnitSchedule).
  Shard shard;
  std::function<void(const TrialStatistics&)> on_progress;
  /// The steps of run_extended_search(), which runs once if the first work units refute nothing.
  std::int64_t extended_steps = 0;
  /// If higher, its steps while no trial has passed or a guard is unmet, since the conclusion would
  /// otherwise be reported as vacuous.
  std::int64_t vacuous_extended_steps = 0;
};

/// The `undecided_reason` of a shard if there are more shards than work units.
inline constexpr std::string_view idle_shard_reason = "the other shards have all the trials";

struct SearchResult {
  TrialStatistics trial_statistics;
  std::optional<Failure> refutation;
  std::optional<Failure> undefined_failure;
  /// Points that met the hypotheses in doubles, the simplest kinds first.
  std::vector<Point> examples;
  /// The passing trials with the least margins in doubles, the closest first.
  std::vector<Candidate> closest;
  /// Why the search cannot call this a pass, if there is a reason.
  std::string undecided_reason;
  /// An instance to which `undecided_reason` applies. Empty if there is none.
  std::vector<WitnessValue> undecided_instance;
  /// Some trial passed with values of the `exists` variables that no hint gave.
  bool has_fitted_choice = false;
};

/// Searches for an instance at which a goal fails. `show` is the conclusion's index for
/// certificates.
///
/// Work units run in batches on all threads and are reduced in order, and each batch is planned
/// from step counts alone. So only the deadline can make two runs differ, by selecting a prefix.
SearchResult run_campaign(const Space& space, const ExactEvaluator& exact_evaluator,
                          std::size_t show, const CampaignLimits& limits);

}  // namespace trilemma::search
