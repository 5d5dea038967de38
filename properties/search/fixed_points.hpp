#pragma once

#include <optional>

#include "properties/search/confirmation.hpp"

namespace trilemma::search {

/// Searches for a failure at which a loop or a sequence starts on a rational fixed point, or on an
/// orbit of period 2. Sampling misses a repelling one, and rounding moves doubles away from it.
/// `space` must have no `exists` variables.
[[nodiscard]] std::optional<Failure> find_periodic_failure(const Space& space,
                                                           const ExactEvaluator& exact_evaluator,
                                                           std::size_t show, Random random,
                                                           Budget::Clock::time_point deadline);

}  // namespace trilemma::search
