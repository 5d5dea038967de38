#include "properties/game_limit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <map>

#include "certificates/rules/loop/loop_rules.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/fast/kernel_inputs.hpp"
#include "core/fast/mass_underflow.hpp"
#include "core/fast/trajectory.hpp"
#include "core/kernels/arb_weights.hpp"
#include "core/language/limits.hpp"
#include "core/language/reader.hpp"
#include "properties/provers/loop/grid_search.hpp"
#include "properties/provers/loop/limit_claim.hpp"
#include "properties/provers/loop/state_classes.hpp"

namespace trilemma {
namespace {

/// The trap rule takes some kilobytes and about 50 microseconds for each state.
constexpr std::size_t max_trap_states = 200'000;
/// Up to this class count, a trap attempt costs at most as much as a few hundred rounds.
constexpr std::size_t small_class_count = 16;
/// Sufficient for a trap, and low enough for doubles to compute a million rounds.
constexpr Bits trajectory_bits{16};

/// A larger rho is still a bound. This one keeps rho and C, which is about rho^-round, within
/// max_claim_exponent for an early trap, and within the range of an Interval for any.
Interval get_min_rho(long round) {
  return get_power_of_ten(-std::max(300L, max_claim_exponent / (round + 1)));
}

bool is_tight(const GameLimit& limit) {
  return !limit.rate.is_positive() ||
         log(enclose_decimal(limit.rho)).hi_double() <=
             min_log_rate_fraction *
                 log(max(limit.rate, get_min_rho(limit.fact.round))).hi_double();
}

/// Sets the support to `states`, and the masses to p0 conditioned on them.
void set_support(GameLimit& limit, const Game& game, std::vector<std::size_t> states, Bits bits) {
  limit.support = std::move(states);
  Interval total;
  for (const std::size_t x : limit.support) {
    limit.masses.push_back(game.masses().get_enclosure(x, bits + 40));
    total = total + limit.masses.back();
  }
  for (Interval& mass : limit.masses)
    mass = limit.masses.size() == 1 ? Interval(1, {}) : mass / total;
}

/// A decimal that exceeds `factor` < 1 by at least the share `slack` of factor (1 - factor).
std::string format_rho(const Interval& factor, const Interval& slack) {
  const Interval distance = Interval(1, factor.get_bits()) - factor;
  const int leading_nine_count = static_cast<int>(-log(distance).lo_double() / std::log(10));
  return (factor + slack * factor * distance).hi_decimal(leading_nine_count + 4);
}

/// The two-stage loop with one state for each class, as input to the checker's rules.
class ClassLoop {
 public:
  ClassLoop(const Game& game, Pools pools, const StateClasses& classes, Bits bits, Budget& budget)
      : claim_(read_claim(
            {"game", fmt::format("claim game\n{}  show decays(p, X)", game_loop_model)})),
        interpreter_(claim_.graph, {static_cast<int>(classes.size()), bits, 0, prepare_arb_weights},
                     budget) {
    const Function initial = game.compute_initial_distribution(bits);
    Function owner;
    Function public_reward;
    Function masses(classes.size());
    for (std::size_t index = 0; index < classes.size(); ++index) {
      owner.push_back(game.owner().r(classes.get_members(index).front(), bits));
      public_reward.push_back(game.public_reward().r(classes.get_members(index).front(), bits));
      for (const std::size_t x : classes.get_members(index))
        masses[index] = masses[index] + initial[x];
    }
    bind_instance(interpreter_, claim_,
                  {static_cast<int>(classes.size()),
                   {owner, public_reward, masses, pools.K.to_real(), pools.M.to_real()}});
  }

  std::optional<LoopAsymptotics> apply_trap_rule(long round, const Function& masses,
                                                 std::size_t leading_class) {
    return apply_trap(interpreter_, get_loop_node(), round, masses, leading_class);
  }
  const Function& get_initial_masses() { return interpreter_.evaluate_round(get_loop_node(), 0); }
  bool verify_fact(const LoopFact& fact) {
    return trilemma::verify_loop_fact(interpreter_, get_loop_node(), fact);
  }

