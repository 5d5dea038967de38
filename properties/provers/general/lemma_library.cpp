#include "properties/provers/general/lemma_library.hpp"

#include <algorithm>
#include <cstdint>
#include <iterator>

#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

constexpr std::size_t max_instance_count = 64;
/// So that a lemma with many matches does not displace the others.
constexpr std::size_t max_pattern_instance_count = 8;
/// For the matches of one pattern.
constexpr std::int64_t max_substitution_steps = 600'000;
/// An instance may add one more sum than it shares with the goal.
constexpr int min_overlap = -1;

void keep_best_instances(std::vector<LemmaInstance>& instances, std::size_t max_count) {
  std::ranges::stable_sort(instances, std::greater(), &LemmaInstance::overlap);
  instances.resize(std::min(instances.size(), max_count));
}

std::vector<LemmaInstance> list_pattern_instances(const LemmaPattern& pattern,
                                                  const std::vector<Ref>& goal_sums,
                                                  const LemmaCandidates& candidates) {
  std::vector<LemmaInstance> instances;
  std::vector<std::vector<Ref>> matches = match_lemma_pattern(pattern, goal_sums, candidates);
  const Budget& budget = TermStore::get_current().get_budget();
  const std::int64_t step_limit = budget.get_charged_steps() + max_substitution_steps;
  for (std::vector<Ref>& values : matches) {
    if (budget.get_charged_steps() > step_limit) break;
    const Ref conclusion = pattern.substitute_values(pattern.conclusion, values);
    if (!is_inequality(conclusion)) continue;
    const std::vector<Ref> sums = list_closed_sums(conclusion);
    const auto shared_count =
        std::ranges::count_if(sums, [&](Ref sum) { return contains(goal_sums, sum); });
    const auto overlap = static_cast<int>(2 * shared_count - std::ssize(sums));
    if (shared_count > 0 && overlap >= min_overlap)
      instances.push_back({&pattern, std::move(values), conclusion, overlap});
  }
  keep_best_instances(instances, max_pattern_instance_count);
  return instances;
}

}  // namespace

std::vector<Ref> LemmaInstance::list_conditions() const {
  std::vector<Ref> conditions;
  conditions.reserve(values.size() + pattern->hypotheses.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    conditions.push_back(make_range_condition(pattern->variables[i], values[i]));
  for (const Ref hypothesis : pattern->hypotheses)
    conditions.push_back(pattern->substitute_values(hypothesis, values));
  return conditions;
}

const std::vector<LemmaInstance>& LemmaLibrary::find_instances(Ref goal) {
  const std::vector<Ref> sums = list_closed_sums(goal);
  std::vector<Ref> key = sums;
  // A pointwise subgoal has the instances of its parent, since no candidate has a fresh state.
  std::ranges::copy_if(list_free_variables(goal), std::back_inserter(key),
                       [](Ref variable) { return variable->sort != Sort::state; });
  if (const auto match = instances_.find(key); match != instances_.end()) return match->second;
  std::vector<LemmaInstance> instances;
  if (sums.empty()) return instances_[key];
  const LemmaCandidates candidates =
      select_goal_candidates(candidates_, sums, goal->free_variables);
  for (const LemmaPattern& pattern : patterns_) {
    if (pattern.lemma_index >= lemmas_.size()) break;
    try {
      std::ranges::move(list_pattern_instances(pattern, sums, candidates),
                        std::back_inserter(instances));
    } catch (const UnsupportedClaim&) {
      // A term grew past a limit; the instances of other lemmas remain.
    }
  }
  keep_best_instances(instances, max_instance_count);
  return instances_[key] = std::move(instances);
}

Proof LemmaLibrary::prove_instance(const LemmaInstance& instance,
                                   const std::function<Proof(Ref)>& prove_obligation) {
  const Claim& lemma = lemmas_[instance.pattern->lemma_index];
  const Proof fact =
      instantiate_lemma_theorem(prove_lemma_(lemma), instance.values, prove_obligation);
  if (fact == nullptr) return nullptr;
  return add_label(fact->conclusion == instance.conclusion
                       ? fact
                       : try_infer("logic", {}, {fact}, instance.conclusion),
                   "using " + lemma.name);
}

}  // namespace trilemma::general
