#pragma once

#include <cstdint>
#include <optional>

#include "properties/search/campaign.hpp"

/// The searches of `tighten` on a claim whose constant is fixed at one value.
namespace trilemma {

/// The step limit of an ordinary probe, and of the search near a known counterexample.
inline constexpr std::int64_t probe_steps = 40'000'000;

struct ProbeSettings {
  search::Random random{1};
  std::int64_t steps = probe_steps;
  Budget::Clock::time_point deadline;
  /// Whether the probe includes the extended search.
  bool is_extended = false;
  /// A counterexample of the same conclusion at a nearby value, or null.
  const search::Failure* nearby_failure = nullptr;
};

/// Searches for a counterexample to the conclusion with index `show`.
[[nodiscard]] search::SearchResult probe_conclusion(const search::Space& space, std::size_t show,
                                                    const ProbeSettings& settings);

/// Returns `candidate`, or a simpler instance, as a certified refutation of the conclusion `show`.
[[nodiscard]] std::optional<search::Failure> certify_candidate(const Claim& claim, std::size_t show,
                                                               const search::Candidate& candidate,
                                                               Budget::Clock::time_point deadline);

}  // namespace trilemma