 private:
  [[nodiscard]] NodeId get_loop_node() const { return claim_.loops.front().node; }

  Claim claim_;
  Interpreter interpreter_;
};

class LimitFinder {
 public:
  LimitFinder(const Game& game, Pools pools, Bits bits, Budget& budget)
      : game_(game),
        pools_(pools),
        bits_(bits),
        budget_(budget),
        classes_(game, pools),
        working_bits_(bits + 24 + classes_.count_range_bits()) {}

  /// Stores the best limit found in `result.limit`, even if it throws.
  void search_limit(LimitSearch& result) {
    std::optional<GameLimit>& best_limit = result.limit;
    // The ratio bound needs no trajectory, and with infinite pools it is exact.
    const bool is_linear = pools_.K.is_infinite() && pools_.M.is_infinite();
    const bool is_small = classes_.size() <= small_class_count;
    if (is_linear || is_small)
      best_limit = try_initial_trap(get_bits(classes_.find_dominant_class(working_bits_)));
    if (!best_limit && is_small) best_limit = try_fixed_point();
    if (!best_limit && (is_linear || is_small) &&
        classes_.estimate_log_rate(classes_.find_dominant_class({})) > -1e-9) {
      // The rewards may differ by less than the precision so far can see.
      best_limit = try_initial_trap(bits_ + 2048);
    }
    if (!is_linear && !(best_limit && is_tight(*best_limit)))
      follow_trajectory(best_limit, result.earliest);
  }

  [[nodiscard]] long get_round_count() const { return std::ssize(history_); }

 private:
  /// In one round, the mass outside `leading_class` is at most `outside_mass`.
  struct RoundRecord {
    std::size_t leading_class;
    double outside_mass;
  };

  /// The working precision for a trap at this class.
  Bits get_bits(std::size_t leading_class) {
    const auto [entry, is_new] = gap_bits_.try_emplace(leading_class);
    if (is_new) entry->second = classes_.count_gap_bits(leading_class, budget_);
    return working_bits_ + entry->second;
  }

  /// Keeps one loop only, since that of a large game takes much memory.
  ClassLoop& get_loop(Bits bits) {
    if (!loop_ || loop_bits_.count != bits.count)
      loop_.emplace(game_, pools_, classes_, bits, budget_);
    loop_bits_ = bits;
    return *loop_;
  }

  std::optional<GameLimit> try_initial_trap(Bits bits) {
    ClassLoop& loop = get_loop(bits);
    const std::size_t leading_class = classes_.find_dominant_class(bits);
    const auto fact = loop.apply_trap_rule(0, Function(loop.get_initial_masses()), leading_class);
    return fact ? make_limit(*fact, leading_class) : std::nullopt;
  }

  /// An initial distribution exactly on the boundary between basins may be a fixed point.
  std::optional<GameLimit> try_fixed_point() {
    GameLimit limit{{}, {}, Interval(), "0", "0", {LoopFact::Rule::cycle, "p", 0, 1}};
    if (!get_loop(working_bits_).verify_fact(limit.fact)) return std::nullopt;
    add_support(limit, std::vector<bool>(classes_.size(), true));
    return limit;
  }

