#include "core/kernels/float_kernel.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/float_sum.hpp"

namespace trilemma {
namespace {

using float_loops::panel_terms;
using float_loops::simd_padding;

/// K - 1 must be exact as a double.
constexpr long max_pool_size = 1L << 53;
/// 320 MB.
constexpr std::size_t max_table_entries = 40'000'000;

/// The roundings, in units of `roundoff`, that docs/internals/fast-kernels.md counts.
struct Roundings {
  /// In the relative error of (1 - phi) / phi.
  double odds;
  /// The roundings in one term of the final sum, excluding additions, and the factor by which
  /// cancellation amplifies both.
  double term;
  double cancellation;
};
constexpr Roundings direct_roundings{38, 12, 1};
constexpr Roundings panel_roundings{118, 20, 1.7};
/// In the logarithm of the odds, and its product by K - 1.
constexpr double depth_roundings = 18;
/// In the products s w, and twice in the strengths.
constexpr double argument_roundings = 18;

}  // namespace

DoubleWeightKernel::DoubleWeightKernel(FloatRewards rewards, PoolSize pool)
    : pool_(pool),
      range_(rewards.range),
      reward_error_(rewards.error),
      strengths_(std::move(rewards.values)),
      rule_(range_, simd_padding) {
  float_loops::exponentiate(strengths_);
}

std::optional<DoubleWeightKernel> DoubleWeightKernel::prepare_kernel(FloatRewards rewards,
                                                                     PoolSize pool) {
  if (!(rewards.range <= max_reward_range)) return std::nullopt;
  if (pool.is_infinite()) return DoubleWeightKernel(std::move(rewards), pool);
  if (pool.get_count() > max_pool_size) return std::nullopt;

  DoubleWeightKernel kernel(std::move(rewards), pool);
  std::vector<double>& rates = kernel.rule_.nodes;
  const double share = 1 / static_cast<double>(pool.get_count());
  for (double& rate : rates) rate *= share;
  kernel.panels_ =
      FloatPanels::group_states(kernel.strengths_, rates.back(), kernel.get_exponent_floor());
  const std::span<const double> columns = kernel.columns();
  if (columns.size() * rates.size() > max_table_entries) return std::nullopt;
  kernel.min_strength_column_ = std::ranges::min_element(columns) - columns.begin();
  kernel.entries_ = LargeVector<double>(columns.size() * rates.size());

  float_loops::fill_table(rates, columns, kernel.get_exponent_floor(), kernel.entries_.data());
  const std::size_t panel_scratch_size =
      kernel.panels_ ? columns.size() * panel_terms + kernel.panels_->positions.size() : 0;
  kernel.scratch_ = LargeVector<double>(4 * rates.size() + panel_scratch_size);
  return kernel;
}

/// An absolute error of exp(-floor) in phi changes no weight by as much as 2^-90 of itself.
double DoubleWeightKernel::get_exponent_floor() const { return range_ + 110; }

double DoubleWeightKernel::get_negligible_mass() const {
  // 1.45 > 1 / log 2, and there are at most 2^32 states.
  return std::ldexp(1, -static_cast<int>(1.45 * get_exponent_floor()) - 34);
}

std::span<const double> DoubleWeightKernel::columns() const {
  if (panels_) return panels_->anchors;
  return strengths_;
}

double DoubleWeightKernel::estimate_steps() const {
  const std::size_t entries = pool_.is_infinite() ? 0 : columns().size() * rule_.nodes.size();
  return static_cast<double>(100 + 4 * strengths_.size()) +
         static_cast<double>(entries) / (panels_ ? 1 : 4);
}

float_loops::Table DoubleWeightKernel::get_table() const {
  return {rule_.nodes.size(), columns().size(), rule_.nodes.data(), entries_.data(),
          panels_ ? panels_->widths.data() : nullptr};
}

double DoubleWeightKernel::compute_infinite_pool_weights(std::span<const double> masses,
                                                         double mass_error,
                                                         std::span<double> weights) const {
  // H = w / E w, and E w >= exp(-range).
  const double total =
      compute_compensated_sum(masses.size(), [&](std::size_t x) { return masses[x]; });
  const double mean = compute_compensated_sum(
      masses.size(), [&](std::size_t x) { return masses[x] * strengths_[x]; });
  const double scale = total / mean;
  for (std::size_t x = 0; x < masses.size(); ++x) weights[x] = strengths_[x] * scale;
  return 1.01 *
         (2 * (mass_error + reward_error_) + (2 * compensated_sum_roundings + 12) * roundoff);
}

const double* DoubleWeightKernel::compute_sources(std::span<const double> masses) {
  if (!panels_) return masses.data();
  double* moments = &scratch_[4 * rule_.nodes.size()];
  double* by_slot = moments + columns().size() * panel_terms;
  for (const std::uint32_t slot : panels_->padding) by_slot[slot] = 0;
  for (std::size_t x = 0; x < masses.size(); ++x) {
    double* slot = by_slot + panels_->slots[x];
    prefetch_after(slot);
    *slot = masses[x];
  }
  for (std::size_t panel = 0; panel < columns().size(); ++panel) {
    float_loops::compute_panel_moments(panels_->get_positions(panel),
                                       by_slot + panels_->starts[panel],
                                       moments + panel * panel_terms);
  }
  return moments;
}

void DoubleWeightKernel::write_sums(std::span<const double> amplitudes, std::span<double> weights) {
  const float_loops::Table entries = get_table();
  if (!panels_) {
    float_loops::compute_column_sums(entries, amplitudes, 0, weights);
    for (std::size_t x = 0; x < weights.size(); ++x) weights[x] *= strengths_[x];
    return;
  }
  double* by_slot = &scratch_[scratch_.size() - panels_->positions.size()];
  for (std::size_t panel = 0; panel < entries.columns; ++panel) {
    float_loops::compute_panel_sums(entries, amplitudes, panel, panels_->get_positions(panel),
                                    by_slot + panels_->starts[panel]);
  }
  for (std::size_t x = 0; x < weights.size(); ++x) {
    const double* slot = by_slot + panels_->slots[x];
    prefetch_after(slot);
    weights[x] = *slot * strengths_[x];
  }
}

double DoubleWeightKernel::compute_error_bound(std::size_t nodes_used, double mass_error) {
  const Roundings& roundings = panels_ ? panel_roundings : direct_roundings;
  const double odds_error = roundings.odds * roundoff + 2 * mass_error;
  if (!(odds_error < 0x1p-20 && reward_error_ < 0x1p-20)) return INFINITY;
  // The error of a node's amplitude increases with its depth, and so with the node index. The state
  // of minimum strength has the most weight on late nodes, so its mean error bounds that of every
  // state.
  const std::span<double> amplitudes(scratch_.data(), nodes_used);
  const std::span<double> errors(&scratch_[2 * rule_.nodes.size()], nodes_used);
  const auto draws = static_cast<double>(pool_.get_count() - 1);
  for (std::size_t q = 0; q < nodes_used; ++q) {
    const double depth = errors[q];
    // (K - 1)(1 - phi), by 1 - exp(-y) <= min(1, y / (1 + y / 2)).
    const double scaled_complement = std::min(draws, depth / (1 + depth / (2 * draws)));
    errors[q] =
        amplitudes[q] * (odds_error * scaled_complement + depth_roundings * roundoff * depth);
  }
  double sum = 0;
  double error_sum = 0;
  float_loops::compute_column_sums(get_table(), amplitudes, min_strength_column_, {&sum, 1});
  float_loops::compute_column_sums(get_table(), errors, min_strength_column_, {&error_sum, 1});
  const std::size_t additions = nodes_used / float_loops::get_lane_count() + simd_padding;
  const double other_roundings =
      argument_roundings +
      roundings.cancellation * (roundings.term + static_cast<double>(additions));
  // The factor covers all terms of second order, and the rounding of this line.
  return 1.02 * (error_sum / sum + other_roundings * roundoff + 2 * reward_error_ +
                 Quadrature<double>::error);
}

double DoubleWeightKernel::operator()(std::span<const double> masses, double mass_error,
                                      std::span<double> weights) {
  if (pool_.is_infinite()) return compute_infinite_pool_weights(masses, mass_error, weights);
  std::size_t nodes = rule_.nodes.size();
  double* amplitudes = scratch_.data();
  double* depths = amplitudes + 2 * nodes;
  float_loops::compute_amplitudes(get_table(), compute_sources(masses), rule_.weights.data(),
                                  static_cast<double>(pool_.get_count() - 1), amplitudes, depths);
  // The weights of the rule sum to less than exp(range + 6), and the sum is at least 1.
  while (nodes > simd_padding && depths[nodes - simd_padding] > range_ + 50) nodes -= simd_padding;
  write_sums({amplitudes, nodes}, weights);
  return compute_error_bound(nodes, mass_error);
}

}  // namespace trilemma
