#pragma once

#include <cstddef>
#include <vector>

#include "certificates/check/leaf_evaluator.hpp"
#include "core/runtime/random.hpp"
#include "properties/search/strategy_task.hpp"

namespace trilemma::search {

/// Formulas for all later universal variables.
struct StrategyCandidate {
  Witness witness;
  bool uses_index = false;
};

/// At most `max_count` distinct candidates, the simplest first: the constants `bases`, and those
/// with one or more variables replaced by a curve in the index or by a formula in the choices.
/// `outer` must have the outer variables of `task` bound.
[[nodiscard]] std::vector<StrategyCandidate> generate_candidates(const StrategyTask& task,
                                                                 LeafEvaluator& outer,
                                                                 std::vector<Witness> bases,
                                                                 std::size_t max_count,
                                                                 Random random);

}  // namespace trilemma::search