  void follow_trajectory(std::optional<GameLimit>& best_limit, std::optional<GameLimit>& earliest) {
    Trajectory trajectory(game_, pools_, trajectory_bits);
    const std::size_t dominant_class = classes_.find_dominant_class(bits_ + 2048);
    const auto is_nearly_tied = [&](std::size_t index) {
      return std::abs(classes_.estimate_log_rate(index)) < 1e-9;
    };
    std::size_t leading_class = 0;
    long last_round = best_limit ? extra_trap_rounds : limits::max_rounds;
    for (long round = 0, next_attempt_round = 0; round <= last_round; ++round) {
      const Enclosures masses = trajectory.at(round, budget_);
      if (round == next_attempt_round) {
        next_attempt_round = std::min(last_round, round + 1 + round / 8);
        leading_class = classes_.get_class_index(masses.find_top_states(1).front());
        // The masses cannot tell which of two nearly tied classes wins.
        if (is_nearly_tied(leading_class) && is_nearly_tied(dominant_class))
          leading_class = dominant_class;
        if (auto limit = try_trap(round, masses, leading_class)) {
          if (!best_limit) last_round = std::min(last_round, 2 * round + extra_trap_rounds);
          if (!earliest) earliest = std::move(best_limit);
          best_limit = std::move(limit);
          if (is_tight(*best_limit)) return;
        }
      }
      budget_.charge_steps(1000 * static_cast<double>(classes_.get_members(leading_class).size()));
      const Interval outside_mass =
          Interval(1, {}) - masses.sum_over_states(classes_.get_members(leading_class));
      history_.push_back({leading_class, outside_mass.hi_double()});
    }
  }

  /// Whether a trap attempt is likely enough to succeed to justify its cost.
  bool should_try_trap(long round, const Enclosures& masses, std::size_t leading_class) {
    const double log_rate = classes_.estimate_log_rate(leading_class);
    if (log_rate > 1e-9) return false;
    if (classes_.size() <= small_class_count) return true;
    double perturbation = 0;
    for (std::size_t x = 0; x < masses.size(); ++x) {
      if (classes_.get_class_index(x) == leading_class) continue;
      perturbation += std::exp(masses.get_approximate_log(x)) *
                      classes_.estimate_perturbation(classes_.get_class_index(x), leading_class);
    }
    // A class with nearly the rewards of the leading class keeps its mass, but the ratio bound may
    // cover it.
    const bool is_retry_round = round >= next_retry_round_;
    if (is_retry_round) next_retry_round_ *= 4;
    return is_retry_round || perturbation <= (1 - min_log_rate_fraction) * std::min(1.0, -log_rate);
  }

  std::optional<GameLimit> try_trap(long round, const Enclosures& masses,
                                    std::size_t leading_class) {
    if (!should_try_trap(round, masses, leading_class)) return std::nullopt;
    Function class_masses;
    for (std::size_t index = 0; index < classes_.size(); ++index) {
      const Interval mass = masses.sum_over_states(classes_.get_members(index));
      class_masses.push_back(mass.is_positive() ? Real(mass) : Real(0));
    }
    const auto fact =
        get_loop(get_bits(leading_class)).apply_trap_rule(round, class_masses, leading_class);
    return fact ? make_limit(*fact, leading_class) : std::nullopt;
  }

  void add_support(GameLimit& limit, const std::vector<bool>& is_in_support) const {
    std::vector<std::size_t> states;
    for (std::size_t x = 0; x < game_.size(); ++x) {
      if (is_in_support[classes_.get_class_index(x)] && !game_.masses().is_zero(x))
        states.push_back(x);
    }
    set_support(limit, game_, std::move(states), bits_);
  }

  /// Returns nullopt if the rule left the asymptotics of some class undecided.
  [[nodiscard]] std::optional<GameLimit> make_limit(const LoopAsymptotics& fact,
                                                    std::size_t leading_class) const {
    const auto leading_state = static_cast<long>(classes_.get_members(leading_class).front());
    GameLimit limit{{},  {},  Interval(),
                    "0", "0", {LoopFact::Rule::trap, "p", fact.first_round, leading_state + 1}};
    std::vector<bool> is_in_support;
    Interval outside_mass;
    Interval max_growth_factor;
    for (const StateAsymptotics& asymptotics : fact.asymptotics) {
      if (!asymptotics.decays.is_decided() || !asymptotics.rate.has_value()) return std::nullopt;
      is_in_support.push_back(asymptotics.decays.is_false());
      if (is_in_support.back()) continue;
      limit.rate = max(limit.rate, asymptotics.rate.get_enclosure());
      outside_mass = outside_mass + asymptotics.upper_scale;
      max_growth_factor = max(max_growth_factor, asymptotics.upper_ratio);
    }
    add_support(limit, is_in_support);
    // The checker requires a leading state that has mass.
    for (const std::size_t x : limit.support) {
      if (classes_.get_class_index(x) == leading_class)
        limit.fact.parameter = static_cast<long>(x) + 1;
    }
    if (outside_mass.is_nonpositive()) return limit;
    // The rule may know from an exact form that a factor is below 1, where its enclosure does not.
    const Interval one(1, {});
    if (!(one - max_growth_factor).is_positive() || !outside_mass.is_bounded()) return std::nullopt;
    add_decay_bound(limit, is_in_support, outside_mass, max_growth_factor);
    return (one - enclose_decimal(limit.rho)).is_positive() ? std::optional(limit) : std::nullopt;
  }

