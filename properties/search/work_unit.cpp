#include "properties/search/work_unit.hpp"

#include <algorithm>
#include <cmath>

#include "properties/sampling/sampler.hpp"
#include "properties/search/cma_es.hpp"
#include "properties/search/conditions.hpp"
#include "properties/search/coordinate_map.hpp"
#include "properties/search/equation_systems.hpp"
#include "properties/search/exact_evaluator.hpp"
#include "properties/search/local_search.hpp"
#include "properties/search/shrink_steps.hpp"

namespace trilemma::search {
namespace {

constexpr long sampling_trials = 8 * lane_count;
constexpr long optimiser_trials = 96 * lane_count;
/// The first initial_unit_count units only sample; after that, one in optimiser_period optimises.
constexpr long initial_unit_count = 8;
constexpr long optimiser_period = 8;
/// A unit ends early after this many steps, so that large instances cannot delay other units.
constexpr std::int64_t max_steps = 30'000'000;
/// The reference interpreter is a thousand times slower, so it could not confirm more candidates of
/// each kind.
constexpr std::array<std::size_t, candidate_kind_count> max_candidates{3, 6, 4, 24, 4};

bool is_optimiser_unit(long index) {
  return index >= initial_unit_count && index % optimiser_period == 0;
}

long draw_horizon(long index, Random& random) {
  if (index < initial_unit_count) return index < initial_unit_count / 2 ? 4 : 16;
  const int branch = random.draw_index(100);
  return branch < 50 ? 4 : (branch < 90 ? 16 : (branch < 98 ? 100 : 1000));
}

/// Whether each coordinate is a fraction with a numerator up to 12 and a denominator up to 6.
bool has_small_numbers(const Point& point) {
  return std::ranges::all_of(point.variables, [](const Coordinates& variable) {
    return variable.placement == Placement::defined ||
           std::ranges::all_of(variable.entries, [](double entry) {
             const double multiple = 60 * entry;
             return std::abs(entry) <= 12 && (entry == 0 || std::abs(entry) > 0.1) &&
                    std::abs(multiple - std::round(multiple)) < 1e-13;
           });
  });
}

class Worker {
 public:
  Worker(const Space& space, const std::vector<NodeId>& goals, WorkUnit unit, Budget& budget)
      : space_(space),
        unit_(unit),
        budget_(budget),
        sampler_(space),
        batch_evaluator_(space, goals, budget),
        goals_(goals),
        coverage_(space.get_claim(), goals),
        lead_guards_(coverage_.get_guards()),
        rounded_equations_(list_rounded_equations(space)),
        points_(lane_count) {
    result.guards = lead_guards_;
    result.rejected.resize(space.get_claim().hypotheses.size());
  }

  void run_sampling() {
    const double scale_coverage = std::min(1.0, static_cast<double>(unit_.index) / 4);
    for (int profile_index = 0; !is_done(); ++profile_index) {
      SamplingProfile profile = draw_sampling_profile(space_, scale_coverage, unit_.random);
      // Few profiles have an index set of size 1, so a short campaign could otherwise omit it.
      if (unit_.index == 0 && profile_index == 1)
        profile.index_sizes = space_.get_claim().get_min_index_sizes();
      horizon_ = draw_horizon(unit_.index, unit_.random);
      // A guard may be met only in a late round, which a short campaign would otherwise not draw.
      if (unit_.index == initial_unit_count - 1 && result.trials > 0 &&
          result.guards.needs_trial(~GuardMask(), 0) && lead_guards_.needs_trial(~GuardMask(), 0))
        horizon_ = 128;
      accepted_shapes_.clear();
      // If many shapes are rejected, further batches with the same state count reuse the accepted
      // shapes.
      int batch_count = 0;
      while (!is_done() && draw_batch(profile) < lane_count / 2 &&
             ++batch_count < (accepted_shapes_.empty() ? 2 : 4))
        continue;
    }
  }

