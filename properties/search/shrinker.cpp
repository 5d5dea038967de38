#include "properties/search/shrinker.hpp"

#include "core/exact/expansion.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/sampler.hpp"
#include "properties/search/shrink_steps.hpp"

namespace trilemma::search {
namespace {

/// Candidates that do not fail in doubles are mostly ties that hold, so few of them are evaluated.
constexpr int max_uncertain_candidates = 6;
constexpr int max_exact_evaluations = 24;
constexpr int small_batch_count = 12;
constexpr int max_small_game_states = 5;
/// The step limit for the exact evaluation of one candidate: a simple witness is cheap to check.
constexpr std::int64_t steps_per_candidate = 30'000'000;

struct ConfirmedPoint {
  EvaluatedPoint evaluated_point;
  ExactResult exact_result;
};

class Shrinker {
 public:
  Shrinker(const Space& space, const ExactEvaluator& exact_evaluator, const Failure& failure,
           Budget& budget)
      : space_(space),
        exact_evaluator_(exact_evaluator),
        original_(failure),
        budget_(budget),
        batch_evaluator_(space, exact_evaluator.get_goals(), budget),
        horizon_(std::max(failure.exact_result.proof.horizon, 4L)),
        is_below_double_precision_(failure.candidate.trial_result.kind !=
                                   TrialResult::Kind::fails) {}

  void run_shrinking(Random random) {
    auto start =
        evaluate_points(space_, batch_evaluator_, {original_.candidate.point}, horizon_, true);
    if (start.empty()) return;
    best = {std::move(start[0]), original_.exact_result};
    shrink_greedily(*best);
    Sampler sampler(space_);
    std::vector<Point> points(small_batch_count * lane_count);
    for (int states = space_.get_state_range().min_count;
         states <= std::min(best->evaluated_point.point.states, max_small_game_states); ++states) {
      for (const int height : {3, 8}) {
        budget_.charge_steps(500 * static_cast<double>(points.size()));
        SamplingProfile profile{states, height, 1, 2.0 * height};
        profile.index_sizes = best->evaluated_point.point.index_sizes;
        for (Point& point : points)
          sampler.draw_point(profile, {random.next_uint64()}, random, point);
        const InstanceSize limit{points[0].count_all_elements() + 1};
        if (auto found = find_first_confirmed(points, limit)) shrink_greedily(std::move(*found));
      }
    }
  }

  std::optional<ConfirmedPoint> best;

 private:
  void shrink_greedily(ConfirmedPoint current) {
    while (true) {
      if (current.evaluated_point.size < best->evaluated_point.size) best = current;
      std::vector<Point> points = generate_shrink_candidates(space_, current.evaluated_point);
      budget_.charge_steps(static_cast<double>(points.size() * space_.get_axes().size()) *
                           (200 + 60.0 * current.evaluated_point.size.states));
      auto next = find_first_confirmed(points, current.evaluated_point.size);
      if (!next) return;
      current = std::move(*next);
    }
  }

  std::optional<ConfirmedPoint> find_first_confirmed(std::span<Point> points, InstanceSize limit) {
    int evaluated_count = 0;
    int uncertain_count = 0;
    for (EvaluatedPoint& evaluated_point :
         evaluate_candidates(space_, batch_evaluator_, points, horizon_, limit)) {
      const TrialResult::Kind kind = evaluated_point.trial_result.kind;
      if (evaluated_count == max_exact_evaluations) break;
      const bool should_evaluate = original_.exact_result.outcome == ExactResult::Outcome::undefined
                                       ? kind == TrialResult::Kind::not_finite
                                       : kind == TrialResult::Kind::fails ||
                                             is_below_double_precision_ ||
                                             (kind != TrialResult::Kind::may_hold &&
                                              ++uncertain_count <= max_uncertain_candidates);
      if (!should_evaluate) continue;
      const long horizon =
          kind == TrialResult::Kind::fails ? evaluated_point.trial_result.round : horizon_;
      auto key = std::pair(erase_large_pools(evaluated_point.point), horizon);
      if (std::ranges::count(unconfirmed_, key) > 0) continue;
      ++evaluated_count;
      Budget evaluation_budget(steps_per_candidate * evaluated_point.size.states,
                               budget_.get_deadline());
      const auto instance = make_exact_instance(space_, evaluated_point.point, budget_);
      const EvaluationLimits evaluation_limits{
          .horizon = horizon,
          // At large pools, a higher precision goes with a higher threshold.
          .max_bits = best->exact_result.proof.unbounded.empty()
                          ? std::max(Bits{288}, original_.exact_result.proof.bits)
                          : best->exact_result.proof.bits,
          // A witness that needs expansions is not simpler than one that does not.
          .tries_expansions = best->exact_result.proof.bits >= min_symbolic_bits};
      ExactResult exact_result = instance ? exact_evaluator_.evaluate_exactly(
                                                *instance, evaluation_limits, evaluation_budget)
                                          : ExactResult{};
      budget_.charge_steps(static_cast<double>(evaluation_budget.get_charged_steps()));
      if (exact_result.outcome == original_.exact_result.outcome)
        return ConfirmedPoint{std::move(evaluated_point), std::move(exact_result)};
      unconfirmed_.push_back(std::move(key));
    }
    return std::nullopt;
  }

