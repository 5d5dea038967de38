#include "core/kernels/grid_kernel.hpp"

#include <algorithm>
#include <bit>
#include <numbers>
#include <numeric>

namespace trilemma {
namespace {

/// Below this, the grid's empty cells cost more than balls.
constexpr double min_state_count = 200;
/// A cell takes 76 bytes.
constexpr double max_cells_per_state = 16;
constexpr double max_cell_count = 0x1p24;
/// The approximate cost of the ball kernels.
constexpr double ball_steps_per_state = 2000;
constexpr double ball_steps_per_occupied_cell = 50'000;
/// Above this, the power K - 1 leaves fewer than 53 bits.
constexpr long max_grid_pool_size = 1L << 32;

double estimate_grid_steps(double state_count, double cell_count, PoolSize pool) {
  if (pool.is_infinite()) return 30 * state_count + 4 * cell_count;
  const auto pool_bits = static_cast<double>(std::bit_width<unsigned long>(pool.get_count()));
  return 300 * state_count + (400 + 40 * pool_bits) * cell_count;
}

/// With the 13 near octaves, K 2^(6 - 13 - count) <= 2^-80, so the omitted small nodes are
/// negligible.
std::size_t count_empty_cells(PoolSize pool) {
  return pool.is_infinite() ? 0 : 73 + std::bit_width<unsigned long>(pool.get_count());
}

/// The step size, and the nodes that are omitted at both ends.
constexpr double quadrature_error = 0x1p-75;
/// The roundings in an entry of the table, after 13 squarings.
constexpr double entry_roundings = 0x1p15;

}  // namespace

bool GridKernel::is_preferred(const FloatRewards& rewards, PoolSize pool) {
  const auto state_count = static_cast<double>(rewards.values.size());
  const double cell_count = (rewards.range + 2 * rewards.error) * std::numbers::log2e;
  if (state_count < min_state_count ||
      !(cell_count <= std::min(max_cells_per_state * state_count, max_cell_count)) ||
      (!pool.is_infinite() && pool.get_count() > max_grid_pool_size))
    return false;
  // Balls skip the empty cells, such as those between an outlier and the other states.
  std::vector<bool> is_occupied(static_cast<std::size_t>(cell_count) + 1);
  for (const double reward : rewards.values)
    is_occupied[static_cast<std::size_t>(-reward * std::numbers::log2e)] = true;
  const auto occupied_count = static_cast<double>(std::ranges::count(is_occupied, true));
  return estimate_grid_steps(state_count, cell_count, pool) <=
         ball_steps_per_state * state_count + ball_steps_per_occupied_cell * occupied_count;
}

GridKernel::GridKernel(const ScaledValues& strengths, PoolSize pool)
    : pool_(pool), strength_error_(strengths.error) {
  const auto [weakest, strongest] =
      std::ranges::minmax(strengths.values, {}, &ScaledDoubleDouble::exponent);
  const std::int64_t min_exponent = weakest.exponent;
  const auto get_cell = [min_exponent](const ScaledDoubleDouble& strength) {
    return static_cast<std::size_t>(strength.exponent - min_exponent);
  };
  // A counting sort, in which starts[c + 1] is the next free position of cell c.
  std::vector<std::uint32_t>& starts = cells_.starts;
  starts.resize(get_cell(strongest) + count_empty_cells(pool) + 3);
  for (const ScaledDoubleDouble& strength : strengths.values) ++starts[get_cell(strength) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  cells_.states.resize(strengths.values.size());
  cells_.mantissas.resize(strengths.values.size());
  for (std::uint32_t state = 0; const ScaledDoubleDouble& strength : strengths.values) {
    const std::uint32_t position = starts[get_cell(strength) + 1]++;
    cells_.states[position] = state++;
    cells_.mantissas[position] = strength.mantissa;
  }
  starts.pop_back();
}

double GridKernel::estimate_steps() const {
  return estimate_grid_steps(static_cast<double>(cells_.states.size()),
                             static_cast<double>(cells_.size()), pool_);
}

double GridKernel::compute_infinite_pool_weights(std::span<const ScaledDoubleDouble> masses,
                                                 std::span<ScaledDoubleDouble> weights) const {
  // H = w / E w.
  for (std::size_t cell = 0; cell < cells_.size(); ++cell) {
    for (std::size_t i = cells_.starts[cell]; i < cells_.starts[cell + 1]; ++i)
      weights[cells_.states[i]] = {cells_.mantissas[i], static_cast<std::int64_t>(cell)};
  }
  LargeVector<ScaledDoubleDouble> terms(masses.size());
  std::ranges::transform(masses, weights, terms.begin(),
                         [](const auto& mass, const auto& strength) { return mass * strength; });
  const ScaledDoubleDouble scale = invert_sum(terms);
  for (ScaledDoubleDouble& weight : weights) weight = weight * scale;
  return bound_normalisation_error(masses.size());
}

double GridKernel::compute_weights(std::span<const ScaledDoubleDouble> masses, double mass_error,
                                   std::span<ScaledDoubleDouble> weights) const {
  if (pool_.is_infinite())
    return 1.01 *
           (compute_infinite_pool_weights(masses, weights) + mass_error + 2 * strength_error_);
  grid_loops::compute_weights(cells_, static_cast<std::uint64_t>(pool_.get_count()), masses,
                              weights);
  // H is a form of degree K in the entries of the table and of degree K - 1 in the masses.
  const std::size_t addition_count = masses.size() / grid_loops::block_size + cells_.size();
  const double entry_error =
      (entry_roundings + 4 * static_cast<double>(addition_count)) * double_double_roundoff;
  const auto pool_size = static_cast<double>(pool_.get_count());
  return 1.01 * (quadrature_error + pool_size * (entry_error + mass_error) + 2 * strength_error_);
}

}  // namespace trilemma
