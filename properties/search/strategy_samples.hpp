#pragma once

#include <optional>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/runtime/random.hpp"
#include "properties/search/strategy_task.hpp"

/// The constant values from which the search for a counter-strategy starts.
namespace trilemma::search {

/// Distinct values of the outer variables that meet their hypotheses in doubles, with few states
/// and small numbers. The simplest ones alternate with random ones, which are less degenerate.
[[nodiscard]] std::vector<InstanceProof> draw_outer_instances(const Claim& claim, Random random,
                                                              Budget& budget);

/// Likewise for the later universal variables, and the hypotheses without an `exists` variable.
[[nodiscard]] std::vector<Witness> draw_later_values(const StrategyTask& task, Random random,
                                                     Budget& budget);

/// Searches in doubles for values of the later universal variables at which `choice`, which has
/// each `exists` variable, fails. The result is a leaf.
[[nodiscard]] std::optional<StrategyCase> find_constant_counterexample(const StrategyTask& task,
                                                                       const Witness& choice,
                                                                       Random random,
                                                                       Budget& budget);

}  // namespace trilemma::search
