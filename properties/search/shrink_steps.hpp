#pragma once

#include <vector>

#include "properties/search/evaluated_point.hpp"

namespace trilemma::search {

/// Returns the point with its scalars multiplied by `factor`, and then every number rounded to
/// `digits` significant digits.
Point round_point(const Space& space, const EvaluatedPoint& evaluated_point, int digits,
                  double factor = 1);

/// Returns the point with its numbers replaced by the simplest fractions, or logarithms of
/// fractions, within each of several tolerances. A claim may fail at one such point and nowhere in
/// its neighbourhood.
std::vector<Point> snap_to_fractions(const Space& space, const EvaluatedPoint& evaluated_point);

/// Applies shrink steps to a failing point while it still fails in doubles, and returns the
/// simplest point reached.
EvaluatedPoint shrink_in_doubles(const Space& space, BatchEvaluator& batch_evaluator,
                                 EvaluatedPoint evaluated_point, long horizon, Budget& budget);

/// Returns the points one shrink step away that may be simpler: with fewer states or simpler
/// numbers.
std::vector<Point> generate_shrink_candidates(const Space& space,
                                              const EvaluatedPoint& evaluated_point);

}  // namespace trilemma::search
