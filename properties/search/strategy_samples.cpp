#include "properties/search/strategy_samples.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "certificates/check/witness_formula.hpp"
#include "properties/sampling/exact_point.hpp"
#include "properties/sampling/sampler.hpp"
#include "properties/search/shrink_steps.hpp"
#include "properties/search/work_unit.hpp"

namespace trilemma::search {
namespace {

/// For each state count: the distinct values that are decoded, and those that are kept.
constexpr std::size_t max_decoded_count = 48;
constexpr std::size_t max_kept_count = 20;
constexpr int small_number_batch_count = 4;
/// Batches with larger numbers follow only while no point meets the hypotheses.
constexpr int max_sample_batch_count = 24;
/// The state counts with samples that are used, and how far above the minimum they are searched.
constexpr int used_state_count_limit = 3;
constexpr int max_extra_state_count = 8;
/// A sampling unit with small numbers, two at every scale, and two runs of the optimiser.
constexpr std::array counterexample_unit_indices{0L, 25L, 26L, 24L, 40L};

using VariableFilter = std::function<bool(std::size_t)>;

/// `claim` with only universal variables, of which those in `instance` and `values` are pinned.
Claim pin_witness(Claim claim, const InstanceProof& instance, Witness values) {
  claim = remove_hints(std::move(claim));
  pin_sizes(instance, claim);
  for (Variable& variable : claim.variables) variable.existential = false;
  values.insert(values.end(), instance.witness.begin(), instance.witness.end());
  const auto formulas = lower_witness_formulas(claim, instance, values);
  for (std::size_t i = 0; i < formulas.size(); ++i) {
    if (!formulas[i]) continue;
    claim.variables[i].pinned = formulas[i];
    claim.pinned_order.insert(claim.pinned_order.begin(), i);
  }
  return claim;
}

/// Removes from `target` the hypotheses that depend on a variable of `claim` that meets `filter`.
void remove_hypotheses(const Claim& claim, const VariableFilter& filter, Claim& target) {
  std::erase_if(target.hypotheses, [&](const Statement& hypothesis) {
    for (std::size_t i = 0; i < claim.variables.size(); ++i) {
      const Variable& variable = claim.variables[i];
      if (!variable.pinned && filter(i) && claim.depends_on(hypothesis.formula, variable))
        return true;
    }
    return false;
  });
}

std::optional<InstanceProof> decode_variables(const Space& space, const Point& point,
                                              const VariableFilter& filter, Budget& budget) {
  const Claim& claim = space.get_claim();
  const auto instance = make_exact_instance(space, point, budget);
  if (!instance) return std::nullopt;
  InstanceProof result{.states = point.states,
                       .witness = make_witness_literals(claim, *instance),
                       .index_sizes = point.index_sizes};
  std::erase_if(result.witness, [&](const WitnessValue& value) {
    return !filter(
        static_cast<std::size_t>(claim.find_variable(value.name) - claim.variables.data()));
  });
  return result;
}

/// The simplest of `samples`, alternating with the others in their random order.
std::vector<InstanceProof> select_samples(std::vector<InstanceProof> samples) {
  std::vector<InstanceProof> selected;
  while (!samples.empty() && selected.size() < max_kept_count) {
    const auto next = selected.size() % 2 == 1
                          ? samples.begin()
                          : std::ranges::min_element(samples, {}, [](const InstanceProof& sample) {
                              return measure_witness(sample.witness);
                            });
    selected.push_back(std::move(*next));
    samples.erase(next);
  }
  return selected;
}

/// Distinct values of the variables that meet `filter`.
std::vector<InstanceProof> draw_distinct_values(const Space& space, const InstanceProof& sizes,
                                                const VariableFilter& filter, Random& random,
                                                Budget& budget) {
  Sampler sampler(space);
  BatchEvaluator batch_evaluator(space, {}, budget);
  std::vector<Point> points(lane_count);
  std::vector<Point> projections;
  std::vector<InstanceProof> samples;
  std::set<std::string> keys;
  for (int batch = 0; batch < (samples.empty() ? max_sample_batch_count : small_number_batch_count);
       ++batch) {
    const int states = sizes.states;
    SamplingProfile profile =
        batch < small_number_batch_count
            ? SamplingProfile{.states = states, .height = 2 + batch, .pool_range = 3}
            : draw_sampling_profile({states, states}, 1, random);
    profile.index_sizes = sizes.index_sizes;
    budget.charge_steps(50'000);
    for (Point& point : points) sampler.draw_point(profile, {random.next_uint64()}, random, point);
    const auto trial_results = batch_evaluator.evaluate_batch(points, 4);
    for (std::size_t lane = 0; lane < lane_count && samples.size() < max_decoded_count; ++lane) {
      Point projection = points[lane];
      for (std::size_t i = 0; i < projection.variables.size(); ++i) {
        if (!filter(i)) projection.variables[i] = {};
      }
      if (trial_results[lane].kind == TrialResult::Kind::rejected ||
          std::ranges::count(projections, projection) > 0)
        continue;
      auto sample = decode_variables(space, points[lane], filter, budget);
      if (!sample) continue;
      projections.push_back(std::move(projection));
      if (keys.insert(make_witness_key(sample->witness)).second)
        samples.push_back(std::move(*sample));
    }
  }
  return select_samples(std::move(samples));
}

/// The least sizes, and those with each index set larger by 1 and by 2.
std::vector<IndexSizes> list_small_index_sizes(const Claim& claim) {
  std::vector<IndexSizes> result{claim.get_min_index_sizes()};
  for (int step = 0; step < 2; ++step) {
    IndexSizes sizes = result.back();
    for (std::size_t i = 0; i < sizes.size(); ++i)
      sizes[i] += claim.index_sets[i].sizes.contains_count(sizes[i] + 1) ? 1 : 0;
    if (sizes != result.back()) result.push_back(std::move(sizes));
  }
  return result;
}

VariableFilter make_later_filter(const StrategyTask& task) {
  return [indices = task.list_later_universals()](std::size_t i) {
    return std::ranges::count(indices, i) > 0;
  };
}

}  // namespace

std::vector<InstanceProof> draw_outer_instances(const Claim& claim, Random random, Budget& budget) {
  const std::size_t first_existential = find_first_existential(claim);
  Claim relaxed = remove_hints(claim);
  remove_hypotheses(claim, [&](std::size_t i) { return i >= first_existential; }, relaxed);
  const Space space(relaxed);
  // The hypotheses on later variables may need more states.
  const StateCountRange range = Space(claim).get_state_range();
  std::vector<InstanceProof> instances;
  int used_count = 0;
  for (int states = range.min_count;
       used_count < used_state_count_limit && states <= range.min_count + max_extra_state_count &&
       range.contains_count(states);
       ++states) {
    const std::size_t earlier_count = instances.size();
    for (const IndexSizes& index_sizes : list_small_index_sizes(claim)) {
      std::ranges::move(draw_distinct_values(
                            space, {.states = states, .index_sizes = index_sizes},
                            [&](std::size_t i) { return i < first_existential; }, random, budget),
                        std::back_inserter(instances));
    }
    used_count += instances.size() > earlier_count ? 1 : 0;
  }
  return instances;
}

std::vector<Witness> draw_later_values(const StrategyTask& task, Random random, Budget& budget) {
  if (task.list_later_universals().empty()) return {{}};
  Claim relaxed = pin_witness(task.claim, task.instance, {});
  remove_hypotheses(
      task.claim, [&](std::size_t i) { return task.claim.variables[i].existential; }, relaxed);
  std::vector<Witness> values;
  for (InstanceProof& sample :
       draw_distinct_values(Space(relaxed), task.instance, make_later_filter(task), random, budget))
    values.push_back(std::move(sample.witness));
  return values;
}

std::optional<StrategyCase> find_constant_counterexample(const StrategyTask& task,
                                                         const Witness& choice, Random random,
                                                         Budget& budget) {
  const Claim pinned = pin_witness(task.claim, task.instance, choice);
  const Space space(pinned);
  const std::vector<NodeId> goals = task.list_goals();
  for (const long index : counterexample_unit_indices) {
    const WorkUnitResult result =
        run_work_unit(space, goals,
                      {random.fork_stream(static_cast<std::uint64_t>(index)), index,
                       WorkUnit::get_planned_trials(index)},
                      budget.get_deadline());
    budget.charge_steps(static_cast<double>(result.steps));
    const auto& failures = result.candidates[static_cast<std::size_t>(TrialResult::Kind::fails)];
    if (failures.empty()) continue;
    const long horizon = failures[0].horizon;
    BatchEvaluator batch_evaluator(space, goals, budget);
    for (EvaluatedPoint& start :
         evaluate_points(space, batch_evaluator, {failures[0].point}, horizon, false)) {
      const EvaluatedPoint simplest =
          shrink_in_doubles(space, batch_evaluator, std::move(start), horizon, budget);
      if (auto values = decode_variables(space, simplest.point, make_later_filter(task), budget))
        return StrategyCase{std::move(values->witness), simplest.trial_result.round};
    }
  }
  return std::nullopt;
}

}  // namespace trilemma::search
