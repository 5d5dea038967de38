#pragma once

#include <memory>
#include <vector>

#include "core/continuous/cell.hpp"
#include "core/exact/kernel.hpp"
#include "core/game/pool_size.hpp"

namespace trilemma {

/// Bounds one curator's weights on the continuum by those against two finite distributions: one of
/// weaker competitors than the true ones, and one of stronger. Masses are by cell, up to a factor.
class WeightBounds {
 public:
  /// `probes` are rewards at which `compute_weights_at_probes` evaluates H.
  WeightBounds(const std::vector<Cell>& cells, std::size_t curator, std::vector<Interval> probes,
               PoolSize pool, Budget& budget);

  [[nodiscard]] std::vector<Interval> compute_weights_at_probes(const std::vector<Interval>& masses,
                                                                Budget& budget);
  /// H at each cell's centre, up to a common factor. Most of the uncertainty in H is in that
  /// factor.
  [[nodiscard]] std::vector<Interval> compute_relative_weights(const std::vector<Interval>& masses,
                                                               Budget& budget);

 private:
  /// A share of a cell's mass, placed at one reward.
  struct Atom {
    std::size_t cell;
    Interval share;
    Interval reward;
  };
  /// The kernel's states are the atoms, from the most extreme reward inwards, then the queries.
  struct ExtremeDistribution {
    std::vector<Atom> atoms;
    /// For an infinite pool the atoms' w is all that is needed.
    std::vector<Interval> strengths;
    std::unique_ptr<PreparedWeights> kernel;
  };

  [[nodiscard]] ExtremeDistribution prepare_distribution(std::vector<Atom> atoms, bool is_lower,
                                                         Budget& budget) const;
  /// H / w at each query.
  [[nodiscard]] std::vector<Interval> compute_weight_factors(ExtremeDistribution& extreme,
                                                             const std::vector<Interval>& masses,
                                                             Budget& budget) const;

  PoolSize pool_;
  /// Subtracted from every reward, so that none is positive.
  Interval max_reward_;
  /// The centres and then the probes: r, and w = exp(r).
  std::vector<Interval> queries_;
  std::vector<Interval> strengths_;
  ExtremeDistribution lower_distribution_;
  ExtremeDistribution upper_distribution_;
};

}  // namespace trilemma