  /// From the trap's round on, the mass outside the support is at most outside_mass *
  /// max_growth_factor^(t - round). Earlier rounds are bounded by `history_`.
  void add_decay_bound(GameLimit& limit, const std::vector<bool>& is_in_support,
                       const Interval& outside_mass, const Interval& max_growth_factor) const {
    // A small slack above the true values lets the checker confirm them at its own precision. It
    // needs more slack if states were merged here, since its box of distributions is then wider.
    const Interval one(1, max_growth_factor.get_bits());
    const double slack_fraction =
        classes_.size() < game_.size() && limit.fact.round > 0 ? 0x1p-5 : 0x1p-20;
    const Interval slack = Interval::from_bounds(slack_fraction, slack_fraction);
    limit.rho = format_rho(
        max(max_growth_factor, get_min_rho(limit.fact.round)).get_upper_endpoint(), slack);
    const Interval inverse = Interval(1, {}) / enclose_decimal(limit.rho).with_precision({64});
    Interval scale(1, {});
    Interval constant = get_power_of_ten(-max_claim_exponent);
    for (long t = 0; t < limit.fact.round; ++t, scale = scale * inverse) {
      const double recorded_mass =
          is_in_support[history_[t].leading_class] ? history_[t].outside_mass : 1;
      constant = max(constant, scale * Interval::from_bounds(recorded_mass, recorded_mass));
    }
    limit.C = (max(constant, scale * outside_mass) * (one + slack)).hi_decimal(4);
  }

