#pragma once

#include <optional>
#include <span>

#include "core/game/pool_size.hpp"
#include "core/kernels/float_kernel.hpp"
#include "core/kernels/grid_loops.hpp"
#include "core/kernels/scaled_values.hpp"

namespace trilemma {

/// Bradley-Terry weights in double-double arithmetic, with a proved bound on their error. The time
/// is linear in the states plus the range of the rewards. See docs/internals/fast-kernels.md.
class GridKernel {
 public:
  /// The most that a result can keep once it is rounded to doubles.
  static constexpr Bits max_bits{48};

  /// Whether this kernel is accurate for `pool`, and faster than balls on `rewards`.
  [[nodiscard]] static bool is_preferred(const FloatRewards& rewards, PoolSize pool);

  /// `strengths` are positive, and may have any common factor.
  GridKernel(const ScaledValues& strengths, PoolSize pool);

  /// Writes H at each state for `masses`, and returns a bound on |log(written / true)| for all of
  /// them. Each mass is within a factor exp(mass_error) of that of the true distribution.
  double compute_weights(std::span<const ScaledDoubleDouble> masses, double mass_error,
                         std::span<ScaledDoubleDouble> weights) const;

  /// The approximate cost of one call, for a Budget.
  [[nodiscard]] double estimate_steps() const;

 private:
  double compute_infinite_pool_weights(std::span<const ScaledDoubleDouble> masses,
                                       std::span<ScaledDoubleDouble> weights) const;

  PoolSize pool_;
  double strength_error_;
  grid_loops::Cells cells_;
};

}  // namespace trilemma
