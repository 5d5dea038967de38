#include "properties/search/edge_following.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "properties/search/many_states.hpp"

namespace trilemma::search {
namespace {

using ThresholdWitness = ThresholdSearch::Witness;

/// A sequence has converged once its relative increment is below this.
constexpr double converged_increment = 2e-6;
/// Natural logarithms of coordinates: where a sequence starts, above which a coordinate is extreme,
/// and the ranges of the batch executor's masses and of a point.
constexpr double min_followed_logarithm = 1.5;
constexpr double min_extreme_logarithm = 6;
constexpr double max_followed_logarithm = 450;
constexpr double max_point_logarithm = 690;
constexpr long max_edge_horizon = 4096;
constexpr int max_edge_states = 1024;

bool has_converged(double previous, double current) {
  return std::isfinite(current) &&
         std::abs(current - previous) <= converged_increment * std::abs(current);
}

/// Expresses each coordinate so that an edge of its range is at 0 or at infinity.
Point normalise_coordinates(const Space& space, Point point) {
  for (std::size_t i = 0; i < point.variables.size(); ++i) {
    const Axis& axis = space.get_axes()[i];
    Coordinates& coordinates = point.variables[i];
    if (coordinates.placement == Placement::defined) continue;
    if (axis.kind == Kind::dist) {
      const double max_weight = std::ranges::max(coordinates.entries);
      for (double& weight : coordinates.entries) weight /= max_weight;
    } else if (axis.kind == Kind::real && coordinates.placement == Placement::fraction &&
               coordinates.entries[0] > 0.5 && !axis.has_variable_bound) {
      coordinates = {Placement::below_upper,
                     {(1 - coordinates.entries[0]) * (axis.max_value - axis.min_value)}};
    }
  }
  return point;
}

/// The points at which the logarithms of some coordinates are a multiple of those of one point.
class LogarithmicRay {
 public:
  LogarithmicRay(const Space& space, Point origin, std::vector<EntryIndex> indices)
      : space_(space), origin_(std::move(origin)), indices_(std::move(indices)) {
    for (const EntryIndex index : indices_)
      origin_logarithm_ =
          std::max(origin_logarithm_, std::abs(std::log(std::abs(index.get_entry(origin_)))));
  }

  [[nodiscard]] std::optional<EdgeTrend> follow_thresholds(ThresholdSearch& search,
                                                           double reference,
                                                           const ExactTest& fails_exactly) const {
    double logarithm = origin_logarithm_;
    while (logarithm >= 2 * min_followed_logarithm) logarithm /= 2;
    std::vector<double> thresholds;
    EdgeTrend trend = describe_edge();
    while (logarithm <= max_followed_logarithm) {
      const Point point = make_point(logarithm);
      const double threshold = search.find_threshold(point, reference);
      const double previous = trend.last_witness.threshold;
      const bool is_converged = has_converged(previous, threshold);
      if (!is_converged && !(threshold > previous)) {
        if (logarithm > origin_logarithm_) break;
        // Only the part of the ray that rises up to the origin is extrapolated.
        thresholds.clear();
      }
      if (threshold > -HUGE_VAL) thresholds.push_back(threshold);
      trend.last_witness = {point, threshold};
      if (is_converged || threshold == HUGE_VAL) break;
      logarithm *= 2;
    }
    const auto limit = extrapolate_limit(thresholds, std::log2(logarithm / 2));
    if (!limit) return std::nullopt;
    trend.limit = *limit;
    trend.horizon = search.horizon;
    const double last = thresholds.back();
    const double increment = last - thresholds[thresholds.size() - 2];
    if (last == HUGE_VAL || has_converged(last - increment, last)) return trend;
    // Doubles gave out, or the thresholds have an interior maximum. Exact evaluation tells which.
    const double next_value = last + std::min(increment, *limit - last) / 100;
    return fails_exactly(make_point(std::min(logarithm, max_point_logarithm)), next_value)
               ? std::optional(trend)
               : std::nullopt;
  }

