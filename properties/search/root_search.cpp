#include "properties/search/root_search.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/numbers.hpp"
#include "properties/search/conditions.hpp"
#include "properties/search/root_enclosure.hpp"
#include "properties/search/root_solver.hpp"
#include "properties/search/shrink_steps.hpp"

namespace trilemma::search {
namespace {

using batch::LaneMask;

constexpr long root_horizon = 4;
/// The Jacobian takes one batch for each unknown.
constexpr std::size_t max_unknown_count = 16;
constexpr int max_root_states = 64;
constexpr int max_descent_generations = 10;
constexpr std::size_t max_passed_roots = 16;
/// Candidates of one batch that are evaluated exactly.
constexpr std::size_t max_failing_roots = 3;
/// However few trials there are, a claim must not pass on the rational roots of a premise alone.
constexpr std::int64_t min_premise_steps = 40'000'000;
constexpr std::int64_t root_evaluation_steps = 100'000'000;
/// A smaller entry may be 0 at the exact root, and a smaller violation may vanish there.
constexpr double min_nonzero_entry = 1e-6;
constexpr double max_clear_margin = -1e-3;

/// A root in doubles.
struct ApproximateRoot {
  EvaluatedPoint evaluated_point;
  std::uint64_t solution_hash = 0;
  /// The root is simple, and the conclusion fails there by far more than its uncertainty.
  bool fails_clearly = false;

  [[nodiscard]] bool may_fail() const {
    return evaluated_point.trial_result.kind < TrialResult::Kind::may_hold;
  }
};

class RootSearch {
 public:
  RootSearch(ExtendedContext& context, const EquationSystem& system, Budget& budget)
      : context_(context),
        space_(context.space),
        random_(context.random),
        system_(system),
        budget_(budget),
        solver_(space_, system, root_horizon, budget),
        evaluator_(space_, context.exact_evaluator.get_goals(), budget) {}

  /// Small numbers come first, and keep all but the unknowns, which gives the simplest witness.
  void run_search() {
    const StateCountRange& range = space_.get_state_range();
    for (int round = 0; round < (system_.is_premise ? 12 : 3) && !is_finished(); ++round) {
      const int states = range.min_count + (round % 4 >= 2 ? 1 : 0);
      const bool has_small_numbers = round % 2 == 0;
      std::vector<Point> points = draw_batch_points(
          space_,
          make_moderate_profile(range.contains_count(states) ? states : range.min_count,
                                has_small_numbers ? 4 : 0),
          random_, budget_);
      std::vector<ApproximateRoot> roots = find_roots(std::move(points), has_small_numbers);
      if (!has_small_numbers && system_.is_premise) descend_along_roots(roots);
      if (!has_small_numbers) simplify_failing_root(roots);
      confirm_failing_roots(roots);
      if (system_.is_premise) confirm_passing_roots(roots);
    }
  }

 private:
  [[nodiscard]] bool is_finished() const {
    return context_.result.refutation || (context_.result.undefined_failure && !system_.is_premise);
  }

