#pragma once

#include "core/exact/kernel.hpp"

namespace trilemma {

/// A WeightMethod based on Arb and the collapsed rule, many times faster than
/// `prepare_trapezoid_rule`. Its enclosures are rigorous (docs/internals/fast-kernels.md), but the
/// checker does not use them. It may be called from any thread, and the steps that it charges do
/// not depend on earlier calls.
std::unique_ptr<PreparedWeights> prepare_arb_weights(const std::vector<Interval>& rewards,
                                                     unsigned long pool, Bits bits, Budget& budget);

}  // namespace trilemma
