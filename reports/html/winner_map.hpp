#pragma once

#include <optional>

#include "commands/plot_data.hpp"
#include "reports/html/html.hpp"

namespace trilemma::reports {

/// The certified winner for each pool size K = M and each starting mass of the Owner's favourite.
[[nodiscard]] Html render_winner_map(const Game& game,
                                     const std::optional<commands::WinnerMap>& map);

}  // namespace trilemma::reports
