#include <gtest/gtest.h>

#include "core/fast/kernel_inputs.hpp"
#include "core/fast/trajectory.hpp"
#include "core/fast/weights.hpp"
#include "core/kernels/ball_kernel.hpp"
#include "tests/core/fast/random_inputs.hpp"

namespace trilemma::testing {
namespace {

using KernelFactory = decltype(&prepare_slab_sum);

Balls compute_ball_weights(KernelFactory prepare_kernel, const Function& rewards,
                           const Function& masses, unsigned long pool, Bits bits,
                           slong mass_radius_exponent = -100'000) {
  Budget budget;
  const slong precision = get_working_precision(bits, pool);
  const StateList states = list_all_states(rewards.size());
  Balls p = to_ball_masses(Column(masses), states, precision, budget);
  // The midpoints move within the added radii, so the true masses are still enclosed.
  for (std::size_t x = 0; x < p.size(); ++x) {
    Ball shift;
    arb_mul_2exp_si(shift, p[x], mass_radius_exponent);
    if (x % 2 == 0) arb_add(p[x], p[x], shift, precision);
    arb_add_error(p[x], shift);
  }
  Balls strengths = to_ball_strengths(Reward::from_r(Column(rewards)), states, precision, budget);
  return (*prepare_kernel(std::move(strengths), pool, bits, budget))(p, budget);
}

std::unique_ptr<BallKernel> prepare_reference_enumeration(
    Balls strengths,  // NOLINT(performance-unnecessary-value-param): the type of KernelFactory
    unsigned long pool, Bits bits, Budget& budget) {
  return prepare_ball_enumeration(strengths, pool, bits, budget);
}

void expect_contains_balls(const Balls& actual, const Balls& expected, long accuracy_bits) {
  for (std::size_t x = 0; x < actual.size(); ++x) {
    ASSERT_TRUE(arb_contains(actual[x], expected[x])) << x;
    ASSERT_GE(arb_rel_accuracy_bits(actual[x]), accuracy_bits) << x;
  }
}

TEST(SlabSum, EnclosesTheEnumerationAtAnyRange) {
  RandomInputs random(11);
  for (int trial = 0; trial < 120; ++trial) {
    SCOPED_TRACE(trial);
    const std::size_t n = 2 + random.draw_index(7);
    const unsigned long pool = 2 + random.draw_index(5);
    const Bits bits{std::array{36L, 68L, 150L}[trial % 3]};
    const Function rewards = random.draw_rewards(n, std::array{1.0, 30.0, 200.0, 1e7}[trial % 4]);
    const Function masses = random.draw_masses(n);
    expect_contains_balls(
        compute_ball_weights(prepare_slab_sum, rewards, masses, pool, bits),
        compute_ball_weights(prepare_reference_enumeration, rewards, masses, pool, bits + 60),
        bits.count - 2);
  }
}

TEST(SlabSum, EnclosesTheSingleTableForDenseCellsAndLargePools) {
  RandomInputs random(12);
  const std::vector<std::tuple<std::size_t, unsigned long, double>> cases{
      {5000, 8, 0.1},           {900, 2, 40},       {900, 8, 40}, {600, 1000, 25},
      {600, 1'000'000'000, 30}, {20, 1UL << 62, 70}};
  for (const auto& [n, pool, range] : cases) {
    SCOPED_TRACE(::testing::Message() << n << " states, pool " << pool);
    const Function rewards = random.draw_rewards(n, range);
    const Function masses = random.draw_masses(n);
    expect_contains_balls(compute_ball_weights(prepare_slab_sum, rewards, masses, pool, {68}),
                          compute_ball_weights(prepare_ball_sum, rewards, masses, pool, {96}), 66);
  }
}

TEST(SlabSum, EnclosesTheEnumerationIfExponentsExceedAWord) {
  // The last six strengths are near exp(-2^64), where doubles cannot tell their logarithms apart.
  Balls strengths(8, Ball(1));
  for (std::size_t x = 1; x < strengths.size(); ++x) {
    Ball reward(x == 1 ? -0x1p62 : -0x1p64);
    arb_sub_ui(reward, reward, x, 200);
    arb_exp(strengths[x], reward, 200);
  }
  const Balls masses(strengths.size(), Ball(0.125));
  Budget budget(200'000'000);
  expect_contains_balls((*prepare_slab_sum(strengths, 4, {68}, budget))(masses, budget),
                        (*prepare_ball_enumeration(strengths, 4, {128}, budget))(masses, budget),
                        66);
}

TEST(SlabSum, CoversTheRadiiOfTheMasses) {
  RandomInputs random(13);
  for (int trial = 0; trial < 24; ++trial) {
    SCOPED_TRACE(trial);
    const Function rewards = random.draw_rewards(5, 100);
    const Function masses = random.draw_masses(5);
    const bool is_narrow = trial % 2 == 0;
    expect_contains_balls(
        compute_ball_weights(prepare_slab_sum, rewards, masses, 6, {68}, is_narrow ? -30 : -8),
        compute_ball_weights(prepare_reference_enumeration, rewards, masses, 6, {128}),
        is_narrow ? 22 : -ARF_PREC_EXACT);
  }
}

TEST(SlabSum, MakesTheCostOfATrajectoryIndependentOfTheRange) {
  for (const double range : {5e3, 1e6}) {
    RandomInputs random(14);
    const Game game(Reward::from_r(Column(random.draw_rewards(100, range))),
                    Reward::from_r(Column(random.draw_rewards(100, range))));
    Budget budget(400'000'000);
    const Enclosures masses = Trajectory(game, {PoolSize(8), PoolSize(8)}, {40}).at(10, budget);
    for (std::size_t x = 0; x < game.size(); ++x) EXPECT_TRUE(masses[x].is_accurate_to({40}));
  }
}

}  // namespace
}  // namespace trilemma::testing