 private:
  [[nodiscard]] Point make_point(double logarithm) const {
    Point point = origin_;
    for (const EntryIndex index : indices_) {
      double& entry = index.get_entry(point);
      entry = std::copysign(std::pow(std::abs(entry), logarithm / origin_logarithm_), entry);
      if (space_.get_axes()[index.variable].is_integer()) entry = std::round(entry);
    }
    return point;
  }

  [[nodiscard]] EdgeTrend describe_edge() const {
    std::set<std::string> names;
    std::set<Kind> kinds;
    for (const EntryIndex index : indices_) {
      names.insert(space_.get_claim().variables[index.variable].name);
      kinds.insert(space_.get_axes()[index.variable].kind);
    }
    const Edge edge = kinds == std::set{Kind::dist}
                          ? Edge::masses
                          : (kinds == std::set{Kind::pool} ? Edge::pools : Edge::values);
    return {edge, fmt::format("{}", fmt::join(names, ", "))};
  }

  const Space& space_;
  Point origin_;
  std::vector<EntryIndex> indices_;
  double origin_logarithm_ = 0;
};

/// Extrapolates the thresholds at the sizes 4, 16, 64 and so on up to `max_size`.
std::optional<EdgeTrend> follow_sizes(Edge edge, long min_converged_size, long max_size,
                                      ThresholdSearch& search,
                                      const std::function<ThresholdWitness(long)>& find_witness) {
  std::vector<double> thresholds;
  EdgeTrend trend{edge};
  int index = 0;
  for (long size = 4; size <= max_size; size *= 4) {
    ++index;
    ThresholdWitness witness = find_witness(size);
    const double previous = trend.last_witness.threshold;
    const bool is_converged = has_converged(previous, witness.threshold);
    if (!is_converged && !(witness.threshold > previous) && size >= min_converged_size)
      return std::nullopt;
    if (witness.threshold > -HUGE_VAL) thresholds.push_back(witness.threshold);
    trend.last_witness = std::move(witness);
    trend.horizon = search.horizon;
    if (is_converged && size >= min_converged_size) break;
  }
  const auto limit = extrapolate_limit(thresholds, index);
  if (!limit) return std::nullopt;
  trend.limit = *limit;
  return trend;
}

}  // namespace

std::optional<double> extrapolate_limit(std::span<const double> terms, double last_index) {
  if (terms.size() < 3) return std::nullopt;
  const double last = terms.back();
  if (last == HUGE_VAL) return last;
  std::vector<double> increments;
  for (std::size_t k = 1; k < terms.size(); ++k) {
    if (!has_converged(terms[k - 1], terms[k])) increments.push_back(terms[k] - terms[k - 1]);
  }
  const std::size_t count = increments.size();
  if (count == 0 || increments.back() < 0) return std::nullopt;
  if (has_converged(terms[terms.size() - 2], last)) {
    const bool is_gradual = increments.back() < 0.05 * (last - terms.front()) ||
                            increments.back() < 1e-2 * std::abs(last);
    return is_gradual ? std::optional(last) : std::nullopt;
  }
  if (count < 3 || increments[count - 2] < 0 || increments[count - 3] < 0) return std::nullopt;
  const double ratio = increments[count - 1] / increments[count - 2];
  if (ratio >= 0.95) return HUGE_VAL;
  // A power of the argument has geometric increments, whose sum is Aitken's extrapolation.
  if (ratio < 0.4 || ratio < increments[count - 2] / increments[count - 3] + 0.02)
    return last + increments.back() * ratio / (1 - ratio);
  // A rising ratio indicates increments like index^-exponent, whose tail is an integral.
  const double middle = last_index - 0.5;
  const double exponent = -std::log(ratio) / std::log(middle / (middle - 1));
  if (exponent < 1.15) return HUGE_VAL;
  return last +
         increments.back() * std::pow(middle / last_index, exponent) * last_index / (exponent - 1);
}

std::optional<EdgeTrend> follow_extreme_values(ThresholdSearch& search,
                                               const ThresholdWitness& witness,
                                               const ExactTest& fails_exactly) {
  const Space& space = search.get_space();
  const Point origin = normalise_coordinates(space, witness.point);
  std::vector<EntryIndex> extreme_indices = list_numeric_entries(space, origin);
  std::erase_if(extreme_indices, [&](EntryIndex index) {
    const double entry = std::abs(index.get_entry(origin));
    return entry == 0 || std::abs(std::log(entry)) < min_extreme_logarithm;
  });
  // Each variable alone, since the optimiser also lets irrelevant ones drift; then all together.
  std::vector<std::vector<EntryIndex>> groups;
  for (const EntryIndex index : extreme_indices) {
    if (groups.empty() || groups.back()[0].variable != index.variable) groups.emplace_back();
    groups.back().push_back(index);
  }
  if (groups.size() > 1) groups.push_back(extreme_indices);
  std::optional<EdgeTrend> best;
  for (const std::vector<EntryIndex>& indices : groups) {
    auto trend = LogarithmicRay(space, origin, indices)
                     .follow_thresholds(search, witness.threshold, fails_exactly);
    if (trend && (!best || trend->limit > best->limit + 1e-4 * std::abs(best->limit)))
      best = std::move(trend);
  }
  return best;
}

std::optional<EdgeTrend> follow_rounds(ThresholdSearch& search, const ThresholdWitness& witness) {
  const long horizon = search.horizon;
  const long max_horizon = std::min(max_edge_horizon, 8 * max_edge_horizon / witness.point.states);
  auto trend =
      follow_sizes(Edge::rounds, std::max(horizon, 256L), max_horizon, search, [&](long size) {
        search.horizon = size;
        return ThresholdWitness{witness.point,
                                search.find_threshold(witness.point, witness.threshold)};
      });
  search.horizon = horizon;
  return trend;
}

std::optional<EdgeTrend> follow_states(ThresholdSearch& search, double reference, Random random) {
  const Space& space = search.get_space();
  if (space.get_state_range().max_count) return std::nullopt;
  const auto optimise_classes = [&](const Replication& replication, const Point& start,
                                    int states) {
    const ThresholdSearch::PointMap map = [&](const Point& classes) {
      return replication.expand_point(space, classes, states);
    };
    return search.raise_threshold({start, search.find_threshold(map(start), reference)},
                                  states > 64 ? 2 : 4, random, map);
  };
  constexpr int selection_states = 16;
  Replication best_replication;
  ThresholdWitness best;
  for (const Replication& replication : list_replications(space)) {
    const std::vector<Point> classes = draw_batch_points(
        space, make_moderate_profile(static_cast<int>(replication.growths.size()), 3), random,
        search.get_budget());
    const ScoredPoint start =
        select_best_point(classes, search.make_objective(reference, [&](const Point& point) {
          return replication.expand_point(space, point, selection_states);
        }));
    ThresholdWitness witness = optimise_classes(replication, start.point, selection_states);
    if (!(witness.threshold > best.threshold) || has_converged(best.threshold, witness.threshold))
      continue;
    best = std::move(witness);
    best_replication = replication;
  }
  if (!std::isfinite(best.threshold)) return std::nullopt;
  return follow_sizes(
      Edge::states, selection_states, std::min(max_edge_states, get_max_batch_states(space)),
      search, [&](long size) {
        const auto states = static_cast<int>(size);
        const ThresholdWitness witness = optimise_classes(best_replication, best.point, states);
        if (states > selection_states) best = witness;
        return ThresholdWitness{best_replication.expand_point(space, witness.point, states),
                                witness.threshold};
      });
}

}  // namespace trilemma::search
