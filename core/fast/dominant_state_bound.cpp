#include "core/fast/dominant_state_bound.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace trilemma {
namespace {

Magnitude to_magnitude(double mantissa, std::int64_t exponent = 0) {
  Magnitude magnitude;
  mag_set_d(magnitude, mantissa);
  mag_mul_2exp_si(magnitude, magnitude, exponent);
  return magnitude;
}

/// Within a factor of 1.1 above exp(x), for 0 <= x <= 1e9.
Magnitude bound_exponential(double x) {
  const double octaves = x * std::numbers::log2e;
  const double whole_octaves = std::floor(octaves);
  // The chord of 2^f on [0, 1] is at most 6.2% above it.
  return to_magnitude(1.001 * (1 + octaves - whole_octaves),
                      static_cast<std::int64_t>(whole_octaves));
}

}  // namespace

void DominantStateBound::sort_states(const FloatRewards& rewards) {
  order_.resize(rewards.values.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::sort(order_, {}, [&](std::uint32_t x) { return rewards.values[x]; });
  for (const std::uint32_t x : order_)
    inverse_strengths_.push_back(bound_exponential(-rewards.values[x]));
}

std::vector<double> DominantStateBound::compute_increments(const FloatRewards& rewards,
                                                           const ScaledDoubles& point,
                                                           const ErrorBox& box) {
  const auto pool_size = static_cast<double>(pool_size_);
  const std::size_t state_count = box.radii.size();
  if (!(rewards.range <= 1e9 && rewards.error <= 0.01 && pool_size <= 1e12 &&
        pool_size * box.remove_scaling(box.get_max_radius()) <= 0.25)) {
    return {};
  }
  // Masses are in units of the dominant one, and radii are those of the ratios to it.
  const auto dominant_state =
      static_cast<std::size_t>(std::ranges::max_element(point.exponents) - point.exponents.begin());
  const auto get_mass = [&](std::size_t x) {
    return to_magnitude(point.mantissas[x] / point.mantissas[dominant_state] * (1 + 0x1p-40),
                        point.exponents[x] - point.exponents[dominant_state]);
  };
  const auto get_radius = [&](std::size_t x) { return box.radii[x] + box.radii[dominant_state]; };
  const Magnitude max_other_mass = to_magnitude(0.25 / pool_size);
  Magnitude other_mass;
  Magnitude weighted_radius;
  for (std::size_t x = 0; x < state_count; ++x) {
    if (x == dominant_state) continue;
    const Magnitude mass = get_mass(x);
    mag_add(other_mass, other_mass, mass);
    if (mag_cmp(other_mass, max_other_mass) > 0) return {};
    mag_addmul(weighted_radius, mass, to_magnitude(get_radius(x)));
  }
  if (order_.empty()) sort_states(rewards);

  // For each weaker state j, the pools whose strongest competitor it is: their probability times
  // the sum of their radii is at most (K - 1)^2 p_j m_j^(K-2) times the largest radius up to j.
  const std::size_t weaker_count = std::ranges::find(order_, dominant_state) - order_.begin();
  std::vector<Magnitude> parts(weaker_count);
  Magnitude cumulative_mass;
  double max_radius = 0;
  for (std::size_t i = 0; i < weaker_count; ++i) {
    const Magnitude mass = get_mass(order_[i]);
    mag_add(cumulative_mass, cumulative_mass, mass);
    max_radius = std::max(max_radius, get_radius(order_[i]));
    // A smaller exponent gives a larger bound, and keeps the result in a machine word.
    mag_pow_ui(parts[i], cumulative_mass, std::min(pool_size_ - 2, 1UL << 20));
    mag_mul(parts[i], parts[i], mass);
    mag_mul(parts[i], parts[i], to_magnitude(max_radius * (pool_size - 1)));
  }
  // Each part is multiplied by w_dominant / max(w_x, w_j). Every other pool has the factor 1.
  std::vector<Magnitude> stronger_parts(weaker_count + 1);
  for (std::size_t i = weaker_count; i-- > 0;) {
    stronger_parts[i] = stronger_parts[i + 1];
    mag_addmul(stronger_parts[i], parts[i], inverse_strengths_[i]);
  }
  Magnitude dominant_strength;
  mag_div(dominant_strength, to_magnitude(1.1), inverse_strengths_[weaker_count]);
  // 1.3 is for the higher orders, 1.3 for the pools' total probability, and 1.1 for the rewards.
  const Magnitude factor = to_magnitude(2 * pool_size * (pool_size - 1));
  const Magnitude max_increment = to_magnitude(2 * (pool_size - 1) * box.get_max_radius());
  std::vector<double> increments(state_count);
  Magnitude weaker_parts;
  Magnitude increment;
  for (std::size_t i = 0; i < state_count; ++i) {
    const std::size_t rank = std::min(i, weaker_count);
    mag_mul(increment, weaker_parts, inverse_strengths_[rank]);
    mag_add(increment, increment, stronger_parts[rank]);
    mag_mul(increment, increment, dominant_strength);
    mag_add(increment, increment, weighted_radius);
    mag_mul(increment, increment, factor);
    mag_min(increment, increment, max_increment);
    increments[order_[i]] = mag_get_d(increment);
    if (i < weaker_count) mag_add(weaker_parts, weaker_parts, parts[i]);
  }
  return increments;
}

}  // namespace trilemma