  /// A failure at all large pools does not depend on their sampled sizes.
  [[nodiscard]] Point erase_large_pools(Point point) const {
    for (std::size_t i = 0; i < point.variables.size(); ++i) {
      if (space_.get_claim().variables[i].large) point.variables[i] = {};
    }
    return point;
  }

  const Space& space_;
  const ExactEvaluator& exact_evaluator_;
  const Failure& original_;
  Budget& budget_;
  BatchEvaluator batch_evaluator_;
  long horizon_;
  /// The violation is too small for doubles, so they cannot select the failing candidates.
  bool is_below_double_precision_;
  /// The candidates, with their horizons, at which exact evaluation did not give the failure.
  std::vector<std::pair<Point, long>> unconfirmed_;
};

}  // namespace

Failure shrink_failure(const Space& space, const ExactEvaluator& exact_evaluator,
                       const Failure& failure, Random random, Budget& budget) {
  if (!is_shrinkable(failure)) return failure;
  Shrinker shrinker(space, exact_evaluator, failure, budget);
  try {
    shrinker.run_shrinking(random);
  } catch (const OutOfBudget&) {
    // Keep the simplest failure found so far.
  }
  if (!shrinker.best) return failure;
  Budget final_budget(1'000'000'000, budget.get_deadline());
  Failure result{{shrinker.best->evaluated_point.point, shrinker.best->evaluated_point.trial_result,
                  failure.candidate.horizon},
                 exact_evaluator.simplify_failure(shrinker.best->exact_result, final_budget)};
  const Certificate& original_certificate = failure.verified->certificate();
  result.verified = certify_result(space.get_claim(), original_certificate.finding,
                                   original_certificate.show, result.exact_result, final_budget);
  return result.verified ? result : failure;
}

std::optional<Verified> maximise_violation(const Space& space,
                                           const ExactEvaluator& exact_evaluator,
                                           const Failure& failure, Random random, Budget& budget) {
  const double margin = failure.candidate.trial_result.kind == TrialResult::Kind::fails
                            ? failure.candidate.trial_result.margin
                            : 0;
  const auto max_violation =
      minimise_margin(space, exact_evaluator.get_goals(), failure.candidate, random, budget);
  if (!max_violation || max_violation->trial_result.margin > 1.2 * margin) return std::nullopt;
  try {
    BatchEvaluator batch_evaluator(space, exact_evaluator.get_goals(), budget);
    std::vector<Point> points;
    for (const EvaluatedPoint& found : evaluate_points(
             space, batch_evaluator, {max_violation->point}, max_violation->horizon, true)) {
      for (const int digits : {1, 2, 3, 4, 6, 9, 17})
        points.push_back(round_point(space, found, digits));
    }
    for (const EvaluatedPoint& evaluated_point : evaluate_points(
             space, batch_evaluator, std::move(points), max_violation->horizon, false)) {
      if (evaluated_point.trial_result.kind != TrialResult::Kind::fails ||
          evaluated_point.trial_result.margin > 0.95 * max_violation->trial_result.margin)
        continue;
      const Candidate candidate{evaluated_point.point, evaluated_point.trial_result,
                                max_violation->horizon};
      if (auto confirmed_failure = confirm_refutation(
              space, exact_evaluator, failure.verified->certificate().show, candidate, budget))
        return confirmed_failure->verified;
    }
  } catch (const OutOfBudget&) {
    // Only the simplest failure is reported.
  }
  return std::nullopt;
}

}  // namespace trilemma::search
