#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/claim_results.hpp"
#include "commands/plot_data.hpp"

namespace trilemma::reports {

/// The values of --game and --set, for the page's subtitle.
struct CheckLabels {
  std::optional<std::string> game_path;
  std::vector<std::string> assignments;
};

[[nodiscard]] std::string render_check_page(const commands::ClaimResults& results,
                                            const commands::CheckPlotData& data,
                                            const CheckLabels& labels = {});

}  // namespace trilemma::reports
