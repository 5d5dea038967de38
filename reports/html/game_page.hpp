#pragma once

#include <string>

#include "commands/plot_data.hpp"
#include "reports/html/html.hpp"

namespace trilemma::reports {

/// The page of `run`, `audit` and `simulate`: `command_section`, the limit, and the certified
/// plots.
[[nodiscard]] std::string render_game_page(const std::string& title, const GameFromTable& input,
                                           const commands::GamePlotData& data,
                                           const GameLabels& labels, const Html& command_section);

[[nodiscard]] std::string render_run_page(const GameFromTable& input,
                                          const commands::GamePlotData& data,
                                          const GameLabels& labels);

}  // namespace trilemma::reports
