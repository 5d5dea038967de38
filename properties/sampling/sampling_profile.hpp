#pragma once

#include "core/language/claim.hpp"
#include "core/runtime/random.hpp"
#include "properties/sampling/space.hpp"

namespace trilemma::search {

/// The parameters that the trials of one batch share. Lanes need the same state count, and run
/// fastest when their rewards and pools have the same scale.
struct SamplingProfile {
  int states = 2;
  /// If positive, all numbers are fractions and logarithms of integers up to about this value.
  int height = 0;
  /// The approximate range of the rewards, and the approximate maximum pool size.
  double reward_range = 3;
  double pool_range = 16;
  /// Small masses and near ties go down to 10^-decade_count.
  double decade_count = 3;
  /// Defines each number relative to its bounds only, which suits the optimiser.
  bool uses_bounds_only = false;
  /// If empty, each index set has the allowed size that is nearest to 2.
  IndexSizes index_sizes;
  /// The distance of each sample size from its lower bound.
  int sample_size_offset = 0;
};

/// `scale_coverage` ranges from 0, for small games and small numbers only, to 1 for every scale.
SamplingProfile draw_sampling_profile(const StateCountRange& states, double scale_coverage,
                                      Random& random);
/// Also draws the sizes of the index sets and of the samples of a claim.
SamplingProfile draw_sampling_profile(const Space& space, double scale_coverage, Random& random);

}  // namespace trilemma::search
