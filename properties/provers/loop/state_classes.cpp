#include "properties/provers/loop/state_classes.hpp"

#include <algorithm>
#include <cmath>
#include <compare>
#include <map>

namespace trilemma {
namespace {

/// A growth factor within this of 1 needs more than the guard bits to be told from 1.
constexpr double near_tie_gap = 1e-6;
/// Enough for a gap of 1e-9000.
constexpr long max_gap_bits = 32'768;

/// log(K u / (u + K - 1)) for u = exp(gap) and share = 1 / K.
double compute_log_vertex_weight(double gap, double inverse_pool_size) {
  if (inverse_pool_size == 0) return gap;
  return gap > 0 ? -std::log(inverse_pool_size + (1 - inverse_pool_size) * std::exp(-gap))
                 : gap - std::log1p(inverse_pool_size * std::expm1(gap));
}

}  // namespace

StateClasses::StateClasses(const Game& game, Pools pools) {
  const auto owner_levels = game.owner().get_input_column().compute_levels();
  const auto public_levels = game.public_reward().get_input_column().compute_levels();
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::size_t> indices;
  for (std::size_t x = 0; x < game.size(); ++x) {
    const auto [entry, is_new] = indices.try_emplace({owner_levels[x], public_levels[x]}, size());
    if (is_new) {
      members_.emplace_back();
      has_mass_.push_back(false);
    }
    class_indices_.push_back(entry->second);
    members_[entry->second].push_back(x);
    if (!game.masses().is_zero(x)) has_mass_[entry->second] = true;
  }
  for (const auto& [reward, pool] :
       {std::pair{&game.owner(), pools.K}, std::pair{&game.public_reward(), pools.M}}) {
    Stage stage{
        reward, pool, pool.is_infinite() ? 0 : 1 / static_cast<double>(pool.get_count()), {}};
    // Differences are computed exactly, as rewards may be large and nearly equal.
    const Real origin = reward->r(0, {128});
    for (const auto& states : members_) {
      stage.values.push_back((reward->r(states.front(), {128}) - origin).to_double());
    }
    stages_.push_back(std::move(stage));
  }
}

std::size_t StateClasses::find_dominant_class(Bits bits) const {
  std::optional<std::size_t> best;
  for (std::size_t index = 0; index < size(); ++index) {
    if (!has_mass_[index]) continue;
    if (!best) best = index;
    double gain = 0;
    for (const Stage& stage : stages_) {
      gain += (1 - stage.inverse_pool_size) * (stage.values[index] - stage.values[*best]);
    }
    if (std::abs(gain) < 1e-9) {
      Real exact;
      for (const Stage& stage : stages_) {
        const Real gap = stage.reward->r(members_[index].front(), bits) -
                         stage.reward->r(members_[*best].front(), bits);
        exact = exact + (stage.pool.is_infinite() ? gap : gap - gap / stage.pool.to_real());
      }
      gain = less(0, exact).is_true() ? 1 : 0;
    }
    if (gain > 0) best = index;
  }
  return best.value();
}

double StateClasses::estimate_log_rate(std::size_t leading_class) const {
  double max_growth = -HUGE_VAL;
  for (std::size_t index = 0; index < size(); ++index) {
    if (index == leading_class || !has_mass_[index]) continue;
    max_growth = std::max(max_growth, estimate_log_growth(index, leading_class));
  }
  return max_growth;
}

double StateClasses::estimate_log_growth(std::size_t index, std::size_t leading_class) const {
  double growth = 0;
  for (const Stage& stage : stages_) {
    growth += compute_log_vertex_weight(stage.values[index] - stage.values[leading_class],
                                        stage.inverse_pool_size);
  }
  return growth;
}

long StateClasses::count_gap_bits(std::size_t leading_class, Budget& budget) const {
  long gap_bits = 0;
  for (std::size_t index = 0; index < size(); ++index) {
    if (index == leading_class || !has_mass_[index]) continue;
    if (!(std::abs(estimate_log_growth(index, leading_class)) < near_tie_gap)) continue;
    const std::size_t rival_state = members_[index].front();
    const std::size_t leader_state = members_[leading_class].front();
    for (Bits bits{128}; bits.count <= max_gap_bits; bits.count *= 4) {
      budget.charge_steps(100 * bits.get_multiplication_steps());
      Function gaps;
      for (const Stage& stage : stages_) {
        if (std::is_eq(stage.reward->get_input_column().compare_values(rival_state, leader_state)))
          continue;
        gaps.push_back(stage.reward->r(rival_state, bits) - stage.reward->r(leader_state, bits));
      }
      // With infinite pools only the sum matters, and it may cancel.
      if (gaps.size() == 2) gaps.push_back(gaps[0] + gaps[1]);
      bool is_resolved = true;
      for (const Real& gap : gaps) {
        if (gap.is_zero()) continue;
        if (gap.get_enclosure().contains_zero()) {
          is_resolved = false;
        } else {
          gap_bits = std::max<long>(gap_bits, -mpfr_get_exp(abs(gap.get_enclosure()).lo()));
        }
      }
      if (is_resolved) break;
    }
  }
  // Opposite gaps in the two rewards cancel to first order, which leaves their square.
  return std::min(2 * gap_bits, max_gap_bits);
}

long StateClasses::count_range_bits() const {
  double range = 1;
  for (const Stage& stage : stages_) {
    const auto [min_value, max_value] = std::ranges::minmax(stage.values);
    range = std::max(range, max_value - min_value);
  }
  return std::clamp(std::ilogb(range) - 8, 0, 32);
}

double StateClasses::estimate_perturbation(std::size_t index, std::size_t leading_class) const {
  // The effect of a class on a pool is proportional to its strength, up to the pool size, and the
  // first stage multiplies the input mass of the second.
  double total = 0;
  double growth = 1;
  for (const Stage& stage : stages_) {
    const double gap = stage.values[index] - stage.values[leading_class];
    const double weight =
        std::exp(std::min(compute_log_vertex_weight(gap, stage.inverse_pool_size), 300.0));
    total += growth * std::max(1.0, weight);
    growth = weight;
  }
  return total;
}

}  // namespace trilemma
