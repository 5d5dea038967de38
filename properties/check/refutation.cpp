#include "properties/check/refutation.hpp"

#include <algorithm>
#include <utility>

#include "core/exact/expansion.hpp"
#include "core/runtime/parallel.hpp"
#include "properties/search/campaign.hpp"
#include "properties/search/closest.hpp"
#include "properties/search/divergence.hpp"
#include "properties/search/extended_search.hpp"
#include "properties/search/fixed_points.hpp"
#include "properties/search/shrinker.hpp"

namespace trilemma {
namespace {

using Clock = Budget::Clock;
using search::ExactEvaluator;
using search::Failure;
using search::Space;

constexpr std::int64_t replay_steps = 10'000'000'000;
constexpr std::int64_t shrink_steps = 250'000'000;
constexpr std::int64_t maximisation_steps = 60'000'000;
constexpr std::int64_t large_pool_steps = 25'000'000;

class Refuter {
 public:
  Refuter(const Space& space, std::size_t index, const CheckOptions& options,
          Clock::time_point deadline)
      : space_(space),
        claim_(space.get_claim()),
        index_(index),
        options_(options),
        deadline_(deadline),
        random_(search::Random(options.seed).fork_stream(claim_.name).fork_stream(index)) {}

  [[nodiscard]] std::optional<Evidence> replay_certificates(bool at_large_pools) const {
    for (Certificate certificate : options_.saved_certificates) {
      const bool is_large = !certificate.instance.unbounded.empty();
      if (certificate.finding != Finding::refuted ||
          (!claim_.assumes_large_pools() && is_large != at_large_pools))
        continue;
      if (certificate.source == claim_.source && certificate.show != index_) continue;
      certificate.claim = claim_.name;
      certificate.source = claim_.source;
      certificate.show = index_;
      try {
        const auto now = Clock::now();
        Budget budget(replay_steps, now + (deadline_ - now) / 2);
        return make_evidence(verify(certificate, budget), deadline_);
      } catch (const Rejected&) {
        // The claim has changed, and this witness no longer refutes it.
      } catch (const OutOfBudget&) {
        // Fall back to a new search.
      }
    }
    return std::nullopt;
  }

  std::vector<search::Point> run_search(ShowResult& show) const {
    const bool searches_all_goals = space_.has_existential();
    const ExactEvaluator exact_evaluator(
        claim_, searches_all_goals ? search::get_all_goals(claim_) : std::vector{get_goal()});
    search::CampaignLimits limits{random_,   options_.trials,      std::nullopt,
                                  deadline_, options_.get_shard(), options_.on_progress};
    if (!options_.trials && !options_.seconds)
      limits.steps =
          options_.steps / (searches_all_goals || claim_.conclusions.size() == 1 ? 1 : 2);
    // These come first, since the campaign uses all the time that is left.
    const search::Divergence divergence =
        searches_all_goals
            ? search::find_diverging_choice(claim_, exact_evaluator.get_goals(),
                                            random_.fork_stream("divergence"), deadline_)
            : search::Divergence{};
    // With a chosen value, a failure at one instance does not count.
    if (!searches_all_goals) limits.extended_steps = options_.get_extended_steps();
    limits.vacuous_extended_steps = options_.steps;
    search::SearchResult search_result =
        search::run_campaign(space_, exact_evaluator, index_, limits);
    if (!search_result.refutation && !searches_all_goals) {
      search_result.refutation = search::find_periodic_failure(
          space_, exact_evaluator, index_, random_.fork_stream("fixed points"), deadline_);
    }
    show.trial_statistics = search_result.trial_statistics;
    show.undecided_reason =
        divergence.reason.empty() ? search_result.undecided_reason : divergence.reason;
    show.undecided_instance =
        divergence.reason.empty() ? search_result.undecided_instance : divergence.instance;
    // A hint is not fitted to the samples, so it does not depend on the divergence test.
    if (show.undecided_reason.empty() && !divergence.is_complete &&
        show.trial_statistics.passed > 0 &&
        (space_.has_unhinted_existential() || search_result.has_fitted_choice))
      show.undecided_reason = search::untested_choice_reason;
    if (!search_result.refutation)
      search::measure_closest_sides(space_, exact_evaluator.get_goals(), search_result.closest,
                                    show.trial_statistics);
    if (!exact_evaluator.has_round_quantifier()) show.trial_statistics.horizon = 0;
    if (search_result.refutation) {
      run_both([&] { refine_counterexample(exact_evaluator, *search_result.refutation, show); },
               [&] { search_large_pools(show.large_pools); });
    } else if (search_result.undefined_failure) {
      refine_counterexample(exact_evaluator, *search_result.undefined_failure, show);
    }
    return std::move(search_result.examples);
  }

