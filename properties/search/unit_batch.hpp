#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "properties/search/confirmation.hpp"

namespace trilemma::search {

struct UnitBatchSettings {
  /// See run_scheduled_unit().
  bool completes_trials = false;
  Budget::Clock::time_point deadline = Budget::Clock::time_point::max();
  /// If set, each unit's failures in doubles go to this function at once, and the batch ends at the
  /// first refutation that it returns. It must be thread-safe.
  std::function<std::optional<Failure>(const Candidate&)> try_refutation;
};

struct UnitBatchResult {
  /// In the order of the units.
  std::vector<WorkUnitResult> unit_results;
  std::optional<Failure> refutation;
  /// The deadline interrupted a unit, so it and the later ones have no result.
  bool is_interrupted = false;
};

/// Runs `units` on all threads. The result does not depend on their number.
[[nodiscard]] UnitBatchResult run_unit_batch(const Space& space, const std::vector<NodeId>& goals,
                                             std::span<const WorkUnit> units,
                                             const UnitBatchSettings& settings);

}  // namespace trilemma::search
