#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/kernels/float_loops.hpp"
#include "core/runtime/large_vector.hpp"

namespace trilemma {

/// Iterating over the states in order accesses all panels concurrently, which is more streams than
/// the hardware prefetcher tracks.
inline void prefetch_after(const double* slot) {
  __builtin_prefetch(slot + float_loops::simd_padding);
}

/// States grouped by strength so narrowly that a Taylor polynomial gives exp(-s w) on each group,
/// for every s up to `last_rate` at which it is above exp(-floor). A large pool has small rates, so
/// it needs few panels.
struct FloatPanels {
  /// Returns nullopt if panels would be too sparsely filled to save time.
  static std::optional<FloatPanels> group_states(std::span<const double> strengths,
                                                 double last_rate, double floor);

  [[nodiscard]] std::span<const double> get_positions(std::size_t panel) const {
    return {&positions[starts[panel]], starts[panel + 1] - starts[panel]};
  }

  /// By panel, in increasing order: the minimum strength, the width, and the first slot.
  std::vector<double> anchors;
  std::vector<double> widths;
  std::vector<std::uint32_t> starts;
  /// By state.
  LargeVector<std::uint32_t> slots;
  /// By slot: (w - anchor) / width, or 0 for the slots that are padding.
  LargeVector<double> positions;
  std::vector<std::uint32_t> padding;
};

}  // namespace trilemma
