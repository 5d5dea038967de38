#pragma once

#include "core/exact/interval.hpp"
#include "core/resources/budget.hpp"

namespace trilemma {

/// Encloses the probability of at most `max_successes` in `trials`, for every success probability
/// in [0, 1] that `probability` contains. Requires 0 <= max_successes < trials. It sums only the
/// terms near `max_successes`, in blocks if there are many.
[[nodiscard]] Interval enclose_binomial_cdf(long trials, const Interval& probability,
                                            long max_successes, Budget& budget);

}  // namespace trilemma
