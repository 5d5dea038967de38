#pragma once

#include <optional>
#include <vector>

#include "certificates/rules/loop/grid_stage.hpp"
#include "core/exact/interval.hpp"

/// The parts of the rule `apply_grid_trap`, which the search for a trap also calls.
namespace trilemma::grid {

/// A loop whose step is one or two stages of curation, on the states with positive initial mass.
struct Loop {
  /// In the order of application. Each must be supported.
  std::vector<Curator> curators;
  /// Encloses a positive multiple of the initial distribution. No bound exceeds 2^400.
  std::vector<Bounds> initial_masses;
};

/// Encloses a positive multiple of each round's distribution.
class Orbit {
 public:
  Orbit(const Loop& loop, long grid_bits, Budget& budget);

  /// After it returns false, the enclosure is lost and the orbit must not be used.
  [[nodiscard]] bool advance_round(Budget& budget);
  [[nodiscard]] const std::vector<Bounds>& get_masses() const { return masses_; }

 private:
  std::vector<Stage> stages_;
  std::vector<Bounds> masses_;
};

/// The region in which no ratio to the leader exceeds its current value.
class Trap {
 public:
  /// `is_tied` is true only for states that have the leader's reward in every stage, and is true
  /// for the leader.
  Trap(const Loop& loop, std::size_t leader, std::vector<bool> is_tied, long grid_bits,
       Budget& budget);

  /// For each state, the factor by which a round multiplies its ratio to the leader, anywhere in
  /// the region of `masses`. Empty if a factor is unbounded.
  [[nodiscard]] std::vector<Bounds> bound_factors(std::vector<Bounds> masses, Budget& budget);
  /// The largest factor of a state that is not tied, if it is below 1. The region is then
  /// invariant.
  [[nodiscard]] std::optional<double> find_decay_factor(const std::vector<Bounds>& factors) const;
  /// Given the `decay_factor` of the region of `round`, returns a number e for each state. If the
  /// state is not tied, its mass is at most e decay_factor^(t - round) in every round t >= 0.
  /// Empty on failure.
  [[nodiscard]] std::vector<double> bound_envelopes(long round, double decay_factor,
                                                    Budget& budget) const;

 private:
  const Loop* loop_;
  std::vector<bool> is_tied_;
  long grid_bits_;
  std::vector<Stage> stages_;
};

/// The weight of a state whose reward exceeds that of every competitor by `reward_gap`.
[[nodiscard]] Interval enclose_vertex_weight(const Interval& reward_gap,
                                             std::optional<long> pool_size);

}  // namespace trilemma::grid
