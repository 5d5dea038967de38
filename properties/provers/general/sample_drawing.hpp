#pragma once

#include <memory>
#include <vector>

#include "properties/provers/general/samples.hpp"

namespace trilemma::general {

/// A variable and the ends of its range, which are numbers in earlier variables or null.
struct Declaration {
  Ref variable = nullptr;
  Ref lower = nullptr;
  Ref upper = nullptr;
};

struct SampleSettings {
  int state_count = 4;
  std::size_t row_count = 200;
  std::uint64_t seed = 0;
  /// Whether a hypothesis that rejects every remaining row of a batch is ignored.
  bool skips_unmet_hypotheses = false;
};

/// Draws instances that meet `hypotheses` by rejection, after a projection if they leave a thin
/// region. So there may be fewer than requested. Ties, zero masses, shared maximisers and the ends
/// of ranges are common.
[[nodiscard]] std::unique_ptr<Samples> draw_samples(const std::vector<Declaration>& declarations,
                                                    const std::vector<Ref>& hypotheses,
                                                    const SampleSettings& settings);

}  // namespace trilemma::general
