#include "properties/search/divergence.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <optional>
#include <span>
#include <utility>

#include "properties/sampling/batch_evaluator.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/sampler.hpp"
#include "properties/sampling/sampling_profile.hpp"
#include "properties/search/conditions.hpp"
#include "properties/search/exact_evaluator.hpp"

namespace trilemma::search {
namespace {

constexpr std::int64_t max_variable_steps = 50'000'000;
constexpr std::int64_t max_horizon_steps = 400'000'000;
constexpr std::int64_t max_confirmation_steps = 200'000'000;
/// Each of the first instances must be tested to the end. The others share a tenth of one budget.
constexpr std::size_t required_instance_count = 6;
constexpr std::size_t max_instance_count = 24;
constexpr int simple_batch_count = 8;
constexpr int max_batch_count = 32;
/// Two increments take three stages.
constexpr std::size_t min_stage_count = 3;
/// Each choice takes a lane for both ends of its range.
constexpr std::size_t max_choice_count = 4;
/// A choice of magnitude R is R or 1 / R from an end of its range. The search is over the
/// coordinate log(1 + log R), up to R = 1e288.
constexpr double max_coordinate = 6.5;
constexpr double coordinate_resolution = 1e-5;
/// Successive increments have the ratio 1 for log(t), 0.74 for log(log(t)) and 0.35 for a series
/// that converges like 1 / sqrt(t).
constexpr double min_increment_ratio = 0.7;

double get_magnitude(double coordinate) { return std::exp(std::expm1(coordinate)); }

/// A value at distance 1 / magnitude from a finite end, or of that magnitude towards an infinite
/// one.
Coordinates make_extreme(const Axis& axis, bool is_upper, double magnitude) {
  const bool is_finite = is_upper ? axis.has_upper() : axis.has_lower();
  const bool is_other_finite = is_upper ? axis.has_lower() : axis.has_upper();
  const double far = axis.is_integer() ? std::floor(magnitude) : magnitude;
  const double near = axis.is_integer() ? 0 : 1 / magnitude;
  if (!is_finite && !is_other_finite) return {Placement::value, {is_upper ? far - 1 : 1 - far}};
  if (!is_finite) return {is_upper ? Placement::above_lower : Placement::below_upper, {far}};
  if (is_other_finite && !axis.is_integer())
    return {Placement::fraction, {is_upper ? 1 - near / 2 : near / 2}};
  return {is_upper ? Placement::below_upper : Placement::above_lower, {near}};
}

/// A distribution gets one small mass. A reward is scaled down, or up until exp(reward) has about
/// that magnitude.
void move_variable(const Axis& axis, bool is_upper, double magnitude, Coordinates& coordinates) {
  std::vector<double>& entries = coordinates.entries;
  if (axis.is_scalar()) {
    coordinates = make_extreme(axis, is_upper, magnitude);
  } else if (axis.kind == Kind::dist) {
    (is_upper ? entries.back() : entries.front()) = 1 / magnitude;
  } else if (!is_upper || !axis.has_lower() || !axis.has_upper()) {
    const bool is_logarithm = coordinates.placement == Placement::logarithm;
    const double factor = is_upper ? std::log(magnitude) : 1 / magnitude;
    for (double& entry : entries) entry = (is_logarithm ? std::log(entry) : entry) * factor;
    if (is_logarithm) coordinates.placement = Placement::value;
  }
}

/// One demand on the choice.
struct Stage {
  Point point;
  long horizon = 0;
};

/// The least extreme choice that meets a stage. Its coordinate is infinite if there is none.
struct Choice {
  double coordinate = INFINITY;
  std::size_t corner = 0;
};

class DivergenceTest {
 public:
  DivergenceTest(const Claim& claim, const std::vector<NodeId>& goals,
                 Budget::Clock::time_point deadline)
      : claim_(remove_hints(claim)),
        space_(claim_),
        exact_evaluator_(claim_, goals),
        budget_(max_variable_steps, deadline),
        batch_evaluator_(space_, goals, budget_) {
    for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
      const Axis& axis = space_.get_axes()[i];
      if (claim_.variables[i].existential && (axis.is_scalar() || axis.kind == Kind::reward) &&
          !axis.definition && choices_.size() < max_choice_count)
        choices_.push_back(i);
    }
  }

  Divergence test_all_directions(Random random) {
    if (choices_.empty()) return {};
    const std::vector<Point> points = draw_simple_points(random);
    is_complete_ = !points.empty();
    std::string reason = find_reason(points, random);
    return {std::move(reason), is_complete_};
  }

