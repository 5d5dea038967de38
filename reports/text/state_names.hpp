#pragma once

#include <string>
#include <vector>

#include "core/fast/enclosures.hpp"
#include "core/game/game.hpp"

namespace trilemma::reports {

/// The first few names on one line, with their `masses` if there are several.
[[nodiscard]] std::string format_state_list(const Game& game, const States& states,
                                            const std::vector<Interval>& masses = {});

/// A state's name, truncated for a legend or a table.
[[nodiscard]] std::string format_state_name(const Game& game, std::size_t state);

}  // namespace trilemma::reports
