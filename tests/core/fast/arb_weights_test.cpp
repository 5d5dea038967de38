#include "core/kernels/arb_weights.hpp"

#include <flint/flint.h>
#include <gtest/gtest.h>

#include <thread>

#include "core/kernels/collapsed_rule.hpp"
#include "tests/core/fast/random_inputs.hpp"

namespace trilemma::testing {
namespace {

std::vector<Interval> compute_weights_with(WeightMethod weight_method, const Function& rewards,
                                           const Function& p, unsigned long pool, Bits bits) {
  Budget budget;
  return (*weight_method(to_enclosures(rewards, bits + 16), pool, bits, budget))(
      to_enclosures(p, bits), budget);
}

void expect_tight_enclosures(const std::vector<Interval>& actual,
                             const std::vector<Interval>& expected, Bits bits) {
  for (std::size_t x = 0; x < actual.size(); ++x) {
    EXPECT_TRUE(actual[x].contains(expected[x]))
        << x << ": " << actual[x].lo_decimal(40) << " " << actual[x].hi_decimal(40) << " misses "
        << expected[x].lo_decimal(40) << " " << expected[x].hi_decimal(40);
    EXPECT_TRUE(actual[x].is_accurate_to(bits))
        << actual[x].lo_decimal(40) << " " << actual[x].hi_decimal(40);
  }
}

TEST(CollapsedRule, ApproximatesReciprocalWithinErrorBound) {
  for (const long bits : {32, 64, 136, 320, 1024}) {
    Budget budget;
    const auto rule = get_cached_rule({bits}, budget);
    EXPECT_LE(mag_cmp_2exp_si(rule->error, -bits), 0) << bits;
    for (const double z : {1.0, 0.75, 0.1}) {
      Ball sum(-1);
      Ball node;
      Ball weight;
      const slong precision = bits + 64;
      for (std::size_t q = 0; node.to_double() * z < static_cast<double>(precision); ++q) {
        rule->get_node(q, node, weight);
        Ball term;
        arb_mul(term, node, Ball(-z), precision);
        arb_exp(term, term, precision);
        arb_mul(term, term, Ball(z), precision);
        arb_addmul(sum, term, weight, precision);
      }
      EXPECT_LE(mag_cmp(Magnitude::from_upper_bound(sum), rule->error), 0)
          << bits << " bits at " << z;
    }
  }
}

TEST(FastRule, EnclosesTheEnumeratedWeightsTightly) {
  RandomInputs random(1);
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    const std::size_t states = 2 + random.draw_index(5);
    const long pool = 2 + static_cast<long>(random.draw_index(states > 3 ? 8 : 40));
    const Bits bits{40 + static_cast<long>(random.draw_index(200))};
    const Function rewards =
        random.draw_rewards(states, std::array{1e-6, 1.0, 9.0, 80.0}[trial % 4]);
    const Function p = normalise_in_intervals(random.draw_masses(states), bits + 200);
    Budget budget;
    const Function expected =
        Curator(rewards, pool, bits + 200).compute_weights_by_enumeration(p, budget);
    expect_tight_enclosures(compute_weights_with(prepare_arb_weights, rewards, p, pool, bits),
                            to_enclosures(expected, bits + 200), bits);
  }
}

TEST(FastRule, EnclosesTrapezoidRuleForManyStatesAndLargePools) {
  RandomInputs random(2);
  const std::vector<std::tuple<std::size_t, unsigned long, double>> cases{
      {3, 1'000'000'000, 5}, {4, 1UL << 62, 40}, {3, 5000, 1000}, {40, 64, 3},
      {40, 1'000'000, 5},    {300, 2, 0.1},      {300, 8, 30},    {300, 1000, 5}};
  for (const auto& [states, pool, range] : cases) {
    SCOPED_TRACE(::testing::Message() << states << " states, pool " << pool);
    const Function rewards = random.draw_rewards(states, range);
    const Function p = normalise_in_intervals(random.draw_masses(states), {256});
    expect_tight_enclosures(compute_weights_with(prepare_arb_weights, rewards, p, pool, {32}),
                            compute_weights_with(prepare_trapezoid_rule, rewards, p, pool, {56}),
                            {32});
  }
}

TEST(FastRule, EnclosesWeightsOverBoxOfMasses) {
  const Function rewards{0, -1, -3};
  for (const unsigned long pool : {3UL, 100UL, 1'000'000'000UL}) {
    for (const double width : {0x1p-40, 0x1p-10, 0x1p-2}) {
      const Function box{Real(Interval::from_bounds(0.5 - width, 0.5)), Real::from_double(0.5),
                         Real(Interval::from_bounds(0, width))};
      const auto actual = compute_weights_with(prepare_arb_weights, rewards, box, pool, {64});
      for (const double moved : {0.0, width}) {
        const Function corner{Real::from_double(0.5 - moved), Real::from_double(0.5),
                              Real::from_double(moved)};
        expect_tight_enclosures(
            actual, compute_weights_with(prepare_trapezoid_rule, rewards, corner, pool, {96}),
            {width < 1e-9 ? 32 : -64});
      }
    }
  }
}

TEST(FastRule, ChargesEqualStepsRegardlessOfRuleCache) {
  std::array<std::int64_t, 4> charged_steps{};
  {
    std::vector<std::jthread> threads;
    threads.reserve(charged_steps.size());
    for (std::int64_t& steps : charged_steps) {
      threads.emplace_back([&steps] {
        Budget budget;
        const Function p{Real::from_double(0.25), Real::from_double(0.75)};
        (*prepare_arb_weights(to_enclosures({0, -2}, {400}), 99'999, {400}, budget))(
            to_enclosures(p, {400}), budget);
        steps = budget.get_charged_steps();
        flint_cleanup();
      });
    }
  }
  EXPECT_GT(charged_steps[0], 0);
  for (const std::int64_t steps : charged_steps) EXPECT_EQ(steps, charged_steps[0]);
}

TEST(FastRule, GivesTheWeightOfTheBestStateAtTheLargestRange) {
  const Function p{Real::from_double(0.5), Real::from_double(0.5)};
  // The best state wins every pool that contains it, so its weight is 2 (1 - 2^-K) to 10^7 digits.
  const Interval weight =
      compute_weights_with(prepare_arb_weights, {0, -100'000'000}, p, 1'000'000, {64}).front();
  EXPECT_TRUE(weight.contains(Interval(2, {})));
  EXPECT_TRUE(weight.is_accurate_to({48}));
}

}  // namespace
}  // namespace trilemma::testing