  void run_optimiser() {
    while (!is_done()) {
      SamplingProfile profile = draw_sampling_profile(space_, 1, unit_.random);
      profile.uses_bounds_only = true;
      profile.height = 0;
      profile.decade_count = std::min(profile.decade_count, 3.0);
      profile.reward_range = std::clamp(profile.reward_range, 0.5, 12.0);
      horizon_ = std::min(draw_horizon(unit_.index, unit_.random), 16L);
      scale_ = static_cast<batch::Scale>(unit_.random.draw_index(5) / 2);
      accepted_shapes_.clear();
      if (draw_batch(profile) < lane_count / 4 && !is_done()) draw_batch(profile);
      // The best start is often where a true bound is tight, so tournament selection also picks
      // others.
      std::size_t start = 0;
      const int tournament_size =
          unit_.random.draw_bernoulli(0.5) ? 4 : static_cast<int>(trial_results_.size());
      for (int i = 0; i < 2 * tournament_size; ++i) {
        const auto lane = static_cast<std::size_t>(
            unit_.random.draw_index(static_cast<int>(trial_results_.size())));
        if (trial_results_[lane].compute_objective() < trial_results_[start].compute_objective())
          start = lane;
      }
      const bool is_low_acceptance = accepted_shapes_.size() < lane_count / 8;
      if (optimise_from_point(Point(points_[start]), 1,
                              is_low_acceptance && unit_.random.draw_bernoulli(0.6)))
        return;
    }
  }

  /// Returns true if it reaches a failure with a margin below `target_margin`.
  bool optimise_from_point(const Point& start, double step, bool relaxed = false) {
    const CoordinateMap coordinate_map(space_, start, unit_.random);
    if (coordinate_map.get_dimension() == 0) return false;
    CmaEs optimiser(coordinate_map.get_dimension(), step);
    std::fill(points_.begin(), points_.end(), start);
    std::array<double, lane_count> objectives{};
    // Hypotheses with a narrow feasible set would stall the optimiser where it first meets them. So
    // they may initially be violated by `constraint_tolerance`, which decreases to 0.
    double constraint_tolerance = relaxed ? INFINITY : 0;
    while (!is_done()) {
      budget_.charge_steps(optimiser.estimate_generation_steps());
      optimiser.sample_generation(unit_.random);
      coordinate_map.decode_positions(optimiser.get_positions(), points_);
      batch_evaluator_.set_relaxed(constraint_tolerance > 0);
      evaluate_batch();
      batch_evaluator_.set_relaxed(false);
      if (!result.candidates[0].empty() &&
          result.candidates[0][0].trial_result.margin < target_margin)
        return true;
      if (trial_results_.size() < lane_count) break;
      for (std::size_t lane = 0; lane < lane_count; ++lane)
        objectives[lane] = trial_results_[lane].compute_objective();
      if (constraint_tolerance > 0)
        constraint_tolerance = rank_with_tolerance(constraint_tolerance, objectives);
      if (optimiser.update_distribution(objectives, constraint_tolerance > 0)) continue;
      const auto best = static_cast<std::size_t>(
          std::min_element(objectives.begin(), objectives.end()) - objectives.begin());
      if (objectives[best] < 1e-4 || objectives[best] > 1) evaluate_nearby_fractions(best);
      break;
    }
    return false;
  }

  void set_horizon(long horizon) { horizon_ = horizon; }

  WorkUnitResult result;
  /// The optimiser stops at a failure with a margin below this.
  double target_margin = -1e-7;

 private:
  [[nodiscard]] bool is_done() const {
    return result.trials >= unit_.trials ||
           (budget_.get_charged_steps() > max_steps * (unit_.trials > optimiser_trials ? 2 : 1) &&
            result.trials > 0);
  }

