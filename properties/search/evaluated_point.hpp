#pragma once

#include <compare>
#include <span>
#include <vector>

#include "properties/sampling/batch_evaluator.hpp"

namespace trilemma::search {

/// The simplicity order of instances: by the number of states and indices, and then by the bit
/// length of the numbers, the pools and the failing round.
struct InstanceSize {
  int states = 0;
  double bits = 0;

  auto operator<=>(const InstanceSize&) const = default;
  /// Compares with a margin above rounding error, so that every descending chain terminates.
  [[nodiscard]] bool is_below(const InstanceSize& other) const {
    return InstanceSize{states, bits + 1e-6} < other;
  }
};

/// A point with its result from the batch evaluator.
struct EvaluatedPoint {
  Point point;
  TrialResult trial_result;
  /// The variables' values in doubles.
  std::vector<std::vector<double>> values;
  InstanceSize size;
};

/// `point` must have been in `lane` of the last batch of `batch_evaluator`.
EvaluatedPoint make_evaluated_point(const Space& space, BatchEvaluator& batch_evaluator,
                                    Point point, const TrialResult& trial_result, std::size_t lane);

/// Evaluates points with any state counts, and returns those that are not rejected, simplest first.
std::vector<EvaluatedPoint> evaluate_points(const Space& space, BatchEvaluator& batch_evaluator,
                                            std::vector<Point> points, long horizon,
                                            bool keep_passing);

/// As evaluate_points() without the passing points, but only those below `limit`. It reorders
/// `points`, and moves from those that it returns, so the others keep their storage.
std::vector<EvaluatedPoint> evaluate_candidates(const Space& space, BatchEvaluator& batch_evaluator,
                                                std::span<Point> points, long horizon,
                                                InstanceSize limit);

}  // namespace trilemma::search