  const Game& game_;
  Pools pools_;
  Bits bits_;
  Budget& budget_;
  StateClasses classes_;
  Bits working_bits_;
  std::map<std::size_t, long> gap_bits_;
  std::optional<ClassLoop> loop_;
  Bits loop_bits_;
  std::vector<RoundRecord> history_;
  long next_retry_round_ = 512;
};

GameLimit make_game_limit(const Game& game, const GridLimit& grid_limit, Bits bits) {
  GameLimit limit{.rate = grid_limit.rate, .fact = grid_limit.fact};
  set_support(limit, game, grid_limit.support, bits);
  if (grid_limit.constant.is_nonpositive()) return limit;
  // The checker rounds its inputs differently, which can change the reference point of its orbit.
  const Interval slack = Interval::from_bounds(0x1p-5, 0x1p-5);
  limit.rho =
      format_rho(Interval::from_bounds(grid_limit.decay_factor, grid_limit.decay_factor), slack);
  limit.C = (grid_limit.constant * (Interval(1, {}) + slack)).hi_decimal(4);
  return limit;
}

/// Runs `search`, and turns the exceptions that leave a limit undecided into its failure reason.
void run_search(LimitSearch& result, const std::function<void()>& search,
                const std::function<long()>& get_round_count) {
  try {
    search();
    result.failure_reason = "no trap was found";
  } catch (const OutOfBudget& error) {
    result.failure_reason = error.what();
  } catch (const MassUnderflow&) {
    result.failure_reason = "a mass fell below exp(-7e8)";
  }
  if (get_round_count() > 0)
    result.failure_reason += fmt::format(" after {} rounds", get_round_count());
  if (result.limit) result.failure_reason.clear();
}

LimitSearch search_grid_trap(const Game& game, Pools pools, Bits bits, Budget& budget) {
  LimitSearch result;
  GridSearch grid_search(game);
  const auto search = [&] {
    if (const auto limit = grid_search.find_limit(pools, bits, budget))
      result.limit = make_game_limit(game, *limit, bits);
  };
  run_search(result, search, [&] { return grid_search.get_round_count(); });
  return result;
}

}  // namespace

Interval enclose_decimal(const std::string& text) {
  const NumericEnvironment environment;
  const std::size_t mark = text.find('e');
  const Bits bits{128 + 4 * std::ssize(text)};
  Interval mantissa = Real::from_decimal(text.substr(0, mark), bits).get_enclosure();
  if (mark == std::string::npos) return mantissa;
  return mantissa * get_power_of_ten(std::stol(text.substr(mark + 1)), bits);
}

bool has_maximiser_in_support(const Reward& reward, const std::vector<std::size_t>& support) {
  return std::ranges::any_of(reward.get_input_column().argmax(),
                             [&](std::size_t x) { return std::ranges::binary_search(support, x); });
}

bool prefers_grid_trap(const Game& game) {
  // On smaller games the trap rule is fast, gives a tighter bound, and decides every tie.
  constexpr std::size_t max_small_size = 64;
  // Its quadrature in the checker is linear in the range, unless it can enumerate the pools.
  constexpr std::size_t max_enumerated_size = 5;
  constexpr double max_narrow_range = 200;
  if (game.size() > max_small_size) return true;
  const StateList states = list_all_states(game.size());
  return game.size() > max_enumerated_size &&
         std::max(to_float_rewards(game.owner(), states).range,
                  to_float_rewards(game.public_reward(), states).range) > max_narrow_range;
}

std::int64_t get_default_limit_steps(const Game& game) {
  return std::max(default_limit_steps, get_quick_limit_steps(game));
}

std::int64_t get_quick_limit_steps(const Game& game) {
  return 100'000 * std::max<std::int64_t>(4000, static_cast<std::int64_t>(game.size()));
}

LimitSearch find_limit_by_trap_rule(const Game& game, Pools pools, Bits bits, Budget& budget) {
  const NumericEnvironment environment;
  LimitSearch result;
  std::optional<LimitFinder> finder;
  run_search(
      result, [&] { finder.emplace(game, pools, bits, budget).search_limit(result); },
      [&] { return finder ? finder->get_round_count() - 1 : 0; });
  return result;
}

LimitSearch find_limit(const Game& game, Pools pools, Bits bits, Budget& budget) {
  const NumericEnvironment environment;
  if (prefers_grid_trap(game)) {
    // The trap rule decides ties that the grid cannot, so the grid must not use up its budget.
    Budget grid_budget = budget;
    LimitSearch result = search_grid_trap(game, pools, bits, grid_budget);
    if (result.limit || game.size() > max_trap_states || budget.is_expired()) return result;
  }
  return find_limit_by_trap_rule(game, pools, bits, budget);
}

std::optional<Verified> certify_limit_search(const Game& game, Pools pools, LimitSearch& search,
                                             const Budget& budget) {
  const NumericEnvironment environment;
  const auto certify = [&](const std::optional<GameLimit>& limit) {
    Budget attempt_budget = budget;
    auto verified = limit ? certify_limit(game, pools, *limit, attempt_budget) : std::nullopt;
    if (verified) search.limit = limit;
    return verified;
  };
  if (auto verified = certify(search.limit)) return verified;
  if (auto verified = certify(search.earliest)) return verified;
  if (!search.limit || prefers_grid_trap(game)) return std::nullopt;
  // The grid trap follows many more rounds than the checker's direct iteration.
  Budget grid_budget = budget;
  return certify(search_grid_trap(game, pools, search.limit->rate.get_bits(), grid_budget).limit);
}

}  // namespace trilemma
