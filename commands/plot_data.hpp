#pragma once

#include <array>
#include <optional>
#include <vector>

#include "commands/audit.hpp"
#include "commands/claim_results.hpp"
#include "commands/context.hpp"
#include "core/simulation/top_states.hpp"
#include "properties/results/failure_curves.hpp"

namespace trilemma::commands {

// The data that pages plot in addition to a command's result.

/// Enough for the four displayed digits, and within double precision.
inline constexpr Bits plot_bits{20};
inline constexpr std::size_t max_plotted_states = 6;

/// The support of the limit by initial mass of the Owner's first maximiser and by pool size K = M.
struct WinnerMap {
  static constexpr std::array initial_masses{"0.99", "0.9", "0.75", "0.5",
                                             "0.25", "0.1", "0.01", "0.001"};
  static constexpr std::array pool_sizes{"2", "3", "4", "8", "16", "64", "1000", "inf"};
  /// Above this size, the searches would take minutes.
  static constexpr std::size_t max_states = 200'000;

  /// An entry is absent if its limit is undecided.
  std::array<std::array<std::optional<States>, pool_sizes.size()>, initial_masses.size()> supports;
};

/// Masses in the rounds of GamePlotData::leading_states.
struct DecayCurves {
  /// Absent if the limit is undecided.
  std::optional<std::vector<Interval>> outside_support;
  /// Absent if the Owner's optima are the support.
  std::optional<std::vector<Interval>> outside_owner_optima;
  Interval initial_outside_owner_optima;
};

struct GamePlotData {
  Audit audit;
  long rounds = 0;
  /// Each is absent if the budget was exhausted before it was complete.
  std::optional<TopStates> leading_states;
  std::optional<DecayCurves> decay;
  /// Absent for more than WinnerMap::max_states states.
  std::optional<WinnerMap> winner_map;
};

/// For the pages of `run` and `simulate`. The audit and the curves each get `limits.seconds`.
[[nodiscard]] GamePlotData compute_game_plot_data(const Game& game, Pools pools, long rounds,
                                                  const ResourceLimits& limits = {},
                                                  const Context& context = {});
/// For the first audit of `result`.
[[nodiscard]] GamePlotData compute_audit_plot_data(const AuditResult& result,
                                                   const ResourceLimits& limits = {},
                                                   const Context& context = {});

/// By claim, then by conclusion. The curves of a conclusion without a counterexample are empty.
using CheckPlotData = std::vector<std::vector<FailureCurves>>;
[[nodiscard]] CheckPlotData compute_check_plot_data(const ClaimResults& results,
                                                    const ResourceLimits& limits = {},
                                                    const Context& context = {});

}  // namespace trilemma::commands
