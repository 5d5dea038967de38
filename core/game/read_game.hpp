#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/game/game.hpp"
#include "core/input/cell_number.hpp"
#include "core/input/table_summary.hpp"

namespace trilemma {

/// How a table becomes a game. The defaults are the columns state, r_O or w_O, r_P or w_P, and p0.
struct TableOptions {
  std::optional<std::string> name;
  /// Each is the name of a column, or else a formula over columns.
  std::optional<std::string> owner;
  std::optional<std::string> public_reward;
  std::optional<std::string> initial;
  bool reads_public = true;
  std::optional<DecimalMark> decimal;
  /// See `decode_text`.
  std::string encoding;
  /// Each is COLUMN=VALUE. Other rows are not validated. See `apply_row_conditions`.
  std::vector<std::string> row_conditions;
};

struct GameFromTable {
  Game game;
  /// Diagnostics for the user about how the table was parsed.
  std::vector<std::string> notes;
  TableSummary summary;
};

/// Reads CSV, TSV, JSON or JSON Lines. `source` is the input's name in error messages. Throws
/// InputError.
[[nodiscard]] GameFromTable read_game(std::string bytes, const std::string& source,
                                      const TableOptions& options, Budget& budget);

/// The rows that share one value of the grouping column.
struct GameGroup {
  std::string value;
  std::optional<Game> game;
  /// Why `game` is absent.
  std::string error_message;
};

struct GamesFromTable {
  /// In the order of first appearance.
  std::vector<GameGroup> groups;
  std::vector<std::string> notes;
  /// Its states are those of all valid groups.
  TableSummary summary;
};

/// Reads one game for each value of `group_column`. Throws InputError if the table as a whole is
/// invalid, or if every group is.
[[nodiscard]] GamesFromTable read_game_groups(std::string bytes, const std::string& source,
                                              const TableOptions& options,
                                              const std::string& group_column, Budget& budget);

}  // namespace trilemma
