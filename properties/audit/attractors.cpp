#include "properties/audit/attractors.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

namespace trilemma {
namespace {

constexpr Bits exact_bits{256};
/// Far above the rounding error of a dozen operations on positive doubles.
constexpr double rounding_margin = 1e-13;

using StateIndices = std::vector<std::size_t>;

/// Returns the Pareto-optimal classes. No other class attracts, and if any state invades a class
/// then one of these does.
std::vector<StateIndices> compute_pareto_front(const Game& game) {
  const auto owner_levels = game.owner().get_input_column().compute_levels();
  const auto public_levels = game.public_reward().get_input_column().compute_levels();
  std::map<std::pair<std::uint32_t, std::uint32_t>, StateIndices, std::greater<>> classes;
  for (std::size_t x = 0; x < game.size(); ++x) {
    if (!game.masses().is_zero(x)) classes[{owner_levels[x], public_levels[x]}].push_back(x);
  }
  std::vector<StateIndices> front;
  for (auto& [levels, members] : classes) {
    if (front.empty() || levels.second > public_levels[front.back().front()])
      front.push_back(std::move(members));
  }
  return front;
}

/// One curator's factor of 1 / lambda(x | y), which is 1 / K + (1 - 1 / K) w_y / w_x.
class InverseGrowthFactor {
 public:
  InverseGrowthFactor(const Reward& reward, PoolSize pool, const std::vector<StateIndices>& front,
                      Budget& budget)
      : inverse_pool_size_(pool.is_infinite() ? 0 : 1 / pool.to_real().with_precision(exact_bits)),
        approximate_inverse_pool_size_(inverse_pool_size_.to_double()) {
    for (const StateIndices& members : front) {
      budget.charge_steps(100 * exact_bits.get_multiplication_steps());
      rewards_.push_back(reward.r(members.front(), exact_bits));
      const Interval strength = exp((rewards_.back() - rewards_.front()).get_enclosure());
      strengths_.push_back(strength.lo_double());
      is_in_double_range_ = is_in_double_range_ && strength.is_accurate_to({60}) &&
                            strengths_.back() > 1e-70 && strengths_.back() < 1e70;
    }
  }

  [[nodiscard]] bool is_in_double_range() const { return is_in_double_range_; }
  [[nodiscard]] double compute_approximate(std::size_t x, std::size_t y) const {
    return approximate_inverse_pool_size_ +
           (1 - approximate_inverse_pool_size_) * strengths_[y] / strengths_[x];
  }
  [[nodiscard]] Real compute_exact(std::size_t x, std::size_t y) const {
    return inverse_pool_size_ + (1 - inverse_pool_size_) * exp(rewards_[y] - rewards_[x]);
  }

 private:
  Real inverse_pool_size_;
  double approximate_inverse_pool_size_;
  Function rewards_;
  std::vector<double> strengths_;
  bool is_in_double_range_ = true;
};

enum class InvasionOutcome : std::uint8_t { fails, borderline, succeeds };

InvasionOutcome classify_invasion(const InverseGrowthFactor& owner_factor,
                                  const InverseGrowthFactor& public_factor, std::size_t x,
                                  std::size_t y, Budget& budget) {
  if (owner_factor.is_in_double_range() && public_factor.is_in_double_range()) {
    budget.charge_steps(5);
    const double product =
        owner_factor.compute_approximate(x, y) * public_factor.compute_approximate(x, y);
    if (product > 1 + rounding_margin) return InvasionOutcome::fails;
    if (product < 1 - rounding_margin) return InvasionOutcome::succeeds;
  }
  budget.charge_steps(200 * exact_bits.get_multiplication_steps());
  const Real product = owner_factor.compute_exact(x, y) * public_factor.compute_exact(x, y);
  if (less(1, product).is_true()) return InvasionOutcome::fails;
  return less(product, 1).is_true() ? InvasionOutcome::succeeds : InvasionOutcome::borderline;
}

}  // namespace

Attractors find_attractors(const Game& game, Pools pools, Budget& budget) {
  const std::vector<StateIndices> front = compute_pareto_front(game);
  const InverseGrowthFactor owner_factor(game.owner(), pools.K, front, budget);
  const InverseGrowthFactor public_factor(game.public_reward(), pools.M, front, budget);
  Attractors attractors;
  // The invader of one class usually invades the next too, so it is tested first.
  std::size_t invader = 0;
  for (std::size_t y = 0; y < front.size(); ++y) {
    InvasionOutcome max_outcome = InvasionOutcome::fails;
    for (std::size_t i = 0; i < front.size() && max_outcome != InvasionOutcome::succeeds; ++i) {
      const std::size_t x = (invader + i) % front.size();
      if (x != y)
        max_outcome =
            std::max(max_outcome, classify_invasion(owner_factor, public_factor, x, y, budget));
      if (max_outcome == InvasionOutcome::succeeds) invader = x;
    }
    if (max_outcome == InvasionOutcome::succeeds) continue;
    StateIndices& target_states =
        max_outcome == InvasionOutcome::fails ? attractors.attracting : attractors.borderline;
    target_states.insert(target_states.end(), front[y].begin(), front[y].end());
  }
  std::ranges::sort(attractors.attracting);
  std::ranges::sort(attractors.borderline);
  return attractors;
}

}  // namespace trilemma
