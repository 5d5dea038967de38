#include "reports/html/simulation_page.hpp"

#include <algorithm>
#include <utility>

#include "core/exact/numeric_environment.hpp"
#include "reports/html/game_page.hpp"
#include "reports/html/plot.hpp"
#include "reports/text/simulation.hpp"
#include "reports/text/state_names.hpp"

namespace trilemma::reports {

std::string render_simulation_page(const commands::SimulateResult& result,
                                   const commands::GamePlotData& data, const GameLabels& labels) {
  const NumericEnvironment environment;
  const TopStates& certified = result.certified;
  Plot plot{.title = "Shares of the dataset by round", .y_label = "share"};
  plot.caption =
      "Solid lines with marks are means over the replicates, and 95% of replicates lie in the "
      "shaded bands. Dashed lines are the certified masses with infinite batches.";
  for (std::size_t k = 0; k < std::min(certified.states.size(), Plot::style_count); ++k) {
    Series mean{format_state_name(result.input.game, certified.states[k]), k};
    Series exact{"", k, Series::Line::dashed, false};
    for (std::size_t round_index = 0; round_index < certified.rounds.size(); ++round_index) {
      const ShareStatistics& band =
          result.sampled.share_statistics[k][certified.rounds[round_index]];
      const auto round = static_cast<double>(certified.rounds[round_index]);
      mean.points.push_back({round, band.mean});
      mean.band.push_back({round, band.lo, band.hi});
      exact.points.push_back({round, compute_midpoint(certified.masses[k][round_index])});
    }
    plot.series.push_back(std::move(mean));
    plot.series.push_back(std::move(exact));
  }
  const Html section(
      "{}<div class='pair wide-second'>{}{}</div>\n",
      render_summary({format_leaders(result), format_sampling(result)}), render_plot(plot),
      render_figure(fmt::format("Round {}", result.sampling.rounds),
                    render_text_table(make_simulation_rows(result, certified.rounds.size() - 1)),
                    ""));
  return render_game_page("The sampled loop", result.input, data, labels, section);
}

}  // namespace trilemma::reports
