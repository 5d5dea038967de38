#include "properties/check/constant_probe.hpp"

#include <utility>

#include "core/runtime/parallel.hpp"
#include "properties/search/shrinker.hpp"

namespace trilemma {
namespace {

constexpr std::int64_t witness_steps = 2'000'000'000;

/// The last counterexample is usually close to the next, so the optimiser starts there.
std::optional<search::Failure> search_near_failure(const search::Space& space,
                                                   const search::ExactEvaluator& exact_evaluator,
                                                   std::size_t show,
                                                   const ProbeSettings& settings) {
  if (settings.nearby_failure == nullptr || !search::is_shrinkable(*settings.nearby_failure))
    return std::nullopt;
  search::Random random = settings.random.fork_stream("nearby");
  Budget budget(probe_steps, settings.deadline);
  for (int attempt = 0; attempt < 4; ++attempt) {
    const auto candidate = search::minimise_margin(
        space, exact_evaluator.get_goals(), settings.nearby_failure->candidate,
        random.fork_stream(random.next_uint64()), budget);
    if (!candidate) continue;
    if (auto failure = search::confirm_refutation(space, exact_evaluator, show, *candidate, budget))
      return failure;
  }
  return std::nullopt;
}

}  // namespace

search::SearchResult probe_conclusion(const search::Space& space, std::size_t show,
                                      const ProbeSettings& settings) {
  const Claim& claim = space.get_claim();
  const search::ExactEvaluator exact_evaluator(claim, {claim.conclusions[show].formula});
  search::SearchResult result;
  std::optional<search::Failure> nearby_failure;
  // An extended probe follows an optimisation, so another local maximum is the likelier gain.
  const std::size_t nearby_index = settings.is_extended ? 1 : 0;
  const std::size_t refuting_index = find_first_index(2, [&](std::size_t index) {
    if (index == nearby_index) {
      nearby_failure = search_near_failure(space, exact_evaluator, show, settings);
      return nearby_failure.has_value();
    }
    result = search::run_campaign(
        space, exact_evaluator, show,
        {.random = settings.random,
         .steps = settings.steps,
         .deadline = settings.deadline,
         .extended_steps = settings.is_extended && !space.has_existential() ? settings.steps : 0});
    return result.refutation.has_value();
  });
  if (refuting_index == nearby_index) return {.refutation = std::move(nearby_failure)};
  return result;
}

std::optional<search::Failure> certify_candidate(const Claim& claim, std::size_t show,
                                                 const search::Candidate& candidate,
                                                 Budget::Clock::time_point deadline) {
  const search::Space space(claim);
  const search::ExactEvaluator exact_evaluator(claim, {claim.conclusions[show].formula});
  Budget budget(witness_steps, deadline);
  auto failure = search::confirm_refutation(space, exact_evaluator, show, candidate, budget);
  if (failure || space.has_existential()) return failure;
  // An optimum may lie beyond what can be certified, and a Confirmer then simplifies it.
  const search::Confirmation confirmation =
      search::Confirmer(space, exact_evaluator)
          .confirm_candidate(candidate, probe_steps, search::Random(0), deadline);
  if (confirmation.exact_result.outcome != search::ExactResult::Outcome::fails) return std::nullopt;
  return search::certify_failure(claim, show, {confirmation.candidate, confirmation.exact_result},
                                 budget);
}

}  // namespace trilemma
