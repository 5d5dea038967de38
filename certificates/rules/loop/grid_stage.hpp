#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/exact/budget.hpp"

/// Curation in intervals of doubles, with the rewards interpolated on a uniform grid. Its cost is
/// linear in the states, and independent of the range of the rewards. docs/internals/grid-trap.md
/// derives every bound.
namespace trilemma::grid {

/// Encloses a nonnegative number.
struct Bounds {
  double lo = 0;
  double hi = 0;
};

/// An absolute error that covers underflow, and every term exp(-z) or z exp(-z) with z > exp(5.5).
inline constexpr double absolute_error = 0x1p-340;

/// Covers `rounding_count` <= 2^48 roundings in sums, products and quotients of nonnegative
/// numbers.
[[nodiscard]] inline Bounds widen_bounds(Bounds x, double rounding_count) {
  const double error = (rounding_count + 4) * 0x1p-52;
  return {std::max(0.0, x.lo * (1 - error) - absolute_error), x.hi * (1 + error) + absolute_error};
}

/// The grid has the spacing 2^-grid_bits.
inline constexpr long min_grid_bits = 3;
inline constexpr long max_grid_bits = 10;

struct Curator {
  /// Each is within `reward_error` of the true reward.
  std::vector<double> rewards;
  double reward_error = 0;
  /// At least 1. Absent for an infinite pool.
  std::optional<long> pool_size;

  /// Whether the rewards, their error and the pool size are in the ranges that Stage requires.
  [[nodiscard]] bool is_supported() const;
};

struct KernelTable;

class Stage {
 public:
  /// The reward of `anchor_state` is a grid point. Requires curator.is_supported().
  Stage(const Curator& curator, std::size_t anchor_state, long grid_bits, Budget& budget);

  /// The weights are divided by that of the anchor state, or by a number that prevents overflow.
  enum class Scaling : std::uint8_t { anchor, arbitrary };

  /// Encloses the weights for every distribution that is proportional to a member of `masses`.
  /// Returns false if they are not bounded by 2^400.
  [[nodiscard]] bool compute_weights(std::span<const Bounds> masses, Scaling scaling,
                                     Budget& budget);
  /// Multiplies each value by the weight of its state, from the last successful `compute_weights`.
  void multiply_by_weights(std::span<Bounds> values) const;

 private:
  /// A state's strength is (1 - fraction) w[point] + fraction w[point + 1].
  struct Position {
    std::size_t point;
    double fraction;
  };
  /// The quadrature nodes from `first_node` on, `window_size_` of them, use one row of the table.
  struct Point {
    std::int64_t coordinate;
    std::size_t first_node;
    std::size_t table_offset;
  };

  void add_point(std::int64_t coordinate);
  [[nodiscard]] std::vector<Bounds> compute_powers(const std::vector<Bounds>& point_masses) const;
  [[nodiscard]] std::vector<Bounds> sum_windows(const std::vector<Bounds>& powers) const;
  [[nodiscard]] std::vector<Bounds> compute_finite_ratios(const std::vector<Bounds>& point_masses,
                                                          std::size_t reference_point) const;
  [[nodiscard]] std::vector<Bounds> compute_infinite_ratios(std::size_t reference_point) const;

  KernelTable* table_;
  std::optional<long> pool_size_;
  std::size_t window_size_ = 0;
  /// The effect of the rewards' errors on a ratio of weights, as a count of roundings.
  double reward_roundings_ = 0;
  std::size_t anchor_point_ = 0;
  std::vector<Position> positions_;
  std::vector<Point> points_;
  /// Node q has the rate s = exp(-q / 2). These are the q of all windows, in increasing order.
  std::vector<std::int64_t> nodes_;
  /// By point: the lower bound of the weight, and the reciprocal of its upper bound.
  std::vector<double> lower_weights_;
  std::vector<double> inverse_upper_weights_;
};

}  // namespace trilemma::grid
