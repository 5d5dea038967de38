#pragma once

#include <optional>
#include <span>
#include <vector>

#include "core/game/pool_size.hpp"
#include "core/kernels/float_loops.hpp"
#include "core/kernels/float_panels.hpp"
#include "core/kernels/quadrature.hpp"

namespace trilemma {

/// Rewards as doubles. Up to a common shift, each is within `error` of the true one. The largest is
/// 0 and the smallest is -range.
struct FloatRewards {
  LargeVector<double> values;
  double error = 0;
  double range = 0;
};

/// Bradley-Terry weights in vectorised doubles, with a proved bound on their error: about 2^-44,
/// whatever the pool size. It keeps its table between calls, and belongs to one thread.
class DoubleWeightKernel {
 public:
  /// Above this reward range, significant terms would underflow.
  static constexpr double max_reward_range = 500;
  /// No result is narrower than this.
  static constexpr Bits max_bits{45};

  /// Nothing if the range, the pool or the table is too large for doubles.
  static std::optional<DoubleWeightKernel> prepare_kernel(FloatRewards rewards, PoolSize pool);

  /// Writes H at each state, and returns a bound on |log(written / true)| for all of them, which
  /// may be infinite. Masses need not be normalised, but their sum is from 1/2 to 2^33. Each is
  /// within a factor exp(mass_error) of the true one, or both are below get_negligible_mass().
  double operator()(std::span<const double> masses, double mass_error, std::span<double> weights);

  [[nodiscard]] double get_negligible_mass() const;
  /// The approximate cost of one call, for a Budget.
  [[nodiscard]] double estimate_steps() const;

 private:
  DoubleWeightKernel(FloatRewards rewards, PoolSize pool);

  [[nodiscard]] float_loops::Table get_table() const;
  [[nodiscard]] double get_exponent_floor() const;
  [[nodiscard]] std::span<const double> columns() const;
  double compute_infinite_pool_weights(std::span<const double> masses, double mass_error,
                                       std::span<double> weights) const;
  const double* compute_sources(std::span<const double> masses);
  void write_sums(std::span<const double> amplitudes, std::span<double> weights);
  double compute_error_bound(std::size_t nodes_used, double mass_error);

  PoolSize pool_;
  double range_;
  double reward_error_;
  LargeVector<double> strengths_;
  /// The nodes are divided by K, which makes them the rates s.
  Quadrature<double> rule_;
  std::optional<FloatPanels> panels_;
  std::size_t min_strength_column_ = 0;
  LargeVector<double> entries_;
  /// A buffer for the amplitudes and the depths, then for the panels' moments and slots.
  LargeVector<double> scratch_;
};

}  // namespace trilemma
