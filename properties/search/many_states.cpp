#include "properties/search/many_states.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <set>

#include "core/language/limits.hpp"
#include "properties/sampling/exact_point.hpp"

namespace trilemma::search {
namespace {

using Growth = Replication::Growth;

constexpr long replicated_horizon = 4;
/// Every replication is optimised at this count, and the best ones are followed to higher counts.
constexpr int initial_state_count = 32;
constexpr std::size_t followed_count = 3;
/// Higher counts than this are tried only while the margin decreases or no comparison is reached.
constexpr int unconditional_state_count = 512;
/// A batch takes 1 kB for each state of each function or set.
constexpr int max_batch_entries = 300'000;
constexpr std::int64_t confirmation_steps_per_state = 2'000'000;

/// A guard on the number of states is often met only at or just above a literal of the claim.
std::set<int> list_state_counts(const Space& space) {
  const StateCountRange& range = space.get_state_range();
  const int max_count = std::min(range.max_count.value_or(limits::max_claim_states),
                                 std::max(range.min_count, get_max_batch_states(space)));
  std::set<int> counts;
  for (int count = initial_state_count; count < 4 * max_count; count *= 4)
    counts.insert(std::clamp(count, range.min_count, max_count));
  const Graph& graph = space.get_claim().graph;
  const auto counts_states = [](const Node& node) { return node.op == Op::indicator; };
  if (std::ranges::none_of(graph.nodes, counts_states)) return counts;
  for (const Node& node : graph.nodes) {
    const double value = node.op == Op::literal ? std::strtod(node.text.c_str(), nullptr) : 0;
    if (value > std::max(initial_state_count, range.min_count) && value < max_count &&
        value == std::floor(value))
      counts.insert({static_cast<int>(value), static_cast<int>(value) + 1});
  }
  return counts;
}

class ReplicatedSearch {
 public:
  explicit ReplicatedSearch(ExtendedContext& context)
      : context_(context),
        space_(context.space),
        evaluator_(space_, context.exact_evaluator.get_goals(), context.budget) {}

  void run_search(const std::vector<Replication>& replications) {
    for (const Replication& replication : replications) {
      Family family{replication};
      sample_classes(family, initial_state_count, 3);
      if (family.best.objective >= 0) sample_classes(family, initial_state_count, 0);
      optimise_classes(family, initial_state_count, 12);
      families_.push_back(std::move(family));
    }
    double previous_objective = HUGE_VAL;
    for (const int states : list_state_counts(space_)) {
      // Of two failures, the earlier has the simpler replication.
      std::ranges::stable_sort(
          families_, {}, [](const Family& family) { return std::max(family.best.objective, 0.0); });
      if (states > initial_state_count)
        families_.resize(std::min(families_.size(), states > 4000 ? 1 : followed_count));
      double objective = HUGE_VAL;
      for (Family& family : families_) {
        evaluate_at_count(family, states);
        if (family.best.objective < 0) return confirm_at_least_count(family, states);
        objective = std::min(objective, family.best.objective);
      }
      const bool is_decreasing =
          objective < previous_objective - 0.01 * std::min(objective, 1 - objective);
      if (states >= unconditional_state_count && !is_decreasing && objective < 1) return;
      previous_objective = objective;
      passed_state_count_ = states;
    }
  }

 private:
  struct Family {
    Replication replication;
    /// Its states are the classes.
    ScoredPoint best;
  };

  BatchObjective make_objective(const Replication& replication, int states) {
    return [this, &replication, states](std::span<const Point> classes) {
      return compute_objectives(evaluator_.evaluate_batch(
          replication.expand_points(space_, classes, states, context_.budget), replicated_horizon));
    };
  }

  void perturb_masses(Point& point) const {
    const double noise = context_.random.draw_log_uniform(-4, 0);
    for (const EntryIndex index : list_numeric_entries(space_, point)) {
      if (space_.get_axes()[index.variable].kind == Kind::dist)
        index.get_entry(point) *= std::exp(noise * context_.random.draw_approximate_normal());
    }
  }

