#pragma once

#include <vector>

#include "core/continuous/extrema.hpp"

namespace trilemma {

/// How far a reward decreases from its maximum, outside and inside one ball.
struct BallGaps {
  Real radius;
  /// Empty if the ball covers the space.
  std::optional<Interval> gap;
  Interval drop;
};

struct ShrinkingBalls {
  /// Each radius is a tenth of the one before.
  std::vector<BallGaps> balls;
  /// The reward is continuous and takes two values. As the space is connected, values below the
  /// maximum then come arbitrarily close to it, and no ball has a gap above its drop.
  bool is_continuous_nonconstant = false;
};

[[nodiscard]] ShrinkingBalls compute_shrinking_ball_gaps(const Space& space, const Formula& reward,
                                                         const Optimum& optimum,
                                                         const EuclideanBall& largest, int count,
                                                         double width, Budget& budget);

}  // namespace trilemma
