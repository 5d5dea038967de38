#pragma once

#include <functional>

#include "properties/check/check_claim.hpp"

namespace trilemma {

/// Writes the results of the conclusions of a claim with `exists` variables to `result`.
///
/// It tries the saved certificates and a short search for a counter-strategy. If those refute
/// nothing, it calls `run_campaign` with a deadline, which must write the joint result of all
/// conclusions to the first show. A second search follows, which is short after a pass.
void check_existential_claim(const Claim& claim, const CheckOptions& options,
                             Budget::Clock::time_point deadline,
                             const std::function<void(Budget::Clock::time_point)>& run_campaign,
                             ClaimResult& result);

}  // namespace trilemma
