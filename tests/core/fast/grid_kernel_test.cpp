#include "core/kernels/grid_kernel.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/fast/grid_inputs.hpp"
#include "core/fast/orbit.hpp"
#include "core/fast/trajectory.hpp"
#include "core/fast/weights.hpp"
#include "core/game/read_game.hpp"
#include "core/input/cell_number.hpp"
#include "core/kernels/ball_kernel.hpp"
#include "core/kernels/instruction_set.hpp"
#include "tests/core/fast/random_inputs.hpp"

namespace trilemma::testing {
namespace {

constexpr slong reference_precision = 200;

Ball to_exact_ball(const ScaledDoubleDouble& value) {
  Ball sum(value.mantissa.high);
  arb_add(sum, sum, Ball(value.mantissa.low), ARF_PREC_EXACT);
  arb_mul_2exp_si(sum, sum, value.exponent);
  return sum;
}

void expect_within_error(std::span<const ScaledDoubleDouble> actual, const Balls& expected,
                         double error) {
  for (std::size_t x = 0; x < actual.size(); ++x) {
    Ball difference;
    arb_div(difference, to_exact_ball(actual[x]), expected[x], reference_precision);
    arb_log(difference, difference, reference_precision);
    ASSERT_LE(mag_get_d(Magnitude::from_upper_bound(difference)), error) << x;
  }
}

/// Compares the kernel with balls of 110 bits, for which no kernel uses cells.
void expect_encloses_ball_weights(const Reward& reward, const Column& masses, PoolSize pool) {
  Budget budget;
  const StateList states = list_all_states(masses.size());
  const Balls expected = (*prepare_ball_kernel(
      to_ball_strengths(reward, states, reference_precision, budget), pool, {110}, budget))(
      to_ball_masses(masses, states, reference_precision, budget), budget);
  for (const auto instruction_set :
       {InstructionSet::baseline, InstructionSet::avx2, InstructionSet::avx512}) {
    limit_instruction_set(instruction_set);
    const auto kernel = prepare_grid_kernel(reward, states, pool, budget);
    EXPECT_TRUE(kernel);
    if (!kernel) continue;
    const ScaledValues p = to_scaled_masses(masses, states, budget);
    LargeVector<ScaledDoubleDouble> weights(states.size());
    const double error = kernel->compute_weights(p.values, p.error, weights);
    expect_within_error(weights, expected, error);
    const double pool_size = pool.is_infinite() ? 1 : static_cast<double>(pool.get_count());
    EXPECT_LE(error, 0x1p-74 + pool_size * 0x1p-85);
  }
}

TEST(GridKernel, ExponentiatesWithinItsBound) {
  RandomInputs random(20);
  std::vector<DoubleDouble> exponents{{}, {0x1p25}, {-0x1p25}, grid_loops::get_constants().log_two};
  while (exponents.size() < 500) {
    const double high =
        std::ldexp(random.draw_uniform() - 0.5, 26 - static_cast<int>(exponents.size() % 40));
    exponents.push_back(renormalise_sum(high, high * 0x1p-53 * (random.draw_uniform() - 0.5)));
  }
  std::vector<ScaledDoubleDouble> results(exponents.size());
  grid_loops::exponentiate(exponents, results);
  for (std::size_t i = 0; i < exponents.size(); ++i) {
    Balls expected{to_exact_ball({exponents[i], 0})};
    arb_exp(expected[0], expected[0], reference_precision);
    expect_within_error({&results[i], 1}, expected,
                        (4 * std::abs(exponents[i].high) + 200) * double_double_roundoff);
  }
}

TEST(GridKernel, IsWithinItsBoundOfTheBallKernels) {
  RandomInputs random(21);
  const std::vector<std::pair<PoolSize, double>> cases{
      {PoolSize(4), 2000},  {PoolSize(2), 550},       {PoolSize(8), 0.1},
      {PoolSize(8), 50},    {PoolSize(7), 550},       {PoolSize(64), 300},
      {PoolSize(1000), 25}, {PoolSize(1L << 32), 90}, {PoolSize::infinite(), 550}};
  for (const auto& [pool, range] : cases) {
    SCOPED_TRACE(range);
    expect_encloses_ball_weights(Reward::from_r(Column(random.draw_rewards(200, range))),
                                 Column(random.draw_masses(200)), pool);
  }
}

TEST(GridKernel, KeepsTheRelativeAccuracyOfMassesOutsideTheRangeOfDoubles) {
  RandomInputs random(22);
  for (const long slope : {-40, 1, 40}) {
    Function strengths;
    Function masses;
    for (int x = 0; x < 200; ++x) {
      strengths.push_back(Real::from_double(std::ldexp(1 + random.draw_uniform(), 3 * x - 300)));
      masses.push_back(evaluate_literal(x == 0 ? "0" : fmt::format("3e{}", slope * x), {64}));
    }
    expect_encloses_ball_weights(Reward::from_w(Column(strengths)), Column(masses), PoolSize(3));
  }
}

TEST(GridKernel, ReadsTheDecimalsOfATable) {
  RandomInputs random(23);
  std::string text = "r_O,r_P,p0\n";
  for (long x = 0; x < 200; ++x) {
    text += fmt::format("{:.{}f},0,{:.{}f}e{}\n", 300 * random.draw_uniform() - 150, x % 22,
                        1 + 8 * random.draw_uniform(), x % 21, x % 150 - 75);
  }
  Budget budget;
  const Game game = read_game(text, "table", {}, budget).game;
  expect_encloses_ball_weights(game.owner(), game.masses(), PoolSize(5));
}

void expect_same_values(const Enclosures& actual, const Enclosures& expected) {
  for (std::size_t x = 0; x < actual.size(); ++x) {
    ASSERT_TRUE(actual[x].overlaps(expected[x])) << x;
    ASSERT_TRUE(actual[x].is_accurate_to({48})) << x;
  }
}

TEST(GridKernel, GivesTheWeightsAndRoundsOfALargeGameWithAWideRange) {
  RandomInputs random(24);
  const Game game(Reward::from_r(Column(random.draw_rewards(400, 900))),
                  Reward::from_r(Column(random.draw_rewards(400, 40))),
                  Column(random.draw_masses(400)));
  Budget budget;
  expect_same_values(certified_weights(game.owner(), game.masses(), PoolSize(3), {48}, budget),
                     certified_weights(game.owner(), game.masses(), PoolSize(3), {90}, budget));
  for (const Pools pools : {Pools{PoolSize(3), PoolSize(8)}, {PoolSize::infinite(), PoolSize(2)}}) {
    ASSERT_TRUE(make_grid_orbit(game, pools, find_support(game.masses()), {76}, budget));
    Trajectory trajectory(game, pools, {48});
    Trajectory reference(game, pools, {90});
    for (const long round : {0, 1, 6})
      expect_same_values(trajectory.at(round, budget), reference.at(round, budget));
    EXPECT_EQ(trajectory.get_working_bits().count, 76);
  }
}

TEST(GridKernel, LeavesATrajectoryToBallsOnceItsErrorIsTooLarge) {
  RandomInputs random(25);
  const Game game(Reward::from_r(Column(random.draw_rewards(300, 600))),
                  Reward::from_r(Column(random.draw_rewards(300, 600))),
                  Column::make_constant(Real(1), 300));
  const Pools pools{PoolSize(1L << 32), PoolSize(1L << 32)};
  Budget budget;
  ASSERT_TRUE(make_grid_orbit(game, pools, find_support(game.masses()), {76}, budget));
  Trajectory trajectory(game, pools, {48});
  expect_same_values(trajectory.at(1, budget), Trajectory(game, pools, {90}).at(1, budget));
  EXPECT_GT(trajectory.get_working_bits().count, 76);
}

TEST(GridKernel, IsNotPreferredIfAnOutlierLeavesMostCellsEmpty) {
  FloatRewards rewards{LargeVector<double>(1000, 0), 0, 10'000};
  rewards.values[0] = -10'000;
  EXPECT_FALSE(GridKernel::is_preferred(rewards, PoolSize(8)));
  for (std::size_t x = 1; x < 1000; ++x) rewards.values[x] = -10 * static_cast<double>(x - 1);
  EXPECT_TRUE(GridKernel::is_preferred(rewards, PoolSize(8)));
}

}  // namespace
}  // namespace trilemma::testing
