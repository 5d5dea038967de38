#include "properties/search/campaign_tally.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

namespace trilemma::search {
namespace {

/// The last kind has the rejected trials that may meet the hypotheses after all.
std::span<const CostStatistics> get_accepted_kinds(const CampaignTally& tally) {
  return std::span(tally.cost_statistics).first(candidate_kind_count - 1);
}

long count_unresolved_ties(const CampaignTally& tally) {
  long count = 0;
  for (const CostStatistics& statistics : tally.cost_statistics) count += statistics.unresolved;
  return count;
}

/// Leads that were not examined are taken to be like those that were.
double estimate_undecided_count(const CampaignTally& tally) {
  // An identity that is confirmed at moderate scales is not made undecided by extreme ones.
  const bool has_unreliable_ties = count_unresolved_ties(tally) > 8 * tally.resolved_tie_count;
  double estimate = 0;
  for (const CostStatistics& statistics : get_accepted_kinds(tally)) {
    estimate += static_cast<double>(statistics.candidate_count) *
                static_cast<double>(statistics.undecided_count -
                                    (has_unreliable_ties ? 0 : statistics.unresolved)) /
                static_cast<double>(std::max(1L, statistics.evaluated_count));
  }
  return estimate;
}

std::optional<Point> find_simplest_undecided_point(const CampaignTally& tally) {
  std::optional<Point> point;
  for (const CostStatistics& statistics : tally.cost_statistics) {
    if (statistics.undecided_point) keep_simplest_point(point, *statistics.undecided_point);
  }
  return point;
}

bool has_undecided_failures(const CostStatistics& failures, double search_steps, bool has_limits) {
  // Doubles fail spuriously at a low rate, so a fixed tolerance would end every long search as
  // undecided.
  const long tolerated_count = 2 * std::max(1L, std::lround(search_steps / 1e9));
  // Estimates of limits often appear to fail where they converge slowly. Those instances are
  // decided, so they must not outvote the failures that no rule decides.
  const bool has_undecided_limits =
      has_limits && 10 * failures.undecided_count > failures.evaluated_count + 10;
  return failures.candidate_count > 0 &&
         (failures.evaluated_count == 0 ||
          3 * failures.undecided_count > 2 * failures.evaluated_count + tolerated_count ||
          has_undecided_limits);
}

}  // namespace

void keep_simplest_point(std::optional<Point>& simplest, const Point& point) {
  if (!simplest || point.count_all_elements() < simplest->count_all_elements()) simplest = point;
}

void complete_statistics(const Space& space, const CampaignTally& tally,
                         TrialStatistics& statistics) {
  const std::vector<long>& rejections = tally.rejection_counts;
  const auto max_rejections = std::ranges::max_element(rejections);
  statistics.rejected = std::accumulate(rejections.begin(), rejections.end(), tally.invalid_count);
  if (max_rejections != rejections.end() && *max_rejections > tally.invalid_count) {
    const auto index = static_cast<std::size_t>(max_rejections - rejections.begin());
    statistics.most_rejecting_hypothesis = space.get_attributed_hypothesis(index).text;
  } else if (tally.invalid_count > 0) {
    statistics.most_rejecting_hypothesis = "a fixed value is of its variable's kind";
  }
  for (const CostStatistics& kind : tally.cost_statistics)
    statistics.undecided += kind.undecided_count;
  for (const CostStatistics& kind : get_accepted_kinds(tally))
    statistics.unconfirmed += kind.candidate_count - kind.evaluated_count;
}

UndecidedCause find_undecided_cause(const CampaignTally& tally, const SearchResult& result,
                                    const CampaignConditions& conditions) {
  const TrialStatistics& statistics = result.trial_statistics;
  if (tally.large_pool_failure_point) {
    return {
        "it fails at the large pools that were tried, but that could not be certified for all "
        "larger ones",
        tally.large_pool_failure_point};
  }
  if (tally.uncertified_point) {
    return {"it seems to fail at an instance, but the checker could not confirm that",
            tally.uncertified_point};
  }
  const CostStatistics& failures =
      tally.cost_statistics[static_cast<std::size_t>(TrialResult::Kind::fails)];
  if (has_undecided_failures(failures, tally.search_steps, conditions.has_limits)) {
    return {"it seems to fail in doubles, but no such instance could be decided",
            failures.undecided_point};
  }
  if (tally.unwitnessed_count > 0 || (tally.has_unwitnessed_lead && tally.witnessed_count == 0)) {
    return {
        fmt::format("at some instance, no round up to {} witnesses 'exists'", max_witness_round),
        tally.unwitnessed_point};
  }
  if (statistics.trials == 0) {
    const bool is_idle =
        !conditions.has_stopped_early && statistics.unit_count == 0 && conditions.is_sharded;
    return {std::string(is_idle ? idle_shard_reason : "the budget ran out before the first trial")};
  }
  if (result.undefined_failure) return {};
  const long accepted_count = statistics.trials - statistics.rejected;
  if (accepted_count > 0 &&
      (2 * estimate_undecided_count(tally) > static_cast<double>(accepted_count) ||
       (statistics.passed == 0 && (statistics.undecided > 0 || conditions.has_stopped_early)))) {
    return {2 * count_unresolved_ties(tally) > statistics.undecided
                ? unresolved_tie_reason
                : "precision, budget or method ran out on most instances",
            find_simplest_undecided_point(tally)};
  }
  if (conditions.is_missing_passes_at_deadline)
    return {"the time limit ended the search before each part of the conclusion was tested"};
  return {};
}

}  // namespace trilemma::search
