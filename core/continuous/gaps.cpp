#include "core/continuous/gaps.hpp"

namespace trilemma {

ShrinkingBalls compute_shrinking_ball_gaps(const Space& space, const Formula& reward,
                                           const Optimum& optimum, const EuclideanBall& largest,
                                           int count, double width, Budget& budget) {
  ShrinkingBalls result;
  for (EuclideanBall ball = largest; count-- > 0; ball.radius = ball.radius / 10) {
    result.balls.push_back({ball.radius,
                            compute_gap_outside(space, reward, optimum, ball, width, budget),
                            compute_drop_inside(space, reward, optimum, ball, width, budget)});
  }
  EuclideanBall covering_ball{largest.centre, 0};
  for (const Space::Axis& axis : space.get_axes()) {
    covering_ball.radius = covering_ball.radius + 2 * (axis.hi - axis.lo);
  }
  result.is_continuous_nonconstant =
      reward.is_continuous() &&
      compute_drop_inside(space, reward, optimum, covering_ball, 1, budget).is_positive();
  return result;
}

}  // namespace trilemma
