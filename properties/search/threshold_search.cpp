#include "properties/search/threshold_search.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace trilemma::search {
namespace {

/// Values are searched on the scale asinh(value / linear_scale), which is logarithmic for both
/// signs.
constexpr double linear_scale = 1e-15;
constexpr double max_threshold = 1e280;
constexpr int section_round_count = 6;
/// An improvement of the threshold by less than this does not justify another round.
constexpr double min_relative_gain = 1e-5;

}  // namespace

ThresholdSearch::ThresholdSearch(const Space& space, NodeId goal, std::size_t constant,
                                 double direction, Budget& budget)
    : space_(space),
      constant_(constant),
      direction_(direction),
      budget_(budget),
      evaluator_(space, {goal}, budget) {}

void ThresholdSearch::set_constant(Point& point, double value) const {
  point.variables[constant_] = {Placement::value, {direction_ * value}};
}

TrialResult ThresholdSearch::evaluate_point(const Point& point, double value) {
  Point pinned_point = point;
  set_constant(pinned_point, value);
  return evaluator_.evaluate_batch({&pinned_point, 1}, horizon)[0];
}

double ThresholdSearch::find_threshold(const Point& point, double reference) {
  const double start =
      std::asinh(std::clamp(reference, -max_threshold, max_threshold) / linear_scale);
  const bool fails_at_start =
      evaluate_point(point, linear_scale * std::sinh(start)).kind == TrialResult::Kind::fails;
  // The verdict at `near` is that at the start, and at `far` it is the other.
  double near = start;
  double far = std::asinh((fails_at_start ? max_threshold : -max_threshold) / linear_scale);
  std::vector<Point> points(lane_count, point);
  batch::Doubles positions;
  for (int round = 0; round < section_round_count; ++round) {
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      // The first round is densest near the start, where a narrow range of failures may lie.
      const double fraction = static_cast<double>(lane + 1) / lane_count;
      positions[lane] = near + (far - near) * (round == 0 ? std::pow(fraction, 3) : fraction);
      set_constant(points[lane], linear_scale * std::sinh(positions[lane]));
    }
    const auto results = evaluator_.evaluate_batch(points, horizon);
    const auto lane = static_cast<std::size_t>(
        std::ranges::find_if(results,
                             [&](const TrialResult& result) {
                               return (result.kind == TrialResult::Kind::fails) != fails_at_start;
                             }) -
        results.begin());
    if (lane == lane_count && round == 0) return fails_at_start ? HUGE_VAL : -HUGE_VAL;
    if (lane == lane_count) break;
    far = positions[lane];
    if (lane > 0) near = positions[lane - 1];
    if (std::abs(far - near) < 1e-8) break;
  }
  return linear_scale * std::sinh(fails_at_start ? near : far);
}

BatchObjective ThresholdSearch::make_objective(double value, PointMap map) {
  return [this, value, map = std::move(map)](std::span<const Point> points) {
    std::vector<Point> pinned_points;
    for (const Point& point : points)
      set_constant(pinned_points.emplace_back(map ? map(point) : point), value);
    budget_.charge_steps(static_cast<double>(points.size() * points[0].variables.size()) *
                         (40 + pinned_points[0].states));
    return compute_objectives(evaluator_.evaluate_batch(pinned_points, horizon));
  };
}

ThresholdSearch::Witness ThresholdSearch::raise_threshold(Witness witness, int max_rounds,
                                                          Random& random, const PointMap& map) {
  for (int round = 0, stall_count = 0;
       round < max_rounds && stall_count < 2 && std::isfinite(witness.threshold); ++round) {
    const double value = witness.threshold + min_relative_gain * std::abs(witness.threshold);
    // Many failures have no maximum violation, so a run stops when the sides differ 1,000-fold.
    const ScoredPoint best = minimise_objective(space_, {witness.point}, make_objective(value, map),
                                                {map ? 16 : 48, 0.3, -0.998}, random, budget_);
    const double threshold =
        best.objective < 0 ? find_threshold(map ? map(best.point) : best.point, value) : -HUGE_VAL;
    stall_count = threshold > value + min_relative_gain * std::abs(value) ? 0 : stall_count + 1;
    if (threshold > witness.threshold) witness = {best.point, threshold};
  }
  return witness;
}

}  // namespace trilemma::search
