#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <vector>

#include "properties/sampling/batch_evaluator.hpp"
#include "properties/sampling/sampling_profile.hpp"

/// Sampling and optimisation of an arbitrary objective, for the strategies outside the work units.
namespace trilemma::search {

/// A profile with numbers of moderate size: fractions up to `height`, or reals if that is 0.
[[nodiscard]] SamplingProfile make_moderate_profile(int states, int height);

/// The cost of drawing one point for each lane.
[[nodiscard]] double estimate_sampling_steps(const Space& space, const SamplingProfile& profile);

/// Draws one point for each lane.
[[nodiscard]] std::vector<Point> draw_batch_points(const Space& space,
                                                   const SamplingProfile& profile, Random& random,
                                                   Budget& budget);

/// One number of a point.
struct EntryIndex {
  std::size_t variable = 0;
  std::size_t entry = 0;

  [[nodiscard]] double& get_entry(Point& point) const {
    return point.variables[variable].entries[entry];
  }
  [[nodiscard]] double get_entry(const Point& point) const {
    return point.variables[variable].entries[entry];
  }
};

/// The coordinates of the numeric variables without a definition, except for zero masses.
[[nodiscard]] std::vector<EntryIndex> list_numeric_entries(const Space& space, const Point& point);

struct ScoredPoint {
  Point point;
  double objective = HUGE_VAL;
};

/// Returns the objective of each point of a batch. A negative one is a failure in doubles.
using BatchObjective = std::function<std::vector<double>(std::span<const Point>)>;

[[nodiscard]] std::vector<double> compute_objectives(std::span<const TrialResult> results);

/// The first of `points` with the least objective.
[[nodiscard]] ScoredPoint select_best_point(std::span<const Point> points,
                                            const BatchObjective& objective);

struct OptimiserSettings {
  int max_generations = 30;
  double step = 1;
  /// The run ends at an objective below this.
  double target = -1e-7;
};

/// Runs CMA-ES from `start`, and returns the best point that it evaluated, or else `start`.
[[nodiscard]] ScoredPoint minimise_objective(const Space& space, ScoredPoint start,
                                             const BatchObjective& objective,
                                             const OptimiserSettings& settings, Random& random,
                                             Budget& budget);

}  // namespace trilemma::search
