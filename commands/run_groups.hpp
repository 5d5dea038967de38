#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/context.hpp"
#include "commands/game_input.hpp"

namespace trilemma::commands {

struct RunGroupsOptions {
  TableFile table;
  /// The rows with the same cell in this column are one game.
  std::string group_column;
  Pools pools;
  std::optional<long> bits;
  std::optional<long> rounds;
  ResourceLimits limits;
};

/// The proved limit of one game.
struct GroupLimit {
  States support;
  /// The limit of (mass outside the support)^(1/t).
  Interval rate;
  bool owner_favourite_wins = false;
  bool public_favourite_wins = false;
};

struct GroupResult {
  std::string group;
  /// Absent if the group's rows were rejected.
  std::optional<Game> game;
  /// In the last round. Absent if the trajectory did not reach it.
  std::optional<Enclosures> masses;
  std::optional<GroupLimit> limit;
  /// Why `game` or `limit` is absent.
  std::string failure_reason;
};

/// The decided games with one kind of winner.
struct OutcomeStatistics {
  std::size_t game_count = 0;
  /// Of all decided games.
  double share = 0;
  /// The median rate, and the rounds in which it halves a mass. Absent without games.
  std::optional<double> median_rate;
  std::optional<double> median_half_life;
};

struct GroupSummary {
  std::size_t rejected_count = 0;
  std::size_t undecided_count = 0;
  OutcomeStatistics decided;
  /// The first two include the third.
  OutcomeStatistics owner_favourite_wins;
  OutcomeStatistics public_favourite_wins;
  OutcomeStatistics both_favourites_win;
  OutcomeStatistics neither_favourite_wins;
};

struct RunGroupsResult {
  TableSummary table;
  std::string group_column;
  Pools pools;
  Bits bits;
  long last_round = 0;
  /// In the order of the table.
  std::vector<GroupResult> groups;
  GroupSummary summary;
  double seconds = 0;
  ExitStatus status = ExitStatus::success;
};

/// Runs one game for each group of rows. A group with invalid rows is reported in the result.
/// Throws InputError if the table cannot be read, or no group is valid.
[[nodiscard]] RunGroupsResult run_game_groups(const RunGroupsOptions& options,
                                              const Context& context = {});

}  // namespace trilemma::commands
