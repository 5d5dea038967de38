#include "core/kernels/float_loops.hpp"

#include <algorithm>
#include <array>

#include "core/kernels/simd_dispatch.hpp"
#include "core/kernels/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/float_loops.cpp"
#include <hwy/foreach_target.h>

#include "core/kernels/float_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace trilemma::float_loops::HWY_NAMESPACE {

constexpr std::size_t vector_width = hn::MaxLanes(Tag());
/// Sums add runs of this many terms directly, and combine the runs by compensated summation.
constexpr std::size_t run_length = 8;

std::size_t get_lane_count() { return vector_width; }

HWY_INLINE Vector decode_exponential(Vector entry) {
  return hn::IfThenElse(entry < broadcast(0), broadcast(1) + entry, entry);
}
HWY_INLINE Vector decode_complement(Vector entry) {
  return hn::IfThenElse(entry < broadcast(0), broadcast(0), broadcast(1)) - entry;
}

/// -s times the panel's width. Where that is clamped, the column is below its floor anyway.
HWY_INLINE Vector get_panel_argument(const Table& table, std::size_t panel, std::size_t q) {
  return hn::Max(load(table.rates + q) * broadcast(-table.widths[panel]),
                 broadcast(-max_panel_argument));
}

template <bool takes_log>
HWY_INLINE void map_vector(double* values) {
  store(takes_log ? log_one_plus_lanes(load(values)) : join_exponential(split_exp(load(values))),
        values);
}

template <bool takes_log>
HWY_INLINE void map_values(std::span<double> values) {
  std::size_t offset = 0;
  for (; offset + vector_width <= values.size(); offset += vector_width)
    map_vector<takes_log>(&values[offset]);
  if (offset == values.size()) return;
  std::array<double, vector_width> tail{};
  std::copy_n(&values[offset], values.size() - offset, tail.data());
  map_vector<takes_log>(tail.data());
  std::copy_n(tail.data(), values.size() - offset, &values[offset]);
}

void exponentiate(std::span<double> values) { map_values<false>(values); }
void log_one_plus(std::span<double> values) { map_values<true>(values); }

void fill_table(std::span<const double> rates, std::span<const double> strengths, double floor,
                double* entries) {
  for (const double strength : strengths) {
    for (std::size_t q = 0; q < rates.size(); q += vector_width, entries += vector_width) {
      const Exponential t =
          split_exp(hn::Max(load(&rates[q]) * broadcast(-strength), broadcast(-floor)));
      store(hn::IfThenElse(t.scale == broadcast(1), t.remainder, join_exponential(t)), entries);
    }
  }
}

void compute_panel_moments(std::span<const double> positions, const double* masses,
                           double* moments) {
  std::array<double, panel_terms * vector_width> sums{};
  std::array<double, panel_terms * vector_width> compensation{};
  for (std::size_t start = 0; start < positions.size(); start += run_length * vector_width) {
    Vector partial[panel_terms];
#pragma GCC unroll 12
    for (Vector& sum : partial) sum = broadcast(0);
    for (std::size_t j = start; j < std::min(start + run_length * vector_width, positions.size());
         j += vector_width) {
      const Vector position = load(&positions[j]);
      Vector term = load(masses + j);
#pragma GCC unroll 12
      for (Vector& sum : partial) {
        sum = sum + term;
        term = term * position;
      }
    }
#pragma GCC unroll 12
    for (std::size_t k = 0; k < panel_terms; ++k) {
      add_compensated(partial[k], &sums[k * vector_width], &compensation[k * vector_width]);
    }
  }
  for (std::size_t k = 0; k < panel_terms; ++k) {
    moments[k] = sum_lanes(load(&sums[k * vector_width])) * inverse_factorials[k];
  }
}

/// Adds the sums of p T and of p (1 - T) over some columns to `exponential_sums` and
/// `complement_sums`, whose second halves hold the compensation.
template <bool panels>
HWY_INLINE void add_columns(const Table& table, const double* sources,
                            std::span<const std::size_t> columns, double* exponential_sums,
                            double* complement_sums) {
  for (std::size_t q = 0; q < table.nodes; q += vector_width) {
    Vector exponential_sum = broadcast(0);
    Vector complement_sum = broadcast(0);
    for (const std::size_t column : columns) {
      const Vector entry = load(table.entries + column * table.nodes + q);
      if constexpr (panels) {
        // The sum of p (exp(-s (w - anchor)) - 1), which is negative.
        const double* moments = sources + column * panel_terms;
        const Vector x = get_panel_argument(table, column, q);
        Vector change = broadcast(moments[panel_terms - 1]);
#pragma GCC unroll 10
        for (std::size_t k = panel_terms - 2; k >= 1; --k) {
          change = hn::MulAdd(change, x, broadcast(moments[k]));
        }
        change = change * x;
        exponential_sum =
            hn::MulAdd(decode_exponential(entry), broadcast(moments[0]) + change, exponential_sum);
        complement_sum =
            complement_sum + hn::NegMulAdd(decode_exponential(entry), change,
                                           decode_complement(entry) * broadcast(moments[0]));
      } else {
        exponential_sum =
            hn::MulAdd(decode_exponential(entry), broadcast(sources[column]), exponential_sum);
        complement_sum =
            hn::MulAdd(decode_complement(entry), broadcast(sources[column]), complement_sum);
      }
    }
    add_compensated(exponential_sum, exponential_sums + q, exponential_sums + table.nodes + q);
    add_compensated(complement_sum, complement_sums + q, complement_sums + table.nodes + q);
  }
}