  /// With `is_square`, each lane moves only as many random coordinates as there are equations. The
  /// roots that meet the hypotheses are returned, the simplest first.
  std::vector<ApproximateRoot> find_roots(std::vector<Point> points, bool is_square) {
    std::vector<std::vector<EntryIndex>> unknowns;
    std::size_t unknown_count = 0;
    for (const Point& point : points)
      unknown_count =
          std::max(unknown_count, unknowns.emplace_back(solver_.list_unknowns(point)).size());
    const std::size_t equation_count = solver_.count_equations(points[0]);
    unknown_count = std::min({unknown_count, max_unknown_count,
                              is_square || equation_count == 0 ? equation_count : unknown_count});
    const auto first_usable = static_cast<std::size_t>(
        std::ranges::find_if(unknowns,
                             [&](const auto& list) { return list.size() >= unknown_count; }) -
        unknowns.begin());
    const Point usable_point = points[first_usable];
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      std::vector<EntryIndex>& list = unknowns[lane];
      if (list.size() < unknown_count) list = solver_.list_unknowns(points[lane] = usable_point);
      for (std::size_t j = 0; j < unknown_count; ++j) {
        std::swap(list[j], list[j + random_.draw_index(static_cast<int>(list.size() - j))]);
        // A start at a small fraction is often a stationary point.
        if (lane % 2 == 1)
          solver_.move_entry(points[lane], list[j], random_.draw_approximate_normal());
      }
      list.resize(unknown_count);
    }
    const RootSolver::Solution solution = solver_.solve_system(points, unknowns);
    std::vector<ApproximateRoot> roots;
    const auto results = evaluator_.evaluate_batch(points, root_horizon);
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      if (solution.converged_lanes[lane] && results[lane].kind != TrialResult::Kind::rejected)
        roots.push_back(make_root(points[lane], results[lane], lane, solution.regular_lanes[lane]));
    }
    std::ranges::stable_sort(roots, {}, [](const ApproximateRoot& root) {
      return std::pair(!root.fails_clearly, root.evaluated_point.size);
    });
    return roots;
  }

  ApproximateRoot make_root(const Point& point, const TrialResult& result, std::size_t lane,
                            bool is_regular) {
    const Claim& claim = space_.get_claim();
    batch::Executor& executor = evaluator_.get_executor();
    budget_.charge_steps(500 * static_cast<double>(point.variables.size()) * point.states);
    ApproximateRoot root{
        make_evaluated_point(space_, evaluator_, point, result, lane),
        hash_solution(claim, context_.exact_evaluator.get_coverage().get_equation_variables(),
                      executor, lane)};
    const auto has_tiny_entry = [](const std::vector<double>& values) {
      return std::ranges::any_of(
          values, [](double x) { return x != 0 && std::abs(x) < min_nonzero_entry; });
    };
    const auto is_clearly_false = [&](NodeId goal) {
      const batch::Margins& margins = executor.evaluate_formula(get_consequent(claim.graph, goal));
      return margins.uncertainty[lane] == batch::uncertainty_level::none &&
             margins.margin[lane] < max_clear_margin;
    };
    root.fails_clearly =
        root.may_fail() && is_regular && root.solution_hash != 0 &&
        std::ranges::none_of(root.evaluated_point.values, has_tiny_entry) &&
        std::ranges::any_of(context_.exact_evaluator.get_goals(), is_clearly_false);
    return root;
  }

  /// Perturbs the root with the least margin and solves again, while that lowers the margin.
  void descend_along_roots(std::vector<ApproximateRoot>& roots) {
    const auto get_objective = [](const ApproximateRoot& root) {
      const TrialResult& result = root.evaluated_point.trial_result;
      return root.fails_clearly ? -1 : (root.may_fail() ? 2 : result.margin);
    };
    for (int generation = 0; generation < max_descent_generations && !roots.empty(); ++generation) {
      const ApproximateRoot& best = *std::ranges::min_element(roots, {}, get_objective);
      if (get_objective(best) < 0 || get_objective(best) >= 1) return;
      std::vector<Point> points(lane_count, best.evaluated_point.point);
      for (Point& point : points) {
        const double step = random_.draw_log_uniform(-1.5, 0.3);
        for (const EntryIndex index : list_numeric_entries(space_, point)) {
          if (is_continuous_kind(space_.get_axes()[index.variable].kind))
            solver_.move_entry(point, index, step * random_.draw_approximate_normal());
        }
      }
      const std::vector<ApproximateRoot> neighbours = find_roots(std::move(points), false);
      const auto next = std::ranges::min_element(neighbours, {}, get_objective);
      if (next == neighbours.end() || get_objective(*next) > 0.98 * get_objective(best)) return;
      roots.insert(roots.begin(), *next);
    }
  }

