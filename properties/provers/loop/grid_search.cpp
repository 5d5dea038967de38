#include "properties/provers/loop/grid_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/language/limits.hpp"

namespace trilemma {
namespace {

/// Each refinement divides the spacing by 8, and the error of a round by 64.
constexpr long first_grid_bits = 4;
constexpr long grid_bits_increment = 3;
constexpr long first_max_rounds = 400;
/// From this round on, a leader is likely to stay, so a grid that cannot confirm it is refined.
constexpr long min_abandoned_round = 50;
/// The orbit is abandoned once the bounds on its total mass differ by this factor.
constexpr double max_total_uncertainty = 1e3;
/// The bound is not tightened once the search has taken this many steps, and three times those of
/// the first trap.
constexpr std::int64_t min_tightening_steps = 300'000'000;
/// A tight bound needs the other states' mass to be at most this multiple of the support's.
constexpr double max_tight_odds = 2;

std::array<const Reward*, 2> get_stage_rewards(const Game& game) {
  return {&game.owner(), &game.public_reward()};
}

grid::Bounds sum_bounds(const std::vector<grid::Bounds>& values) {
  grid::Bounds total;
  for (const grid::Bounds& value : values) total = {total.lo + value.lo, total.hi + value.hi};
  return grid::widen_bounds(total, static_cast<double>(values.size()));
}

template <class Score>
std::size_t find_max_score(std::size_t count, const Score& get_score) {
  std::size_t best = 0;
  double best_score = -HUGE_VAL;
  for (std::size_t x = 0; x < count; ++x) {
    const double score = get_score(x);
    if (score <= best_score || std::isnan(score)) continue;
    best = x;
    best_score = score;
  }
  return best;
}

/// The maximiser of (1 - 1/K) r_O + (1 - 1/M) r_P, which attracts its neighbourhood.
std::size_t find_dominant_state(const grid::Loop& loop) {
  return find_max_score(loop.initial_masses.size(), [&](std::size_t x) {
    double score = 0;
    for (const grid::Curator& curator : loop.curators) {
      score += curator.rewards[x] *
               (curator.pool_size ? 1 - 1 / static_cast<double>(*curator.pool_size) : 1);
    }
    return score;
  });
}

/// Every ratio to the leader of a trap decreases, so the leader has the largest growth.
std::size_t find_fastest_state(const std::vector<grid::Bounds>& before,
                               const std::vector<grid::Bounds>& after) {
  return find_max_score(before.size(), [&](std::size_t x) {
    return before[x].lo > 0 ? (after[x].lo + after[x].hi) / (before[x].lo + before[x].hi) : 0;
  });
}

}  // namespace

/// A leader, and the outcome of the last attempt to trap the orbit at it.
struct GridSearch::Candidate {
  std::size_t leader;
  long grid_bits;
  std::vector<bool> is_tied;
  grid::Trap trap;
  long round = 0;
  std::vector<grid::Bounds> factors;
  double decay_factor = 0;
};

GridSearch::GridSearch(const Game& game) : game_(game), loop_{std::vector<grid::Curator>(2)} {
  const std::span<const DoubleBounds> masses = game.masses().get_bounds();
  const double max_mass = std::ranges::max(masses, {}, &DoubleBounds::hi).hi;
  for (std::size_t x = 0; x < game.size(); ++x) {
    if (game.masses().is_zero(x)) continue;
    add_state(x, grid::widen_bounds({masses[x].lo / max_mass, masses[x].hi / max_mass}, 1));
  }
}

void GridSearch::add_state(std::size_t state, grid::Bounds mass) {
  states_.push_back(state);
  loop_.initial_masses.push_back(mass);
  for (auto curator = loop_.curators.begin(); const Reward* reward : get_stage_rewards(game_)) {
    const DoubleBounds bounds = reward->get_r_bounds(state);
    curator->rewards.push_back(bounds.lo);
    curator->reward_error = std::max(curator->reward_error, bounds.hi - bounds.lo);
    ++curator;
  }
}

void GridSearch::set_initial_share(std::size_t state, const Interval& share) {
  const std::size_t index = std::ranges::find(states_, state) - states_.begin();
  if (index == states_.size()) add_state(state, {});
  loop_.initial_masses[index] = {};
  const grid::Bounds others = sum_bounds(loop_.initial_masses);
  const Interval odds = share / (Interval(1, {}) - share);
  loop_.initial_masses[index] =
      grid::widen_bounds({others.lo * odds.lo_double(), others.hi * odds.hi_double()}, 1);
}

GridSearch::Candidate GridSearch::make_candidate(std::size_t leader, long grid_bits,
                                                 Budget& budget) const {
  const auto rewards = get_stage_rewards(game_);
  std::vector<bool> is_tied;
  is_tied.reserve(states_.size());
  for (const std::size_t x : states_) {
    is_tied.push_back(std::ranges::all_of(rewards, [&](const Reward* reward) {
      return std::is_eq(reward->get_input_column().compare_values(x, states_[leader]));
    }));
  }
  return {leader, grid_bits, is_tied, grid::Trap(loop_, leader, is_tied, grid_bits, budget)};
}

bool GridSearch::try_trap(std::optional<Candidate>& candidate, std::size_t leader, long grid_bits,
                          const grid::Orbit& orbit, Budget& budget) const {
  // The orbit's grid cannot order nearly equal states, but that of a trap at one of them can.
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (!candidate || !candidate->is_tied[leader])
      candidate = make_candidate(leader, grid_bits, budget);
    const std::vector<grid::Bounds>& factors = candidate->factors =
        candidate->trap.bound_factors(orbit.get_masses(), budget);
    if (const auto decay_factor = candidate->trap.find_decay_factor(factors)) {
      candidate->decay_factor = *decay_factor;
      candidate->round = round_count_;
      return orbit.get_masses()[candidate->leader].lo > 0;
    }
    leader = find_max_score(factors.size(), [&](std::size_t x) { return factors[x].lo; });
    if (factors.empty() || !(factors[leader].lo > 1)) break;
  }
  return false;
}