  /// Evaluates the best point of `family` together with new ones.
  void sample_classes(Family& family, int states, int height) {
    const auto class_count = static_cast<int>(family.replication.growths.size());
    std::vector<Point> classes = draw_batch_points(
        space_, make_moderate_profile(class_count, height), context_.random, context_.budget);
    // The best point is often on the boundary of a hypothesis, which moves with the state count.
    for (std::size_t lane = lane_count / 2; lane < lane_count && family.best.objective < HUGE_VAL;
         ++lane) {
      classes[lane] = family.best.point;
      if (lane > lane_count / 2) perturb_masses(classes[lane]);
    }
    // Small numbers with equal weights come first, since they give the simplest witness.
    for (std::size_t i = 0; i < space_.get_axes().size() && height > 0; ++i) {
      if (space_.get_axes()[i].kind == Kind::dist)
        std::ranges::fill(classes[0].variables[i].entries, 1);
    }
    const std::vector<double> objectives = make_objective(family.replication, states)(classes);
    const auto best = std::ranges::min_element(
        objectives, {}, [](double objective) { return std::max(objective, 0.0); });
    family.best = {classes[static_cast<std::size_t>(best - objectives.begin())], *best};
  }

  void optimise_classes(Family& family, int states, int max_generations) {
    family.best =
        minimise_objective(space_, family.best, make_objective(family.replication, states),
                           {max_generations, states > initial_state_count ? 0.5 : 1},
                           context_.random, context_.budget);
  }

  void evaluate_at_count(Family& family, int states) {
    const double previous_objective = family.best.objective;
    const std::int64_t steps_before = context_.budget.get_charged_steps();
    sample_classes(family, states, 3);
    const std::int64_t batch_steps = context_.budget.get_charged_steps() - steps_before;
    if (states > initial_state_count && family.best.objective < 1 &&
        family.best.objective != previous_objective) {
      optimise_classes(
          family, states,
          static_cast<int>(std::min<std::int64_t>(8, context_.steps / 24 / batch_steps)));
    }
  }

  [[nodiscard]] bool passes_exactly(const Candidate& candidate) const {
    Budget budget(confirmation_steps_per_state * (100 + candidate.point.states),
                  context_.budget.get_deadline());
    const auto instance = make_exact_instance(space_, candidate.point, budget);
    return instance &&
           context_.exact_evaluator.evaluate_exactly(*instance, {candidate.horizon}, budget)
               .is_pass();
  }

  /// Bisects the state count, since the shrinker would take one evaluation for each of its steps.
  void confirm_at_least_count(const Family& family, int states) {
    Budget budget(context_.steps, context_.budget.get_deadline());
    BatchEvaluator evaluator(space_, context_.exact_evaluator.get_goals(), budget);
    const auto evaluate_candidate = [&](int count) {
      const Point point = family.replication.expand_point(space_, family.best.point, count);
      return Candidate{point, evaluator.evaluate_batch({&point, 1}, replicated_horizon)[0],
                       replicated_horizon};
    };
    const Candidate original = evaluate_candidate(states);
    Candidate candidate = original;
    try {
      for (int low = std::max(passed_state_count_, space_.get_state_range().min_count - 1);
           candidate.point.states - low > 1;) {
        Candidate middle = evaluate_candidate((low + candidate.point.states) / 2);
        if (middle.trial_result.kind == TrialResult::Kind::fails) {
          candidate = std::move(middle);
        } else {
          low = middle.point.states;
        }
      }
    } catch (const OutOfBudget&) {
      // Keep the least failing count so far.
    }
    context_.confirm_candidate(candidate,
                               confirmation_steps_per_state * (100 + candidate.point.states));
    // At the least count, the violation may be only a rounding error.
    if (context_.result.refutation || passes_exactly(original)) return;
    if (states > candidate.point.states)
      context_.confirm_candidate(original, confirmation_steps_per_state * (100 + states));
    if (!context_.result.refutation) {
      context_.record_uncertified_failure(
          fmt::format("it seems to fail with {} states, but that could not be confirmed",
                      candidate.point.states),
          candidate.point);
    }
  }

