#include "reports/json/game_groups.hpp"

#include <nlohmann/json.hpp>
#include <ostream>

#include "reports/json/values.hpp"

namespace trilemma::reports {
namespace {

Json serialise_outcome(const commands::OutcomeStatistics& outcome) {
  const auto serialise_median = [](const std::optional<double>& value) {
    return value ? Json(*value) : Json();
  };
  return {{"count", outcome.game_count},
          {"share", outcome.share},
          {"median_rate", serialise_median(outcome.median_rate)},
          {"median_half_life", serialise_median(outcome.median_half_life)}};
}

Json serialise_group(const commands::GroupResult& group, Bits bits) {
  if (!group.game) return {{"group", group.group}, {"error", group.failure_reason}};
  Json limit{{"decided", group.limit.has_value()}, {"support", nullptr}, {"rate", nullptr}};
  if (group.limit) {
    for (const std::size_t x : group.limit->support)
      limit["support"].push_back(group.game->name(x));
    limit["rate"] = serialise_enclosure(group.limit->rate, bits);
    limit["owner_favourite_wins"] = group.limit->owner_favourite_wins;
    limit["public_favourite_wins"] = group.limit->public_favourite_wins;
  } else {
    limit["reason"] = group.failure_reason;
  }
  Json states;
  for (std::size_t x = 0; group.masses && x < group.game->size(); ++x) {
    states.push_back(
        {{"state", group.game->name(x)}, {"mass", serialise_enclosure((*group.masses)[x], bits)}});
  }
  return {{"group", group.group},
          {"error", nullptr},
          {"limit", std::move(limit)},
          {"states", std::move(states)}};
}

}  // namespace

void write_json(std::ostream& out, const commands::RunGroupsResult& result) {
  const NumericEnvironment environment;
  const commands::GroupSummary& summary = result.summary;
  const Json object{
      {"seconds", result.seconds},
      {"K", result.pools.K.to_literal()},
      {"M", result.pools.M.to_literal()},
      {"round", result.last_round},
      {"bits", result.bits.count},
      {"table", serialise_table(result.table)},
      {"group_by", result.group_column},
      {"summary",
       {{"group_count", result.groups.size()},
        {"rejected_count", summary.rejected_count},
        {"undecided_count", summary.undecided_count},
        {"decided", serialise_outcome(summary.decided)},
        {"owner_favourite_wins", serialise_outcome(summary.owner_favourite_wins)},
        {"public_favourite_wins", serialise_outcome(summary.public_favourite_wins)},
        {"both_favourites_win", serialise_outcome(summary.both_favourites_win)},
        {"neither_favourite_wins", serialise_outcome(summary.neither_favourite_wins)}}}};
  write_with_list(out, object, "groups", result.groups.size(), [&](std::size_t index) {
    return format_compact_json(serialise_group(result.groups[index], result.bits));
  });
}

}  // namespace trilemma::reports
