#pragma once

#include <optional>
#include <vector>

#include "core/continuous/space.hpp"
#include "core/game/pools.hpp"

namespace trilemma {

struct ContinuousGame {
  Space space;
  Formula owner;
  /// Not needed for the Owner's weights.
  std::optional<Formula> public_reward;
  /// The starting density, up to a factor.
  Formula density;
};

/// Cells are refined until the result has the requested relative width. If the budget or the cell
/// limit is reached first, the enclosures are still valid, but wider.
struct Refinement {
  std::size_t cell_count = 0;
  /// The relative width reached.
  double width = 1;
};

struct ContinuousWeights {
  std::vector<Interval> weights;
  Refinement refinement;
};

/// The Owner's weight H at each point, against the starting density.
[[nodiscard]] ContinuousWeights compute_continuous_weights(const ContinuousGame& game,
                                                           PoolSize pool,
                                                           const std::vector<Point>& points,
                                                           double width, Budget& budget);

struct ContinuousRun {
  /// Work grows with the square of the rounds, since more rounds need finer cells.
  static constexpr long max_rounds = 1000;

  /// The mass outside the ball in each round from 0 on. `refinement` describes the last round.
  std::vector<Interval> outside;
  /// The last round's masses on a uniform grid, with the first axis varying fastest.
  std::vector<Interval> grid;
  std::size_t grid_size = 0;
  Refinement refinement;
};

/// The two-stage loop on the continuum.
[[nodiscard]] ContinuousRun run_continuous_loop(const ContinuousGame& game, Pools pools,
                                                const EuclideanBall& ball, long rounds,
                                                double width, Budget& budget);

}  // namespace trilemma
