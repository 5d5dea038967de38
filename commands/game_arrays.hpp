#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/game/read_game.hpp"

namespace trilemma::commands {

/// One number for each state.
struct ArrayColumn {
  /// The column's name in messages.
  std::string label;
  /// Doubles, each of which is the exact number that it stores; or constants in the claim language.
  std::variant<std::span<const double>, std::vector<std::string>> values;
};

/// A game in the caller's memory.
struct GameArrays {
  ArrayColumn owner;
  std::optional<ArrayColumn> public_reward;
  /// The masses are equal if it is absent.
  std::optional<ArrayColumn> initial;
  /// If it is empty, each state is named by its index, from 0.
  TextList names;
};

/// Copies the numbers. Throws InputError and OutOfBudget.
[[nodiscard]] GameFromTable make_game(const GameArrays& arrays, Budget& budget);

}  // namespace trilemma::commands