bool GridSearch::has_unresolved_tie(Candidate& candidate, Budget& budget) const {
  std::vector<grid::Bounds> vertex(states_.size());
  vertex[candidate.leader] = {1, 1};
  const std::vector<grid::Bounds> factors = candidate.trap.bound_factors(std::move(vertex), budget);
  return !candidate.trap.find_decay_factor(factors) &&
         std::ranges::none_of(factors, [](const grid::Bounds& factor) { return factor.lo > 1; });
}

bool GridSearch::is_tight(const Candidate& candidate, const grid::Orbit& orbit,
                          Budget& budget) const {
  double tied_mass = 0;
  double other_mass = 0;
  for (std::size_t x = 0; x < states_.size(); ++x)
    (candidate.is_tied[x] ? tied_mass : other_mass) += orbit.get_masses()[x].hi;
  if (other_mass > max_tight_odds * tied_mass) return false;
  const double rate =
      std::max(enclose_rate(candidate, {}, budget).hi_double(), grid::absolute_error);
  return std::log(candidate.decay_factor) <= min_log_rate_fraction * std::log(rate);
}

std::optional<GridSearch::Candidate> GridSearch::follow_orbit(long grid_bits, Goal goal,
                                                              Budget& budget) {
  const std::int64_t initial_steps = budget.get_charged_steps();
  std::int64_t max_steps = Budget::unlimited;
  const bool is_linear = std::ranges::none_of(
      loop_.curators, [](const grid::Curator& curator) { return curator.pool_size.has_value(); });
  // With infinite pools the factors are the same in every round.
  long last_round = is_linear ? 0
                              : std::min(limits::max_rounds,
                                         first_max_rounds << 2 * (grid_bits - first_grid_bits));
  grid::Orbit orbit(loop_, grid_bits, budget);
  std::optional<Candidate> candidate;
  std::optional<Candidate> best;
  std::size_t leader = find_dominant_state(loop_);
  for (round_count_ = 0;;) {
    if (try_trap(candidate, leader, grid_bits, orbit, budget)) {
      if (goal == Goal::first_trap || is_tight(*candidate, orbit, budget)) return candidate;
      if (!best) {
        last_round = std::min(last_round, 2 * round_count_ + extra_trap_rounds);
        max_steps =
            std::max(min_tightening_steps, 3 * (budget.get_charged_steps() - initial_steps));
      }
      best = candidate;
    } else if (!best && round_count_ >= min_abandoned_round &&
               has_unresolved_tie(*candidate, budget)) {
      return std::nullopt;
    }
    const grid::Bounds total = sum_bounds(orbit.get_masses());
    if (round_count_ >= last_round || budget.get_charged_steps() - initial_steps > max_steps ||
        !(total.hi <= max_total_uncertainty * total.lo)) {
      return best;
    }
    const long next_round = std::min(last_round, round_count_ + 2 + round_count_ / 2);
    std::vector<grid::Bounds> previous_masses;
    for (; round_count_ < next_round; ++round_count_) {
      if (round_count_ + 1 == next_round) previous_masses = orbit.get_masses();
      if (!orbit.advance_round(budget)) return best;
    }
    leader = best ? best->leader : find_fastest_state(previous_masses, orbit.get_masses());
  }
}

