#include "properties/check/constant_extrapolation.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <utility>

#include "properties/libraries/loader.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/numbers.hpp"
#include "properties/search/exact_evaluator.hpp"

namespace trilemma {
namespace {

using search::EdgeTrend;
using search::ThresholdSearch;

/// The limit for the optimisation, and for each kind of edge.
constexpr std::int64_t extrapolation_steps = 300'000'000;
constexpr std::int64_t exact_test_steps = 100'000'000;
constexpr int max_dinkelbach_rounds = 10;
constexpr double min_gain = 2e-5;
/// An edge is reported if its limit is within this of the best threshold, or beyond it.
constexpr double edge_tolerance = 1e-3;

/// The shortest decimal within the error of the extrapolation, which is a part of its distance.
double round_limit(const EdgeTrend& trend) {
  if (std::isinf(trend.limit)) return trend.limit;
  const double tolerance =
      std::max(0.15 * (trend.limit - trend.last_witness.threshold), 5e-5 * std::abs(trend.limit));
  double rounded = 0;
  for (int digits = 1; std::abs(rounded - trend.limit) > tolerance; ++digits)
    rounded = search::round_to_digits(trend.limit, digits);
  return rounded;
}

EdgeLimit describe_trend(const EdgeTrend& trend, double direction) {
  constexpr std::array names{"masses", "pools", "values", "rounds", "states"};
  const std::array<std::string, names.size()> descriptions{
      fmt::format("a mass of {} tends to 0", trend.variables),
      fmt::format("{} grows", trend.variables),
      fmt::format("{} tends to an end of its range", trend.variables), "the round grows",
      "the number of states grows"};
  const auto index = static_cast<std::size_t>(trend.edge);
  return {names.at(index), descriptions.at(index), direction * round_limit(trend) + 0.0};
}

class ConstantExtrapolator {
 public:
  ConstantExtrapolator(const ExtrapolationTask& task, std::size_t constant_index,
                       search::Random random, Budget::Clock::time_point deadline)
      : task_(task),
        constant_index_(constant_index),
        random_(random),
        deadline_(deadline),
        space_(task.claim),
        direction_(task.direction),
        horizon_(task.start.horizon) {}

  std::optional<FurthestFailure> find_furthest_failure() {
    // If the side that holds is not known, it is one on which the instance stops failing.
    for (const double direction : {1.0, -1.0, 1.0}) {
      if (task_.direction == 0) direction_ = direction;
      run_within_budget([&](ThresholdSearch& search) {
        const double value = direction_ * task_.value;
        if (search.evaluate_point(task_.start.point, value).kind ==
            search::TrialResult::Kind::fails)
          best_ = {task_.start.point, search.find_threshold(task_.start.point, value)};
      });
      if (task_.direction != 0 || best_.threshold < HUGE_VAL) break;
    }
    if (best_.threshold == -HUGE_VAL) return std::nullopt;
    run_within_budget([&](ThresholdSearch& search) { raise_best_threshold(search); });
    follow_edges();
    FurthestFailure failure{{best_.point, {}, horizon_}, direction_ * best_.threshold};
    if (trend_) failure.edge = describe_trend(*trend_, direction_);
    run_within_budget([&](ThresholdSearch& search) {
      failure.candidate.trial_result =
          search.evaluate_point(best_.point, std::min(best_.threshold, 1e280));
    });
    return failure;
  }

 private:
  template <typename Action>
  void run_within_budget(const Action& action) {
    Budget budget(extrapolation_steps, deadline_);
    ThresholdSearch search(space_, get_goal(), constant_index_, direction_, budget);
    search.horizon = horizon_;
    try {
      action(search);
    } catch (const OutOfBudget&) {
      // The best witness so far remains.
    }
  }

  [[nodiscard]] NodeId get_goal() const { return task_.claim.conclusions[task_.show].formula; }

  /// Stops after two successive rounds with little gain, or at half of the budget.
  void raise_best_threshold(ThresholdSearch& search) {
    for (int round = 0, stall_count = 0;
         round < max_dinkelbach_rounds && stall_count < 2 &&
         search.get_budget().get_charged_steps() < extrapolation_steps / 2;
         ++round) {
      const double previous = best_.threshold;
      best_ = search.raise_threshold(best_, 1, random_);
      stall_count =
          best_.threshold > previous + min_gain * std::abs(previous) ? 0 : stall_count + 1;
    }
  }

  void follow_edges() {
    const auto follow_edge = [&](const auto& follow) {
      if (best_.threshold == HUGE_VAL || (trend_ && trend_->limit == HUGE_VAL)) return;
      run_within_budget([&](ThresholdSearch& search) { accept_trend(follow(search)); });
    };
    follow_edge([&](ThresholdSearch& search) {
      return search::follow_extreme_values(
          search, best_,
          [&](const search::Point& point, double value) { return fails_exactly(point, value); });
    });
    if (search::ExactEvaluator(task_.claim, {get_goal()}).has_round_quantifier())
      follow_edge([&](ThresholdSearch& search) { return search::follow_rounds(search, best_); });
    follow_edge([&](ThresholdSearch& search) {
      return search::follow_states(search, best_.threshold, random_);
    });
  }

  void accept_trend(std::optional<EdgeTrend> trend) {
    if (!trend || trend->limit < best_.threshold - edge_tolerance * std::abs(best_.threshold) ||
        (trend_ && trend->limit < trend_->limit + edge_tolerance * std::abs(trend_->limit)))
      return;
    if (trend->last_witness.threshold > best_.threshold) {
      best_ = trend->last_witness;
      horizon_ = trend->horizon;
    }
    trend_ = std::move(trend);
  }

  [[nodiscard]] bool fails_exactly(search::Point point, double value) const {
    Claim claim = task_.claim;
    claim.variables[constant_index_].pinned.reset();
    std::erase(claim.pinned_order, constant_index_);
    point.variables[constant_index_] = {search::Placement::value, {direction_ * value}};
    Budget budget(exact_test_steps, deadline_);
    const auto instance = search::make_exact_instance(space_, point, budget);
    return instance && search::ExactEvaluator(claim, {get_goal()})
                               .evaluate_exactly(*instance, {horizon_}, budget)
                               .outcome == search::ExactResult::Outcome::fails;
  }

  const ExtrapolationTask& task_;
  std::size_t constant_index_;
  search::Random random_;
  Budget::Clock::time_point deadline_;
  search::Space space_;
  double direction_;
  long horizon_;
  ThresholdSearch::Witness best_;
  std::optional<EdgeTrend> trend_;
};

}  // namespace

Claim pin_constant(const Claim& claim, const std::string& constant, double value) {
  Claim pinned = pin_variable(claim, constant, {constant, fmt::format("{}", value)});
  // The result of a probe may omit conclusions, and their expectations are for another value.
  for (Statement& conclusion : pinned.conclusions) conclusion.expect.reset();
  return pinned;
}

std::optional<FurthestFailure> extrapolate_constant(ExtrapolationTask task, search::Random random,
                                                    Budget::Clock::time_point deadline) {
  const auto index = static_cast<std::size_t>(task.claim.find_variable(task.constant) -
                                              task.claim.variables.data());
  std::erase_if(task.claim.hypotheses, [&](const Statement& hypothesis) {
    return hypothesis.range_variable_index == index;
  });
  return ConstantExtrapolator(task, index, random, deadline).find_furthest_failure();
}

}  // namespace trilemma