  /// Moves the variables from `first_round_index` on, which stand for rounds, to infinity together.
  std::string test_far_rounds(std::size_t first_round_index, Random random) {
    if (choices_.empty()) return "";
    std::vector<Direction> directions;
    for (std::size_t i = first_round_index; i < claim_.variables.size(); ++i)
      directions.emplace_back(i, true);
    const bool has_divergence = diverges_at_any(
        draw_simple_points(random), max_variable_steps,
        [&](const Point& point) { return diverges(make_stages(point, directions)); });
    return has_divergence ? describe_cause("the horizon grows") : "";
  }

  /// The values of the first `variable_count` variables at which a test found a divergence.
  [[nodiscard]] std::vector<WitnessValue> describe_instance(std::size_t variable_count) const {
    return diverging_point_ ? describe_point(space_, *diverging_point_, variable_count)
                            : std::vector<WitnessValue>();
  }

 private:
  /// A variable's index, and whether it moves to its upper end.
  using Direction = std::pair<std::size_t, bool>;

  std::string find_reason(const std::vector<Point>& points, Random& random) {
    std::vector<std::size_t> last_variables;
    for (std::size_t i = choices_.front() + 1; i < claim_.variables.size(); ++i) {
      const Axis& axis = space_.get_axes()[i];
      if (claim_.variables[i].existential || axis.definition || axis.kind == Kind::state ||
          axis.kind == Kind::subset)
        continue;
      if (i > choices_.back()) last_variables.push_back(i);
      moved_index_ = i;
      if (diverges_at_any(points, max_variable_steps, [&](const Point& point) {
            return diverges(make_stages(point, {{i, true}})) ||
                   diverges(make_stages(point, {{i, false}}));
          }))
        return describe_cause(
            fmt::format("'{}' approaches an end of its range", claim_.variables[i].name));
    }
    moved_index_ = claim_.variables.size();
    if (last_variables.size() > 1 &&
        diverges_at_any(points, max_variable_steps, [&](const Point& point) {
          return diverges_jointly(point, last_variables, random);
        }))
      return describe_cause("the later variables approach the ends of their ranges");
    if (exact_evaluator_.has_round_quantifier() &&
        diverges_at_any(points, max_horizon_steps,
                        [&](const Point& point) { return diverges_with_horizon(point); }))
      return describe_cause("the horizon grows");
    return "";
  }

  bool diverges_at_any(const std::vector<Point>& points, std::int64_t steps,
                       const std::function<bool(const Point&)>& test) {
    for (std::size_t i = 0; i < points.size(); ++i) {
      const bool is_required = i < required_instance_count;
      if (i <= required_instance_count)
        budget_ = Budget(is_required ? steps : steps / 10, budget_.get_deadline());
      try {
        if (!test(points[i])) continue;
        diverging_point_ = points[i];
        return true;
      } catch (const OutOfBudget&) {
        is_complete_ = is_complete_ && !is_required;
        break;
      }
    }
    return false;
  }

  bool diverges_jointly(const Point& point, const std::vector<std::size_t>& variables,
                        Random& random) {
    for (const double upper_probability : {1.0, 0.5, 0.5}) {
      std::vector<Direction> directions;
      directions.reserve(variables.size());
      for (const std::size_t i : variables) {
        const bool is_dist = space_.get_axes()[i].kind == Kind::dist;
        directions.emplace_back(i, random.draw_bernoulli(is_dist ? 0.5 : upper_probability));
      }
      if (diverges(make_stages(point, directions))) return true;
    }
    return false;
  }