  /// Rounds the first failing root and solves for a few coordinates again.
  void simplify_failing_root(std::vector<ApproximateRoot>& roots) {
    const auto failing = std::ranges::find_if(roots, &ApproximateRoot::may_fail);
    if (failing == roots.end()) return;
    std::vector<Point> points;
    points.reserve(lane_count);
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      points.push_back(
          round_point(space_, failing->evaluated_point, 1 + static_cast<int>(lane / 16)));
    const std::vector<ApproximateRoot> simple_roots = find_roots(std::move(points), true);
    const auto simplest = std::ranges::find_if(simple_roots, &ApproximateRoot::may_fail);
    if (simplest != simple_roots.end()) roots.insert(roots.begin(), *simplest);
  }

  ExactResult evaluate_root(const ApproximateRoot& root) {
    Budget budget(root_evaluation_steps, budget_.get_deadline());
    ExactResult result;
    try {
      if (const auto instance = make_exact_instance(space_, root.evaluated_point.point, budget))
        result =
            evaluate_near_root(context_.exact_evaluator, system_, *instance, root_horizon, budget);
    } catch (const OutOfBudget&) {
      // The root is undecided.
    }
    const EvaluatedPoint& evaluated = root.evaluated_point;
    Budget certification_budget(certification_steps, budget_.get_deadline());
    context_.record_failure(
        certify_failure(space_.get_claim(), context_.show,
                        {{evaluated.point, evaluated.trial_result, root_horizon}, result, {}, true},
                        certification_budget));
    if (root.fails_clearly && !result.is_pass() && system_.is_premise) {
      const std::string& term = system_.equations.back().term;
      context_.record_uncertified_failure(
          fmt::format("it seems to fail at a root of {}, but that root could not be certified",
                      term.empty() ? "an equation" : "'" + term + "'"),
          evaluated.point);
    }
    budget_.charge_steps(static_cast<double>(budget.get_charged_steps()));
    return result;
  }

  void confirm_failing_roots(const std::vector<ApproximateRoot>& roots) {
    std::size_t count = 0;
    for (const ApproximateRoot& root : roots) {
      if (root.may_fail() && !is_finished() && count++ < max_failing_roots) evaluate_root(root);
    }
  }

  void confirm_passing_roots(const std::vector<ApproximateRoot>& roots) {
    std::vector<PassedRoot>& passed_roots = context_.result.passed_roots;
    for (const ApproximateRoot& root : roots) {
      // Without a nonlinear equation all solutions have one hash, and each of them counts.
      const bool has_hash =
          !context_.exact_evaluator.get_coverage().get_equation_variables().empty();
      if (is_finished() || evaluated_pass_count_ >= max_passed_roots) return;
      if (root.may_fail() || (has_hash && !solution_hashes_.insert(root.solution_hash).second))
        continue;
      ++evaluated_pass_count_;
      if (ExactResult result = evaluate_root(root); result.is_pass())
        passed_roots.push_back({std::move(result), root.solution_hash});
    }
  }

  ExtendedContext& context_;
  const Space& space_;
  Random& random_;
  const EquationSystem& system_;
  Budget& budget_;
  RootSolver solver_;
  BatchEvaluator evaluator_;
  std::set<std::uint64_t> solution_hashes_;
  std::size_t evaluated_pass_count_ = 0;
};

}  // namespace

void search_roots(ExtendedContext& context) {
  // At a large pool, a failure at one instance does not count.
  if (context.space.get_claim().assumes_large_pools() ||
      context.space.get_state_range().min_count > max_root_states)
    return;
  const std::vector<EquationSystem> systems =
      list_equation_systems(context.space, context.exact_evaluator.get_goals());
  for (const EquationSystem& system : systems) {
    if (context.result.refutation) return;
    Budget budget(system.is_premise ? std::max(context.steps, min_premise_steps)
                                    : context.steps / 2 / std::max(4L, std::ssize(systems)),
                  context.budget.get_deadline());
    try {
      RootSearch(context, system, budget).run_search();
    } catch (const OutOfBudget&) {
      // The next system has its own budget.
    }
  }
}

}  // namespace trilemma::search
