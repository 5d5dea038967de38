#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/kernels/double_double.hpp"
#include "core/runtime/large_vector.hpp"

/// The inner loops of GridKernel, compiled for each instruction set.
namespace trilemma::grid_loops {

/// The states of a cell are summed in blocks of this many.
inline constexpr std::size_t block_size = 16;
/// The nodes in one octave of the quadrature rule.
inline constexpr std::size_t lane_count = 4;
/// The terms of the series of exp(-y) for |y| <= 2^-6.25.
inline constexpr std::size_t term_count = 12;

/// The states by octave of strength. A state of cell c has the strength mantissa * 2^c.
struct Cells {
  /// The positions of cell c are from starts[c] to starts[c + 1]. The first cell has a state.
  std::vector<std::uint32_t> starts;
  /// By position.
  LargeVector<std::uint32_t> states;
  LargeVector<DoubleDouble> mantissas;

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }
};

/// Each is rounded once from a ball.
struct Constants {
  DoubleDouble log_two;
  /// (-1)^k / k!.
  std::array<DoubleDouble, term_count> series;
  /// 2^(i / 4).
  std::array<DoubleDouble, lane_count> nodes;
  /// (-2^(i / 4 - 8))^k / k!.
  std::array<std::array<DoubleDouble, term_count>, lane_count> far_series;
};

[[nodiscard]] const Constants& get_constants();

/// Writes exp of each of `exponents`, which are at most 2^26 in magnitude. The relative error for
/// an exponent x is at most 4 |x| + 200 times `double_double_roundoff`.
void exponentiate(std::span<const DoubleDouble> exponents, std::span<ScaledDoubleDouble> results);

/// Writes the quadrature's value of H at each state, as a form of degree `pool` - 1 in `masses`.
void compute_weights(const Cells& cells, std::uint64_t pool,
                     std::span<const ScaledDoubleDouble> masses,
                     std::span<ScaledDoubleDouble> weights);

}  // namespace trilemma::grid_loops
