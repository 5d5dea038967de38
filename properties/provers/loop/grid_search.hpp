#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "certificates/format/certificate.hpp"
#include "certificates/rules/loop/grid_trap.hpp"
#include "core/game/game.hpp"
#include "core/game/pools.hpp"

namespace trilemma {

/// In later rounds of a trap rho is closer to the rate. log(rho) <= this * log(rate) is accepted.
inline constexpr double min_log_rate_fraction = 0.9;
/// To reach that, a search continues to twice the round of the first trap plus this many rounds.
inline constexpr long extra_trap_rounds = 100;

/// The limit of a game, as the checker's grid trap rule proves it.
struct GridLimit {
  LoopFact fact;
  /// In ascending order.
  std::vector<std::size_t> support;
  /// In round t, the mass outside the support is at most constant * decay_factor^t.
  Interval constant;
  double decay_factor = 0;
  Interval rate;
};

struct GridRate {
  std::vector<std::size_t> support;
  Interval rate;
};

/// Searches for a grid trap, in time linear in the states. Results are absent if the grid cannot
/// decide the limit, and each search may throw OutOfBudget.
class GridSearch {
 public:
  /// `game` must outlive this object.
  explicit GridSearch(const Game& game);

  /// Gives `state` the normalised mass `share`, which is in (0, 1). The other states keep their
  /// proportions, and one of them must have mass.
  void set_initial_share(std::size_t state, const Interval& share);

  /// These two stop at the first trap. A rate has a relative width of 2^-bits.
  [[nodiscard]] std::optional<std::vector<std::size_t>> find_support(Pools pools, Budget& budget);
  [[nodiscard]] std::optional<GridRate> find_rate(Pools pools, Bits bits, Budget& budget);
  /// Continues until the bound is tight.
  [[nodiscard]] std::optional<GridLimit> find_limit(Pools pools, Bits bits, Budget& budget);

  /// The rounds that the last search followed.
  [[nodiscard]] long get_round_count() const { return round_count_; }

 private:
  struct Candidate;
  enum class Goal : std::uint8_t { first_trap, tight_bound };

  void add_state(std::size_t state, grid::Bounds mass);
  [[nodiscard]] std::optional<Candidate> find_trap(Pools pools, Goal goal, Budget& budget);
  [[nodiscard]] std::optional<Candidate> follow_orbit(long grid_bits, Goal goal, Budget& budget);
  [[nodiscard]] Candidate make_candidate(std::size_t leader, long grid_bits, Budget& budget) const;
  [[nodiscard]] bool try_trap(std::optional<Candidate>& candidate, std::size_t leader,
                              long grid_bits, const grid::Orbit& orbit, Budget& budget) const;
  /// Whether the grid cannot tell if the leader attracts its neighbourhood.
  [[nodiscard]] bool has_unresolved_tie(Candidate& candidate, Budget& budget) const;
  [[nodiscard]] bool is_tight(const Candidate& candidate, const grid::Orbit& orbit,
                              Budget& budget) const;
  [[nodiscard]] Interval enclose_rate(const Candidate& candidate, Bits bits, Budget& budget) const;
  [[nodiscard]] std::vector<std::size_t> list_tied_states(const Candidate& candidate) const;

  const Game& game_;
  /// The state of the game for each state of `loop_`.
  std::vector<std::size_t> states_;
  grid::Loop loop_;
  long round_count_ = 0;
};

}  // namespace trilemma
