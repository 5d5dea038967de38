#include "properties/sampling/batch_evaluator.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

namespace trilemma::search {
namespace {

using batch::LaneMask;
using batch::Lanes;
namespace uncertainty = batch::uncertainty_level;

/// Sets `out` to the values of `variable`, with one point in each lane. Further lanes repeat the
/// first point. Returns the lanes whose placement is `defined`, in which `out` has no meaning.
LaneMask decode_variable(const Axis& axis, std::size_t variable, std::span<const Point> points,
                         const batch::LaneBounds& bounds, std::span<Lanes> out) {
  batch::LanePlacements placements;
  std::array<const double*, lane_count> entries;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const Coordinates& coordinates = points[lane < points.size() ? lane : 0].variables[variable];
    placements[lane] = static_cast<double>(coordinates.placement);
    entries[lane] = coordinates.entries.data();
  }
  LaneMask defined_lanes;
  const std::vector<double> placeholders(axis.definition ? out.size() : 0, 1);
  for (std::size_t lane = 0; axis.definition && lane < lane_count; ++lane) {
    defined_lanes[lane] = placements[lane] == static_cast<double>(Placement::defined);
    if (defined_lanes[lane]) entries[lane] = placeholders.data();
  }
  for (std::size_t x = 0; x < out.size(); ++x) {
#pragma GCC unroll 8
    for (std::size_t lane = 0; lane < lane_count; ++lane) out[x].value[lane] = entries[lane][x];
  }
  if (axis.kind == Kind::dist) {
    const std::size_t member_size = axis.get_member_size(points[0]);
    for (std::size_t first = 0; first < out.size(); first += member_size)
      batch::place_masses(placements, bounds.lower, out.subspan(first, member_size));
    return defined_lanes;
  }
  batch::place_numbers(placements, bounds, out);
  if (axis.kind != Kind::real && axis.kind != Kind::reward)
    batch::place_integers(bounds, axis.is_integer(), out);
  return defined_lanes;
}

}  // namespace

double TrialResult::compute_objective() const {
  switch (kind) {
    case Kind::rejected: return 3 + 1 / (1 + static_cast<double>(hypothesis)) * 100 - margin;
    case Kind::not_finite: return 2;
    case Kind::may_fail: return 1.5;
    case Kind::fails:
    case Kind::may_hold:
    case Kind::holds: break;
  }
  return margin;
}

BatchEvaluator::BatchEvaluator(const Space& space, std::vector<NodeId> goals, Budget& budget)
    : space_(space),
      goals_(std::move(goals)),
      budget_(budget),
      executor_(space.get_claim().graph, budget) {}

void BatchEvaluator::evaluate_bound(const Axis& axis, bool lower, Lanes& bound_lanes) {
  const double sign = lower ? 1 : -1;
  bound_lanes.fill(lower ? axis.kind_minimum : INFINITY, 0);
  for (const Bound& bound : lower ? axis.lower : axis.upper) {
    const Lanes& bound_values = executor_.evaluate_number(bound.value);
    // Most variables have one constant bound.
    const bool is_constant = batch::is_uniform(bound_values.value) &&
                             batch::is_uniform(bound_values.error_scale) &&
                             batch::is_uniform(bound_lanes.value);
    for (std::size_t lane = 0; lane < (is_constant ? 1 : lane_count); ++lane) {
      double value = sign * bound_values.value[lane];
      if (axis.is_integer()) value = bound.open ? std::floor(value) + 1 : std::ceil(value);
      if (value <= sign * bound_lanes.value[lane]) continue;
      bound_lanes.value[lane] = sign * value;
      bound_lanes.error_scale[lane] = axis.is_integer() ? 0 : bound_values.error_scale[lane];
    }
    if (is_constant) bound_lanes.fill(bound_lanes.value[0], bound_lanes.error_scale[0]);
  }
}

