#include "reports/text/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "reports/text/numbers.hpp"
#include "reports/text/state_names.hpp"
#include "reports/text/table_summary.hpp"

namespace trilemma::reports {

std::string format_sampling(const commands::SimulateResult& result) {
  const SamplingOptions& sampling = result.sampling;
  return fmt::format(
      "Statistical, not a verdict: {} replicates from seed {}, with batches of {} and a dataset "
      "that starts with {} items and {}.",
      result.sampled.replicates, sampling.seed, sampling.batch_size, sampling.initial_size,
      sampling.dataset == Dataset::replaced ? "is replaced" : "accumulates");
}

Rows make_simulation_rows(const commands::SimulateResult& result, std::size_t round_index) {
  const TopStates& certified = result.certified;
  Rows rows{{"state", "mean", "95% for the mean", "95% of replicates", "certified"}};
  for (std::size_t k = 0; k < certified.states.size(); ++k) {
    const ShareStatistics& band = result.sampled.share_statistics[k][certified.rounds[round_index]];
    rows.push_back({format_state_name(result.input.game, certified.states[k]),
                    fmt::format("{:.4f}", band.mean),
                    fmt::format("{:.4f} to {:.4f}", band.mean_lo, band.mean_hi),
                    fmt::format("{:.3f} to {:.3f}", band.lo, band.hi),
                    format_enclosure(certified.masses[k][round_index], 4)});
  }
  return rows;
}

std::string format_leaders(const commands::SimulateResult& result) {
  constexpr std::size_t max_named_states = 6;
  std::vector<std::pair<std::size_t, long>> counts(result.sampled.modal_state_counts.begin(),
                                                   result.sampled.modal_state_counts.end());
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.second; });
  std::string text = fmt::format("In the last round, {} leads in {} of the {} replicates",
                                 format_state_name(result.input.game, counts[0].first),
                                 counts[0].second, result.sampled.replicates);
  for (std::size_t k = 1; k < std::min(counts.size(), max_named_states); ++k) {
    text += fmt::format(", {} in {}", format_state_name(result.input.game, counts[k].first),
                        counts[k].second);
  }
  if (counts.size() > max_named_states)
    text += fmt::format(", and {} other states in the rest", counts.size() - max_named_states);
  return text + ".";
}

std::string format_simulation(const commands::SimulateResult& result) {
  constexpr long max_printed_rounds = 5;
  const TopStates& certified = result.certified;
  std::string text = format_table_heading(result.input.summary) + format_sampling(result) + "\n";
  for (const long index :
       select_evenly_spaced_rounds(std::ssize(certified.rounds) - 1, max_printed_rounds))
    text += fmt::format("\nround {}\n{}", certified.rounds[index],
                        format_columns(make_simulation_rows(result, index)));
  if (const std::size_t omitted_count = result.input.game.size() - certified.states.size();
      omitted_count > 0)
    text += fmt::format("  and {} more states (--top N shows more)\n", omitted_count);
  return text + fmt::format("\n{}\n", format_leaders(result));
}

}  // namespace trilemma::reports
