#pragma once

#include "core/exact/kernel.hpp"

namespace trilemma {

/// A WeightMethod for narrow rewards and masses, and up to 40 bits. It works in doubles where they
/// suffice, which takes a tenth of the time and memory of balls.
std::unique_ptr<PreparedWeights> prepare_low_precision_weights(const std::vector<Interval>& rewards,
                                                               unsigned long pool, Bits bits,
                                                               Budget& budget);

}  // namespace trilemma
