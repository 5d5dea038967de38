#include "core/game/game.hpp"

#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include "core/input/cell_number.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

using testing::ElementsAre;

TEST(Game, IsBuiltFromExactValues) {
  const Game game(Reward::from_w(Column({8, 1})), Reward::from_r(Column({1, 4})), Column({1, 3}));
  EXPECT_EQ(game.name(1), "2");
  EXPECT_EQ(game.owner().to_list_literal(), "[log(8), log(1)]");
  EXPECT_EQ(game.compute_initial_distribution({})[1].to_literal(), "3/4");
  EXPECT_EQ(game.with_masses(Column({0, 5})).compute_initial_distribution({})[1].to_literal(), "1");
  EXPECT_EQ(Game(game.owner()).compute_initial_distribution({})[0].to_literal(), "1/2");
}

TEST(Game, RejectsInvalidArguments) {
  const Reward two_state_reward = Reward::from_r(Column({1, 2}));
  EXPECT_THROW(Reward::from_w(Column({1, 0})), InputError);
  EXPECT_THROW(Column({1, Real::make_undefined()}), InputError);
  EXPECT_THROW(Game(two_state_reward, Reward::from_r(Column({1, 2, 3}))), InputError);
  EXPECT_THROW(Game(two_state_reward, two_state_reward, Column({2, -1})), InputError);
  EXPECT_THROW(Game(two_state_reward, two_state_reward, Column({0, 0})), InputError);
  EXPECT_THROW(std::ignore = Game(two_state_reward).public_reward(), InputError);
}

TEST(Column, OrdersValuesCloserThanDoublePrecision) {
  const Real tiny = Real::from_decimal("1e-40");
  const Column values({log(Real(6)), log(Real(6)) + tiny, log(Real(2)) + log(Real(3)), 1,
                       tiny + log(Real(6)), log(Real(6)) - tiny});
  EXPECT_THAT(values.compute_levels(), ElementsAre(2, 3, 2, 0, 3, 1));
  EXPECT_THAT(values.argmax(), ElementsAre(1, 4));
}

TEST(Column, DoubleBoundsEncloseEveryLiteral) {
  for (const char* literal : {"0.1", "-0.3", "9007199254740993", "123456789012345", "1e22", "1e23",
                              "4.9e-324", "2e-324", "-1e-400", "1.8e308", "1/3", "-log(2/3)"}) {
    const DoubleBounds bounds = get_literal_bounds(literal);
    EXPECT_TRUE(Interval::from_bounds(bounds.lo, bounds.hi)
                    .contains(evaluate_literal(literal, {300}).get_enclosure()))
        << literal;
  }
}

TEST(PoolSize, AcceptsOnlyIntegersFromTwoOrInfinity) {
  EXPECT_EQ(PoolSize::parse("1e6").get_count(), 1'000'000);
  EXPECT_TRUE(PoolSize::parse("inf").to_real().is_infinity());
  EXPECT_LT(PoolSize(PoolSize::max_count), PoolSize::infinite());
  for (const char* invalid_text : {"1", "-3", "2.5", "1e19", "many", ""}) {
    EXPECT_THROW(PoolSize::parse(invalid_text), InputError) << invalid_text;
  }
}

}  // namespace
}  // namespace trilemma
