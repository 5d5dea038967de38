#include "properties/search/deflation.hpp"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "properties/search/local_search.hpp"

namespace trilemma::search {
namespace {

constexpr long deflation_horizon = 4;
constexpr int max_deflation_states = 24;
/// The strategy ends if none of this many runs converges to a degenerate instance.
constexpr int detection_run_count = 6;
constexpr int max_deflation_runs = 400;
constexpr int max_hop_count = 12;
constexpr int generations_per_hop = 15;
constexpr double min_hop_objective = 5e-4;
/// A run has converged to a degenerate instance if its margin and a distance are below these.
constexpr double vanishing_margin = 2e-3;
constexpr double vanishing_distance = 2e-2;
constexpr std::int64_t deflated_candidate_steps = 120'000'000;

/// The distance of an instance from one kind of degenerate instance.
struct Degeneracy {
  enum class Measure : std::uint8_t {
    /// Of a scalar: to 0, to each constant bound, and its reciprocal.
    magnitude,
    lower_gap,
    upper_gap,
    reciprocal,
    /// Of a reward: its range, and the reciprocal. Of a distribution: its least and largest mass.
    range,
    reciprocal_range,
    min_mass,
    complement_of_max_mass,
    /// To the variable `other`, which has the same kind.
    separation,
  };

  Measure measure = Measure::magnitude;
  std::size_t variable = 0;
  std::size_t other = 0;
  /// The number of runs that converged with this distance near 0.
  int hit_count = 0;
  /// The current run multiplies the margin by (radius / distance)^4 within this distance.
  double radius = 0;
};

std::vector<Degeneracy> list_degeneracies(const Space& space) {
  using enum Degeneracy::Measure;
  std::vector<Degeneracy> degeneracies;
  const std::vector<Axis>& axes = space.get_axes();
  for (std::size_t i = 0; i < axes.size(); ++i) {
    const Axis& axis = axes[i];
    if (axis.definition || axis.kind == Kind::state || axis.kind == Kind::subset) continue;
    if (axis.kind == Kind::real) {
      degeneracies.push_back({axis.min_value > 0 ? lower_gap : magnitude, i});
      if (std::isfinite(axis.max_value)) degeneracies.push_back({upper_gap, i});
    }
    if (axis.is_scalar()) degeneracies.push_back({reciprocal, i});
    if (axis.kind == Kind::reward)
      degeneracies.insert(degeneracies.end(), {{range, i}, {reciprocal_range, i}});
    if (axis.kind == Kind::dist)
      degeneracies.insert(degeneracies.end(), {{min_mass, i}, {complement_of_max_mass, i}});
    for (std::size_t j = 0; j < i && !axis.is_integer(); ++j) {
      if (axes[j].kind == axis.kind) degeneracies.push_back({separation, i, j});
    }
  }
  return degeneracies;
}

class DeflatedSearch {
 public:
  explicit DeflatedSearch(ExtendedContext& context)
      : context_(context),
        space_(context.space),
        random_(context.random),
        evaluator_(space_, context.exact_evaluator.get_goals(), context.budget),
        degeneracies_(list_degeneracies(space_)) {}

  void run_search() {
    for (int run = 0; run < max_deflation_runs && !context_.result.refutation; ++run) {
      if (run >= detection_run_count && degenerate_run_count_ == 0) return;
      if (run >= detection_run_count) choose_radii();
      run_optimiser(run < detection_run_count);
    }
  }

 private:
  /// A distance that vanished in more runs is more likely to be the cause.
  void choose_radii() {
    for (Degeneracy& degeneracy : degeneracies_) {
      const double frequency = static_cast<double>(degeneracy.hit_count) / degenerate_run_count_;
      const Axis& axis = space_.get_axes()[degeneracy.variable];
      // Distances are below 1, except those of a real with a wide range.
      const bool is_wide =
          axis.kind == Kind::real && degeneracy.measure != Degeneracy::Measure::reciprocal;
      const double max_radius =
          is_wide ? std::min(30.0, 0.8 * (axis.max_value - axis.min_value)) : 0.3;
      degeneracy.radius = random_.draw_bernoulli(std::pow(frequency, 2))
                              ? max_radius * random_.draw_log_uniform(-1.5, 0)
                              : 0;
    }
  }

  void run_optimiser(bool is_detecting) {
    const StateCountRange& range = space_.get_state_range();
    int states = range.min_count + random_.draw_index(3);
    if (!range.contains_count(states)) states = range.min_count;
    const BatchObjective objective = [&](std::span<const Point> points) {
      return compute_deflated_objectives(points);
    };
    const SamplingProfile profile = make_moderate_profile(states, 0);
    ScoredPoint best =
        select_best_point(draw_batch_points(space_, profile, random_, context_.budget), objective);
    best = is_detecting ? minimise_objective(space_, std::move(best), objective,
                                             {.max_generations = 60}, random_, context_.budget)
                        : hop_between_basins(std::move(best), objective, profile);
    const TrialResult result = evaluator_.evaluate_batch({&best.point, 1}, deflation_horizon)[0];
    if (result.kind == TrialResult::Kind::fails) {
      context_.budget.charge_steps(static_cast<double>(context_.confirm_candidate(
          {best.point, result, deflation_horizon}, deflated_candidate_steps)));
    } else if (is_detecting && result.compute_objective() < vanishing_margin) {
      bool is_degenerate = false;
      for (Degeneracy& degeneracy : degeneracies_) {
        if (!(measure_distances(degeneracy)[0] < vanishing_distance)) continue;
        ++degeneracy.hit_count;
        is_degenerate = true;
      }
      degenerate_run_count_ += is_degenerate ? 1 : 0;
    }
  }

