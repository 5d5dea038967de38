#pragma once

#include <string>
#include <vector>

#include "commands/run.hpp"

namespace trilemma::reports {

/// The finding, then its details.
[[nodiscard]] std::vector<std::string> make_limit_lines(const Game& game,
                                                        const commands::LimitResult& result);
[[nodiscard]] std::string format_limit(const Game& game, const commands::LimitResult& result);

}  // namespace trilemma::reports