  /// Ranks lanes whose hypothesis violation is within `constraint_tolerance` by conclusion margin.
  /// Returns the next tolerance.
  double rank_with_tolerance(double constraint_tolerance, std::span<double> objectives) const {
    std::array<double, lane_count> violations{};
    std::transform(
        trial_results_.begin(), trial_results_.end(), violations.begin(),
        [](const TrialResult& trial_result) { return trial_result.constraint_violation; });
    std::nth_element(violations.begin(), violations.begin() + lane_count / 3, violations.end());
    constraint_tolerance = std::min(constraint_tolerance, 4 * violations[lane_count / 3]);
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const TrialResult& trial_result = trial_results_[lane];
      objectives[lane] = trial_result.constraint_violation <= constraint_tolerance
                             ? trial_result.unconstrained_objective
                             : 3 + std::log1p(trial_result.constraint_violation);
    }
    return constraint_tolerance > 1e-12 ? 0.8 * constraint_tolerance : 0;
  }

  /// If the optimiser has converged close to a failure, the failure may be an exact tie at a nearby
  /// fraction.
  void evaluate_nearby_fractions(std::size_t lane) {
    const Point& point = points_[lane];
    if (is_done()) return;
    budget_.charge_steps(2000.0 * point.states * static_cast<double>(point.variables.size()));
    std::vector<Point> snapped_points =
        snap_to_fractions(space_, make_evaluated_point(space_, batch_evaluator_, point, {}, lane));
    std::move(snapped_points.begin(), snapped_points.end(), points_.begin());
    is_high_priority_ = true;
    evaluate_batch(snapped_points.size());
    is_high_priority_ = false;
  }

  /// Returns the number of trials that met the hypotheses.
  std::size_t draw_batch(const SamplingProfile& profile) {
    std::array<Shape, lane_count> shapes;
    budget_.charge_steps(estimate_sampling_steps(space_, profile));
    for (std::size_t lane = 0; lane < lane_count; ++lane) {
      const bool reuse = !accepted_shapes_.empty() && unit_.random.draw_bernoulli(0.85);
      shapes[lane] = reuse ? accepted_shapes_[static_cast<std::size_t>(unit_.random.draw_index(
                                 static_cast<int>(accepted_shapes_.size())))]
                           : Shape{unit_.random.next_uint64()};
      sampler_.draw_point(profile, shapes[lane], unit_.random, points_[lane]);
    }
    evaluate_batch();
    accepted_shapes_.clear();
    for (std::size_t lane = 0; lane < trial_results_.size(); ++lane) {
      if (trial_results_[lane].kind != TrialResult::Kind::rejected)
        accepted_shapes_.push_back(shapes[lane]);
    }
    return accepted_shapes_.size();
  }

  void evaluate_batch(std::size_t requested_count = lane_count) {
    const auto count =
        std::min(requested_count, static_cast<std::size_t>(unit_.trials - result.trials));
    if (coverage_.has_exists_round()) horizon_ = std::max(horizon_, 48L);
    // Long runs of large games are not worth a unit's whole budget.
    horizon_ = std::min(horizon_, std::max(4L, 8000L / points_[0].states));
    trial_results_ =
        batch_evaluator_.evaluate_batch(std::span(points_).first(count), horizon_, scale_);
    result.trials += static_cast<long>(count);
    result.horizon = std::max(result.horizon, horizon_);
    batch::Executor& executor = batch_evaluator_.get_executor();
    BatchCases cases(space_.get_claim().graph, executor, horizon_);
    const Coverage::Trace trace = coverage_.trace_lanes(cases, executor.get_active_lanes());
    const batch::LaneMask unwitnessed = find_unwitnessed_lanes();
    Candidate trial{.horizon = horizon_};
    for (std::size_t lane = 0; lane < count; ++lane) {
      trial.trial_result = trial_results_[lane];
      // Only the reference interpreter can tell a solution from an approximation of one.
      const auto is_tied = [&](NodeId equation) {
        return executor.evaluate_formula(equation).uncertainty[lane] !=
               batch::uncertainty_level::none;
      };
      if (trial.trial_result.kind == TrialResult::Kind::holds &&
          std::ranges::any_of(rounded_equations_, is_tied))
        trial.trial_result.kind = TrialResult::Kind::may_hold;
      trial.guards = trace.get_guards(lane);
      trial.solution_hash = 0;
      trial.lacks_witness = unwitnessed[lane];
      if (!coverage_.get_equation_variables().empty() && trial.guards.any()) {
        trial.solution_hash =
            hash_solution(space_.get_claim(), coverage_.get_equation_variables(), executor, lane);
      }
      record_trial(trial, points_[lane], !trace.nontrivial_lanes[lane],
                   cases.get_uncertain_lanes()[lane]);
    }
  }

