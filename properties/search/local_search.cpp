#include "properties/search/local_search.hpp"

#include <algorithm>

#include "properties/sampling/sampler.hpp"
#include "properties/search/cma_es.hpp"
#include "properties/search/coordinate_map.hpp"

namespace trilemma::search {

SamplingProfile make_moderate_profile(int states, int height) {
  return {.states = states,
          .height = height,
          .pool_range = height > 0 ? 5.0 : 16.0,
          .decade_count = 2,
          .uses_bounds_only = height == 0};
}

double estimate_sampling_steps(const Space& space, const SamplingProfile& profile) {
  return 3000 +
         lane_count * static_cast<double>(space.get_axes().size()) * (25 + 12 * profile.states);
}

std::vector<Point> draw_batch_points(const Space& space, const SamplingProfile& profile,
                                     Random& random, Budget& budget) {
  budget.charge_steps(estimate_sampling_steps(space, profile));
  Sampler sampler(space);
  std::vector<Point> points(lane_count);
  for (Point& point : points) sampler.draw_point(profile, {random.next_uint64()}, random, point);
  return points;
}

std::vector<EntryIndex> list_numeric_entries(const Space& space, const Point& point) {
  std::vector<EntryIndex> indices;
  for (std::size_t i = 0; i < point.variables.size(); ++i) {
    const Kind kind = space.get_axes()[i].kind;
    const Coordinates& coordinates = point.variables[i];
    if (coordinates.placement == Placement::defined || kind == Kind::state ||
        kind == Kind::subset || space.get_axes()[i].is_sample_size)
      continue;
    for (std::size_t x = 0; x < coordinates.entries.size(); ++x) {
      if (kind != Kind::dist || coordinates.entries[x] > 0) indices.push_back({i, x});
    }
  }
  return indices;
}

std::vector<double> compute_objectives(std::span<const TrialResult> results) {
  std::vector<double> objectives(results.size());
  std::ranges::transform(results, objectives.begin(), &TrialResult::compute_objective);
  return objectives;
}

ScoredPoint select_best_point(std::span<const Point> points, const BatchObjective& objective) {
  const std::vector<double> objectives = objective(points);
  const auto best = std::ranges::min_element(objectives);
  return {points[static_cast<std::size_t>(best - objectives.begin())], *best};
}

ScoredPoint minimise_objective(const Space& space, ScoredPoint start,
                               const BatchObjective& objective, const OptimiserSettings& settings,
                               Random& random, Budget& budget) {
  const CoordinateMap coordinate_map(space, start.point, random);
  if (coordinate_map.get_dimension() == 0) return start;
  CmaEs optimiser(coordinate_map.get_dimension(), settings.step);
  std::vector<Point> points(lane_count, start.point);
  ScoredPoint best = std::move(start);
  for (int generation = 0;
       generation < settings.max_generations && best.objective >= settings.target; ++generation) {
    budget.charge_steps(optimiser.estimate_generation_steps());
    optimiser.sample_generation(random);
    coordinate_map.decode_positions(optimiser.get_positions(), points);
    const std::vector<double> objectives = objective(points);
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      if (objectives[lane] < best.objective) best = {points[lane], objectives[lane]};
    }
    if (!optimiser.update_distribution(objectives)) break;
  }
  return best;
}

}  // namespace trilemma::search
