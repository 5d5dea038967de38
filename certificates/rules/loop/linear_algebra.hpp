#pragma once

#include <vector>

#include "core/exact/budget.hpp"
#include "core/exact/real.hpp"

namespace trilemma {

/// Square matrices, as lists of rows.
using IntervalMatrix = std::vector<std::vector<Interval>>;
using RealMatrix = std::vector<Function>;

/// An upper bound on the largest absolute row sum, as a point interval.
[[nodiscard]] Interval compute_max_norm(const IntervalMatrix& matrix);
[[nodiscard]] IntervalMatrix multiply_matrices(const IntervalMatrix& a, const IntervalMatrix& b,
                                               Budget& budget);

/// The x with x = `matrix` x + `offset`. An entry has no value unless x is certainly unique.
[[nodiscard]] Function solve_fixed_point(RealMatrix matrix, Function offset, Budget& budget);

}  // namespace trilemma
