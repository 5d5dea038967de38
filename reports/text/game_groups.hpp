#pragma once

#include <string>

#include "commands/run_groups.hpp"

namespace trilemma::reports {

/// The first games, as many as `selection` asks for, then the summary and the games that failed.
[[nodiscard]] std::string format_game_groups(const commands::RunGroupsResult& result,
                                             const commands::StateSelection& selection);

}  // namespace trilemma::reports
