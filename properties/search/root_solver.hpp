#pragma once

#include <vector>

#include "properties/search/equation_systems.hpp"
#include "properties/search/local_search.hpp"

namespace trilemma::search {

/// Solves a system of equations in doubles, from one starting point in each lane. It takes
/// Gauss-Newton steps of minimum norm, so there may be more unknowns than equations, or fewer.
class RootSolver {
 public:
  struct Solution {
    /// The lanes whose residuals are within their rounding errors.
    batch::LaneMask converged_lanes;
    /// Those of them in which the residuals also have a clearly nonzero gradient.
    batch::LaneMask regular_lanes;
  };

  /// The references must outlive this object.
  RootSolver(const Space& space, const EquationSystem& system, long horizon, Budget& budget);

  /// The number of independent equations at the sizes of `point`.
  [[nodiscard]] std::size_t count_equations(const Point& point);
  /// The coordinates that the solver can move, and on which an equation may depend.
  [[nodiscard]] std::vector<EntryIndex> list_unknowns(const Point& point) const;
  /// Moves the `unknowns` of each lane. Their number must be the same in all lanes.
  Solution solve_system(std::vector<Point>& points,
                        const std::vector<std::vector<EntryIndex>>& unknowns);
  /// Moves one coordinate by a relative `step`, and keeps it in its range.
  void move_entry(Point& point, EntryIndex index, double step) const;

 private:
  /// One row for each entry of each equation, with the residual and its error scale.
  std::vector<batch::Lanes> compute_residuals(std::span<const Point> points);

  const Space& space_;
  const EquationSystem& system_;
  long horizon_;
  Budget& budget_;
  BatchEvaluator evaluator_;
};

}  // namespace trilemma::search
