#pragma once

#include "properties/search/confirmation.hpp"

namespace trilemma::search {

/// False for a root, which any shrink step would leave, and for a failure in so late a round that
/// each step would take seconds.
[[nodiscard]] inline bool is_shrinkable(const Failure& failure) {
  return !failure.is_root && failure.exact_result.proof.horizon <= 1000;
}

/// Returns the simplest failure of the same kind found within `budget`, in the order of
/// InstanceSize. It applies shrink steps to `failure` and also samples new small instances, since
/// shrink steps alone stop at local minima. The result is always certified: at worst it is
/// `failure`.
Failure shrink_failure(const Space& space, const ExactEvaluator& exact_evaluator,
                       const Failure& failure, Random random, Budget& budget);

/// Returns a certified failure with simple numbers and a clearly larger violation, if the optimiser
/// finds one.
std::optional<Verified> maximise_violation(const Space& space,
                                           const ExactEvaluator& exact_evaluator,
                                           const Failure& failure, Random random, Budget& budget);

}  // namespace trilemma::search
