#pragma once

#include <vector>

#include "properties/sampling/trial_statistics.hpp"
#include "properties/search/work_unit.hpp"

namespace trilemma::search {

/// Sets `closest_margin` and `closest_sides` of the tally, from the comparisons that the passing
/// trials in `candidates` reach.
void measure_closest_sides(const Space& space, const std::vector<NodeId>& goals,
                           const std::vector<Candidate>& candidates,
                           TrialStatistics& trial_statistics);

}  // namespace trilemma::search
