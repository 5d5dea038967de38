#pragma once

#include <string>

#include "core/game/read_game.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {

inline GameFromTable read_text(const std::string& text, const TableOptions& options = {}) {
  Budget budget;
  return read_game(text, "t.csv", options, budget);
}

/// The names, both rewards and the masses, on one line.
inline std::string summarise_game(const std::string& text, const TableOptions& options = {}) {
  const Game game = read_text(text, options).game;
  std::string names;
  for (std::size_t x = 0; x < game.size(); ++x) names.append(game.name(x)).append("|");
  return names + game.owner().to_list_literal() + game.public_reward().to_list_literal() +
         game.masses().to_list_literal();
}

inline std::string get_error_message(const std::string& text, const TableOptions& options = {}) {
  try {
    return "accepted: " + summarise_game(text, options);
  } catch (const InputError& error) {
    return error.what();
  }
}

}  // namespace trilemma
