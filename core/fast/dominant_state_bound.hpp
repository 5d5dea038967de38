#pragma once

#include <cstdint>
#include <vector>

#include "core/fast/error_box.hpp"
#include "core/fast/stored_values.hpp"
#include "core/kernels/float_kernel.hpp"

namespace trilemma {

/// Bounds the variation of the weights over an error box once one state has nearly all the mass, at
/// a cost that is independent of the range of the rewards. See docs/internals/fast-kernels.md.
class DominantStateBound {
 public:
  /// `pool` must be finite.
  explicit DominantStateBound(PoolSize pool) : pool_size_(pool.get_count()) {}

  /// What a stage adds to each radius. Empty if no state is dominant or the box is too wide.
  /// `rewards` must be the same in every call.
  [[nodiscard]] std::vector<double> compute_increments(const FloatRewards& rewards,
                                                       const ScaledDoubles& point,
                                                       const ErrorBox& box);

 private:
  void sort_states(const FloatRewards& rewards);

  unsigned long pool_size_;
  /// The states by increasing reward, and for each an upper bound on exp(-reward).
  std::vector<std::uint32_t> order_;
  std::vector<Magnitude> inverse_strengths_;
};

}  // namespace trilemma
