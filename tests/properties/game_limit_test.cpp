#include "properties/game_limit.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "core/fast/trajectory.hpp"
#include "tests/core/fast/random_inputs.hpp"

namespace trilemma::testing {
namespace {

const Pools pools_of_two{PoolSize(2), PoolSize(2)};
const Pools infinite_pools{PoolSize::infinite(), PoolSize::infinite()};

GameLimit compute_limit(const Game& game, Pools pools) {
  Budget budget;
  return find_limit(game, pools, {40}, budget).limit.value();
}

void expect_rate(const GameLimit& limit, const Real& rate) {
  EXPECT_TRUE(limit.rate.contains(rate.with_precision({4096}).get_enclosure()))
      << limit.rate.lo_decimal(20);
  EXPECT_TRUE(limit.rate.is_accurate_to({40}));
}

void expect_certificate(const Game& game, Pools pools, const GameLimit& limit) {
  Budget budget(default_limit_steps);
  const auto verified = certify_limit(game, pools, limit, budget);
  ASSERT_TRUE(verified);
  EXPECT_EQ(verified->finding(), Finding::proved);
}

TEST(GameLimit, DependsOnInitialDistributionInBistableGame) {
  const Game game = make_game_from_strengths({8, 1}, {1, 4}, {1, 3});
  const GameLimit limit = compute_limit(game, pools_of_two);
  EXPECT_EQ(limit.support, States{0});
  expect_rate(limit, Real(16) / 45);
  expect_certificate(game, pools_of_two, limit);
  EXPECT_EQ(compute_limit(game.with_masses(Column({1, 4})), pools_of_two).support, States{1});
}

TEST(GameLimit, KeepsTheProportionsOfTiedStatesAndIgnoresThoseWithoutMass) {
  const Game game = make_game_from_strengths({2, 2, 2, 1, 9}, {2, 2, 2, 2, 9}, {0, 1, 3, 5, 0});
  const GameLimit limit = compute_limit(game, pools_of_two);
  EXPECT_EQ(limit.support, (States{1, 2}));
  EXPECT_TRUE(limit.masses[1].contains(Interval::from_bounds(0.75, 0.75)));
  expect_rate(limit, Real(2) / 3);
  expect_certificate(game, pools_of_two, limit);
}

TEST(GameLimit, MaximisesRewardSumForInfinitePoolsAtAnyGap) {
  const Game tied = make_game_from_strengths({4, 1, 3}, {1, 4, 1}, {1, 1, 1});
  const GameLimit limit = compute_limit(tied, infinite_pools);
  EXPECT_EQ(limit.support, (States{0, 1}));
  expect_rate(limit, Real(3) / 4);
  expect_certificate(tied, infinite_pools, limit);
  const Game near_tie =
      make_game_from_strengths({4, 1}, {1, 4 + Real::from_decimal("1e-60")}, {1, 1});
  EXPECT_EQ(compute_limit(near_tie, infinite_pools).support, States{1});
}

TEST(GameLimit, EqualsInitialDistributionAtExactFixedPoint) {
  for (const Game& game : {make_game_from_strengths({11, 1}, {1, 11}, {2, 3}),
                           make_game_from_strengths({1, 1}, {3, 3}, {2, 3})}) {
    const GameLimit limit = compute_limit(game, pools_of_two);
    EXPECT_EQ(limit.support, (States{0, 1}));
    EXPECT_EQ(limit.C, "0");
    expect_certificate(game, pools_of_two, limit);
  }
}

TEST(GameLimit, IsFoundNearBasinBoundary) {
  for (const int side : {-1, 1}) {
    const Game game =
        make_game_from_strengths({11, 1}, {1, 11}, {2, 3 + side * Real::from_decimal("1e-40")});
    EXPECT_EQ(compute_limit(game, pools_of_two).support, States{side > 0 ? 1U : 0U});
  }
}

TEST(GameLimit, DetectsInvaderWithMassTenToTheMinus5000) {
  const Game game = make_game_from_strengths({3, 2}, {1, 4}, {1, Real::from_decimal("1e-5000")});
  EXPECT_EQ(compute_limit(game, pools_of_two).support, States{1});
}

TEST(GameLimit, RhoIsNearRateWhenRatioBoundIsLoose) {
  const GameLimit limit = compute_limit(
      make_game_from_strengths({1000, 500, 1}, {1000, 500, 1}, {1, 1, 1}), pools_of_two);
  expect_rate(limit, Real(4) / 9);
  EXPECT_LT(std::stod(limit.rho), 0.5);
}

TEST(GameLimit, BoundsEveryRoundOfRandomGames) {
  RandomInputs random(8);
  const std::array sizes{PoolSize(2), PoolSize(5), PoolSize(1000), PoolSize::infinite()};
  for (int trial = 0; trial < 40; ++trial) {
    SCOPED_TRACE(trial);
    const std::size_t n = trial % 10 == 0 ? 60 + trial : 2 + random.draw_index(6);
    const Game game(Reward::from_r(Column(random.draw_rewards(n, 3))),
                    Reward::from_r(Column(random.draw_rewards(n, 4))),
                    Column(random.draw_masses(n)));
    const Pools pools{sizes[random.draw_index(4)], sizes[random.draw_index(4)]};
    const GameLimit limit = compute_limit(game, pools);
    States non_support_states;
    for (std::size_t x = 0; x < n; ++x) {
      if (!std::ranges::binary_search(limit.support, x)) non_support_states.push_back(x);
    }
    Trajectory trajectory(game, pools, {24});
    Budget budget;
    Interval bound = Real::from_decimal(limit.C).get_enclosure();
    for (long t = 0; t < 2 * limit.fact.round + 50; ++t) {
      ASSERT_TRUE(
          (bound - trajectory.at(t, budget).sum_over_states(non_support_states)).is_nonnegative())
          << t;
      bound = bound * Real::from_decimal(limit.rho).get_enclosure();
    }
  }
}

TEST(GameLimit, IsCertifiedWhenDecayingStatesAreTied) {
  const Game game(Reward::from_r(Column({3, 2, 2, 3, 1, 0, 1})),
                  Reward::from_r(Column({2, 0, 0, 1, 3, 2, 3})), Column({1, 2, 1, 1, 1, 2, 1}));
  const Pools pools{PoolSize(8), PoolSize(1'000'000'000)};
  expect_certificate(game, pools, compute_limit(game, pools));
}

TEST(GameLimit, FallsBackToEarlierTrapWhenCheckerExceedsBudget) {
  const Game game = make_game_from_strengths({1000, 990, 1}, {1000, 990, 1}, {1, 1, 1});
  const Pools pools{PoolSize(1000), PoolSize(1000)};
  Budget budget;
  LimitSearch search = find_limit(game, pools, {40}, budget);
  ASSERT_GT(search.limit.value().fact.round, 10);
  EXPECT_TRUE(certify_limit_search(game, pools, search, Budget(10'000'000)));
  EXPECT_EQ(search.limit.value().fact.round, 0);
}

TEST(GameLimit, GridTrapAgreesWithTheTrapRuleAndIsCertified) {
  RandomInputs random(9);
  const std::array sizes{PoolSize(2), PoolSize(8), PoolSize(1'000'000'000), PoolSize::infinite()};
  for (int trial = 0; trial < 12; ++trial) {
    SCOPED_TRACE(trial);
    const double range = trial % 3 == 0 ? 40 : 4;
    const Game game(Reward::from_r(Column(random.draw_rewards(70, range))),
                    Reward::from_r(Column(random.draw_rewards(70, range))));
    const Pools pools{sizes[trial % 4], sizes[random.draw_index(4)]};
    const GameLimit limit = compute_limit(game, pools);
    ASSERT_EQ(limit.fact.rule, LoopFact::Rule::grid_trap);
    Budget budget;
    const GameLimit expected = find_limit_by_trap_rule(game, pools, {40}, budget).limit.value();
    EXPECT_EQ(limit.support, expected.support);
    EXPECT_TRUE(limit.rate.overlaps(expected.rate));
    EXPECT_TRUE(limit.rate.is_accurate_to({40}));
    expect_certificate(game, pools, limit);
  }
}

TEST(GameLimit, IsCertifiedForAWideRange) {
  RandomInputs random(10);
  const Game game(Reward::from_r(Column(random.draw_rewards(30, 50'000))),
                  Reward::from_r(Column(random.draw_rewards(30, 50'000))));
  const Pools pools{PoolSize(8), PoolSize(8)};
  expect_certificate(game, pools, compute_limit(game, pools));
}

TEST(GameLimit, DecidesAGapThatTheGridCannotResolve) {
  RandomInputs random(11);
  Function rewards = random.draw_rewards(70, 3);
  rewards[0] = 1;
  rewards[1] = 1 + Real::from_decimal("1e-30");
  const Game game(Reward::from_r(Column(rewards)), Reward::from_r(Column(rewards)));
  EXPECT_EQ(compute_limit(game, pools_of_two).support, States{1});
}

TEST(GameLimit, IncorrectBoundIsNotCertified) {
  const Game game = make_game_from_strengths({8, 1}, {1, 4}, {1, 3});
  GameLimit limit = compute_limit(game, pools_of_two);
  limit.C = "0.7";
  Budget budget(100'000'000);
  EXPECT_FALSE(certify_limit(game, pools_of_two, limit, budget));
}

TEST(GameLimit, IsUndecidedWhenBudgetIsExhausted) {
  Budget budget(1000);
  const LimitSearch search =
      find_limit(make_game_from_strengths({8, 1}, {1, 4}, {1, 3}), pools_of_two, {40}, budget);
  EXPECT_FALSE(search.limit);
  EXPECT_EQ(search.failure_reason, "the budget ran out");
}

}  // namespace
}  // namespace trilemma::testing