template <bool panels>
HWY_INLINE void add_nonzero_columns(const Table& table, const double* sources,
                                    double* exponential_sums, double* complement_sums) {
  std::array<std::size_t, run_length> columns{};
  for (std::size_t next = 0; next < table.columns;) {
    std::size_t count = 0;
    for (; count < run_length && next < table.columns; ++next) {
      if (sources[next * (panels ? panel_terms : 1)] != 0) columns[count++] = next;
    }
    add_columns<panels>(table, sources, {columns.data(), count}, exponential_sums, complement_sums);
  }
}

void compute_amplitudes(const Table& table, const double* sources, const double* weights,
                        double draws, double* amplitudes, double* depths) {
  for (std::size_t q = 0; q < 2 * table.nodes; q += vector_width) {
    store(broadcast(0), amplitudes + q);
    store(broadcast(0), depths + q);
  }
  if (table.widths == nullptr) {
    add_nonzero_columns<false>(table, sources, amplitudes, depths);
  } else {
    add_nonzero_columns<true>(table, sources, amplitudes, depths);
  }
  // 1 / phi = 1 + complement / exponential, which is accurate near both 1 and 0, and normalises the
  // masses.
  for (std::size_t q = 0; q < table.nodes; q += vector_width) {
    const Vector depth =
        broadcast(draws) * log_one_plus_lanes(load(depths + q) / load(amplitudes + q));
    store(hn::Min(depth, broadcast(700)), depths + q);
  }
  for (std::size_t q = 0; q < table.nodes; q += vector_width) {
    store(load(weights + q) * join_exponential(split_exp(hn::Neg(load(depths + q)))),
          amplitudes + q);
  }
}

void compute_column_sums(const Table& table, std::span<const double> amplitudes, std::size_t first,
                         std::span<double> sums) {
  const double* entries = table.entries + first * table.nodes;
  for (double& result : sums) {
    Vector sum = broadcast(0);
    for (std::size_t q = 0; q < amplitudes.size(); q += vector_width) {
      sum = hn::MulAdd(decode_exponential(load(entries + q)), load(&amplitudes[q]), sum);
    }
    result = sum_lanes(sum);
    entries += table.nodes;
  }
}

void compute_panel_sums(const Table& table, std::span<const double> amplitudes, std::size_t panel,
                        std::span<const double> positions, double* sums) {
  Vector coefficients[panel_terms];
#pragma GCC unroll 12
  for (Vector& coefficient : coefficients) coefficient = broadcast(0);
  for (std::size_t q = 0; q < amplitudes.size(); q += vector_width) {
    const Vector x = get_panel_argument(table, panel, q);
    Vector term =
        decode_exponential(load(table.entries + panel * table.nodes + q)) * load(&amplitudes[q]);
#pragma GCC unroll 12
    for (Vector& coefficient : coefficients) {
      coefficient = coefficient + term;
      term = term * x;
    }
  }
#pragma GCC unroll 12
  for (std::size_t k = 0; k < panel_terms; ++k) {
    coefficients[k] = hn::SumOfLanes(Tag(), coefficients[k]) * broadcast(inverse_factorials[k]);
  }
  for (std::size_t j = 0; j < positions.size(); j += vector_width) {
    const Vector position = load(&positions[j]);
    Vector sum = coefficients[panel_terms - 1];
#pragma GCC unroll 11
    for (std::size_t k = panel_terms - 1; k >= 1; --k) {
      sum = hn::MulAdd(sum, position, coefficients[k - 1]);
    }
    store(sum, sums + j);
  }
}

}  // namespace trilemma::float_loops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilemma::float_loops {

TRILEMMA_SIMD_EXPORT(get_lane_count);
TRILEMMA_SIMD_EXPORT(exponentiate);
TRILEMMA_SIMD_EXPORT(log_one_plus);
TRILEMMA_SIMD_EXPORT(fill_table);
TRILEMMA_SIMD_EXPORT(compute_panel_moments);
TRILEMMA_SIMD_EXPORT(compute_amplitudes);
TRILEMMA_SIMD_EXPORT(compute_column_sums);
TRILEMMA_SIMD_EXPORT(compute_panel_sums);

std::size_t get_lane_count() { return TRILEMMA_SIMD_DISPATCH(get_lane_count)(); }
void exponentiate(std::span<double> values) { TRILEMMA_SIMD_DISPATCH(exponentiate)(values); }
void log_one_plus(std::span<double> values) { TRILEMMA_SIMD_DISPATCH(log_one_plus)(values); }

void fill_table(std::span<const double> rates, std::span<const double> strengths, double floor,
                double* entries) {
  TRILEMMA_SIMD_DISPATCH(fill_table)(rates, strengths, floor, entries);
}

void compute_panel_moments(std::span<const double> positions, const double* masses,
                           double* moments) {
  TRILEMMA_SIMD_DISPATCH(compute_panel_moments)(positions, masses, moments);
}

void compute_amplitudes(const Table& table, const double* sources, const double* weights,
                        double draws, double* amplitudes, double* depths) {
  TRILEMMA_SIMD_DISPATCH(compute_amplitudes)(table, sources, weights, draws, amplitudes, depths);
}

void compute_column_sums(const Table& table, std::span<const double> amplitudes, std::size_t first,
                         std::span<double> sums) {
  TRILEMMA_SIMD_DISPATCH(compute_column_sums)(table, amplitudes, first, sums);
}

void compute_panel_sums(const Table& table, std::span<const double> amplitudes, std::size_t panel,
                        std::span<const double> positions, double* sums) {
  TRILEMMA_SIMD_DISPATCH(compute_panel_sums)(table, amplitudes, panel, positions, sums);
}

}  // namespace trilemma::float_loops
#endif
