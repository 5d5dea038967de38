#include "core/kernels/grid_loops.hpp"

#include <algorithm>
#include <numbers>

#include "core/kernels/simd_dispatch.hpp"
#include "core/kernels/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/grid_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace trilemma::grid_loops::HWY_NAMESPACE {

/// Octave j has the nodes s = 2^(5 - j + lane / 4). For a state of cell c, the octaves below c have
/// s w >= 64 and are omitted. The next `near_count` are evaluated, and the others use the series.
constexpr std::size_t near_count = 13;
constexpr std::size_t power_row_count = term_count / lane_count;
constexpr std::size_t row_count = near_count + power_row_count;

/// One number for each lane. The compiler vectorises the loops over the lanes.
struct Row {
  std::array<double, lane_count> high;
  std::array<double, lane_count> low;

  [[nodiscard]] HWY_INLINE DoubleDouble at(std::size_t lane) const {
    return {high[lane], low[lane]};
  }
  HWY_INLINE void set_lane(std::size_t lane, DoubleDouble value) {
    high[lane] = value.high;
    low[lane] = value.low;
  }
};

/// The coefficients of a polynomial in the mantissa, or its powers, from degree 0 up.
using PowerRows = std::array<Row, power_row_count>;
/// For one state: exp(-s w) at the near octaves, then the powers of the mantissa.
using Column = std::array<Row, row_count>;
using Block = std::array<Column, block_size>;

/// Adds a b to `sum`.
HWY_INLINE void add_product(Row& HWY_RESTRICT sum, const Row& a, const Row& b) {
  for (std::size_t i = 0; i < lane_count; ++i) sum.set_lane(i, sum.at(i) + a.at(i) * b.at(i));
}
HWY_INLINE void add_product(Row& HWY_RESTRICT sum, const Row& a, DoubleDouble b) {
  for (std::size_t i = 0; i < lane_count; ++i) sum.set_lane(i, sum.at(i) + a.at(i) * b);
}
/// Adds `term` times a power of 2 to `sum`.
HWY_INLINE void add_scaled(Row& HWY_RESTRICT sum, const Row& term, double scale) {
  for (std::size_t i = 0; i < lane_count; ++i)
    sum.set_lane(i, sum.at(i) + scale_exactly(term.at(i), scale));
}
HWY_INLINE void set_product(Row& HWY_RESTRICT product, const Row& a, DoubleDouble b) {
  for (std::size_t i = 0; i < lane_count; ++i) product.set_lane(i, a.at(i) * b);
}
HWY_INLINE void set_square(Row& HWY_RESTRICT square, const Row& x) {
  for (std::size_t i = 0; i < lane_count; ++i) square.set_lane(i, x.at(i) * x.at(i));
}
HWY_INLINE void set_scaled(Row& HWY_RESTRICT result, const Row& x, double scale) {
  for (std::size_t i = 0; i < lane_count; ++i) result.set_lane(i, scale_exactly(x.at(i), scale));
}

/// Writes exp(-y) for each y of `arguments`, with |y| <= 2^-6.25. The steps of different rows are
/// interleaved, since each step of Horner's rule waits for the last.
HWY_INLINE void evaluate_series(std::span<const Row> arguments, Row* HWY_RESTRICT values) {
  // From this degree on, a term is below 2^-56, and doubles suffice.
  constexpr std::size_t first_small_degree = 7;
  const std::array<DoubleDouble, term_count> series = get_constants().series;
  for (std::size_t row = 0; row < arguments.size(); ++row) {
    for (std::size_t i = 0; i < lane_count; ++i) {
      double sum = 0;
#pragma GCC unroll 8
      for (std::size_t k = term_count - 1; k >= first_small_degree; --k)
        sum = std::fma(sum, arguments[row].high[i], series[k].high);
      values[row].set_lane(i, {sum});
    }
  }
  for (std::size_t k = first_small_degree; k-- > 0;) {
    for (std::size_t row = 0; row < arguments.size(); ++row) {
      for (std::size_t i = 0; i < lane_count; ++i)
        values[row].set_lane(i, series[k] + values[row].at(i) * arguments[row].at(i));
    }
  }
}

