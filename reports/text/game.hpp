#pragma once

#include <string>

#include "commands/game_input.hpp"
#include "commands/run.hpp"
#include "commands/weights.hpp"

namespace trilemma::reports {

[[nodiscard]] std::string format_weights(const commands::WeightsResult& result,
                                         const commands::StateSelection& selection = {});
[[nodiscard]] std::string format_run(const commands::RunCommandResult& result,
                                     const commands::StateSelection& selection = {});

}  // namespace trilemma::reports
