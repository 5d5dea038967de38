#include "properties/search/fixed_points.hpp"

#include <algorithm>
#include <cmath>

#include "certificates/rules/loop/linear_algebra.hpp"
#include "certificates/rules/loop/recurrence.hpp"
#include "core/exact/distribution.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/kernels/arb_weights.hpp"
#include "core/language/system.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/numbers.hpp"
#include "properties/sampling/sampler.hpp"

namespace trilemma::search {
namespace {

constexpr int fixed_point_trial_count = 24;
constexpr int max_fixed_point_iterations = 12;
constexpr double difference_step = 1e-8;
/// Exact periodic rounds are cheap, so a late round costs little.
constexpr long fixed_point_horizon = 512;
constexpr std::int64_t fixed_point_search_steps = 150'000'000;

Real to_inexact(double x) { return Real(Interval::from_bounds(x, x)); }

/// Newton's method for the start of `recurrence`, which is `variable`. The coordinates of a
/// distribution are the logarithms of its positive masses, so that no iterate leaves its support.
class FixedPointSolver {
 public:
  FixedPointSolver(const Recurrence& recurrence, const Variable& variable, int period)
      : recurrence_(recurrence), variable_(variable), period_(period) {}

  /// The entries of a periodic point near `start`, or none.
  std::optional<std::vector<double>> solve_from(const std::vector<double>& start) {
    entries_ = start;
    std::vector<double> point;
    for (std::size_t x = 0; x < start.size(); ++x) {
      if (is_distribution() && start[x] == 0) continue;
      indices_.push_back(x);
      point.push_back(is_distribution() ? std::log(start[x]) : start[x]);
    }
    for (int iteration = 0; iteration < max_fixed_point_iterations; ++iteration) {
      const double step_size = apply_newton_step(point);
      if (!(step_size < (is_distribution() ? 8 : 1e6))) break;
      if (step_size < 1e-12) return entries_;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool is_distribution() const { return variable_.kind == Kind::dist; }

  /// The coordinates one period after `point`. It also stores the entries of `point`.
  Function compute_image(const std::vector<double>& point) {
    for (std::size_t i = 0; i < point.size(); ++i)
      entries_[indices_[i]] = is_distribution() ? std::exp(point[i]) : point[i];
    Function round;
    for (const double entry : entries_) round.push_back(to_inexact(entry));
    if (is_distribution()) round = normalize(round);
    recurrence_.get_interpreter().bind_slot(
        variable_.slot, get_type(variable_.kind) == Type::number ? Value(round[0]) : round);
    for (int k = 0; k < period_; ++k) round = recurrence_.apply_step(round);
    Function image;
    for (const std::size_t x : indices_)
      image.push_back(is_distribution() ? log(round[x]) : round[x]);
    return image;
  }

  /// Returns the size of the step, which is infinite if it does not exist.
  double apply_newton_step(std::vector<double>& point) {
    std::vector<Function> shifted_images;
    for (std::size_t j = 0; j < point.size(); ++j) {
      std::vector<double> shifted = point;
      shifted[j] += difference_step;
      shifted_images.push_back(compute_image(shifted));
    }
    const Function image = compute_image(point);
    RealMatrix jacobian(point.size());
    Function residual;
    for (std::size_t i = 0; i < point.size(); ++i) {
      for (const Function& shifted : shifted_images)
        jacobian[i].push_back((shifted[i] - image[i]) / to_inexact(difference_step));
      residual.push_back(image[i] - to_inexact(point[i]));
    }
    const Function step =
        solve_fixed_point(jacobian, residual, recurrence_.get_interpreter().get_budget());
    double step_size = 0;
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (!std::isfinite(step[i].to_double())) return HUGE_VAL;
      point[i] += step[i].to_double();
      step_size = std::max(step_size, std::abs(step[i].to_double()));
    }
    return step_size;
  }

  const Recurrence& recurrence_;
  const Variable& variable_;
  int period_;
  std::vector<double> entries_;
  /// The entry of each coordinate.
  std::vector<std::size_t> indices_;
};

/// Replaces each of `entries` by a simple fraction. Returns false if one is not close to any.
bool round_to_fractions(std::vector<double>& entries) {
  for (double& entry : entries) {
    if (std::abs(entry) < 1e-11) entry = 0;
    if (entry == 0) continue;
    const std::vector<SmallFraction> fractions = compute_convergents(entry);
    const auto match = std::ranges::find_if(fractions, [&](const SmallFraction& fraction) {
      return fraction.denominator < 1e5 && std::abs(fraction.to_double() - entry) < 3e-12;
    });
    if (match == fractions.end()) return false;
    entry = match->to_double();
  }
  return true;
}

/// The index of the free variable at which `recurrence` starts, if it advances alone.
std::optional<std::size_t> find_start_variable(const Space& space, const NamedNode& recurrence) {
  const Claim& claim = space.get_claim();
  const Node& node = claim.graph[recurrence.node];
  if (node.op != Op::loop && SystemView(claim.graph, node.args[0]).get_size() > 1)
    return std::nullopt;
  const NodeId start =
      node.op == Op::loop ? node.args[0] : SystemView(claim.graph, node.args[0]).get_start(0);
  for (std::size_t i = 0; i < claim.variables.size(); ++i) {
    const Axis& axis = space.get_axes()[i];
    if (claim.variables[i].node == start && !axis.definition && !axis.is_integer()) return i;
  }
  return std::nullopt;
}

/// `point` with its variable `index` at a rational periodic point of `loop`, if one is found.
std::optional<Point> move_to_periodic_point(const Space& space, Point point, NodeId loop,
                                            std::size_t index, int period, Random& random,
                                            Budget& budget) {
  const Claim& claim = space.get_claim();
  const auto instance = make_exact_instance(space, point, budget);
  if (!instance) return std::nullopt;
  Interpreter interpreter(
      claim.graph, {instance->states, {}, 0, prepare_arb_weights, instance->index_sizes}, budget);
  bind_instance(interpreter, claim, *instance);
  const auto recurrence = Recurrence::from_node(interpreter, loop);
  if (!recurrence || !recurrence->is_autonomous()) return std::nullopt;
  std::vector<double> start;
  for (const Real& entry : recurrence->evaluate_round(0))
    start.push_back(entry.to_double() * (0.8 + 0.4 * random.draw_uniform()));
  if (!std::ranges::all_of(start, [](double entry) { return std::abs(entry) < 1e6; }))
    return std::nullopt;
  auto entries = FixedPointSolver(*recurrence, claim.variables[index], period).solve_from(start);
  if (!entries || !round_to_fractions(*entries)) return std::nullopt;
  point.variables[index] = {Placement::value, std::move(*entries)};
  return point;
}

/// Sampling already reaches each point mass.
bool is_point_mass(const Variable& variable, const Coordinates& coordinates) {
  return variable.kind == Kind::dist && std::ranges::count(coordinates.entries, 1.0) > 0;
}

}  // namespace

std::optional<Failure> find_periodic_failure(const Space& space,
                                             const ExactEvaluator& exact_evaluator,
                                             std::size_t show, Random random,
                                             Budget::Clock::time_point deadline) try {
  const Claim& claim = space.get_claim();
  const std::vector<bool> is_reachable =
      find_reachable_nodes(claim.graph, exact_evaluator.get_goals());
  Budget budget(fixed_point_search_steps, deadline);
  Sampler sampler(space);
  std::vector<Point> tested_points;
  for (int trial = 0; trial < fixed_point_trial_count; ++trial) {
    for (const NamedNode& loop : list_recurrences(claim)) {
      const auto index = find_start_variable(space, loop);
      if (!index || !is_reachable[loop.node]) continue;
      Point sample;
      const SamplingProfile profile = draw_sampling_profile(space, 0, random);
      sampler.draw_point(profile, Shape{random.next_uint64()}, random, sample);
      const auto point = move_to_periodic_point(space, sample, loop.node, *index,
                                                trial % 3 == 2 ? 2 : 1, random, budget);
      if (!point || std::ranges::count(tested_points, *point) > 0 ||
          is_point_mass(claim.variables[*index], point->variables[*index]))
        continue;
      tested_points.push_back(*point);
      Candidate candidate{.point = *point, .horizon = fixed_point_horizon};
      candidate.trial_result.round = fixed_point_horizon;
      if (auto failure = confirm_refutation(space, exact_evaluator, show, candidate, budget))
        return failure;
    }
  }
  return std::nullopt;
} catch (const OutOfBudget&) {
  return std::nullopt;
}

}  // namespace trilemma::search