  /// At extreme numbers a true `exists t` can need any number of rounds, so only the trials with
  /// small numbers are held to a witness.
  batch::LaneMask find_unwitnessed_lanes() {
    batch::LaneMask lanes;
    if (!coverage_.has_exists_round() || unit_.index >= initial_unit_count ||
        result.lacks_witness || points_[0].states > 24)
      return lanes;
    for (std::size_t lane = 0; lane < trial_results_.size(); ++lane)
      lanes[lane] = trial_results_[lane].kind == TrialResult::Kind::not_finite &&
                    has_small_numbers(points_[lane]);
    Budget budget(10 * max_steps, budget_.get_deadline());
    BatchEvaluator batch_evaluator(space_, goals_, budget);
    try {
      for (long horizon = max_witness_round / 16; horizon <= max_witness_round && lanes.any();
           horizon *= 4) {
        std::vector<Point> pending;
        for (std::size_t lane = 0; lane < lane_count; ++lane) {
          if (lanes[lane]) pending.push_back(points_[lane]);
        }
        const auto readings = batch_evaluator.evaluate_batch(pending, horizon);
        for (std::size_t lane = 0, index = 0; lane < lane_count; ++lane) {
          if (lanes[lane]) lanes[lane] = readings[index++].kind == TrialResult::Kind::not_finite;
        }
      }
    } catch (const OutOfBudget&) {
      // The remaining lanes have no witness.
    }
    result.lacks_witness = lanes.any();
    return lanes;
  }

  /// `point` is copied into `trial` only if the trial is kept. With
  /// `has_uncertain_guard`, only the reference interpreter can count its guards.
  void record_trial(Candidate& trial, const Point& point, bool is_trivial,
                    bool has_uncertain_guard) {
    using Kind = TrialResult::Kind;
    TrialResult& trial_result = trial.trial_result;
    const auto make_lead = [&] {
      trial.point = point;
      return trial;
    };
    if (trial_result.kind == Kind::rejected &&
        space_.constrains_existential(trial_result.hypothesis))
      trial_result.kind = Kind::fails;
    if (!result.example && trial_result.kind != Kind::rejected) result.example = point;
    const bool is_novel = trial_result.kind != Kind::rejected && trial.guards.any() &&
                          lead_guards_.needs_trial(trial.guards, trial.solution_hash) &&
                          result.guards.needs_trial(trial.guards, trial.solution_hash);
    // Doubles try pools up to 1e15, and only the reference sees a failure that starts beyond.
    const bool samples_large_pools =
        result.passed == 0 && space_.get_claim().assumes_large_pools() &&
        result.candidates[static_cast<std::size_t>(Kind::may_hold)].empty();
    if (trial_result.kind == Kind::holds &&
        (space_.has_quantifier_alternation() || (has_uncertain_guard && is_novel) ||
         samples_large_pools || has_limits_))
      trial_result.kind = Kind::may_hold;
    if (trial_result.kind == Kind::holds) {
      ++result.passed;
      result.trivial += is_trivial ? 1 : 0;
      if (!has_uncertain_guard) result.guards.add_trial(trial.guards, trial.solution_hash);
    }
    if ((trial_result.kind == Kind::holds || trial_result.kind == Kind::may_hold) && !is_trivial &&
        scale_ == batch::Scale::sides &&
        (!result.min_margin || trial_result.margin < result.min_margin->trial_result.margin)) {
      result.min_margin = make_lead();
    }
    if (trial_result.kind == Kind::rejected) ++result.rejected[trial_result.hypothesis];
    if (trial_result.kind == Kind::holds ||
        (trial_result.kind == Kind::rejected && !trial_result.is_rejected_by_tie))
      return;

    const std::size_t kind =
        std::min(static_cast<std::size_t>(trial_result.kind), candidate_kind_count - 1);
    ++result.candidate_counts[kind];
    if (trial_result.kind == Kind::may_hold &&
        point.states > space_.get_state_range().min_count + 24)
      return;
    std::vector<Candidate>& candidates = result.candidates[kind];
    if (is_novel && trial_result.kind == Kind::may_hold)
      lead_guards_.add_trial(trial.guards, trial.solution_hash);
    if ((is_high_priority_ && trial_result.kind != Kind::fails) || trial.lacks_witness ||
        (is_novel && trial_result.kind == Kind::may_hold)) {
      candidates.insert(candidates.begin(), make_lead());
      candidates.resize(std::min(candidates.size(), max_candidates[kind]));
    } else if (candidates.size() < max_candidates[kind] * (space_.has_existential() ? 16 : 1)) {
      // Under `exists` a failure only blames the choice, so many more are followed up.
      candidates.push_back(make_lead());
    }
    if (trial_result.kind == Kind::fails && trial_result.margin < candidates[0].trial_result.margin)
      candidates[0] = make_lead();
  }

