#pragma once

#include <optional>
#include <string>
#include <vector>

#include "certificates/check/checker.hpp"
#include "core/game/game.hpp"
#include "core/game/pools.hpp"

namespace trilemma {

/// The limit of the two-stage loop of a game. Every field is proved by the checker's rules, applied
/// to a certified trajectory.
struct GameLimit {
  /// The limit is p0 conditioned on these states, which are in ascending order.
  std::vector<std::size_t> support;
  /// The limit's mass at each of them.
  std::vector<Interval> masses;
  /// The limit of (mass outside the support)^(1/t).
  Interval rate;
  /// In every round t >= 0, the mass outside the support is at most C rho^t, and rho < 1. Both are
  /// exact decimals. They are 0 if there is no such mass.
  std::string C = "0";
  std::string rho = "0";
  /// The rule that proves the limit, and the first round at which it applies.
  LoopFact fact;
};

/// Whether a favourite of this curator is among the winners. `support` is in ascending order.
[[nodiscard]] bool has_maximiser_in_support(const Reward& reward,
                                            const std::vector<std::size_t>& support);

/// Encloses C or rho, whose exponent may be past the limit for a literal.
[[nodiscard]] Interval enclose_decimal(const std::string& text);

/// A budget of a few seconds, which nearly every game needs only a small part of.
inline constexpr std::int64_t default_limit_steps = 5'000'000'000;

/// That budget, or more for a game of over 50,000 states.
[[nodiscard]] std::int64_t get_default_limit_steps(const Game& game);
/// A budget for each of many games: a few tenths of a second, or more for a large game.
[[nodiscard]] std::int64_t get_quick_limit_steps(const Game& game);

struct LimitSearch {
  std::optional<GameLimit> limit;
  /// The reason, if `limit` is empty.
  std::string failure_reason;
  /// The same limit from an earlier trap, if there was one: rho is larger, but it is cheaper to
  /// verify.
  std::optional<GameLimit> earliest;
};

/// Iterates the trajectory until it is trapped, for at most a million rounds. The masses and the
/// rate have a relative width of 2^-bits. An exhausted `budget` sets `failure_reason` and does not
/// throw.
[[nodiscard]] LimitSearch find_limit(const Game& game, Pools pools, Bits bits, Budget& budget);

/// Whether `find_limit` tries the checker's grid trap rule first.
[[nodiscard]] bool prefers_grid_trap(const Game& game);
/// As `find_limit`, without that rule.
[[nodiscard]] LimitSearch find_limit_by_trap_rule(const Game& game, Pools pools, Bits bits,
                                                  Budget& budget);

/// Returns a claim that states the limit, its rate, C and rho for `game`, proved by the checker
/// alone. For the trap rule it iterates the trajectory in direct interval arithmetic, so with a
/// late trap `budget` may be exhausted, and the result is then nullopt.
[[nodiscard]] std::optional<Verified> certify_limit(const Game& game, Pools pools,
                                                    const GameLimit& limit, Budget& budget);

/// Certifies `search.limit`, or if that fails `search.earliest` or a grid trap, which then replaces
/// it. Each attempt gets its own copy of `budget`.
[[nodiscard]] std::optional<Verified> certify_limit_search(const Game& game, Pools pools,
                                                           LimitSearch& search,
                                                           const Budget& budget);

}  // namespace trilemma
