#include "commands/run_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <numbers>

#include "commands/run.hpp"
#include "core/fast/trajectory.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/parallel.hpp"
#include "core/runtime/stopwatch.hpp"
#include "properties/provers/loop/grid_search.hpp"

namespace trilemma::commands {
namespace {

/// Keeps the trajectories in doubles.
constexpr Bits default_group_bits{20};
constexpr std::size_t progress_interval = 256;

/// Sets `result.limit`, or else `result.failure_reason`.
void find_group_limit(GroupResult& result, const Game& game, Pools pools, Bits bits,
                      const Budget& game_budget) {
  const auto set_limit = [&](const States& support, const Interval& rate) {
    result.limit = {support, rate, has_maximiser_in_support(game.owner(), support),
                    has_maximiser_in_support(game.public_reward(), support)};
  };
  try {
    Budget budget = game_budget;
    if (const auto limit = GridSearch(game).find_rate(pools, bits, budget)) {
      set_limit(limit->support, limit->rate);
      return;
    }
  } catch (const OutOfBudget&) {
    // The trap rule has its own budget, and reports the reason if it fails too.
  }
  Budget budget = game_budget;
  const LimitSearch search = find_limit_by_trap_rule(game, pools, bits, budget);
  if (search.limit) set_limit(search.limit->support, search.limit->rate);
  result.failure_reason = search.failure_reason;
}

void run_group(GroupResult& group, const Game& game, const RunGroupsResult& run,
               Budget::Clock::time_point deadline) {
  try {
    Budget budget(Budget::unlimited, deadline);
    group.masses = Trajectory(game, run.pools, run.bits).at(run.last_round, budget);
    find_group_limit(group, game, run.pools, run.bits,
                     Budget(get_quick_limit_steps(game), deadline));
  } catch (const OutOfBudget& error) {
    group.failure_reason = error.what();
  } catch (const InputError& error) {
    group.failure_reason = error.what();
    group.game.reset();
  }
}

template <class Predicate>
OutcomeStatistics compute_outcome_statistics(const std::vector<GroupResult>& groups,
                                             const Predicate& has_outcome) {
  // Logarithms resolve the rates near 1, and those below the range of doubles.
  std::vector<double> log_rates;
  std::size_t decided_count = 0;
  for (const GroupResult& group : groups) {
    if (!group.limit) continue;
    ++decided_count;
    const Interval& rate = group.limit->rate;
    if (has_outcome(*group.limit))
      log_rates.push_back(rate.is_positive() ? log(rate).hi_double() : -HUGE_VAL);
  }
  if (log_rates.empty()) return {};
  const auto median = log_rates.begin() + std::ssize(log_rates) / 2;
  std::ranges::nth_element(log_rates, median);
  return {log_rates.size(),
          static_cast<double>(log_rates.size()) / static_cast<double>(decided_count),
          std::exp(*median), -std::numbers::ln2 / *median};
}

GroupSummary summarise_groups(const std::vector<GroupResult>& groups) {
  const auto compute_for = [&](bool (*has_outcome)(const GroupLimit&)) {
    return compute_outcome_statistics(groups, has_outcome);
  };
  GroupSummary summary{
      .decided = compute_for([](const GroupLimit& /*limit*/) { return true; }),
      .owner_favourite_wins =
          compute_for([](const GroupLimit& limit) { return limit.owner_favourite_wins; }),
      .public_favourite_wins =
          compute_for([](const GroupLimit& limit) { return limit.public_favourite_wins; }),
      .both_favourites_win = compute_for([](const GroupLimit& limit) {
        return limit.owner_favourite_wins && limit.public_favourite_wins;
      }),
      .neither_favourite_wins = compute_for([](const GroupLimit& limit) {
        return !limit.owner_favourite_wins && !limit.public_favourite_wins;
      })};
  for (const GroupResult& group : groups) {
    if (!group.limit) ++(group.game ? summary.undecided_count : summary.rejected_count);
  }
  return summary;
}

}  // namespace

RunGroupsResult run_game_groups(const RunGroupsOptions& options, const Context& context) {
  const CommandScope scope(options.limits, context);
  RunGroupsResult result{
      .group_column = options.group_column,
      .pools = options.pools,
      .bits = resolve_bits(options.bits, default_group_bits),
      .last_round = rounds_option.validate(options.rounds).value_or(default_run_rounds)};
  Budget budget = options.limits.make_budget();
  const std::string& path = options.table.path;
  GamesFromTable input = read_game_groups(read_input(path), path == "-" ? "standard input" : path,
                                          options.table.options, options.group_column, budget);
  for (const std::string& note : input.notes) invoke_callback(context.on_note, note);
  result.table = std::move(input.summary);
  for (GameGroup& group : input.groups) {
    result.groups.push_back({.group = std::move(group.value),
                             .game = std::move(group.game),
                             .failure_reason = std::move(group.error_message)});
  }
  Stopwatch stopwatch;
  std::atomic<std::size_t> finished_count = 0;
  result.summary = stopwatch.measure([&] {
    for_each_index(result.groups.size(), [&](std::size_t index) {
      GroupResult& group = result.groups[index];
      if (const std::optional<Game> game = group.game)
        run_group(group, *game, result, budget.get_deadline());
      if (const std::size_t count = ++finished_count; count % progress_interval == 0) {
        invoke_callback(context.on_progress,
                        fmt::format("game {} of {}", count, result.groups.size()));
      }
    });
    return summarise_groups(result.groups);
  });
  result.seconds = stopwatch.get_seconds();
  if (budget.is_expired() && result.summary.undecided_count > 0)
    result.status = ExitStatus::undecided;
  return result;
}

}  // namespace trilemma::commands
