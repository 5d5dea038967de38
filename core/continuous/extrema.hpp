#pragma once

#include <optional>

#include "core/continuous/space.hpp"

namespace trilemma {

struct Optimum {
  /// The supremum of the formula.
  Interval value;
  /// Contains every maximiser.
  Point maximiser;
  /// Whether `maximiser` spans less than 1e-6 of the space along each axis.
  bool is_localised = false;
};

[[nodiscard]] Optimum find_optimum(const Space& space, const Formula& formula, Budget& budget);

/// The optimum minus the supremum outside the ball; nullopt if the ball covers the space. The
/// search targets the relative `width`, and returns a wider enclosure if that needs too many boxes.
/// The upper endpoint is infinite if the ball may cover the space.
[[nodiscard]] std::optional<Interval> compute_gap_outside(const Space& space,
                                                          const Formula& formula,
                                                          const Optimum& optimum,
                                                          const EuclideanBall& ball, double width,
                                                          Budget& budget);

/// The optimum minus the infimum inside the ball, as above. The centre must be in the space.
[[nodiscard]] Interval compute_drop_inside(const Space& space, const Formula& formula,
                                           const Optimum& optimum, const EuclideanBall& ball,
                                           double width, Budget& budget);

}  // namespace trilemma
