#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "commands/context.hpp"
#include "commands/game_input.hpp"
#include "commands/option_values.hpp"
#include "commands/output_file.hpp"
#include "core/fast/observables.hpp"
#include "properties/game_limit.hpp"

namespace trilemma::commands {

inline constexpr IntegerOption every_option{"--every", 1, limits::max_rounds};
inline constexpr long default_run_rounds = 10;

struct RunCommandOptions {
  GameSource game;
  Pools pools;
  std::optional<long> bits;
  std::optional<long> rounds;
  /// The rounds of the round table: a list as for --show, or a stride as for --every.
  std::optional<std::string> round_list;
  std::optional<long> round_stride;
  /// If neither is set: whether to tabulate every round, or none.
  bool tabulates_by_default = false;
  /// The states of the round table.
  StateSelection states;
  std::size_t default_state_count = 20;
  bool finds_limit = true;
  /// If set, the checker proves the limit, and the certificate is written there.
  std::optional<std::filesystem::path> output_directory;
  bool force = false;
  ResourceLimits limits;
};

struct RoundRow {
  long round = 0;
  /// In the order of RoundTable::state_names.
  std::vector<Interval> masses;
  Observables observables;
};

struct RoundTable {
  std::vector<std::string> state_names;
  /// Empty if RunCallbacks::on_row receives the rows.
  std::vector<RoundRow> rows;
};

struct LimitResult {
  LimitSearch search;
  bool is_certificate_requested = false;
  std::optional<std::string> certificate_path;
};

struct RunCommandResult {
  GameFromTable input;
  Pools pools;
  Bits bits;
  Bits working_bits;
  /// Less than the requested round if the budget was exhausted.
  long last_round = 0;
  /// In `last_round`.
  Enclosures masses;
  std::optional<RoundTable> table;
  std::optional<LimitResult> limit;
  double seconds = 0;
  ExitStatus status = ExitStatus::success;
};

/// Optional receivers of intermediate results, in the order in which they are called.
struct RunCallbacks {
  std::function<void(const GameFromTable&)> on_game;
  std::function<void(const std::vector<std::string>& state_names)> on_table_header;
  std::function<void(const RoundRow&, Bits)> on_row;
  /// Called before the search for the limit.
  std::function<void(const GameFromTable&, long last_round)> on_trajectory;
};

/// Certifies the trajectory of a game and its limit. Throws InputError, and OutOfBudget if the
/// budget does not suffice for one round.
[[nodiscard]] RunCommandResult run_game(const RunCommandOptions& options,
                                        const Context& context = {},
                                        const RunCallbacks& callbacks = {});

/// Archives the limit certificate of an earlier run, as `run_game` does. Throws InputError if
/// `policy` does not allow it.
void archive_limit_certificate(const std::filesystem::path& output_directory,
                               const OverwritePolicy& policy);

}  // namespace trilemma::commands
