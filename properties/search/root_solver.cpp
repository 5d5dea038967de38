#include "properties/search/root_solver.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "properties/search/conditions.hpp"

namespace trilemma::search {
namespace {

constexpr int max_newton_iterations = 24;
/// After this many iterations, the solver stops once a quarter of the lanes have converged.
constexpr int usual_newton_iterations = 8;
constexpr double jacobian_step = 1e-6;
constexpr double max_newton_step = 2;
constexpr double converged_residual = batch::tolerance / 8;
constexpr double min_regular_gradient = 1e-5;

/// Solves the normal equations, with a damping that selects the solution of minimum norm.
Eigen::VectorXd compute_newton_step(const Eigen::MatrixXd& jacobian,
                                    const Eigen::VectorXd& residuals) {
  Eigen::MatrixXd normal_matrix = jacobian.transpose().lazyProduct(jacobian);
  normal_matrix.diagonal().array() += 1e-11 * normal_matrix.trace();
  const Eigen::VectorXd step =
      normal_matrix.llt().solve(-jacobian.transpose().lazyProduct(residuals));
  return step / std::max(1.0, step.lpNorm<Eigen::Infinity>() / max_newton_step);
}

}  // namespace

RootSolver::RootSolver(const Space& space, const EquationSystem& system, long horizon,
                       Budget& budget)
    : space_(space),
      system_(system),
      horizon_(horizon),
      budget_(budget),
      evaluator_(space, {}, budget) {
  evaluator_.set_relaxed(true);
}

std::size_t RootSolver::count_equations(const Point& point) {
  std::size_t count = compute_residuals({&point, 1}).size();
  for (const Equation& equation : system_.equations) {
    if (!equation.is_definition && !equation.entry && equation.sides.right &&
        (is_distribution_term(space_.get_claim(), equation.sides.left) ||
         is_distribution_term(space_.get_claim(), *equation.sides.right)))
      --count;
  }
  return count;
}

std::vector<EntryIndex> RootSolver::list_unknowns(const Point& point) const {
  const Claim& claim = space_.get_claim();
  const bool has_indirect_dependency =
      std::ranges::any_of(system_.equations, &Equation::is_definition);
  std::vector<EntryIndex> unknowns = list_numeric_entries(space_, point);
  std::erase_if(unknowns, [&](EntryIndex index) {
    const Variable& variable = claim.variables[index.variable];
    const Placement placement = point.variables[index.variable].placement;
    const double entry = index.get_entry(point);
    const bool is_at_bound = (placement != Placement::value && entry == 0) ||
                             (placement == Placement::fraction && entry == 1);
    const bool is_used = std::ranges::any_of(system_.equations, [&](const Equation& equation) {
      return claim.depends_on(equation.sides.left, variable) ||
             (equation.sides.right && claim.depends_on(*equation.sides.right, variable));
    });
    return !is_continuous_kind(variable.kind) || is_at_bound ||
           !(is_used || has_indirect_dependency);
  });
  return unknowns;
}

void RootSolver::move_entry(Point& point, EntryIndex index, double step) const {
  const Placement placement = point.variables[index.variable].placement;
  double& entry = index.get_entry(point);
  if (placement == Placement::value && space_.get_axes()[index.variable].kind != Kind::dist) {
    entry += step * (std::abs(entry) + 0.1);
  } else {
    const double change = entry * std::expm1(step);
    entry = (entry + change) / (placement == Placement::fraction ? 1 + change : 1);
  }
}

std::vector<batch::Lanes> RootSolver::compute_residuals(std::span<const Point> points) {
  evaluator_.evaluate_batch(points, horizon_);
  batch::Executor& executor = evaluator_.get_executor();
  std::vector<batch::Lanes> rows;
  for (const Equation& equation : system_.equations) {
    if (equation.is_definition) continue;
    const auto left = executor.evaluate_values(equation.sides.left);
    for (std::size_t x = 0; x < left.size(); ++x) {
      if (equation.entry.value_or(x) != x) continue;
      batch::Lanes& row = rows.emplace_back(left[x]);
      if (!equation.sides.right) continue;
      batch::apply_pointwise(batch::PointwiseOp::subtract, left[x],
                             executor.evaluate_values(*equation.sides.right)[x], row);
    }
  }
  return rows;
}

RootSolver::Solution RootSolver::solve_system(
    std::vector<Point>& points, const std::vector<std::vector<EntryIndex>>& unknowns) {
  const std::size_t unknown_count = unknowns[0].size();
  Solution solution;
  batch::LaneMask finished_lanes;
  std::vector<Point> moved_points = points;
  for (int iteration = 0; iteration < max_newton_iterations && !finished_lanes.all(); ++iteration) {
    if (iteration > usual_newton_iterations && solution.converged_lanes.count() >= lane_count / 4)
      break;
    const std::vector<batch::Lanes> residuals = compute_residuals(points);
    std::vector<std::vector<batch::Lanes>> columns;
    for (std::size_t j = 0; j < unknown_count; ++j) {
      moved_points = points;
      for (std::size_t lane = 0; lane < lane_count; ++lane)
        move_entry(moved_points[lane], unknowns[lane][j], jacobian_step);
      columns.push_back(compute_residuals(moved_points));
    }
    budget_.charge_steps(
        static_cast<double>(lane_count * (300 + unknown_count * (100 + 10 * residuals.size()))));
    Eigen::MatrixXd jacobian(residuals.size(), unknown_count);
    Eigen::VectorXd scaled_residuals(residuals.size());
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      if (finished_lanes[lane]) continue;
      for (Eigen::Index i = 0; i < jacobian.rows(); ++i) {
        const double residual = residuals[i].value[lane];
        const double scale = residuals[i].error_scale[lane] + 1e-280;
        scaled_residuals[i] = residual / scale;
        for (Eigen::Index j = 0; j < jacobian.cols(); ++j)
          jacobian(i, j) = (columns[j][i].value[lane] - residual) / scale / jacobian_step;
      }
      if ((scaled_residuals.array().abs() <= converged_residual).all()) {
        solution.converged_lanes.set(lane);
        solution.regular_lanes[lane] = jacobian.norm() > min_regular_gradient;
        finished_lanes.set(lane);
        continue;
      }
      const Eigen::VectorXd step = compute_newton_step(jacobian, scaled_residuals);
      finished_lanes[lane] = unknown_count == 0 || !step.allFinite();
      for (Eigen::Index j = 0; j < step.size() && !finished_lanes[lane]; ++j)
        move_entry(points[lane], unknowns[lane][j], step[j]);
    }
  }
  return solution;
}

}  // namespace trilemma::search
