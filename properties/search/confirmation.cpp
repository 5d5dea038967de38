#include "properties/search/confirmation.hpp"

#include <algorithm>
#include <cmath>

#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/numbers.hpp"
#include "properties/search/existential_search.hpp"
#include "properties/search/shrink_steps.hpp"

namespace trilemma::search {
namespace {

using Outcome = ExactResult::Outcome;
using TrialKind = TrialResult::Kind;

/// A hint is then computed at each precision, like a `fix`, and need not have an exact form.
Claim pin_hints(const Space& space) {
  Claim claim = space.get_claim();
  claim.pinned_order.clear();
  for (const std::size_t i : space.get_order()) {
    Variable& variable = claim.variables[i];
    if (variable.existential) variable.pinned = space.get_axes()[i].definition;
    if (variable.pinned) claim.pinned_order.push_back(i);
  }
  return claim;
}

/// Moves each reward of `point`, whose values are in `instance`, to nearby logarithms of rationals.
/// Empty if that changes nothing.
std::optional<Point> make_logarithmic_rewards(const Space& space, const Point& point,
                                              const Instance& instance) {
  constexpr double max_reward = 600;
  Point result = point;
  for (std::size_t i = 0; i < instance.values.size(); ++i) {
    Coordinates& reward = result.variables[i];
    if (space.get_axes()[i].kind != Kind::reward || reward.placement == Placement::defined ||
        reward.placement == Placement::logarithm)
      continue;
    reward = {Placement::logarithm, {}};
    for (const Real& entry : std::get<Function>(instance.values[i])) {
      const double value = std::clamp(entry.to_double(), -max_reward, max_reward);
      reward.entries.push_back(round_to_digits(std::exp(value), 4));
    }
  }
  return result == point ? std::nullopt : std::optional(result);
}

}  // namespace

Confirmer::Confirmer(const Space& space, const ExactEvaluator& exact_evaluator)
    : space_(space), exact_evaluator_(exact_evaluator), hinted_claim_(pin_hints(space)) {}

ExactResult Confirmer::evaluate_point(const Point& point, const EvaluationLimits& evaluation_limits,
                                      Budget& budget, double max_steps) const {
  const auto instance = make_exact_instance(hinted_space_, point, budget);
  Budget evaluation_budget(static_cast<std::int64_t>(max_steps), budget.get_deadline());
  ExactResult exact_result =
      instance ? hinted_evaluator_.evaluate_exactly(*instance, evaluation_limits, evaluation_budget)
               : ExactResult{};
  budget.charge_steps(static_cast<double>(evaluation_budget.get_charged_steps()));
  return exact_result;
}

std::vector<WitnessValue> Confirmer::describe_instance(const Point& point,
                                                       bool has_no_witness) const {
  const std::vector<Variable>& variables = hinted_claim_.variables;
  const auto end =
      has_no_witness ? std::ranges::find(variables, true, &Variable::existential) : variables.end();
  return describe_point(hinted_space_, point, static_cast<std::size_t>(end - variables.begin()));
}

EvaluationLimits Confirmer::choose_evaluation_limits(const Candidate& candidate) const {
  const TrialKind trial_kind = candidate.trial_result.kind;
  const bool is_likely_failure =
      trial_kind == TrialKind::fails || trial_kind == TrialKind::may_fail;
  EvaluationLimits evaluation_limits{
      is_likely_failure ? std::max(candidate.trial_result.round, std::min(candidate.horizon, 4L))
                        : std::min(candidate.horizon, 16L)};
  if (candidate.meets_new_guard && !is_likely_failure)
    evaluation_limits.horizon = std::min(candidate.horizon, 128L);
  if (exact_evaluator_.get_coverage().has_exists_round()) {
    evaluation_limits.horizon = std::max(evaluation_limits.horizon, candidate.horizon);
    evaluation_limits.max_bits = {288};
  }
  // A tie in a large game is dear to settle at high precision, and no likelier to hide a failure.
  if (!is_likely_failure && candidate.point.states > space_.get_state_range().min_count + 4)
    evaluation_limits.max_bits = {288};
  return evaluation_limits;
}

Confirmation Confirmer::confirm_quickly(const Candidate& candidate,
                                        Budget::Clock::time_point deadline) const {
  // Most failures are confirmed in far fewer steps.
  constexpr double max_steps = 8e6;
  EvaluationLimits evaluation_limits = choose_evaluation_limits(candidate);
  evaluation_limits.tries_expansions = false;
  Budget budget(static_cast<std::int64_t>(2 * max_steps), deadline);
  try {
    return {candidate, evaluate_point(candidate.point, evaluation_limits, budget, max_steps)};
  } catch (const OutOfBudget&) {
    return {candidate};
  }
}

Confirmation Confirmer::confirm_candidate(const Candidate& candidate, double steps, Random random,
                                          Budget::Clock::time_point deadline) const {
  Confirmation result{candidate};
  const TrialKind trial_kind = candidate.trial_result.kind;
  // Only a clear failure justifies seconds of exact evaluation at thousands of states.
  const double size_factor =
      std::clamp(candidate.point.states / 6.0, 1.0, trial_kind == TrialKind::fails ? 1000.0 : 25.0);
  const double steps_per_evaluation = steps * size_factor;
  Budget budget(static_cast<std::int64_t>(3 * steps_per_evaluation), deadline);
  const EvaluationLimits evaluation_limits = choose_evaluation_limits(candidate);
  try {
    if (!space_.has_quantifier_alternation())
      result.exact_result =
          evaluate_point(candidate.point, evaluation_limits, budget, steps_per_evaluation);
    if (result.exact_result.outcome == Outcome::undecided &&
        has_limit_node(space_.get_claim(), exact_evaluator_.get_goals())) {
      // The leading terms of a limit cancel if they are exact, as weights are at such rewards.
      if (auto nearby =
              make_logarithmic_rewards(space_, candidate.point, result.exact_result.instance)) {
        ExactResult retry =
            evaluate_point(*nearby, evaluation_limits, budget, steps_per_evaluation);
        if (retry.is_pass() || retry.outcome == Outcome::fails) {
          result.candidate.point = std::move(*nearby);
          result.exact_result = std::move(retry);
        }
      }
    }
    if (trial_kind == TrialKind::fails && result.exact_result.outcome == Outcome::undecided &&
        !space_.has_existential()) {
      // The largest violations have extreme values, at which the rules can fail although they
      // succeed at simple values.
      BatchEvaluator batch_evaluator(space_, exact_evaluator_.get_goals(), budget);
      for (EvaluatedPoint& start :
           evaluate_points(space_, batch_evaluator, {candidate.point}, candidate.horizon, true)) {
        const EvaluatedPoint simplified =
            shrink_in_doubles(space_, batch_evaluator, std::move(start), candidate.horizon, budget);
        result.candidate = {simplified.point, simplified.trial_result, candidate.horizon};
        result.exact_result = evaluate_point(simplified.point, {simplified.trial_result.round},
                                             budget, steps_per_evaluation);
      }
    }
    const Outcome outcome = result.exact_result.outcome;
    const auto& hypothesis = result.exact_result.hypothesis;
    const bool is_invalid_witness = outcome == Outcome::rejected
                                        ? !hypothesis || space_.constrains_existential(*hypothesis)
                                        : outcome <= Outcome::fails_at_some_pools;
    if (space_.has_existential() && (is_invalid_witness || space_.has_quantifier_alternation())) {
      result.exact_result = {};
      const Truth has_witness =
          find_existential_witness(exact_evaluator_, candidate, random, budget);
      result.has_no_witness = has_witness.is_false();
      result.has_fitted_choice = has_witness.is_true();
      if (has_witness.is_true()) result.exact_result.outcome = Outcome::passes;
      result.exact_result.guards = candidate.guards;
    }
  } catch (const OutOfBudget&) {
    result.exact_result = {};
  }
  result.is_complete = result.exact_result.outcome != Outcome::undecided || !budget.is_expired();
  result.steps = budget.get_charged_steps();
  return result;
}

std::optional<Failure> certify_failure(const Claim& claim, std::size_t show, Failure failure,
                                       Budget& budget) {
  const Outcome outcome = failure.exact_result.outcome;
  if (outcome != Outcome::fails && outcome != Outcome::undefined) return std::nullopt;
  failure.verified =
      certify_result(claim, outcome == Outcome::fails ? Finding::refuted : Finding::undefined, show,
                     failure.exact_result, budget);
  return failure.verified ? std::optional(std::move(failure)) : std::nullopt;
}

std::optional<Failure> confirm_failure(const Space& space, const ExactEvaluator& exact_evaluator,
                                       std::size_t show, const Candidate& candidate,
                                       Budget& budget) {
  Failure failure{candidate};
  try {
    if (const auto instance = make_exact_instance(space, candidate.point, budget))
      failure.exact_result =
          exact_evaluator.evaluate_exactly(*instance, {candidate.trial_result.round}, budget);
  } catch (const OutOfBudget&) {
    return std::nullopt;
  }
  Budget certification_budget(certification_steps + 4 * budget.get_charged_steps(),
                              budget.get_deadline());
  return certify_failure(space.get_claim(), show, std::move(failure), certification_budget);
}

std::optional<Failure> confirm_refutation(const Space& space, const ExactEvaluator& exact_evaluator,
                                          std::size_t show, const Candidate& candidate,
                                          Budget& budget) {
  auto failure = confirm_failure(space, exact_evaluator, show, candidate, budget);
  return failure && failure->is_refutation() ? failure : std::nullopt;
}

}  // namespace trilemma::search
