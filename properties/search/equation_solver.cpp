#include "properties/search/equation_solver.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <vector>

#include "properties/sampling/batch_evaluator.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/sampler.hpp"
#include "properties/search/constant_recognition.hpp"

namespace trilemma::search {
namespace {

constexpr int solver_batch_count = 400;
constexpr int secant_step_count = 16;
constexpr int max_drawn_height = 12;
constexpr double root_tolerance = 1e-11;

class EquationSolver {
 public:
  /// `claim` does not have `equations` among its hypotheses.
  EquationSolver(const Claim& claim, std::vector<NodeId> equations, Budget& budget)
      : equations_(std::move(equations)),
        budget_(budget),
        space_(claim),
        sampler_(space_),
        evaluator_(space_, {}, budget) {
    for (std::size_t i = 0; i < claim.variables.size(); ++i) {
      if (claim.variables[i].kind == Kind::real && !space_.get_axes()[i].definition)
        reals_.push_back(i);
    }
  }

  void propose_instances(const std::function<bool(const Instance&)>& accept_instance) {
    for (int batch = 0; batch < solver_batch_count && !reals_.empty(); ++batch) {
      draw_points(std::min(2 + batch / 2, max_drawn_height));
      const std::vector<std::size_t> unknowns = solve_in_order();
      evaluator_.set_relaxed(false);
      std::array<bool, lane_count> is_solution{};
      std::ranges::transform(
          evaluator_.evaluate_batch(points_, 1), is_solution.begin(),
          [](const TrialResult& result) { return result.kind != TrialResult::Kind::rejected; });
      for (const NodeId equation : equations_) {
        const LaneValues residuals = compute_residuals(equation, true);
        for (std::size_t lane = 0; lane < lane_count; ++lane)
          is_solution[lane] = is_solution[lane] && std::abs(residuals[lane]) < root_tolerance;
      }
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const auto instance =
            is_solution[lane] ? make_instance(points_[lane], unknowns) : std::nullopt;
        if (instance && accept_instance(*instance)) return;
      }
    }
  }

 private:
  using LaneValues = std::array<double, lane_count>;

  /// Numerators and denominators are at most `height`.
  void draw_points(int height) {
    const SamplingProfile profile{.states = space_.get_state_range().min_count,
                                  .pool_range = 4,
                                  .decade_count = 1,
                                  .uses_bounds_only = true};
    for (Point& point : points_) {
      sampler_.draw_point(profile, {random_.next_uint64()}, random_, point);
      double value = 0;
      for (const std::size_t index : reals_) {
        // Symmetric equations often have a solution with equal values.
        if (value == 0 || random_.draw_bernoulli(0.75)) {
          value = static_cast<double>(random_.draw_index(height + 1)) /
                  (1 + random_.draw_index(height));
          if (space_.get_axes()[index].min_value < 0 && random_.draw_bernoulli(0.3)) value = -value;
        }
        point.variables[index] = {Placement::value, {value}};
      }
    }
  }

  /// Solves each equation for a variable that no solved equation has, and returns those variables.
  std::vector<std::size_t> solve_in_order() {
    const Claim& claim = space_.get_claim();
    std::vector<std::size_t> unknowns;
    std::vector<std::size_t> unused = reals_;
    for (const NodeId equation : equations_) {
      const auto used = std::ranges::stable_partition(unused, [&](std::size_t index) {
        return !claim.depends_on(equation, claim.variables[index]);
      });
      if (used.empty()) continue;
      unknowns.push_back(used[random_.draw_index(static_cast<int>(used.size()))]);
      unused.erase(used.begin(), used.end());
      apply_secant_method(equation, unknowns.back());
    }
    return unknowns;
  }

  void apply_secant_method(NodeId equation, std::size_t unknown) {
    LaneValues previous_points{};
    LaneValues previous_residuals{};
    for (int step = 0; step < secant_step_count; ++step) {
      const LaneValues residuals = compute_residuals(equation, false);
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        double& x = points_[lane].variables[unknown].entries[0];
        const double change = step == 0 ? 0.1
                                        : residuals[lane] * (previous_points[lane] - x) /
                                              (residuals[lane] - previous_residuals[lane]);
        previous_points[lane] = x;
        if (std::isfinite(x + change) && residuals[lane] != 0) x += change;
      }
      previous_residuals = residuals;
    }
  }

  LaneValues compute_residuals(NodeId equation, bool is_relative) {
    evaluator_.set_relaxed(true);
    evaluator_.evaluate_batch(points_, 1);
    const std::vector<NodeId>& sides = space_.get_claim().graph[equation].args;
    const batch::Lanes left = evaluator_.get_executor().evaluate_number(sides[0]);
    const batch::Lanes& right = evaluator_.get_executor().evaluate_number(sides[1]);
    LaneValues residuals{};
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      residuals[lane] = left.value[lane] - right.value[lane];
      if (is_relative && residuals[lane] != 0)
        residuals[lane] /= left.error_scale[lane] + right.error_scale[lane];
    }
    return residuals;
  }

  std::optional<Instance> make_instance(const Point& point,
                                        const std::vector<std::size_t>& unknowns) {
    Function roots;
    for (const std::size_t index : unknowns) {
      budget_.charge_steps(1000);
      const auto root = recognise_constant(point.variables[index].entries[0]);
      if (!root) return std::nullopt;
      roots.push_back(*root);
    }
    auto instance = make_exact_instance(space_, point, budget_);
    for (std::size_t i = 0; instance && i < unknowns.size(); ++i)
      instance->values[unknowns[i]] = roots[i];
    return instance;
  }

  std::vector<NodeId> equations_;
  Budget& budget_;
  Space space_;
  Sampler sampler_;
  BatchEvaluator evaluator_;
  Random random_{1};
  /// The indices of the real variables that have no definition.
  std::vector<std::size_t> reals_;
  std::vector<Point> points_{lane_count};
};

}  // namespace

void solve_equations(const Claim& claim,
                     const std::function<bool(const Instance&)>& accept_instance, Budget& budget) {
  const auto is_equation = [&](const Statement& hypothesis) {
    const Node& node = claim.graph[hypothesis.formula];
    return node.op == Op::equal && claim.graph[node.args[0]].type == Type::number;
  };
  std::vector<NodeId> equations;
  for (const Statement& hypothesis : claim.hypotheses) {
    if (is_equation(hypothesis)) equations.push_back(hypothesis.formula);
  }
  if (equations.empty()) return;
  Claim relaxed = claim;
  std::erase_if(relaxed.hypotheses, is_equation);
  EquationSolver(relaxed, std::move(equations), budget).propose_instances(accept_instance);
}

}  // namespace trilemma::search
