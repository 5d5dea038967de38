#include "properties/check/merge.hpp"

#include <algorithm>

#include "core/exact/numeric_environment.hpp"
#include "properties/check/general_proof_phase.hpp"
#include "properties/check/proof_phase.hpp"
#include "properties/provers/sharded_proof.hpp"
#include "properties/search/campaign.hpp"

namespace trilemma {
namespace {

void merge_field(TrialStatistics& total, const TrialStatistics& shard_result) {
  // A trial outside any work unit is the claim's only instance, which every shard evaluates.
  if (shard_result.unit_count == 0) {
    if (total.trials == 0) total = shard_result;
    return;
  }
  if (shard_result.rejected > 0 && total.rejected == 0)
    total.most_rejecting_hypothesis = shard_result.most_rejecting_hypothesis;
  for (const auto count :
       {&TrialStatistics::trials, &TrialStatistics::passed, &TrialStatistics::trivial,
        &TrialStatistics::unconfirmed, &TrialStatistics::undecided, &TrialStatistics::rejected,
        &TrialStatistics::unit_count})
    total.*count += shard_result.*count;
  if (shard_result.closest_margin < total.closest_margin) {
    total.closest_margin = shard_result.closest_margin;
    total.closest_sides = shard_result.closest_sides;
  }
  for (std::size_t i = 0; i < shard_result.guards.size(); ++i) {
    const GuardCount& guard = shard_result.guards[i];
    if (i == total.guards.size()) total.guards.push_back({guard.text, 0, guard.required_count});
    // Shards may have found the same solutions of an equation.
    long& count = total.guards[i].count;
    count = guard.is_equation() ? std::max(count, guard.count) : count + guard.count;
  }
  total.horizon = std::max(total.horizon, shard_result.horizon);
}

bool has_stronger_evidence(const ShowResult& shard_result, const ShowResult& total) {
  if (!shard_result.evidence || !total.evidence) return shard_result.evidence.has_value();
  return std::pair(shard_result.verdict(), shard_result.large_pools.verdict) <
         std::pair(total.verdict(), total.large_pools.verdict);
}

void merge_field(std::optional<UncheckedProof>& total,
                 const std::optional<UncheckedProof>& shard_result) {
  if (!shard_result) return;
  if (!total) return void(total = shard_result);
  proof::merge_proof_trees(total->tree, shard_result->tree);
  if (!total->example) total->example = shard_result->example;
}

/// Every shard runs the same test of a step, unless a time limit ends it early.
void merge_field(StepResult& total, const StepResult& shard_result) {
  if (!total.evidence) total.evidence = shard_result.evidence;
  total.is_proved = total.is_proved || shard_result.is_proved;
  if (total.untested_reason.empty()) total.untested_reason = shard_result.untested_reason;
  total.passed_count = std::max(total.passed_count, shard_result.passed_count);
}

}  // namespace

void merge_shard_result(ClaimResult& total, const ClaimResult& shard_result) {
  const NumericEnvironment environment;
  total.seconds += shard_result.seconds;
  merge_field(total.unchecked_proof, shard_result.unchecked_proof);
  if (!total.step_attempt) total.step_attempt = shard_result.step_attempt;
  if (!total.open_goal) total.open_goal = shard_result.open_goal;
  for (std::size_t i = 0; i < std::min(total.steps.size(), shard_result.steps.size()); ++i)
    merge_field(total.steps[i], shard_result.steps[i]);
  for (std::size_t i = 0; i < total.shows.size(); ++i) {
    ShowResult& show = total.shows[i];
    const ShowResult& other = shard_result.shows.at(i);
    merge_field(show.trial_statistics, other.trial_statistics);
    // Shards without trials leave a claim undecided only if no other shard has trials.
    if (show.undecided_reason == search::idle_shard_reason ||
        (show.undecided_reason.empty() && other.undecided_reason != search::idle_shard_reason))
      show.undecided_reason = other.undecided_reason;
    if (show.undecided_instance.empty() && show.undecided_reason == other.undecided_reason)
      show.undecided_instance = other.undecided_instance;
    if (show.proof_failure_reason.empty()) show.proof_failure_reason = other.proof_failure_reason;
    if (!has_stronger_evidence(other, show)) continue;
    show.evidence = other.evidence;
    show.is_proved_separately = other.is_proved_separately;
    show.max_violation = other.max_violation;
    show.large_pools = other.large_pools;
  }
}

void finalise_merged_result(const Claim& claim, const CheckOptions& options, bool has_all_shards,
                            ClaimResult& total) {
  const NumericEnvironment environment;
  const proof::BudgetLimits budget_limits = options.make_proof_limits();
  confirm_proved_steps(claim, budget_limits.deadline, total);
  submit_unchecked_proof(claim, budget_limits, total);
  // A shard may have refuted the claim after the prover ran in another.
  const auto awaits_proof = [&](const UnmetExpectation& unmet) {
    return unmet.expected == Expectation::proved && !total.shows[unmet.show_index].evidence;
  };
  if (!total.is_open() && std::ranges::none_of(total.find_unmet_expectations(claim), awaits_proof))
    total.open_goal.reset();
  if (has_all_shards) return prove_subdomains(claim, budget_limits, total);
  for (ShowResult& show : total.shows) {
    if (show.undecided_reason.empty())
      show.undecided_reason = "some shards of the campaign are missing";
  }
}

}  // namespace trilemma