  ExtendedContext& context_;
  const Space& space_;
  BatchEvaluator evaluator_;
  std::vector<Family> families_;
  /// Every replication has at most three classes.
  int passed_state_count_ = 3;
};

}  // namespace

Point Replication::expand_point(const Space& space, const Point& classes, int states) const {
  std::vector<int> multiplicities;
  multiplicities.reserve(growths.size());
  for (const Growth growth : growths)
    multiplicities.push_back(growth == Growth::square_root ? static_cast<int>(std::sqrt(states))
                                                           : 1);
  int remaining_states = states - std::accumulate(multiplicities.begin(), multiplicities.end(), 0);
  auto linear_count = static_cast<int>(std::ranges::count(growths, Growth::linear));
  for (std::size_t k = 0; k < growths.size(); ++k) {
    if (growths[k] != Growth::linear) continue;
    const int share = remaining_states / linear_count--;
    multiplicities[k] += share;
    remaining_states -= share;
  }
  Point point = classes;
  point.states = states;
  for (std::size_t i = 0; i < point.variables.size(); ++i) {
    const Axis& axis = space.get_axes()[i];
    const std::vector<double>& values = classes.variables[i].entries;
    std::vector<double>& entries = point.variables[i].entries;
    if (axis.is_scalar() || (axis.domain != 0 && !axis.is_family)) continue;
    if (axis.kind == Kind::state) {
      entries[0] = std::accumulate(multiplicities.begin(),
                                   multiplicities.begin() + static_cast<long>(values[0]), 0);
      continue;
    }
    entries.clear();
    for (std::size_t k = 0; k < values.size(); ++k) {
      // A family has the entries of its members one after another.
      const int multiplicity = multiplicities[k % multiplicities.size()];
      entries.insert(
          entries.end(), static_cast<std::size_t>(multiplicity),
          axis.kind == Kind::dist && divides_weights ? values[k] / multiplicity : values[k]);
    }
  }
  return point;
}

std::vector<Point> Replication::expand_points(const Space& space, std::span<const Point> classes,
                                              int states, Budget& budget) const {
  budget.charge_steps(static_cast<double>(classes.size() * space.get_axes().size()) *
                      (100 + states));
  std::vector<Point> points;
  points.reserve(classes.size());
  for (const Point& point : classes) points.push_back(expand_point(space, point, states));
  return points;
}

std::vector<Replication> list_replications(const Space& space) {
  const Claim& claim = space.get_claim();
  const bool has_list = std::ranges::count(claim.graph.nodes, Op::list, &Node::op) > 0;
  const auto has_many_maximisers = [](const Axis& axis) { return axis.maximiser_count > 2; };
  if (has_list || space.has_samples() || claim.is_closed() ||
      claim.states.max_count.value_or(initial_state_count) < initial_state_count ||
      std::ranges::any_of(space.get_axes(), has_many_maximisers))
    return {};
  using enum Replication::Growth;
  std::vector<Replication> replications{{{linear, linear}},
                                        {{single, linear}},
                                        {{single, linear}, true},
                                        {{square_root, linear}, true},
                                        {{single, single, linear}, true},
                                        {{single, linear, linear}, true}};
  // The sampler needs three states for the regime `partial`.
  std::erase_if(replications, [&](const Replication& replication) {
    return replication.growths.size() < 3 && std::ranges::any_of(
                                                 space.get_axes(),
                                                 [](const Axis& axis) {
                                                   return axis.regime &&
                                                          axis.regime->second == Regime::partial;
                                                 });
  });
  return replications;
}

int get_max_batch_states(const Space& space) {
  const auto function_count =
      std::ranges::count_if(space.get_claim().graph.nodes, [](const Node& node) {
        return node.type == Type::function || node.type == Type::set || node.type == Type::family;
      });
  return max_batch_entries / static_cast<int>(function_count + 2);
}

void search_many_states(ExtendedContext& context) {
  const std::vector<Replication> replications = list_replications(context.space);
  if (!replications.empty()) ReplicatedSearch(context).run_search(replications);
}

}  // namespace trilemma::search
