#include "core/kernels/ball_kernel.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/kernels/collapsed_rule.hpp"

namespace trilemma {
namespace {

/// The number of multisets of pool - 1 competitors, or infinity if the count or `pool` is too large
/// to enumerate.
double estimate_multiset_count(std::size_t states, unsigned long pool) {
  double count = 1;
  for (std::size_t i = 1; i < states && count < 1e9; ++i) {
    count *= (static_cast<double>(pool - 1) + static_cast<double>(i)) / static_cast<double>(i);
  }
  return count < 1e9 && pool < 10'000 ? count : INFINITY;
}

/// One table for all states is linear in the range, and stores rows unless the range is narrow.
bool prefers_slabs(const Balls& strengths, double range, unsigned long pool, Bits bits) {
  constexpr std::size_t min_large_size = 2000;
  const bool is_large = strengths.size() >= min_large_size && can_expand_cells(pool, bits);
  return range > (is_large ? 12 : 30 + static_cast<double>(bits.count) / 2) &&
         std::ranges::all_of(strengths, [](const Ball& strength) {
           return arb_is_positive(strength) && arb_rel_accuracy_bits(strength) > 20;
         });
}

/// H = w / E w.
class InfinitePoolKernel final : public BallKernel {
 public:
  InfinitePoolKernel(Balls strengths, slong precision)
      : strengths_(std::move(strengths)), precision_(precision) {}

  Balls operator()(const Balls& masses, Budget& budget) override {
    budget.charge_steps(2 * static_cast<double>(masses.size()) *
                        get_ball_product_steps(precision_));
    Ball scale;
    arb_dot(scale, nullptr, 0, masses[0], 1, strengths_[0], 1, std::ssize(masses), precision_);
    arb_inv(scale, scale, precision_);
    Balls weights(masses.size());
    _arb_vec_scalar_mul(weights[0], strengths_[0], std::ssize(masses), scale, precision_);
    return weights;
  }

 private:
  Balls strengths_;
  slong precision_;
};

}  // namespace

slong get_working_precision(Bits bits, unsigned long pool) {
  // The power K - 1 costs log2 K bits, and squared table rows and sums about 20.
  return bits.count + static_cast<slong>(std::bit_width(pool)) + 20;
}

slong get_working_precision(Bits bits, PoolSize pool) {
  return get_working_precision(bits, pool.is_infinite() ? 1 : pool.get_count());
}

std::unique_ptr<BallKernel> prepare_ball_kernel(Balls strengths, PoolSize pool, Bits bits,
                                                Budget& budget) {
  // With one state the weight is 1 for every pool.
  if (pool.is_infinite() || strengths.size() == 1) {
    return std::make_unique<InfinitePoolKernel>(std::move(strengths),
                                                get_working_precision(bits, pool));
  }
  return prepare_ball_kernel(std::move(strengths), pool.get_count(), bits, budget);
}

const Ball& find_min_strength(const Balls& strengths) {
  const Ball* minimum = &strengths.front();
  Magnitude bound = Magnitude::from_lower_bound(*minimum);
  for (const Ball& strength : strengths) {
    const Magnitude other = Magnitude::from_lower_bound(strength);
    if (mag_cmp(other, bound) >= 0) continue;
    minimum = &strength;
    bound = other;
  }
  return *minimum;
}

std::unique_ptr<BallKernel> prepare_ball_kernel(Balls strengths, unsigned long pool, Bits bits,
                                                Budget& budget) {
  const double range = -find_min_strength(strengths).get_approximate_log();
  const bool uses_slabs = prefers_slabs(strengths, range, pool, bits);
  // A slab has about the nodes of a range of 20.
  const double summed_range =
      uses_slabs ? std::min(range, 20 * static_cast<double>(strengths.size())) : range;
  const double nodes =
      RuleShape::from_precision(std::max(bits, Bits{32})).estimate_node_count(summed_range, bits);
  // A multiset costs one dot product over the states, and a node costs two and a power.
  const double count = estimate_multiset_count(strengths.size(), pool);
  if (count <= 3 * nodes && count * static_cast<double>(strengths.size()) < 1e7) {
    return prepare_ball_enumeration(strengths, pool, bits, budget);
  }
  return (uses_slabs ? prepare_slab_sum : prepare_ball_sum)(std::move(strengths), pool, bits,
                                                            budget);
}

}  // namespace trilemma
