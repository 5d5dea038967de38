#include "properties/search/late_rounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "properties/search/gap_extrapolation.hpp"
#include "properties/search/local_search.hpp"
#include "properties/search/shrink_steps.hpp"

namespace trilemma::search {
namespace {

constexpr long optimised_horizon = 64;
constexpr long first_followed_horizon = 1024;
/// Instances are followed to this round even if no crossing is predicted.
constexpr long unconditional_horizon = 4096;
constexpr long max_followed_horizon = 160'000;
/// The executor stores every round, at 1 kB for each state.
constexpr long max_stored_entries = 400'000;
constexpr int optimiser_run_count = 4;
/// The limits for following instances and for one exact evaluation, as multiples of the limit for
/// optimising them. Only a predicted failure uses much of either.
constexpr std::int64_t following_step_factor = 15;
constexpr std::int64_t late_confirmation_step_factor = 150;

class LateRoundSearch {
 public:
  explicit LateRoundSearch(ExtendedContext& context)
      : context_(context),
        space_(context.space),
        goals_(context.exact_evaluator.get_goals()),
        predictor_(space_.get_claim(), goals_),
        following_budget_(following_step_factor * context.steps, context.budget.get_deadline()) {}

  void search_at_state_count(int states) {
    const Claim& claim = space_.get_claim();
    const auto loop_count = std::max(1L, std::ssize(claim.loops) + std::ssize(claim.sequences));
    const long max_horizon =
        std::min(max_followed_horizon, max_stored_entries / (states * loop_count));
    if (max_horizon >= 2 * first_followed_horizon)
      follow_points(select_points(states), max_horizon);
  }

 private:
  /// Small numbers, which give the simplest witness, and optimised points with their roundings.
  std::vector<Point> select_points(int states) {
    std::vector<Point> points = draw_batch_points(space_, make_moderate_profile(states, 3),
                                                  context_.random, following_budget_);
    if (space_.get_claim().is_closed()) return {points[0]};
    Budget budget(context_.steps / 2, context_.budget.get_deadline());
    BatchEvaluator evaluator(space_, goals_, budget);
    std::size_t free_lane = points.size();
    try {
      for (int run = 0; run < optimiser_run_count; ++run) {
        const BatchObjective objective = [&](std::span<const Point> batch) {
          return compute_late_objectives(evaluator, batch, run % 2 == 0);
        };
        ScoredPoint best = select_best_point(
            draw_batch_points(space_, make_moderate_profile(states, 0), context_.random, budget),
            objective);
        best = minimise_objective(space_, std::move(best), objective, {.max_generations = 14},
                                  context_.random, budget);
        for (const EvaluatedPoint& found :
             evaluate_points(space_, evaluator, {best.point}, optimised_horizon, true)) {
          for (const int digits : {1, 2, 3, 6})
            points[--free_lane] = round_point(space_, found, digits);
          points[--free_lane] = found.point;
        }
      }
    } catch (const OutOfBudget&) {
      // The points found so far are followed.
    }
    return points;
  }

  /// With `uses_prediction`, an earlier predicted crossing is better than any positive margin.
  std::vector<double> compute_late_objectives(BatchEvaluator& evaluator,
                                              std::span<const Point> points,
                                              bool uses_prediction) const {
    std::vector<double> objectives =
        compute_objectives(evaluator.evaluate_batch(points, optimised_horizon));
    if (!uses_prediction) return objectives;
    const batch::Doubles rounds =
        predictor_.predict_rounds(evaluator.get_executor(), optimised_horizon);
    for (std::size_t lane = 0; lane < objectives.size(); ++lane) {
      if (objectives[lane] <= 0 || objectives[lane] > 1) continue;
      // The base-2 logarithm of a finite double is below 1024.
      objectives[lane] =
          std::isfinite(rounds[lane]) ? std::log2(rounds[lane]) / 2048 : (1 + objectives[lane]) / 2;
    }
    return objectives;
  }

  void follow_points(std::vector<Point> points, long max_horizon) {
    BatchEvaluator evaluator(space_, goals_, following_budget_);
    for (long horizon = first_followed_horizon; !points.empty();) {
      const auto results = evaluator.evaluate_batch(points, horizon);
      if (confirm_simplest_failure(evaluator, points, results, horizon)) return;
      if (evaluator.get_executor().get_active_lanes().none()) return;
      context_.result.horizon = std::max(context_.result.horizon, horizon);
      const batch::Doubles rounds = predictor_.predict_rounds(evaluator.get_executor(), horizon);
      const auto* earliest = std::ranges::min_element(rounds);
      if (horizon == max_horizon) {
        // The reference interpreter stores one instance, so it reaches later rounds.
        if (max_horizon < max_followed_horizon && *earliest < max_followed_horizon)
          confirm_by_round({points[earliest - rounds.begin()]}, static_cast<long>(*earliest));
        return;
      }
      if (horizon >= unconditional_horizon) {
        // An early prediction can be too late by a large factor.
        const double max_round =
            max_followed_horizon *
            std::sqrt(static_cast<double>(max_followed_horizon) / static_cast<double>(horizon));
        std::size_t lane = 0;
        std::erase_if(points, [&](const Point&) { return !(rounds[lane++] < max_round); });
      }
      const double next_horizon = std::clamp(1.3 * *earliest, 2 * static_cast<double>(horizon),
                                             4 * static_cast<double>(horizon));
      horizon = std::min(max_horizon, static_cast<long>(next_horizon) / 4 * 4);
    }
  }

  /// Returns whether some lane of the last batch fails in doubles.
  bool confirm_simplest_failure(BatchEvaluator& evaluator, const std::vector<Point>& points,
                                std::span<const TrialResult> results, long horizon) {
    std::optional<EvaluatedPoint> simplest;
    for (std::size_t lane = 0; lane < points.size(); ++lane) {
      if (results[lane].kind != TrialResult::Kind::fails) continue;
      EvaluatedPoint failure =
          make_evaluated_point(space_, evaluator, points[lane], results[lane], lane);
      if (!simplest || failure.size < simplest->size) simplest = std::move(failure);
    }
    if (!simplest) return false;
    // The executor reports the round of the last quantifier only, which need not be the failing
    // one.
    const long round = simplest->trial_result.round > 0 ? simplest->trial_result.round : horizon;
    confirm_by_round({simplest->point, simplest->trial_result}, round);
    if (!context_.result.refutation) {
      context_.record_uncertified_failure(
          fmt::format("it seems to fail by round {}, but that could not be confirmed", round),
          simplest->point);
    }
    return true;
  }

  /// Enclosures may not decide the first failing round. Evaluation ends at the first round that
  /// they do decide, so a later horizon has no cost.
  void confirm_by_round(Candidate candidate, long round) {
    candidate.horizon = candidate.trial_result.round = round + round / 2;
    context_.confirm_candidate(candidate, late_confirmation_step_factor * context_.steps);
  }

  ExtendedContext& context_;
  const Space& space_;
  const std::vector<NodeId>& goals_;
  CrossingPredictor predictor_;
  Budget following_budget_;
};

}  // namespace

void search_late_rounds(ExtendedContext& context) {
  if (!context.exact_evaluator.has_round_quantifier() || context.space.has_samples() ||
      context.exact_evaluator.get_coverage().has_exists_round())
    return;
  LateRoundSearch search(context);
  const StateCountRange& range = context.space.get_state_range();
  for (const int states : {range.min_count, range.min_count + 1}) {
    if (range.contains_count(states) && !context.result.refutation)
      search.search_at_state_count(states);
  }
}

}  // namespace trilemma::search