void BatchEvaluator::assign_variable(std::size_t variable, std::span<const Point> points) {
  const Axis& axis = space_.get_axes()[variable];
  const NodeId node = space_.get_claim().variables[variable].node;
  batch::LaneBounds bounds;
  evaluate_bound(axis, true, bounds.lower);
  evaluate_bound(axis, false, bounds.upper);
  const auto defined =
      axis.definition ? executor_.evaluate_values(*axis.definition) : std::span<const Lanes>();
  const std::span<Lanes> out = executor_.assign_variable(node);
  budget_.charge_steps(static_cast<double>(lane_count * (8 + 8 * out.size())));
  const LaneMask defined_lanes = decode_variable(axis, variable, points, bounds, out);
  for (std::size_t lane = 0; defined_lanes.any() && lane < lane_count; ++lane) {
    if (!defined_lanes[lane]) continue;
    for (std::size_t x = 0; x < out.size(); ++x) {
      out[x].value[lane] = defined[x].value[lane];
      out[x].error_scale[lane] = defined[x].error_scale[lane];
    }
    // Only the reference interpreter can reject a value that is not of the variable's kind.
    const double first = out[0].value[lane];
    if (axis.is_integer() && (first != std::floor(first) || (axis.kind == Kind::pool && first < 2)))
      uncertain_lanes_.set(lane);
  }
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (std::isnan(out[0].value[lane])) uncertain_lanes_.set(lane);
  }
}

void BatchEvaluator::evaluate_hypotheses() {
  const auto& hypotheses = space_.get_claim().hypotheses;
  for (std::size_t i = 0; i < hypotheses.size() && executor_.get_active_lanes().any(); ++i) {
    const batch::Margins& hypothesis_margins = executor_.evaluate_formula(hypotheses[i].formula);
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      // Values that the sampler tied are exactly equal, so a tie here is treated as exact.
      const double margin = hypothesis_margins.margin[lane];
      if ((margin > 0 && hypothesis_margins.uncertainty[lane] <= uncertainty::tie) ||
          !executor_.get_active_lanes()[lane])
        continue;
      // A value just inside an open range may round to its bound.
      if (hypothesis_margins.uncertainty[lane] >
          (hypotheses[i].range_variable_index ? uncertainty::none : uncertainty::tie)) {
        uncertain_lanes_.set(lane);
        continue;
      }
      if (!rejected_lanes_[lane])
        trial_results_[lane] = {TrialResult::Kind::rejected, margin, i,
                                hypothesis_margins.uncertainty[lane] == uncertainty::tie};
      rejected_lanes_.set(lane);
      // This inverts the normalisation of margins to [-1, 1].
      trial_results_[lane].constraint_violation -= margin / (1 + margin + 1e-30);
    }
    if (!is_relaxed_) executor_.restrict_to_lanes(~rejected_lanes_);
  }
}

void BatchEvaluator::evaluate_goals() {
  batch::Margins result;
  result.fill(true);
  for (const NodeId goal : goals_)
    batch::conjoin_margins(result, executor_.evaluate_formula(goal), false);
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (!executor_.get_active_lanes()[lane]) continue;
    using Kind = TrialResult::Kind;
    const bool is_certain =
        result.uncertainty[lane] == uncertainty::none && !uncertain_lanes_[lane];
    Kind kind = result.margin[lane] > 0 ? (is_certain ? Kind::holds : Kind::may_hold)
                                        : (is_certain ? Kind::fails : Kind::may_fail);
    if (result.uncertainty[lane] == uncertainty::total) kind = Kind::not_finite;
    const TrialResult trial_result{
        kind, result.margin[lane], 0, false,
        std::max(0L, static_cast<long>(executor_.get_first_failure()[lane]))};
    if (!rejected_lanes_[lane]) trial_results_[lane] = trial_result;
    trial_results_[lane].unconstrained_objective = trial_result.compute_objective();
  }
}

void BatchEvaluator::decode_batch(std::span<const Point> points, long horizon, batch::Scale scale) {
  executor_.start_batch({points.front().states, horizon, scale, points.front().index_sizes});
  executor_.restrict_to_lanes(~LaneMask() >> (lane_count - points.size()));
  uncertain_lanes_.reset();
  rejected_lanes_.reset();
  for (const std::size_t variable : space_.get_order()) assign_variable(variable, points);
}

std::span<const TrialResult> BatchEvaluator::evaluate_batch(std::span<const Point> points,
                                                            long horizon, batch::Scale scale) {
  decode_batch(points, horizon, scale);
  evaluate_hypotheses();
  if (executor_.get_active_lanes().any()) evaluate_goals();
  return std::span(trial_results_).first(points.size());
}

}  // namespace trilemma::search