void exponentiate(std::span<const DoubleDouble> exponents, std::span<ScaledDoubleDouble> results) {
  constexpr int squaring_count = 6;
  constexpr std::size_t batch_size = block_size * lane_count;
  const DoubleDouble log_two = get_constants().log_two;
  for (std::size_t begin = 0; begin < exponents.size(); begin += batch_size) {
    const std::size_t count = std::min(batch_size, exponents.size() - begin);
    std::array<Row, block_size> arguments{};
    std::array<Row, block_size> values;
    std::array<double, batch_size> octaves;
    // exp(x) = 2^n exp(-y), where y = n log 2 - x is from -2^-24 to 0.7.
    for (std::size_t i = 0; i < count; ++i) {
      const DoubleDouble x = exponents[begin + i];
      octaves[i] = std::ceil(x.high * std::numbers::log2e);
      const DoubleDouble y = DoubleDouble{octaves[i]} * log_two + scale_exactly(x, -1);
      arguments[i / lane_count].set_lane(i % lane_count,
                                         scale_exactly(y, 1.0 / (1 << squaring_count)));
    }
    evaluate_series(arguments, values.data());
    for (int step = 0; step < squaring_count; ++step) {
      for (Row& value : values) set_square(value, Row(value));
    }
    for (std::size_t i = 0; i < count; ++i) {
      results[begin + i] = ScaledDoubleDouble::from_parts(values[i / lane_count].at(i % lane_count),
                                                          static_cast<std::int64_t>(octaves[i]));
    }
  }
}

/// Computes the column of each of up to `block_size` states.
void fill_block(std::span<const DoubleDouble> mantissas, const Row& first_far_nodes, Block& block) {
  const std::size_t count = mantissas.size();
  std::array<Row, block_size> arguments;
  std::array<Row, block_size> values;
  for (std::size_t x = 0; x < count; ++x) set_product(arguments[x], first_far_nodes, mantissas[x]);
  evaluate_series(std::span(arguments).first(count), values.data());
  for (std::size_t x = 0; x < count; ++x) set_square(block[x][near_count - 1], values[x]);
  for (std::size_t row = near_count - 1; row > 0; --row) {
    for (std::size_t x = 0; x < count; ++x) set_square(block[x][row - 1], block[x][row]);
  }
  for (std::size_t x = 0; x < count; ++x) {
    const DoubleDouble square = mantissas[x] * mantissas[x];
    const DoubleDouble cube = square * mantissas[x];
    const DoubleDouble fourth_power = square * square;
    block[x][near_count] = {{1, mantissas[x].high, square.high, cube.high},
                            {0, mantissas[x].low, square.low, cube.low}};
    for (std::size_t row = near_count + 1; row < row_count; ++row)
      set_product(block[x][row], block[x][row - 1], fourth_power);
  }
}

/// Multiplies term k by `scale` 2^-k, which moves a far expansion by one octave.
HWY_INLINE void shift_octave(PowerRows& terms, double scale) {
  for (Row& row : terms) {
    const std::array scales{scale, scale / 2, scale / 4, scale / 8};
    for (std::size_t i = 0; i < lane_count; ++i)
      row.set_lane(i, scale_exactly(row.at(i), scales[i]));
    scale /= 16;
  }
}

/// Sums over the states for the transform at each node, and then over the nodes for each weight.
class GridSum {
 public:
  GridSum(const Cells& cells, std::uint64_t pool)
      : cells_(cells),
        pool_(pool),
        rows_(cells.size() + near_count, Row{}),
        exponents_(rows_.size()) {
    for (std::size_t i = 0; i < lane_count; ++i) {
      first_far_nodes_.set_lane(i, scale_exactly(constants_.nodes[i], 0x1p-8));
      for (std::size_t k = 0; k < term_count; ++k) {
        series_by_degree_[k].set_lane(i, constants_.far_series[i][k]);
        series_by_node_[i][k / lane_count].set_lane(k % lane_count, constants_.far_series[i][k]);
      }
    }
  }