  const Space& space_;
  WorkUnit unit_;
  Budget& budget_;
  Sampler sampler_;
  BatchEvaluator batch_evaluator_;
  const std::vector<NodeId>& goals_;
  /// Doubles only estimate a limit, so each pass needs the reference interpreter.
  bool has_limits_ = has_limit_node(space_.get_claim(), goals_);
  Coverage coverage_;
  /// The guards that this unit's leads seem to meet.
  GuardCounter lead_guards_;
  std::vector<NodeId> rounded_equations_;
  std::vector<Point> points_;
  std::span<const TrialResult> trial_results_;
  std::vector<Shape> accepted_shapes_;
  /// While this is set, new candidates are inserted at the front.
  bool is_high_priority_ = false;
  long horizon_ = 4;
  batch::Scale scale_ = batch::Scale::sides;
};

}  // namespace

long WorkUnit::get_planned_trials(long index) {
  if (!is_optimiser_unit(index)) return sampling_trials;
  // Periodically a run gets enough generations for an ill-conditioned, high-dimensional objective.
  return index % (4 * optimiser_period) == 0 ? 3 * optimiser_trials : optimiser_trials;
}

WorkUnitResult run_work_unit(const Space& space, const std::vector<NodeId>& goals, WorkUnit unit,
                             Budget::Clock::time_point deadline) {
  // One batch may exceed the unit's step limit, up to this hard limit.
  Budget budget(100 * max_steps, deadline);
  Worker worker(space, goals, unit, budget);
  try {
    if (budget.is_expired()) throw OutOfBudget();
    // The optimiser would also minimise over the `exists` variables, which is the wrong direction.
    is_optimiser_unit(unit.index) && !space.has_unhinted_existential() ? worker.run_optimiser()
                                                                       : worker.run_sampling();
  } catch (const OutOfBudget&) {
    worker.result.is_complete = !budget.is_expired();
  }
  worker.result.steps = budget.get_charged_steps();
  return std::move(worker.result);
}

std::optional<Candidate> minimise_margin(const Space& space, const std::vector<NodeId>& goals,
                                         const Candidate& start, Random random, Budget& budget) {
  Worker worker(space, goals, {random, 0, optimiser_trials / 2}, budget);
  // Many failures have no maximum violation, so stop when the sides differ by a factor of 1,000.
  worker.target_margin = -0.998;
  worker.set_horizon(start.horizon);
  try {
    worker.optimise_from_point(start.point, 0.3);
  } catch (const OutOfBudget&) {
    // Keep the lowest margin found so far.
  }
  const std::vector<Candidate>& failures = worker.result.candidates[0];
  return failures.empty() ? std::nullopt : std::optional(failures[0]);
}

}  // namespace trilemma::search
