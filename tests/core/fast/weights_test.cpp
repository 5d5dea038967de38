#include "core/fast/weights.hpp"

#include <gtest/gtest.h>

#include "core/language/input_error.hpp"
#include "tests/core/fast/random_inputs.hpp"

namespace trilemma::testing {
namespace {

void expect_reference_weights(const Reward& reward, const Column& masses, PoolSize pool,
                              Bits bits) {
  Budget budget;
  const Bits reference_bits = bits + 40;
  const Function expected =
      Curator(reward.r(reference_bits + 400), pool.to_real(), reference_bits)
          .compute_weights(
              normalise_in_intervals(masses.get_values(reference_bits), reference_bits), budget);
  const Enclosures actual = certified_weights(reward, masses, pool, bits, budget);
  ASSERT_EQ(actual.size(), expected.size());
  for (std::size_t x = 0; x < expected.size(); ++x) {
    EXPECT_TRUE(actual[x].overlaps(expected[x].get_enclosure())) << x;
    EXPECT_TRUE(expected[x].get_enclosure().is_accurate_to(bits + 20)) << x;
    EXPECT_TRUE(actual[x].is_accurate_to(bits)) << x;
  }
}

TEST(CertifiedWeights, MatchTheReferenceAtTheRequestedWidth) {
  RandomInputs random(5);
  const std::array pools{PoolSize(2), PoolSize(7), PoolSize(300), PoolSize(1'000'000'000),
                         PoolSize::infinite()};
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const std::size_t states = 1 + random.draw_index(trial % 7 == 0 ? 40 : 5);
    const Column rewards(random.draw_rewards(states, std::array{1e-7, 2.0, 30.0}[trial % 3]));
    expect_reference_weights(Reward::from_r(rewards), Column(random.draw_masses(states)),
                             pools[trial % 5], {std::array{1L, 40L, 43L, 100L}[trial % 4]});
  }
}

TEST(CertifiedWeights, MeetRequestedWidthAtRange1000WithMassesBelowDoubleRange) {
  const Reward reward = Reward::from_r(Column({0, -1000, -500}));
  for (const PoolSize pool : {PoolSize(2), PoolSize(1'000'000), PoolSize::infinite()}) {
    expect_reference_weights(reward, Column({Real::from_decimal("1e-5000"), 1, 0}), pool, {40});
    expect_reference_weights(reward, Column({Real::from_decimal("1e-430"), 1, 0}), pool, {40});
  }
}

TEST(CertifiedWeights, DependOnDifferencesOfRewardsOnly) {
  const Real huge = Real::from_decimal("1e100");
  const Column rewards({huge + Real::from_decimal("0.1"), huge, huge - 3});
  expect_reference_weights(Reward::from_r(rewards), Column({1, 2, 3}), PoolSize(4), {40});
}

TEST(CertifiedWeights, EncloseExactFractionForStrengthInput) {
  Budget budget;
  for (const long bits : {40, 500}) {
    const Enclosures actual = certified_weights(Reward::from_w(Column({2, 1})), Column({1, 1}),
                                                PoolSize(2), {bits}, budget);
    EXPECT_TRUE(actual[0].contains((Real(7) / 6).with_precision({1000}).get_enclosure()));
    EXPECT_TRUE(actual[0].is_accurate_to({bits}));
  }
}

TEST(CertifiedWeights, RejectRewardRangeAboveLimit) {
  Budget budget;
  const Reward reward = Reward::from_r(Column({0, Real::from_decimal("1e400")}));
  EXPECT_THROW((void)certified_weights(reward, Column({1, 1}), PoolSize(2), {40}, budget),
               InputError);
}

}  // namespace
}  // namespace trilemma::testing
