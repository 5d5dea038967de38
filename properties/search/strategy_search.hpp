#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/runtime/random.hpp"
#include "properties/search/strategy_task.hpp"

namespace trilemma::search {

struct StrategyLimits {
  std::size_t max_candidate_count = 0;
  /// The boxes of choices that may be examined.
  int max_box_count = 0;
  /// The choices for which a counterexample is searched in doubles, after no candidate is one.
  int max_numeric_search_count = 0;
  long horizon = 0;
  std::int64_t max_evaluation_steps = 0;
};

struct StrategySearchResult {
  /// Each leaf fails in the evaluation that the checker repeats.
  std::optional<StrategyCase> root;
  /// Otherwise: the formulas without the index that no sampled choice is seen to satisfy. A proof
  /// of the dual claim may cover all choices.
  std::vector<Witness> unproved_witnesses;
};

/// Searches for a decision tree over the choices, with a counterexample at each leaf. It stops at
/// the first sampled choice that has none. Adds the facts of the loops over outer variables to
/// `task.instance`. Throws OutOfBudget.
[[nodiscard]] StrategySearchResult find_counter_strategy(StrategyTask& task,
                                                         const StrategyLimits& limits,
                                                         Random random, Budget& budget);

}  // namespace trilemma::search