  /// Searches again as if the claim assumed that its free pools are large.
  void search_large_pools(LargePoolResult& large_pool_result) const {
    Claim variant = claim_;
    bool changed = false;
    for (Variable& pool : variant.variables) {
      if (pool.kind != Kind::pool || pool.pinned || pool.upper) continue;
      large_pool_result.pools.push_back(pool.name);
      changed = !std::exchange(pool.large, true) || changed;
    }
    if (changed) large_pool_result.evidence = replay_certificates(true);
    if (!changed || large_pool_result.evidence)
      return void(large_pool_result.verdict = Verdict::refuted);

    const Space space(variant);
    const ExactEvaluator exact_evaluator(variant, {get_goal()});
    const search::Random random = random_.fork_stream("large");
    const search::SearchResult search_result = search::run_campaign(
        space, exact_evaluator, index_, {random, std::nullopt, large_pool_steps, deadline_});
    if (search_result.refutation) {
      Budget budget(shrink_steps / 4, deadline_);
      large_pool_result.evidence = make_evidence(
          *search::shrink_failure(space, exact_evaluator, *search_result.refutation, random, budget)
               .verified,
          deadline_);
    }
    large_pool_result.verdict = ShowResult{.trial_statistics = search_result.trial_statistics,
                                           .evidence = large_pool_result.evidence,
                                           .undecided_reason = search_result.undecided_reason}
                                    .verdict();
    large_pool_result.passed_count = search_result.trial_statistics.passed;
  }

 private:
  [[nodiscard]] NodeId get_goal() const { return claim_.conclusions[index_].formula; }

  void refine_counterexample(const ExactEvaluator& exact_evaluator, const Failure& failure,
                             ShowResult& show) const {
    // The grace period lets the witness be shrunk even if the search reached the deadline.
    Budget budget(shrink_steps, std::max(deadline_, Clock::now() + grace_period));
    const Failure simplest = search::shrink_failure(space_, exact_evaluator, failure,
                                                    random_.fork_stream("shrink"), budget);
    show.evidence = make_evidence(*simplest.verified, deadline_);
    if (show.verdict() != Verdict::refuted || show.evidence->explanation.sides.empty() ||
        !search::is_shrinkable(failure))
      return;
    // A margin that tends to 0 as the pools grow has no meaningful maximum.
    const InstanceProof& proof = simplest.exact_result.proof;
    if (!proof.unbounded.empty() && proof.bits >= min_symbolic_bits) return;
    Budget maximisation_budget(maximisation_steps, deadline_);
    if (auto worst = search::maximise_violation(space_, exact_evaluator, simplest,
                                                random_.fork_stream("worst"), maximisation_budget))
      show.max_violation = make_evidence(std::move(*worst), deadline_);
  }

  const Space& space_;
  const Claim& claim_;
  std::size_t index_;
  const CheckOptions& options_;
  Clock::time_point deadline_;
  search::Random random_;
};

}  // namespace

std::vector<search::Point> run_refutation_phase(const Space& space, std::size_t index,
                                                const CheckOptions& options,
                                                Clock::time_point deadline, ShowResult& show) {
  const Refuter refuter(space, index, options, deadline);
  show.evidence = refuter.replay_certificates(false);
  show.replayed = show.evidence.has_value();
  if (!show.replayed) return refuter.run_search(show);
  refuter.search_large_pools(show.large_pools);
  return {};
}

void extend_horizon(const Space& space, std::size_t index, const CheckOptions& options,
                    Clock::time_point deadline, ShowResult& show) {
  if (show.trial_statistics.horizon == 0 || options.get_extended_steps() == 0) return;
  const Claim& claim = space.get_claim();
  const ExactEvaluator exact_evaluator(claim, {claim.conclusions[index].formula});
  const search::ExtendedResult result =
      search::run_extended_search(space, exact_evaluator, index, search::Random(options.seed),
                                  options.get_extended_steps(), deadline);
  if (result.refutation) {
    show.evidence = make_evidence(*result.refutation->verified, deadline);
    show.trial_statistics = {.trials = 1};
    return;
  }
  show.trial_statistics.horizon = std::max(show.trial_statistics.horizon, result.horizon);
  // There is only one instance, so a pass rests on its late rounds.
  show.undecided_reason = result.undecided_reason.empty() && result.is_interrupted
                              ? "the time limit ended the search before the late rounds were tested"
                              : result.undecided_reason;
}

}  // namespace trilemma
