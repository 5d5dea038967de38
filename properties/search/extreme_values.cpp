#include "properties/search/extreme_values.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "properties/sampling/numbers.hpp"
#include "properties/search/local_search.hpp"

namespace trilemma::search {
namespace {

/// Doubles keep masses down to 1e-200, and a product of two numbers with the exponent 140.
constexpr std::array<double, 10> extreme_exponents{3, 6, 12, 24, 45, 70, 100, 140, 190, 290};
constexpr double max_extreme_exponent = extreme_exponents.back();
constexpr long extreme_horizon = 4;
constexpr int max_extreme_restarts = 40;
constexpr int max_mutation_generations = 12;
/// Beyond this, the exact evaluation of one candidate would take the strategy's entire budget.
constexpr int max_extreme_states = 64;
constexpr std::int64_t uncertain_candidate_steps = 3'000'000;
constexpr std::int64_t failing_candidate_steps = 60'000'000;

class ExtremeValueSearch {
 public:
  explicit ExtremeValueSearch(ExtendedContext& context)
      : context_(context),
        space_(context.space),
        random_(context.random),
        evaluator_(space_, context.exact_evaluator.get_goals(), context.budget) {}

  void run_restart(int restart) {
    const StateCountRange& range = space_.get_state_range();
    const int states = range.min_count + (restart % 3 == 2 ? 1 : 0);
    std::vector<Point> points = draw_batch_points(
        space_,
        make_moderate_profile(range.contains_count(states) ? states : range.min_count,
                              restart % 4 == 3 ? 0 : 3),
        random_, context_.budget);
    for (Point& point : points) assign_extreme_values(point);
    ScoredPoint best = evaluate_generation(points, true);
    for (int generation = 0, stall_count = 0;
         generation < max_mutation_generations && stall_count < 3 && best.objective < 1;
         ++generation) {
      if (context_.result.refutation) return;
      for (Point& point : points) mutate_exponents(point = best.point);
      ScoredPoint next = evaluate_generation(points, false);
      stall_count = next.objective < 0.999 * best.objective ? 0 : stall_count + 1;
      if (next.objective < best.objective) best = std::move(next);
    }
  }

 private:
  /// Sets the magnitude of a coordinate to 10^exponent, as far as its range allows.
  void set_exponent(Point& point, EntryIndex index, double exponent) const {
    const Axis& axis = space_.get_axes()[index.variable];
    double& entry = index.get_entry(point);
    double magnitude =
        std::pow(10.0, std::clamp(exponent, -max_extreme_exponent, max_extreme_exponent));
    if (exponent == std::round(exponent)) magnitude = round_to_digits(magnitude, 1);
    if (point.variables[index.variable].placement == Placement::fraction)
      magnitude = std::min(magnitude, 1.0);
    entry = std::copysign(axis.is_integer() ? std::round(magnitude) : magnitude, entry) + 0.0;
  }

  /// Makes about two coordinates extreme, mostly with one exponent.
  void assign_extreme_values(Point& point) {
    const std::vector<EntryIndex> indices = list_numeric_entries(space_, point);
    if (indices.empty()) return;
    double exponent = 0;
    do {
      if (exponent == 0 || random_.draw_bernoulli(0.4))
        exponent = extreme_exponents.at(random_.draw_index(extreme_exponents.size()));
      const EntryIndex index = indices[random_.draw_index(static_cast<int>(indices.size()))];
      const Axis& axis = space_.get_axes()[index.variable];
      const bool is_bounded = axis.has_lower() && axis.has_upper();
      if (axis.kind == Kind::real && is_bounded) {
        // A fraction cannot be closer to 1 than 1e-16, and a value outside the range is rejected.
        const std::array placements{Placement::above_lower, Placement::below_upper,
                                    Placement::value};
        point.variables[index.variable] = {placements.at(random_.draw_index(3)), {1}};
      }
      const bool is_small =
          !axis.is_integer() &&
          (axis.kind == Kind::dist || (is_bounded && axis.max_value - axis.min_value < 1e3) ||
           random_.draw_bernoulli(0.5));
      set_exponent(point, index, is_small ? -exponent : exponent);
    } while (random_.draw_bernoulli(0.5));
  }

  /// Moves a random subset of the exponents, and sometimes scales all of them together.
  void mutate_exponents(Point& point) {
    const std::vector<EntryIndex> indices = list_numeric_entries(space_, point);
    context_.budget.charge_steps(100 + 60 * static_cast<double>(indices.size()));
    const double step = random_.draw_log_uniform(-2.5, 0);
    const bool is_joint = random_.draw_bernoulli(0.25);
    const double joint_factor = std::exp(step * random_.draw_approximate_normal());
    for (const EntryIndex index : indices) {
      const double exponent = std::log10(std::abs(index.get_entry(point)));
      if (!std::isfinite(exponent) || (!is_joint && random_.draw_bernoulli(0.5))) continue;
      set_exponent(point, index,
                   is_joint ? exponent * joint_factor
                            : exponent + step * (1 + std::abs(exponent)) *
                                             random_.draw_approximate_normal());
    }
  }

  ScoredPoint evaluate_generation(const std::vector<Point>& points, bool confirms_uncertain) {
    using TrialKind = TrialResult::Kind;
    const auto results = evaluator_.evaluate_batch(points, extreme_horizon);
    ScoredPoint best;
    int failing_count = 0;
    int uncertain_count = 0;
    for (std::size_t lane = 0; lane < points.size() && !context_.result.refutation; ++lane) {
      Candidate candidate{points[lane], results[lane], extreme_horizon};
      const TrialKind kind = results[lane].kind;
      if (kind == TrialKind::holds && results[lane].margin < best.objective)
        best = {points[lane], results[lane].margin};
      const bool is_uncertain = kind == TrialKind::may_fail || kind == TrialKind::not_finite;
      if (is_uncertain) candidate.trial_result.round = extreme_horizon;
      if (kind == TrialKind::fails ? ++failing_count > 2
                                   : !is_uncertain || !confirms_uncertain ||
                                         ++uncertain_count > 4 || 2 * exact_steps_ > context_.steps)
        continue;
      const std::int64_t steps = context_.confirm_candidate(
          candidate, is_uncertain ? uncertain_candidate_steps : failing_candidate_steps);
      exact_steps_ += steps;
      context_.budget.charge_steps(static_cast<double>(steps));
    }
    return best;
  }

  ExtendedContext& context_;
  const Space& space_;
  Random& random_;
  BatchEvaluator evaluator_;
  std::int64_t exact_steps_ = 0;
};

}  // namespace

void search_extreme_values(ExtendedContext& context) {
  const bool has_free_variable = std::ranges::any_of(
      context.space.get_axes(), [](const Axis& axis) { return !axis.definition; });
  if (!has_free_variable || context.space.get_state_range().min_count > max_extreme_states) return;
  ExtremeValueSearch search(context);
  for (int restart = 0; restart < max_extreme_restarts && !context.result.refutation; ++restart)
    search.run_restart(restart);
}

}  // namespace trilemma::search
