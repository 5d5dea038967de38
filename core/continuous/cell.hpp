#pragma once

#include <vector>

#include "core/continuous/space.hpp"

namespace trilemma {

/// One curator's reward on one cell. docs/internals/continuous-bounds.md derives the bounds.
struct CellReward {
  Interval range;
  /// The other fields are points. This one is near the mean.
  Interval centre;
  /// In every round the mean of exp(r) over the cell is at most exp(log_mean_exp_bound), and at
  /// least the mean of exp at the two ends of the range with `upper_share` on the upper one.
  Interval log_mean_exp_bound;
  Interval upper_share;
};

/// A box, treated as one state whose rewards are the centres.
struct Cell {
  Box box;
  std::vector<CellReward> rewards;
  /// In every round the box's true mass is a member of this, times the weights so far at the
  /// centres, times a factor that all cells share.
  Interval mass = Interval();
  /// The axis along which the formulas change most.
  std::size_t steepest_axis = 0;
};

/// For up to `rounds` stages of curation by each reward. The density counts as 0 where it is
/// negative; InputError is thrown if a negative value is detected.
[[nodiscard]] Cell make_cell(const Space& space, const Box& box,
                             const std::vector<Formula>& rewards, const Formula& density,
                             long rounds, Budget& budget);

}  // namespace trilemma