  /// Sets row j to the transform at octave j. Its unit is the largest mass in the cells up to j.
  void compute_transforms(std::span<const ScaledDoubleDouble> masses) {
    LargeVector<ScaledDoubleDouble> sorted_masses(masses.size());
    for (std::size_t i = 0; i < masses.size(); ++i) sorted_masses[i] = masses[cells_.states[i]];
    std::int64_t max_exponent = ScaledDoubleDouble::min_exponent;
    for (std::size_t cell = 0, i = 0; cell < exponents_.size(); ++cell) {
      for (; i < cells_.starts[std::min(cell + 1, cells_.size())]; ++i)
        max_exponent = std::max(max_exponent, sorted_masses[i].exponent);
      exponents_[cell] = max_exponent;
    }
    PowerRows moments{};
    for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
      if (cell > 0) shift_octave(moments, get_unit_ratio(cell - 1, cell));
      add_cell(cell, sorted_masses, moments);
      Row far_part{};
      for (std::size_t k = 0; k < term_count; ++k)
        add_product(far_part, series_by_degree_[k], moments[k / lane_count].at(k % lane_count));
      add_scaled(rows_[cell + near_count], far_part, get_unit_ratio(cell, cell + near_count));
    }
  }

  /// Replaces each transform by its amplitude h K s phi^(K-1). The unit of row j becomes the
  /// largest amplitude from octave j on.
  void compute_amplitudes() {
    const DoubleDouble factor = scale_exactly(constants_.log_two, 1.0 / lane_count) *
                                DoubleDouble{static_cast<double>(pool_)};
    std::int64_t max_exponent = ScaledDoubleDouble::min_exponent;
    for (std::size_t octave = rows_.size(); octave-- > 0;) {
      std::array<ScaledDoubleDouble, lane_count> powers;
      std::array<ScaledDoubleDouble, lane_count> amplitudes;
      for (std::size_t i = 0; i < lane_count; ++i) {
        powers[i] = ScaledDoubleDouble::from_parts(rows_[octave].at(i), exponents_[octave]);
        amplitudes[i] = ScaledDoubleDouble::from_parts(factor * constants_.nodes[i],
                                                       5 - static_cast<std::int64_t>(octave));
      }
      for (std::uint64_t draws = pool_ - 1; draws > 0; draws /= 2) {
        for (std::size_t i = 0; i < lane_count; ++i) {
          if (draws % 2 != 0) amplitudes[i] = amplitudes[i] * powers[i];
          if (draws > 1) powers[i] = powers[i] * powers[i];
        }
      }
      for (const auto& amplitude : amplitudes)
        max_exponent = std::max(max_exponent, amplitude.exponent);
      exponents_[octave] = max_exponent;
      for (std::size_t i = 0; i < lane_count; ++i)
        rows_[octave].set_lane(i, amplitudes[i].to_units(max_exponent));
    }
  }

  void write_weights(std::span<ScaledDoubleDouble> weights) {
    PowerRows polynomial{};
    for (std::size_t cell = cells_.size(); cell-- > 0;) {
      shift_octave(polynomial, get_unit_ratio(cell + 1, cell));
      Row first_far_row;
      set_scaled(first_far_row, rows_[cell + near_count], get_unit_ratio(cell + near_count, cell));
      for (std::size_t i = 0; i < lane_count; ++i) {
        for (std::size_t row = 0; row < power_row_count; ++row)
          add_product(polynomial[row], series_by_node_[i][row], first_far_row.at(i));
      }
      if (cells_.starts[cell] < cells_.starts[cell + 1]) write_cell(cell, polynomial, weights);
    }
  }

 private:
  /// The unit of row `from` over that of row `to`, which is at least as large.
  [[nodiscard]] HWY_INLINE double get_unit_ratio(std::size_t from, std::size_t to) const {
    return make_flushed_scale(exponents_[from] - exponents_[to]);
  }

  /// Fills `block_` from position `begin` of `cell`, and returns the number of its states.
  std::size_t load_block(std::size_t cell, std::size_t begin) {
    const std::size_t count = std::min<std::size_t>(block_size, cells_.starts[cell + 1] - begin);
    fill_block({&cells_.mantissas[begin], count}, first_far_nodes_, block_);
    return count;
  }

  void add_cell(std::size_t cell, std::span<const ScaledDoubleDouble> sorted_masses,
                PowerRows& moments) {
    for (std::size_t begin = cells_.starts[cell]; begin < cells_.starts[cell + 1];
         begin += block_size) {
      Column sums{};
      for (std::size_t x = 0, count = load_block(cell, begin); x < count; ++x) {
        const DoubleDouble mass = sorted_masses[begin + x].to_units(exponents_[cell]);
        for (std::size_t row = 0; row < row_count; ++row)
          add_product(sums[row], block_[x][row], mass);
      }
      for (std::size_t row = 0; row < near_count; ++row)
        add_scaled(rows_[cell + row], sums[row], get_unit_ratio(cell, cell + row));
      for (std::size_t row = 0; row < power_row_count; ++row)
        add_scaled(moments[row], sums[near_count + row], 1);
    }
  }

  void write_cell(std::size_t cell, const PowerRows& polynomial,
                  std::span<ScaledDoubleDouble> weights) {
    Column amplitudes;
    for (std::size_t row = 0; row < near_count; ++row)
      set_scaled(amplitudes[row], rows_[cell + row], get_unit_ratio(cell + row, cell));
    std::ranges::copy(polynomial, amplitudes.begin() + near_count);
    const std::int64_t exponent = exponents_[cell] + static_cast<std::int64_t>(cell);
    for (std::size_t begin = cells_.starts[cell]; begin < cells_.starts[cell + 1];
         begin += block_size) {
      const std::size_t count = load_block(cell, begin);
      std::array<Row, block_size> sums;
      std::fill_n(sums.begin(), count, Row{});
      for (std::size_t row = 0; row < row_count; ++row) {
        for (std::size_t x = 0; x < count; ++x)
          add_product(sums[x], block_[x][row], amplitudes[row]);
      }
      for (std::size_t x = 0; x < count; ++x) {
        const DoubleDouble sum = (sums[x].at(0) + sums[x].at(1)) + (sums[x].at(2) + sums[x].at(3));
        weights[cells_.states[begin + x]] =
            ScaledDoubleDouble::from_parts(sum * cells_.mantissas[begin + x], exponent);
      }
    }
  }

  const Constants& constants_ = get_constants();
  const Cells& cells_;
  std::uint64_t pool_;
  /// The products s 2^c at the first far octave of a cell c, and the series at those nodes.
  Row first_far_nodes_{};
  std::array<Row, term_count> series_by_degree_{};
  std::array<PowerRows, lane_count> series_by_node_{};
  /// By octave, in units of 2^exponent.
  LargeVector<Row> rows_;
  LargeVector<std::int64_t> exponents_;
  Block block_{};
};

void compute_weights(const Cells& cells, std::uint64_t pool,
                     std::span<const ScaledDoubleDouble> masses,
                     std::span<ScaledDoubleDouble> weights) {
  GridSum sum(cells, pool);
  sum.compute_transforms(masses);
  sum.compute_amplitudes();
  sum.write_weights(weights);
}

}  // namespace trilemma::grid_loops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilemma::grid_loops {

TRILEMMA_SIMD_EXPORT(exponentiate);
TRILEMMA_SIMD_EXPORT(compute_weights);

void exponentiate(std::span<const DoubleDouble> exponents, std::span<ScaledDoubleDouble> results) {
  TRILEMMA_SIMD_DISPATCH(exponentiate)(exponents, results);
}

void compute_weights(const Cells& cells, std::uint64_t pool,
                     std::span<const ScaledDoubleDouble> masses,
                     std::span<ScaledDoubleDouble> weights) {
  TRILEMMA_SIMD_DISPATCH(compute_weights)(cells, pool, masses, weights);
}

}  // namespace trilemma::grid_loops
#endif
