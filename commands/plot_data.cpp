#include "commands/plot_data.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/fast/kernel_inputs.hpp"
#include "core/fast/mass_underflow.hpp"
#include "core/fast/trajectory.hpp"
#include "core/runtime/parallel.hpp"
#include "properties/provers/loop/grid_search.hpp"

namespace trilemma::commands {
namespace {

/// A few seconds, unless --time is given.
constexpr std::int64_t audit_steps = 5'000'000'000;

/// `state` gets the normalised `mass`, and the other states keep their proportions.
std::optional<Game> with_initial_mass(const Game& game, std::size_t state, const Real& mass) {
  Function masses = game.masses().get_values({});
  const Real remaining_mass = game.masses().sum({}) - masses[state];
  masses[state] = remaining_mass * mass / (1 - mass);
  const bool is_exact = std::ranges::all_of(masses, &Real::is_exact);
  return is_exact && !remaining_mass.is_zero() ? std::optional(game.with_masses(Column(masses)))
                                               : std::nullopt;
}

/// One row of the map: the game in which the Owner's first maximiser has a given initial mass.
class WinnerMapRow {
 public:
  WinnerMapRow(const Game& game, std::size_t row, Budget::Clock::time_point deadline)
      : game_(game),
        maximiser_(game.owner().get_input_column().argmax().front()),
        mass_(Real::from_decimal(WinnerMap::initial_masses[row])),
        deadline_(deadline) {
    if (!prefers_grid_trap(game) || find_support(game.masses()).size() < 2) return;
    grid_search_.emplace(game).set_initial_share(maximiser_, mass_.get_enclosure());
  }

  [[nodiscard]] std::optional<States> find_winners(PoolSize pool) {
    const Budget cell_budget(get_quick_limit_steps(game_), deadline_);
    try {
      Budget budget = cell_budget;
      auto support = grid_search_ ? grid_search_->find_support({pool, pool}, budget) : std::nullopt;
      if (support) return support;
    } catch (const OutOfBudget&) {
      return std::nullopt;
    }
    const auto variant = with_initial_mass(game_, maximiser_, mass_);
    if (!variant) return std::nullopt;
    Budget budget = cell_budget;
    const LimitSearch search = find_limit_by_trap_rule(*variant, {pool, pool}, {8}, budget);
    return search.limit ? std::optional(search.limit->support) : std::nullopt;
  }

 private:
  const Game& game_;
  std::size_t maximiser_;
  Real mass_;
  Budget::Clock::time_point deadline_;
  std::optional<GridSearch> grid_search_;
};

WinnerMap compute_winner_map(const Game& game, Budget::Clock::time_point deadline) {
  // With infinite pools the limit's support is the same in every row.
  const auto infinite_support = WinnerMapRow(game, 0, deadline).find_winners(PoolSize::infinite());
  WinnerMap map;
  for_each_index(WinnerMap::initial_masses.size(), [&](std::size_t row) {
    WinnerMapRow row_search(game, row, deadline);
    for (std::size_t column = 0; column < WinnerMap::pool_sizes.size(); ++column) {
      const PoolSize pool = PoolSize::parse(WinnerMap::pool_sizes[column]);
      map.supports[row][column] =
          pool.is_infinite() ? infinite_support : row_search.find_winners(pool);
    }
  });
  return map;
}

States compute_complement(const Game& game, const States& states) {
  States complement;
  std::ranges::set_difference(list_all_states(game.size()), states, std::back_inserter(complement));
  return complement;
}

DecayCurves compute_decay(const Game& game, const Audit& audit, const MassesByRound& masses_at,
                          const std::vector<long>& rounds) {
  const auto sum_outside = [&](const States& states, const std::vector<long>& summed_rounds) {
    const States complement = compute_complement(game, states);
    std::vector<Interval> sums;
    sums.reserve(summed_rounds.size());
    for (const long round : summed_rounds)
      sums.push_back(masses_at(round).sum_over_states(complement));
    return sums;
  };
  const std::optional<GameLimit>& limit = audit.limit.limit;
  DecayCurves decay;
  if (limit) decay.outside_support = sum_outside(limit->support, rounds);
  if (!limit || limit->support != audit.owner_optima)
    decay.outside_owner_optima = sum_outside(audit.owner_optima, rounds);
  decay.initial_outside_owner_optima = sum_outside(audit.owner_optima, {0}).front();
  return decay;
}

GamePlotData compute_plot_data(const Game& game, Audit audit, long rounds, Budget budget) {
  GamePlotData data{std::move(audit), rounds};
  const Pools pools = data.audit.setting.pools;
  try {
    Trajectory trajectory(game, pools, plot_bits);
    const MassesByRound masses_at = [&](long round) { return trajectory.at(round, budget); };
    const long last_round = clamp_rounds(game, pools, rounds, budget);
    // Each plotted round costs a sum over all states.
    const long round_count = std::clamp(2'000'000 / static_cast<long>(game.size()), 11L, 101L);
    data.leading_states = track_top_states(
        masses_at, select_evenly_spaced_rounds(last_round, round_count), max_plotted_states);
    data.decay = compute_decay(game, data.audit, masses_at, data.leading_states->rounds);
  } catch (const OutOfBudget&) {
    // The incomplete curves stay absent, and the page reports that.
  }
  if (game.size() <= WinnerMap::max_states)
    data.winner_map = compute_winner_map(game, budget.get_deadline());
  return data;
}

}  // namespace

GamePlotData compute_game_plot_data(const Game& game, Pools pools, long rounds,
                                    const ResourceLimits& limits, const Context& context) {
  const CommandScope scope(limits, context);
  Budget budget = limits.make_budget(audit_steps);
  Audit audit = audit_game(game, {{.pools = pools, .has_only_factors = true}}, {40}, budget,
                           limits.get_step_limit(audit_steps))
                    .front();
  return compute_plot_data(game, std::move(audit), rounds, limits.make_budget());
}

GamePlotData compute_audit_plot_data(const AuditResult& result, const ResourceLimits& limits,
                                     const Context& context) {
  const CommandScope scope(limits, context);
  const Audit& audit = result.audits.front();
  // Enough rounds to show the asymptotic rate.
  const long trap_round = audit.limit.limit ? audit.limit.limit->fact.round : 0;
  return compute_plot_data(result.input.game, audit, std::clamp(2 * trap_round, 30L, 3000L),
                           limits.make_budget());
}

CheckPlotData compute_check_plot_data(const ClaimResults& results, const ResourceLimits& limits,
                                      const Context& context) {
  const CommandScope scope(limits, context);
  CheckPlotData data;
  for (const CheckedClaim& entry : results.checked) {
    std::vector<FailureCurves>& curves = data.emplace_back();
    for (const ShowResult& show : entry.result.shows)
      curves.push_back(has_counterexample(show) ? trace_failure(*show.evidence) : FailureCurves());
  }
  return data;
}

}  // namespace trilemma::commands
