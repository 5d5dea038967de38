#pragma once

#include <vector>

#include "core/exact/budget.hpp"
#include "core/game/game.hpp"
#include "core/game/pools.hpp"

namespace trilemma {

/// The states of a game, grouped by equality in both rewards. The loop preserves the proportions
/// within a class. The estimates here are in doubles, and only guide the search for a trap.
class StateClasses {
 public:
  /// `game` must outlive this object.
  StateClasses(const Game& game, Pools pools);

  [[nodiscard]] std::size_t size() const { return members_.size(); }
  [[nodiscard]] std::size_t get_class_index(std::size_t state) const {
    return class_indices_[state];
  }
  /// In ascending order.
  [[nodiscard]] const std::vector<std::size_t>& get_members(std::size_t index) const {
    return members_[index];
  }

  /// Among classes with mass, returns a maximiser of (1 - 1/K) r_O + (1 - 1/M) r_P. It attracts its
  /// neighbourhood, so no other class can be a global attractor.
  [[nodiscard]] std::size_t find_dominant_class(Bits bits) const;

  /// Estimates the logarithm of the maximum growth factor of a class with mass, when nearly all
  /// mass is on `leading_class`.
  [[nodiscard]] double estimate_log_rate(std::size_t leading_class) const;
  /// The precision that it takes, beyond that of the result, to compare the leader with the classes
  /// that nearly tie with it. 0 if there is none.
  [[nodiscard]] long count_gap_bits(std::size_t leading_class, Budget& budget) const;
  /// The precision that the exponential of a difference of rewards loses, beyond 8 bits.
  [[nodiscard]] long count_range_bits() const;
  /// Guesses how far a unit of mass on the class moves the logarithms of such factors.
  [[nodiscard]] double estimate_perturbation(std::size_t index, std::size_t leading_class) const;

 private:
  struct Stage {
    const Reward* reward;
    PoolSize pool;
    /// 1 / K, and the reward of each class.
    double inverse_pool_size;
    std::vector<double> values;
  };

  [[nodiscard]] double estimate_log_growth(std::size_t index, std::size_t leading_class) const;

  std::vector<std::size_t> class_indices_;
  std::vector<std::vector<std::size_t>> members_;
  std::vector<bool> has_mass_;
  std::vector<Stage> stages_;
};

}  // namespace trilemma