std::optional<GridSearch::Candidate> GridSearch::find_trap(Pools pools, Goal goal, Budget& budget) {
  for (auto curator = loop_.curators.begin(); const PoolSize pool : {pools.K, pools.M}) {
    curator->pool_size = pool.is_infinite() ? std::nullopt : std::optional<long>(pool.get_count());
    if (!(curator++)->is_supported()) return std::nullopt;
  }
  // A mass outside the range of doubles has no finite bound.
  if (!std::isfinite(sum_bounds(loop_.initial_masses).hi)) return std::nullopt;
  for (long bits = first_grid_bits; bits <= grid::max_grid_bits; bits += grid_bits_increment) {
    if (auto candidate = follow_orbit(bits, goal, budget)) return candidate;
    if (pools.K.is_infinite() && pools.M.is_infinite()) break;
  }
  return std::nullopt;
}

Interval GridSearch::enclose_rate(const Candidate& candidate, Bits bits, Budget& budget) const {
  // A trap resolves gaps down to about 2^-50, and rewards are below 2^30.
  const Bits working_bits = bits + 96;
  const auto rewards = get_stage_rewards(game_);
  const auto enclose_state_rate = [&](std::size_t x) {
    budget.charge_steps(100 * working_bits.get_multiplication_steps());
    Interval rate(1, {});
    for (std::size_t stage = 0; stage < rewards.size(); ++stage) {
      const Real gap = rewards[stage]->r(states_[x], working_bits) -
                       rewards[stage]->r(states_[candidate.leader], working_bits);
      rate = rate * grid::enclose_vertex_weight(gap.with_precision(working_bits).get_enclosure(),
                                                loop_.curators[stage].pool_size);
    }
    return rate;
  };
  // The logarithm of a vertex weight is at most min(log K, gap + log(K / (K - 1))). This bound has
  // no floor, unlike a factor.
  const auto bound_log_rate = [&](std::size_t x) {
    double log_rate = 1;
    for (const grid::Curator& curator : loop_.curators) {
      log_rate += std::min(curator.rewards[x] - curator.rewards[candidate.leader] + 1,
                           curator.pool_size ? 28 : HUGE_VAL);
    }
    return log_rate;
  };
  Interval rate;
  double min_rate = 0;
  double min_log_rate = -HUGE_VAL;
  const auto include_state = [&](std::size_t x) {
    // The region of the trap contains the limit, so a state's factor bounds its rate.
    if (candidate.is_tied[x] || candidate.factors[x].hi < min_rate ||
        bound_log_rate(x) < min_log_rate) {
      return;
    }
    rate = max(rate, enclose_state_rate(x));
    min_rate = rate.lo_double();
    if (rate.is_positive()) min_log_rate = log(rate).lo_double();
  };
  include_state(find_max_score(states_.size(), [&](std::size_t x) {
    return candidate.is_tied[x] ? -HUGE_VAL : bound_log_rate(x);
  }));
  for (std::size_t x = 0; x < states_.size(); ++x) include_state(x);
  return rate;
}

std::vector<std::size_t> GridSearch::list_tied_states(const Candidate& candidate) const {
  std::vector<std::size_t> tied_states;
  for (std::size_t x = 0; x < states_.size(); ++x) {
    if (candidate.is_tied[x]) tied_states.push_back(states_[x]);
  }
  std::ranges::sort(tied_states);
  return tied_states;
}

std::optional<std::vector<std::size_t>> GridSearch::find_support(Pools pools, Budget& budget) {
  const auto candidate = find_trap(pools, Goal::first_trap, budget);
  return candidate ? std::optional(list_tied_states(*candidate)) : std::nullopt;
}

std::optional<GridRate> GridSearch::find_rate(Pools pools, Bits bits, Budget& budget) {
  const auto candidate = find_trap(pools, Goal::first_trap, budget);
  if (!candidate) return std::nullopt;
  return GridRate{list_tied_states(*candidate), enclose_rate(*candidate, bits, budget)};
}

std::optional<GridLimit> GridSearch::find_limit(Pools pools, Bits bits, Budget& budget) {
  const auto candidate = find_trap(pools, Goal::tight_bound, budget);
  if (!candidate) return std::nullopt;
  const double factor = candidate->decay_factor;
  const std::vector<double> envelopes =
      candidate->trap.bound_envelopes(candidate->round, factor, budget);
  if (envelopes.empty()) return std::nullopt;
  double total = 0;
  for (std::size_t x = 0; x < envelopes.size(); ++x)
    total += candidate->is_tied[x] ? 0 : envelopes[x];
  if (total > 0) total = grid::widen_bounds({0, total}, static_cast<double>(envelopes.size())).hi;
  return GridLimit{
      {LoopFact::Rule::grid_trap, "p", candidate->round,
       static_cast<long>(states_[candidate->leader]) + 1, candidate->grid_bits},
      list_tied_states(*candidate),
      Interval::from_bounds(total, total) /
          pow(Interval::from_bounds(factor, factor), static_cast<unsigned long>(candidate->round)),
      factor,
      enclose_rate(*candidate, bits, budget)};
}

}  // namespace trilemma
