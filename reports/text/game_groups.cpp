#include "reports/text/game_groups.hpp"

#include <fmt/format.h>

#include "commands/option_values.hpp"
#include "core/input/text_input.hpp"
#include "reports/text/columns.hpp"
#include "reports/text/numbers.hpp"
#include "reports/text/state_names.hpp"
#include "reports/text/table_summary.hpp"

namespace trilemma::reports {
namespace {

using commands::GroupResult;

constexpr long default_group_count = 10;
constexpr std::size_t max_group_label_bytes = 40;

const char* describe_favourites(const commands::GroupLimit& limit) {
  if (limit.owner_favourite_wins) return limit.public_favourite_wins ? "both" : "Owner";
  return limit.public_favourite_wins ? "Public" : "neither";
}

std::string format_omitted_groups(std::size_t total_count, std::size_t max_count) {
  if (total_count <= max_count) return "";
  return fmt::format("  and {} more (--top N or --all shows them)\n", total_count - max_count);
}

std::string format_decided_groups(const commands::RunGroupsResult& result, std::size_t max_count) {
  Rows rows{{truncate_text(result.group_column), "states", "winner", "favourite of",
             fmt::format("mass in round {}", result.last_round), "rate"}};
  for (const GroupResult& group : result.groups) {
    if (!group.limit || rows.size() > max_count) continue;
    const States& support = group.limit->support;
    std::string winner = format_state_name(group.game.value(), support.front());
    if (support.size() > 1) winner += fmt::format(" and {} tied with it", support.size() - 1);
    rows.push_back({truncate_text(group.group, max_group_label_bytes),
                    std::to_string(group.game.value().size()), winner,
                    describe_favourites(*group.limit),
                    format_enclosure(group.masses.value().sum_over_states(support), 5),
                    format_enclosure(group.limit->rate, 5)});
  }
  return format_columns(rows) + format_omitted_groups(result.summary.decided.game_count, max_count);
}

std::string format_outcomes(const commands::GroupSummary& summary) {
  Rows rows{{"winner", "games", "share", "median rate", "half-life in rounds"}};
  const auto format_median = [](const std::optional<double>& value) {
    return value ? fmt::format("{:.4g}", *value) : "-";
  };
  for (const auto& [label, outcome] :
       {std::pair{"the Owner's favourite", &summary.owner_favourite_wins},
        {"the Public's favourite", &summary.public_favourite_wins},
        {"the favourite of both", &summary.both_favourites_win},
        {"the favourite of neither", &summary.neither_favourite_wins},
        {"any", &summary.decided}}) {
    rows.push_back({label, std::to_string(outcome->game_count),
                    fmt::format("{:.1f}%", 100 * outcome->share),
                    format_median(outcome->median_rate), format_median(outcome->median_half_life)});
  }
  return format_columns(rows);
}

std::string format_failed_groups(const commands::RunGroupsResult& result, std::size_t max_count) {
  std::string text;
  std::size_t failed_count = 0;
  for (const GroupResult& group : result.groups) {
    if (group.limit || ++failed_count > max_count) continue;
    text += fmt::format("  {} is {}: {}\n", truncate_text(group.group, max_group_label_bytes),
                        group.game ? "undecided" : "rejected",
                        truncate_text(group.failure_reason, 400));
  }
  return text + format_omitted_groups(failed_count, max_count);
}

}  // namespace

std::string format_game_groups(const commands::RunGroupsResult& result,
                               const commands::StateSelection& selection) {
  const NumericEnvironment environment;
  const auto top_count = commands::top_option.validate(selection.top_count);
  const std::size_t max_count =
      selection.selects_all ? result.groups.size() : top_count.value_or(default_group_count);
  const commands::GroupSummary& summary = result.summary;
  std::string text = format_table_heading(result.table);
  if (summary.decided.game_count > 0) text += format_decided_groups(result, max_count) + "\n";
  text += fmt::format("{} game{}, one for each {}: {} decided, {} undecided, {} rejected\n",
                      result.groups.size(), result.groups.size() == 1 ? "" : "s",
                      truncate_text(result.group_column), summary.decided.game_count,
                      summary.undecided_count, summary.rejected_count);
  text += format_failed_groups(result, max_count);
  if (summary.decided.game_count > 0) text += "\n" + format_outcomes(summary);
  return text;
}

}  // namespace trilemma::reports
