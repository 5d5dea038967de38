#pragma once

#include <string>

#include "commands/plot_data.hpp"
#include "commands/simulate.hpp"
#include "reports/html/html.hpp"

namespace trilemma::reports {

[[nodiscard]] std::string render_simulation_page(const commands::SimulateResult& result,
                                                 const commands::GamePlotData& data,
                                                 const GameLabels& labels);

}  // namespace trilemma::reports
