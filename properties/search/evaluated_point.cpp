#include "properties/search/evaluated_point.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "properties/sampling/numbers.hpp"

namespace trilemma::search {
namespace {

using VariableValues = std::vector<std::span<const batch::Lanes>>;

double estimate_description_bits(const Axis& axis, const Coordinates& coordinates,
                                 std::span<const batch::Lanes> values, std::size_t lane) {
  double bits = 0;
  for (std::size_t x = 0; x < values.size() && coordinates.placement != Placement::defined; ++x) {
    const double c = coordinates.entries[x];
    const double value = values[x].value[lane];
    if (axis.kind == Kind::pool) {
      bits += axis.kind_minimum == min_large_pool_size ? 0 : 2 * std::log2(value);
    } else if (axis.kind == Kind::state || axis.kind == Kind::subset) {
      bits += c / 100;
    } else if (axis.kind == Kind::dist) {
      bits += estimate_bit_length(c) + (coordinates.placement == Placement::value ? 0 : 4);
    } else if (coordinates.placement == Placement::logarithm) {
      bits += estimate_bit_length(c) - 1;
    } else if (coordinates.placement != Placement::fraction && c != 0 &&
               std::abs(c) < 1e-15 * std::abs(value)) {
      // The value in doubles has lost its distance from the bound.
      bits += estimate_bit_length(value) + estimate_bit_length(c);
    } else {
      // A reward that is not a logarithm makes the weights irrational, and so harder to check
      // manually.
      bits += estimate_bit_length(value) + (axis.kind == Kind::reward && value != 0 ? 4 : 0);
    }
  }
  return std::isfinite(bits) ? bits : 1e6;
}

InstanceSize measure_instance(const Space& space, const Point& point,
                              const TrialResult& trial_result, const VariableValues& values,
                              std::size_t lane) {
  InstanceSize size{point.count_all_elements(),
                    2 * std::log2(1 + static_cast<double>(trial_result.round))};
  for (std::size_t i = 0; i < values.size(); ++i)
    size.bits +=
        estimate_description_bits(space.get_axes()[i], point.variables[i], values[i], lane);
  return size;
}

/// Each variable's values in the last batch.
VariableValues get_variable_values(const Space& space, BatchEvaluator& batch_evaluator) {
  VariableValues values;
  values.reserve(space.get_axes().size());
  for (const Variable& variable : space.get_claim().variables)
    values.push_back(batch_evaluator.get_executor().evaluate_values(variable.node));
  return values;
}

/// Sorts `points` by their sizes, and calls `visit` with each batch of equal sizes.
template <typename Visit>
void for_each_batch(std::span<Point> points, Visit visit) {
  const auto get_sizes = [](const Point& point) {
    return std::tie(point.states, point.index_sizes);
  };
  if (!std::ranges::is_sorted(points, {}, get_sizes))
    std::ranges::stable_sort(points, {}, get_sizes);
  for (std::size_t first = 0, count = 0; first < points.size(); first += count) {
    for (count = 1; count < lane_count && first + count < points.size() &&
                    get_sizes(points[first + count]) == get_sizes(points[first]);)
      ++count;
    visit(points.subspan(first, count));
  }
}

/// Moves to the front the points that are below `limit` if they fail in round 0, and returns them.
std::span<Point> select_simpler_points(const Space& space, BatchEvaluator& batch_evaluator,
                                       std::span<Point> points, long horizon, InstanceSize limit) {
  std::size_t count = 0;
  for_each_batch(points, [&](std::span<Point> batch) {
    const bool is_smaller = batch[0].count_all_elements() < limit.states;
    if (!is_smaller) batch_evaluator.decode_batch(batch, horizon);
    const auto values = is_smaller ? VariableValues() : get_variable_values(space, batch_evaluator);
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
      if (is_smaller || measure_instance(space, batch[lane], {}, values, lane).is_below(limit))
        std::swap(points[count++], batch[lane]);
    }
  });
  return points.first(count);
}

std::vector<EvaluatedPoint> evaluate_in_batches(const Space& space, BatchEvaluator& batch_evaluator,
                                                std::span<Point> points, long horizon,
                                                bool keep_passing) {
  std::vector<EvaluatedPoint> evaluated_points;
  for_each_batch(points, [&](std::span<Point> batch) {
    const auto results = batch_evaluator.evaluate_batch(batch, horizon);
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
      const TrialResult::Kind kind = results[lane].kind;
      if (kind == TrialResult::Kind::rejected ||
          (kind == TrialResult::Kind::holds && !keep_passing))
        continue;
      evaluated_points.push_back(make_evaluated_point(space, batch_evaluator,
                                                      std::move(batch[lane]), results[lane], lane));
    }
  });
  std::ranges::stable_sort(evaluated_points, {}, &EvaluatedPoint::size);
  return evaluated_points;
}

}  // namespace

EvaluatedPoint make_evaluated_point(const Space& space, BatchEvaluator& batch_evaluator,
                                    Point point, const TrialResult& trial_result,
                                    std::size_t lane) {
  const auto values = get_variable_values(space, batch_evaluator);
  const InstanceSize size = measure_instance(space, point, trial_result, values, lane);
  EvaluatedPoint evaluated_point{std::move(point), trial_result,
                                 std::vector<std::vector<double>>(values.size()), size};
  for (std::size_t i = 0; i < values.size(); ++i) {
    evaluated_point.values[i].reserve(values[i].size());
    // If a bound is not finite in doubles, the shrink steps start from 0.
    for (const batch::Lanes& entry : values[i])
      evaluated_point.values[i].push_back(std::isfinite(entry.value[lane]) ? entry.value[lane] : 0);
  }
  return evaluated_point;
}

std::vector<EvaluatedPoint> evaluate_points(const Space& space, BatchEvaluator& batch_evaluator,
                                            std::vector<Point> points, long horizon,
                                            bool keep_passing) {
  return evaluate_in_batches(space, batch_evaluator, points, horizon, keep_passing);
}

std::vector<EvaluatedPoint> evaluate_candidates(const Space& space, BatchEvaluator& batch_evaluator,
                                                std::span<Point> points, long horizon,
                                                InstanceSize limit) {
  std::vector<EvaluatedPoint> candidates = evaluate_in_batches(
      space, batch_evaluator, select_simpler_points(space, batch_evaluator, points, horizon, limit),
      horizon, false);
  std::erase_if(candidates,
                [&](const EvaluatedPoint& other) { return !other.size.is_below(limit); });
  return candidates;
}

}  // namespace trilemma::search