  /// Alternates mutation with short runs of the optimiser, while the objective falls. A run ends at
  /// a very small objective, which is near another degenerate instance.
  ScoredPoint hop_between_basins(ScoredPoint best, const BatchObjective& objective,
                                 const SamplingProfile& profile) {
    for (int hop = 0, stall_count = 0;
         hop < max_hop_count && stall_count < 3 && best.objective > min_hop_objective; ++hop) {
      const double previous_objective = best.objective;
      for (int generation = 0; generation < generations_per_hop && best.objective > 0;
           ++generation) {
        ScoredPoint mutant = select_best_point(resample_entries(best.point, profile), objective);
        if (mutant.objective <= 1.02 * best.objective) best = std::move(mutant);
      }
      best =
          minimise_objective(space_, std::move(best), objective,
                             {generations_per_hop, hop == 0 ? 1 : random_.draw_log_uniform(-1, 0)},
                             random_, context_.budget);
      stall_count = best.objective < 0.9 * previous_objective ? 0 : stall_count + 1;
    }
    return best;
  }

  /// Copies of `point` in which a few entries are drawn anew. This crosses plateaus and jumps.
  std::vector<Point> resample_entries(const Point& point, const SamplingProfile& profile) {
    const std::vector<EntryIndex> indices = list_numeric_entries(space_, point);
    std::vector<Point> points = draw_batch_points(space_, profile, random_, context_.budget);
    if (indices.empty()) return {point};
    for (Point& mutant : points) {
      const Point donor = std::exchange(mutant, point);
      do {
        const EntryIndex index = indices[random_.draw_index(static_cast<int>(indices.size()))];
        if (donor.variables[index.variable].placement ==
                point.variables[index.variable].placement &&
            index.get_entry(donor) != 0)
          index.get_entry(mutant) = index.get_entry(donor);
      } while (random_.draw_bernoulli(0.6));
    }
    return points;
  }

  std::vector<double> compute_deflated_objectives(std::span<const Point> points) {
    std::vector<double> objectives =
        compute_objectives(evaluator_.evaluate_batch(points, deflation_horizon));
    batch::Doubles factors;
    factors.fill(1);
    for (const Degeneracy& degeneracy : degeneracies_) {
      if (degeneracy.radius == 0) continue;
      const batch::Doubles distances = measure_distances(degeneracy);
      for (std::size_t lane = 0; lane < lane_count; ++lane) {
        const double ratio = std::max(1.0, degeneracy.radius / distances[lane]);
        factors[lane] *= (ratio * ratio) * (ratio * ratio);
      }
    }
    for (std::size_t lane = 0; lane < objectives.size(); ++lane) {
      double& objective = objectives[lane];
      if (objective <= 0 || objective > 1) continue;
      // The logarithm keeps large products distinct, and below the objective of a rejected trial.
      const double deflated = std::log1p(objective * factors[lane]);
      objective = deflated < 1e3 ? deflated / (1 + deflated) : 1;
    }
    return objectives;
  }

  /// At the instances of the last batch.
  batch::Doubles measure_distances(const Degeneracy& degeneracy) {
    const Axis& axis = space_.get_axes()[degeneracy.variable];
    const std::vector<Variable>& variables = space_.get_claim().variables;
    batch::Executor& executor = evaluator_.get_executor();
    const auto entries = executor.evaluate_values(variables[degeneracy.variable].node);
    const auto others = executor.evaluate_values(variables[degeneracy.other].node);
    context_.budget.charge_steps(2 * static_cast<double>(lane_count * (entries.size() + 1)));
    batch::Doubles distances;
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      double low = HUGE_VAL;
      double high = -HUGE_VAL;
      double difference = 0;
      for (std::size_t x = 0; x < entries.size(); ++x) {
        const double value = entries[x].value[lane];
        low = std::min(low, value);
        high = std::max(high, value);
        if (x < others.size()) difference += std::abs(value - others[x].value[lane]);
      }
      using enum Degeneracy::Measure;
      switch (degeneracy.measure) {
        case magnitude: distances[lane] = std::abs(low); break;
        case lower_gap: distances[lane] = low - axis.min_value; break;
        case upper_gap: distances[lane] = axis.max_value - high; break;
        case reciprocal: distances[lane] = 1 / std::abs(low); break;
        case range: distances[lane] = high - low; break;
        case reciprocal_range: distances[lane] = 1 / (high - low); break;
        case min_mass: distances[lane] = low; break;
        case complement_of_max_mass: distances[lane] = 1 - high; break;
        case separation: distances[lane] = difference; break;
      }
    }
    return distances;
  }

  ExtendedContext& context_;
  const Space& space_;
  Random& random_;
  BatchEvaluator evaluator_;
  std::vector<Degeneracy> degeneracies_;
  int degenerate_run_count_ = 0;
};

}  // namespace

void search_with_deflation(ExtendedContext& context) {
  if (context.space.get_state_range().min_count <= max_deflation_states)
    DeflatedSearch(context).run_search();
}

}  // namespace trilemma::search
