#include "properties/search/example_search.hpp"

#include <algorithm>

#include "core/extensions/evaluation.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/sampler.hpp"
#include "properties/search/equation_solver.hpp"
#include "properties/search/exact_evaluator.hpp"
#include "properties/search/root_search.hpp"
#include "properties/search/work_unit.hpp"

namespace trilemma::search {
namespace {

/// The step limit for each source of points, and for the exact evaluation of one point.
constexpr std::int64_t example_source_steps = 500'000'000;
constexpr std::int64_t example_point_steps = 60'000'000;
constexpr int example_batch_count = 256;
constexpr int points_per_example_batch = 3;
constexpr long example_unit_count = 64;

std::optional<InstanceProof> certify_instance(const Claim& claim, const Instance& instance,
                                              Budget& budget) {
  Budget point_budget(example_point_steps * std::max(1, instance.states / 6),
                      budget.get_deadline());
  std::optional<InstanceProof> example;
  try {
    // A hypothesis with `forall t` is certainly true only by a rule for its loop.
    ExactResult result =
        ExactEvaluator(claim, {}).evaluate_exactly(instance, {.prove = true}, point_budget);
    if (result.outcome == ExactResult::Outcome::holds) {
      result.proof.witness = make_witness_literals(claim, result.instance);
      // The checker's kernel may give wider enclosures than that of the search.
      for (int attempt = 0; attempt < 3 && !example; ++attempt, result.proof.bits.count *= 2) {
        try {
          Interpreter interpreter = load_instance(claim, result.proof, point_budget);
          if (check_hypotheses(interpreter, claim).truth.is_true()) example = result.proof;
        } catch (const Rejected&) {
          // A loop fact may need the next precision.
        }
      }
    }
  } catch (const OutOfBudget&) {
    // Another point may be cheaper.
  }
  if (!example) budget.charge_steps(static_cast<double>(point_budget.get_charged_steps()));
  return example;
}

std::optional<InstanceProof> certify_example(const Space& space, const Point& point,
                                             Budget& budget) {
  const auto instance = make_exact_instance(space, point, budget);
  return instance ? certify_instance(space.get_claim(), *instance, budget) : std::nullopt;
}

std::optional<InstanceProof> solve_for_example(const Claim& claim, Budget& budget) {
  std::optional<InstanceProof> example;
  solve_equations(
      claim,
      [&](const Instance& instance) {
        example = certify_instance(claim, instance, budget);
        return example.has_value();
      },
      budget);
  return example;
}

/// The instance is a root within a box, so the equations need no exact solution.
std::optional<InstanceProof> enclose_example(const Space& space, Budget& budget) {
  const ExactEvaluator exact_evaluator(space.get_claim(), {});
  ExtendedResult result;
  ExtendedContext context{space,  exact_evaluator, 0, Random(1), example_point_steps,
                          budget, result};
  search_roots(context);
  for (const PassedRoot& root : result.passed_roots) {
    if (root.exact_result.proof.root) return root.exact_result.proof;
    if (auto example = certify_instance(space.get_claim(), root.exact_result.instance, budget))
      return example;
  }
  return std::nullopt;
}

/// Starts with few states and small numbers, for which the exact evaluation is cheapest.
std::optional<InstanceProof> sample_example(const Space& space, Budget& budget) {
  Random random(1);
  Sampler sampler(space);
  BatchEvaluator batch_evaluator(space, {}, budget);
  std::vector<Point> points(lane_count);
  for (int batch = 0; batch < example_batch_count; ++batch) {
    const SamplingProfile profile =
        draw_sampling_profile(space, batch < example_batch_count / 4 ? 0 : 0.5, random);
    for (Point& point : points) sampler.draw_point(profile, {random.next_uint64()}, random, point);
    const std::span<const TrialResult> results = batch_evaluator.evaluate_batch(points, 4);
    std::vector<std::size_t> lanes;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      if (results[lane].kind != TrialResult::Kind::rejected) lanes.push_back(lane);
    }
    std::ranges::stable_partition(
        lanes, [&](std::size_t lane) { return results[lane].kind == TrialResult::Kind::holds; });
    lanes.resize(std::min<std::size_t>(lanes.size(), points_per_example_batch));
    for (const std::size_t lane : lanes) {
      if (auto example = certify_example(space, points[lane], budget)) return example;
    }
  }
  return std::nullopt;
}

/// Work units include the optimiser, which reaches hypotheses that few samples meet.
std::optional<InstanceProof> optimise_example(const Space& space, Budget& budget) {
  const Random random(1);
  for (long index = 0; index < example_unit_count; ++index) {
    const WorkUnitResult result =
        run_work_unit(space, {},
                      {random.fork_stream(static_cast<std::uint64_t>(index)), index,
                       WorkUnit::get_planned_trials(index)},
                      budget.get_deadline());
    auto example = result.example ? certify_example(space, *result.example, budget) : std::nullopt;
    if (example) return example;
    budget.charge_steps(static_cast<double>(result.steps));
  }
  return std::nullopt;
}

}  // namespace

std::optional<InstanceProof> find_example(const Space& space,
                                          const std::vector<Point>& known_points,
                                          Budget::Clock::time_point deadline) {
  std::optional<InstanceProof> example;
  const auto try_source = [&](const auto& search_source) {
    try {
      Budget budget(example_source_steps, deadline);
      if (!example) example = search_source(budget);
    } catch (const OutOfBudget&) {
      // The next source has its own budget.
    }
  };
  try_source([&](Budget& budget) -> std::optional<InstanceProof> {
    for (const Point& point : known_points) {
      if (auto known_example = certify_example(space, point, budget)) return known_example;
    }
    return std::nullopt;
  });
  try_source([&](Budget& budget) { return solve_for_example(space.get_claim(), budget); });
  try_source([&](Budget& budget) { return sample_example(space, budget); });
  try_source([&](Budget& budget) { return enclose_example(space, budget); });
  if (space.has_existential()) {
    // A hint may have no exact form, and any value that meets the hypotheses is sufficient.
    try_source([&](Budget& budget) {
      const Claim unhinted_claim = remove_hints(space.get_claim());
      return sample_example(Space(unhinted_claim), budget);
    });
  }
  try_source([&](Budget& budget) { return optimise_example(space, budget); });
  return example;
}

}  // namespace trilemma::search
