#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

namespace trilemma {

/// What was read from a table to make a game.
struct TableSummary {
  std::string source;
  std::size_t state_count = 0;
  /// The headers of the columns that were read, in the table's order. A column without a header is
  /// called "column N".
  std::vector<std::string> columns;
  /// Empty if the states are numbered.
  std::optional<std::string> name;
  /// Each is a header or a formula. `public_reward` is empty if it was not needed, and `initial`
  /// if the masses are equal by default.
  std::string owner;
  std::optional<std::string> public_reward;
  std::optional<std::string> initial;
  /// The options --where, as COLUMN=VALUE.
  std::vector<std::string> row_conditions;
};

}  // namespace trilemma
