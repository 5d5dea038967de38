#include "properties/check/short_search.hpp"

#include <algorithm>
#include <numeric>

#include "properties/search/confirmation.hpp"
#include "properties/search/work_unit.hpp"

namespace trilemma {
namespace {

using Outcome = search::ExactResult::Outcome;

constexpr long short_search_unit_count = 8;
/// No further work unit starts after this many steps.
constexpr std::int64_t short_search_steps = 10'000'000;

constexpr double confirmation_steps = 10e6;

/// Doubles only estimate a limit, and sample large pools at finite sizes, so the
/// reference interpreter examines the worst failure.
bool has_likely_failure(const search::Space& space, const std::vector<NodeId>& goals,
                        const search::WorkUnitResult& result, Budget::Clock::time_point deadline) {
  const auto& failures =
      result.candidates[static_cast<std::size_t>(search::TrialResult::Kind::fails)];
  if (failures.empty()) return false;
  const Claim& claim = space.get_claim();
  const search::ExactEvaluator evaluator(claim, goals);
  const Outcome outcome =
      search::Confirmer(space, evaluator)
          .confirm_candidate(failures[0], confirmation_steps, search::Random(0), deadline)
          .exact_result.outcome;
  return outcome == Outcome::fails || outcome == Outcome::undefined ||
         outcome == Outcome::fails_at_some_pools;
}

}  // namespace

std::optional<TrialStatistics> run_short_search(const search::Space& space, std::size_t index,
                                                const CheckOptions& options,
                                                Budget::Clock::time_point deadline) {
  const Claim& claim = space.get_claim();
  const std::vector<NodeId> goals = space.has_existential()
                                        ? search::get_all_goals(claim)
                                        : std::vector{claim.conclusions[index].formula};
  const search::Random random =
      search::Random(options.seed).fork_stream(claim.name).fork_stream(index);
  const Shard shard = options.get_shard();
  const long max_trials = options.trials
                              ? (*options.trials + shard.count - 1 - shard.index) / shard.count
                              : std::numeric_limits<long>::max();
  const std::size_t guard_count = search::Coverage(claim, goals).get_guards().size();
  search::GuardMask met_guards;
  TrialStatistics statistics;
  bool is_sufficient = false;
  for (std::int64_t steps = 0;
       !is_sufficient && steps < short_search_steps && statistics.trials < max_trials &&
       statistics.unit_count < short_search_unit_count;
       ++statistics.unit_count) {
    const long unit = statistics.unit_count;
    const search::WorkUnitResult result = search::run_work_unit(
        space, goals,
        {random.fork_stream(static_cast<std::uint64_t>(unit * shard.count + shard.index)), unit,
         std::min(max_trials - statistics.trials, search::WorkUnit::get_planned_trials(unit))},
        deadline);
    // Under `exists`, a failure concerns only the sampled value, and refutes nothing.
    if (!result.is_complete ||
        (!space.has_existential() && has_likely_failure(space, goals, result, deadline)))
      return std::nullopt;
    steps += result.steps;
    statistics.trials += result.trials;
    statistics.passed += result.passed;
    statistics.trivial += result.trivial;
    statistics.rejected += std::accumulate(result.rejected.begin(), result.rejected.end(), 0L);
    for (std::size_t i = 0; i < guard_count; ++i)
      met_guards[i] = met_guards[i] || result.guards.get_counts()[i].count > 0;
    for (const std::vector<search::Candidate>& candidates : result.candidates) {
      for (const search::Candidate& candidate : candidates) met_guards |= candidate.guards;
    }
    // On a few reals, the further units would cost more than a typical proof.
    is_sufficient =
        !claim.uses_states && statistics.passed > 0 && met_guards.count() == guard_count;
  }
  statistics.unconfirmed = statistics.trials - statistics.passed - statistics.rejected;
  if (met_guards.count() < guard_count) return std::nullopt;
  return statistics;
}

}  // namespace trilemma
