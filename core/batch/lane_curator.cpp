#include "core/batch/lane_curator.hpp"

#include <algorithm>
#include <cmath>

namespace trilemma::batch {
namespace {

/// Represents `inf`: it exceeds exp(max_reward_range) by far more than the precision of doubles.
constexpr double infinite_pool = 1e280;

}  // namespace

void LaneCurator::prepare_tables(std::span<const Lanes> reward, const Lanes& input_pool,
                                 const LaneMask& active, Budget& budget) {
  budget.charge_steps(300 * static_cast<double>(reward.size()));
  Lanes maximum_value = reward[0];
  Lanes minimum_value = reward[0];
  for (const Lanes& entry : reward.subspan(1)) {
    apply_pointwise(PointwiseOp::max, maximum_value, entry, maximum_value);
    apply_pointwise(PointwiseOp::min, minimum_value, entry, minimum_value);
  }

  // A lane's table takes up to 70 bytes for each state and unit of range.
  const double max_range_within_budget =
      std::clamp(1e5 / static_cast<double>(reward.size()), 30.0, max_reward_range);
  Doubles ranges;
  Doubles factors;
  std::uint64_t single_lanes = 0;
  std::uint64_t pair_lanes = 0;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const double size = input_pool.value[lane];
    const double range = maximum_value.value[lane] - minimum_value.value[lane];
    const bool is_valid = size >= 1 &&
                          (size > 0x1p53 || size == static_cast<double>(static_cast<long>(size))) &&
                          range >= 0;
    const bool is_usable = is_valid && active[lane] && range <= max_range_within_budget;
    input_pool_[lane] = is_valid ? size : NAN;
    inputs_.pool[lane] = is_usable ? std::min(size, infinite_pool) : 1;
    single_lanes |= std::uint64_t{inputs_.pool[lane] == 1} << lane;
    pair_lanes |= std::uint64_t{inputs_.pool[lane] == 2} << lane;
    ranges[lane] = is_usable ? range : 0;
    inputs_.relative_error[lane] = 8 + maximum_value.error_scale[lane] +
                                   minimum_value.error_scale[lane] +
                                   (size <= max_squared_pool ? size / 16 : 0);
    inputs_.min_strength[lane] = -ranges[lane];
    factors[lane] = is_usable && !std::isnan(inputs_.relative_error[lane]) ? 1 : NAN;
  }
  inputs_.single_lanes = single_lanes;
  inputs_.pair_lanes = pair_lanes;
  exponentiate_lanes(inputs_.min_strength, max_reward_range);
  inputs_.strengths.resize(reward.size());
  for (std::size_t x = 0; x < reward.size(); ++x) {
    Doubles strength;
    for (std::size_t lane = 0; lane < lane_count; ++lane)
      strength[lane] = reward[x].value[lane] - maximum_value.value[lane];
    exponentiate_lanes(strength, max_reward_range);
    for (std::size_t lane = 0; lane < lane_count; ++lane) strength[lane] *= factors[lane];
    inputs_.strengths[x].value = strength;
  }
  tables_.reset_lanes(inputs_, ranges);
}

void LaneCurator::compute_weights(std::span<const Lanes> p, std::span<Lanes> out,
                                  const LaneMask& active, Budget& budget) {
  const LaneMask solved = apply_closed_forms(inputs_, active, p, out);
  budget.charge_steps(100 + 70 * static_cast<double>(p.size()) +
                      complete_weights(inputs_, tables_, active & ~solved, p, out));
}

void LaneCurator::compute_best_of_weights(std::span<const Lanes> p, std::span<const Lanes> reward,
                                          std::span<Lanes> out, Budget& budget) const {
  const auto states = static_cast<double>(p.size());
  budget.charge_steps(lane_count * states * (50 + states));
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    const double n = std::min(input_pool_[lane], infinite_pool);
    for (std::size_t x = 0; x < p.size(); ++x) {
      double below = 0, tied = 0, above = 0;
      for (std::size_t y = 0; y < p.size(); ++y) {
        const double gap = reward[y].value[lane] - reward[x].value[lane];
        const bool close = gap != 0 && std::abs(gap) <= tolerance * (reward[x].error_scale[lane] +
                                                                     reward[y].error_scale[lane]);
        (gap < 0 ? below : (gap > 0 ? above : tied)) += close ? NAN : p[y].value[lane];
      }
      // (upto^n - below^n) / tied, without cancellation.
      const double log_upto = above < 0.5 ? std::log1p(-above) : std::log(below + tied);
      const double part = below > 0 ? -std::expm1(-n * std::log1p(tied / below)) : 1;
      const double weight = tied > 0 ? std::exp(n * log_upto) * part / tied : 0 * (tied + n);
      out[x].value[lane] = weight;
      out[x].error_scale[lane] = weight > 0 ? weight * (8 - 4 * n * log_upto) : 0;
    }
  }
}

}  // namespace trilemma::batch
