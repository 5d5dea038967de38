#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "properties/search/campaign.hpp"

/// What a campaign has counted, and whether that supports a pass.
namespace trilemma::search {

/// Replaces `simplest` by `point` if that has fewer states. Earlier trials have smaller numbers.
void keep_simplest_point(std::optional<Point>& simplest, const Point& point);

/// The candidates of one kind, and their exact evaluations.
struct CostStatistics {
  long candidate_count = 0;
  long evaluated_count = 0;
  long undecided_count = 0;
  /// Of those, the ties that no affordable precision resolves.
  long unresolved = 0;
  double steps = 0;
  std::optional<Point> undecided_point;
};

struct CampaignTally {
  std::array<CostStatistics, candidate_kind_count> cost_statistics;
  /// By hypothesis.
  std::vector<long> rejection_counts;
  /// Instances at which a pinned variable was not of its kind.
  long invalid_count = 0;
  long resolved_tie_count = 0;
  /// Of the examined leads that lacked a witness: those that stayed undecided, and the others.
  long unwitnessed_count = 0;
  long witnessed_count = 0;
  bool has_unwitnessed_lead = false;
  double search_steps = 0;
  /// The simplest instance for each of three reasons for `undecided`.
  std::optional<Point> large_pool_failure_point;
  std::optional<Point> uncertified_point;
  std::optional<Point> unwitnessed_point;
};

/// Adds the counts of rejected, undecided and unconfirmed trials to `statistics`.
void complete_statistics(const Space& space, const CampaignTally& tally,
                         TrialStatistics& statistics);

struct CampaignConditions {
  bool has_limits = false;
  bool is_sharded = false;
  /// The campaign ended before its limit on trials or steps.
  bool has_stopped_early = false;
  /// The deadline interrupted the extended search, and a pass needs more instances.
  bool is_missing_passes_at_deadline = false;
};

struct UndecidedCause {
  /// Empty if nothing prevents a pass.
  std::string reason;
  std::optional<Point> point;
};

/// The statistics of `result` must be complete.
[[nodiscard]] UndecidedCause find_undecided_cause(const CampaignTally& tally,
                                                  const SearchResult& result,
                                                  const CampaignConditions& conditions);

}  // namespace trilemma::search
