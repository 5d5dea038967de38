#pragma once

#include <vector>

#include "properties/check/check_claim.hpp"
#include "properties/sampling/point.hpp"
#include "properties/sampling/space.hpp"

namespace trilemma {

/// Tries to refute conclusion `index`: with saved counterexamples, then with a campaign. A
/// counterexample is shrunk, its violation is maximised, and the search is repeated at large pools.
/// Returns points that met the hypotheses in doubles.
std::vector<search::Point> run_refutation_phase(const search::Space& space, std::size_t index,
                                                const CheckOptions& options,
                                                Budget::Clock::time_point deadline,
                                                ShowResult& show);

/// Follows the single instance of a closed claim past the horizon of its exact evaluation.
void extend_horizon(const search::Space& space, std::size_t index, const CheckOptions& options,
                    Budget::Clock::time_point deadline, ShowResult& show);

}  // namespace trilemma
