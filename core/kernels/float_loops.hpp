#pragma once

#include <cstddef>
#include <span>

/// The vectorised loops of DoubleWeightKernel. The instruction set is chosen at run time, and the
/// error bounds in docs/internals/fast-kernels.md hold for each.
namespace trilemma::float_loops {

/// Rows of the table and panels of states are padded to a multiple of this.
inline constexpr std::size_t simd_padding = 8;
/// A panel's Taylor polynomial has this many terms, and is used while s times its width is at most
/// `max_panel_argument`.
inline constexpr std::size_t panel_terms = 12;
inline constexpr double max_panel_argument = 0.25;

/// One column of exp(-s_q w) for each state or panel.
struct Table {
  std::size_t nodes = 0;
  std::size_t columns = 0;
  const double* rates = nullptr;
  /// By column, then by node: T where T < 0.71, and T - 1 elsewhere, so that both T and 1 - T can
  /// be recovered to a small relative error.
  const double* entries = nullptr;
  /// Null unless the columns are panels.
  const double* widths = nullptr;
};

/// exp(x) for -700 <= x <= 0, within a relative error of 4 roundoff.
void exponentiate(std::span<double> values);
/// log(1 + x) for 0 <= x <= 1e300, within a relative error of 16 roundoff.
void log_one_plus(std::span<double> values);

/// Fills the entries for these strengths. An exponent below -floor is raised to it.
void fill_table(std::span<const double> rates, std::span<const double> strengths, double floor,
                double* entries);

/// The sums of p v^k / k! over one panel, where v in [0, 1] is a state's position in it. Padding
/// has mass 0.
void compute_panel_moments(std::span<const double> positions, const double* masses,
                           double* moments);

/// Sets amplitudes[q] = weights[q] phi_q^draws and depths[q] = -log(phi_q^draws), the latter
/// clamped at 700. `sources` holds a mass for each state, or the moments of each panel. Both
/// outputs must have space for 2 * table.nodes values.
void compute_amplitudes(const Table& table, const double* sources, const double* weights,
                        double draws, double* amplitudes, double* depths);

/// For each column from `first` on, the sum of amplitudes[q] T_q over the given amplitudes.
void compute_column_sums(const Table& table, std::span<const double> amplitudes, std::size_t first,
                         std::span<double> sums);

/// The same sum for each state of one panel.
void compute_panel_sums(const Table& table, std::span<const double> amplitudes, std::size_t panel,
                        std::span<const double> positions, double* sums);

/// The doubles in one vector of the instruction set in use.
std::size_t get_lane_count();

}  // namespace trilemma::float_loops