  bool diverges_with_horizon(const Point& point) {
    std::vector<Stage> stages;
    // The executor keeps every round.
    for (long horizon = 16; horizon <= 8192 && horizon * point.states <= 100'000; horizon *= 8)
      stages.push_back({point, horizon});
    is_complete_ = is_complete_ && stages.size() >= min_stage_count;
    return diverges(stages);
  }

  [[nodiscard]] std::string describe_cause(const std::string& cause) const {
    std::vector<std::string> names;
    names.reserve(choices_.size());
    for (const std::size_t i : choices_) {
      if (i < moved_index_) names.push_back(claim_.variables[i].name);
    }
    return fmt::format("at some instance, each value chosen for '{}' fails again as {}",
                       fmt::join(names, "', '"), cause);
  }

  /// Distinct instances. With small integers, a loop that converges geometrically shows it within
  /// the horizon, so other numbers are drawn only if the hypotheses reject all of those.
  std::vector<Point> draw_simple_points(Random& random) {
    Sampler sampler(space_);
    std::vector<Point> admitted;
    std::vector<Point> points(lane_count);
    for (int batch = 0; batch < (admitted.empty() ? max_batch_count : simple_batch_count) &&
                        admitted.size() < max_instance_count;
         ++batch) {
      const int states = space_.get_state_range().min_count + (batch % 2);
      if (!space_.get_state_range().contains_count(states)) continue;
      const SamplingProfile profile =
          batch < simple_batch_count
              ? SamplingProfile{.states = states, .height = 3, .pool_range = 3}
              : draw_sampling_profile({states, states}, 1, random);
      for (Point& point : points)
        sampler.draw_point(profile, {random.next_uint64()}, random, point);
      const auto readings = batch_evaluator_.evaluate_batch(points, 0);
      for (std::size_t lane = 0; lane < lane_count && admitted.size() < max_instance_count;
           ++lane) {
        if (readings[lane].kind == TrialResult::Kind::rejected) continue;
        Point point = apply_choice(points[lane], {.coordinate = 0});
        if (std::ranges::count(admitted, point) == 0) admitted.push_back(std::move(point));
      }
      if (admitted.size() >= required_instance_count) break;
    }
    return admitted;
  }

  [[nodiscard]] std::vector<Stage> make_stages(const Point& point,
                                               const std::vector<Direction>& directions) const {
    std::vector<Stage> stages;
    for (const double magnitude : {1e3, 1e6, 1e12, 1e24, 1e48}) {
      Point& moved = stages.emplace_back(Stage{point, 8}).point;
      for (const auto& [index, is_upper] : directions)
        move_variable(space_.get_axes()[index], is_upper, magnitude, moved.variables[index]);
    }
    return stages;
  }

  [[nodiscard]] Point apply_choice(Point point, Choice choice) const {
    for (std::size_t k = 0; k < choices_.size(); ++k) {
      const Axis& axis = space_.get_axes()[choices_[k]];
      // A choice that follows the moved variable may depend on it, so it may be as extreme as any.
      const double coordinate = choices_[k] < moved_index_ ? choice.coordinate : max_coordinate;
      Coordinates& chosen = point.variables[choices_[k]];
      chosen = make_extreme(axis, ((choice.corner >> k) & 1U) != 0, get_magnitude(coordinate));
      if (axis.kind == Kind::reward)
        chosen.entries = std::vector(axis.get_entry_count(point), chosen.entries[0]);
    }
    return point;
  }

  /// The first lane of the last batch whose choice does not clearly fail.
  std::optional<std::size_t> find_first_success(std::span<const TrialResult> readings) {
    for (std::size_t lane = 0; lane < readings.size(); ++lane) {
      const TrialResult& trial_result = readings[lane];
      const auto is_violated = [&](NodeId goal) {
        const batch::Margins& margins = batch_evaluator_.get_executor().evaluate_formula(goal);
        return margins.margin[lane] <= 0 &&
               margins.uncertainty[lane] == batch::uncertainty_level::none;
      };
      // A choice that rounds to an end of its range is `may_fail` however clear the violation is.
      const bool is_failure = trial_result.kind == TrialResult::Kind::fails ||
                              (trial_result.kind == TrialResult::Kind::may_fail &&
                               std::ranges::any_of(exact_evaluator_.get_goals(), is_violated)) ||
                              (trial_result.kind == TrialResult::Kind::rejected &&
                               space_.constrains_existential(trial_result.hypothesis));
      if (!is_failure) return lane;
    }
    return std::nullopt;
  }

  /// Searches a grid from `lower` up, and refines it. Empty if doubles cannot evaluate the stage.
  std::optional<Choice> find_least_choice(const Stage& stage, double lower) {
    const std::size_t corner_count = std::size_t{1} << choices_.size();
    const std::size_t interval_count = lane_count / corner_count - 1;
    Choice min_value;
    std::vector<Point> points(lane_count);
    for (double upper = max_coordinate; upper - lower > coordinate_resolution;) {
      const double step = (upper - lower) / static_cast<double>(interval_count);
      const auto get_choice = [&](std::size_t lane) {
        const std::size_t grid_index = lane / corner_count;
        return Choice{lower + step * static_cast<double>(grid_index), lane % corner_count};
      };
      for (std::size_t lane = 0; lane < lane_count; ++lane)
        points[lane] = apply_choice(stage.point, get_choice(lane));
      budget_.charge_steps(20'000);
      const auto readings = batch_evaluator_.evaluate_batch(points, stage.horizon);
      if (std::ranges::none_of(readings, [](const TrialResult& trial_result) {
            return trial_result.kind == TrialResult::Kind::holds ||
                   trial_result.kind == TrialResult::Kind::fails ||
                   trial_result.kind == TrialResult::Kind::may_hold;
          }))
        return std::nullopt;
      const auto lane = find_first_success(readings);
      if (!lane) break;
      min_value = get_choice(*lane);
      upper = min_value.coordinate;
      lower = std::max(lower, upper - step);
    }
    return min_value;
  }

  bool accepts_extreme_choice(const Stage& stage) {
    const std::size_t corner_count = std::size_t{1} << choices_.size();
    std::vector<Point> points;
    points.reserve(corner_count);
    for (std::size_t corner = 0; corner < corner_count; ++corner)
      points.push_back(apply_choice(stage.point, {max_coordinate, corner}));
    return find_first_success(batch_evaluator_.evaluate_batch(points, stage.horizon)).has_value();
  }

  bool diverges(const std::vector<Stage>& stages) {
    std::vector<Choice> min_value;
    const Stage* last_stage = nullptr;
    for (const Stage& stage : stages) {
      const auto choice =
          find_least_choice(stage, min_value.empty() ? 0 : min_value.back().coordinate);
      if (!choice) continue;
      if (std::isinf(choice->coordinate)) {
        // The grid can miss a choice that must lie in a narrow interval, but not an extreme one.
        return last_stage != nullptr && accepts_extreme_choice(*last_stage) &&
               fails_in_reference(stage, min_value.back());
      }
      min_value.push_back(*choice);
      last_stage = &stage;
    }
    if (min_value.size() < min_stage_count) return false;
    const auto [first, second, third] =
        std::array{min_value.end()[-3], min_value.end()[-2], min_value.back()};
    const double increment = get_magnitude(third.coordinate) - get_magnitude(second.coordinate);
    const double earlier = get_magnitude(second.coordinate) - get_magnitude(first.coordinate);
    return third.coordinate - second.coordinate > 8 * coordinate_resolution &&
           increment >= min_increment_ratio * earlier &&
           fails_in_reference(*last_stage,
                              {(second.coordinate + third.coordinate) / 2, second.corner});
  }

  /// False if the reference interpreter overrules doubles, as it can after an underflow.
  bool fails_in_reference(const Stage& stage, Choice choice) {
    const Point point = apply_choice(stage.point, choice);
    const long round = batch_evaluator_.evaluate_batch({&point, 1}, stage.horizon)[0].round;
    Budget budget(max_confirmation_steps, budget_.get_deadline());
    const auto instance = make_exact_instance(space_, point, budget);
    return !instance ||
           !exact_evaluator_
                .evaluate_exactly(*instance, {std::min(stage.horizon, 2 * round + 16)}, budget)
                .is_pass();
  }

  Claim claim_;
  Space space_;
  ExactEvaluator exact_evaluator_;
  Budget budget_;
  BatchEvaluator batch_evaluator_;
  /// The indices of the numeric `exists` variables.
  std::vector<std::size_t> choices_;
  /// The choices before this variable must not depend on the stage.
  std::size_t moved_index_ = claim_.variables.size();
  bool is_complete_ = true;
  std::optional<Point> diverging_point_;
};

/// Appends to `bodies` each part of `formula` that is a `forall t` without a loop's rounds, and
/// declares its `t` as the last variable. Such a body can be evaluated at round 1e48 directly.
void declare_rounds(Claim& claim, NodeId formula, std::vector<bool>& visited,
                    std::vector<NodeId>& bodies) {
  if (visited[formula]) return;
  visited[formula] = true;
  const Graph& graph = claim.graph;
  const Node& node = graph[formula];
  if (node.op == Op::conjunction) {
    for (const NodeId part : node.args) declare_rounds(claim, part, visited, bodies);
  }
  if (node.op != Op::forall_round || contains_op(graph, formula, {Op::round})) return;
  const auto round = std::ranges::find_if(graph.nodes, [&](const Node& other) {
    return other.op == Op::variable && other.slot == node.slot;
  });
  claim.variables.push_back({graph.slot_names[node.slot], Kind::integer, node.slot,
                             static_cast<NodeId>(round - graph.nodes.begin())});
  bodies.push_back(node.args[0]);
}

}  // namespace

Divergence find_diverging_choice(const Claim& claim, const std::vector<NodeId>& goals,
                                 Random random, Budget::Clock::time_point deadline) {
  try {
    DivergenceTest test(claim, goals, deadline);
    Divergence result = test.test_all_directions(random);
    result.instance = test.describe_instance(claim.variables.size());
    Claim with_rounds = claim;
    std::vector<bool> visited(claim.graph.nodes.size());
    std::vector<NodeId> bodies;
    for (const NodeId goal : goals) declare_rounds(with_rounds, goal, visited, bodies);
    if (result.reason.empty() && !bodies.empty()) {
      DivergenceTest round_test(with_rounds, bodies, deadline);
      result.reason = round_test.test_far_rounds(claim.variables.size(), random);
      result.instance = round_test.describe_instance(claim.variables.size());
    }
    return result;
  } catch (const OutOfBudget&) {
    return {.is_complete = false};
  }
}

}  // namespace trilemma::search
