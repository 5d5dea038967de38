#include "core/kernels/float_kernel.hpp"

#include <gtest/gtest.h>

#include "core/kernels/ball_kernel.hpp"
#include "core/kernels/collapsed_rule.hpp"
#include "core/kernels/instruction_set.hpp"
#include "tests/core/fast/random_inputs.hpp"

namespace trilemma::testing {
namespace {

constexpr slong precision = 192;

/// At least |actual / expected - 1|.
double compute_relative_error(double actual, const Ball& expected) {
  Ball ratio(actual);
  arb_div(ratio, ratio, expected, precision);
  arb_sub_ui(ratio, ratio, 1, precision);
  return mag_get_d(Magnitude::from_upper_bound(ratio));
}

/// Runs each test on every instruction set that this machine has.
class EachInstructionSet : public ::testing::TestWithParam<InstructionSet> {
  void SetUp() override { limit_instruction_set(GetParam()); }
  void TearDown() override { limit_instruction_set(InstructionSet::avx512); }
};
INSTANTIATE_TEST_SUITE_P(UpTo, EachInstructionSet,
                         ::testing::Values(InstructionSet::avx512, InstructionSet::avx2,
                                           InstructionSet::baseline));

TEST(Quadrature, MatchesRoundedCertifiedRule) {
  using Rule = Quadrature<double>;
  Budget budget;
  const CollapsedRule exact({Rule::per_octave, Rule::gauss_nodes, Rule::cut}, precision, budget);
  for (const double range : {0.0, 0.2, 7.0, 500.0}) {
    const Rule rounded(range);
    for (std::size_t q = 0; q < rounded.nodes.size(); ++q) {
      Ball node;
      Ball weight;
      exact.get_node(q, node, weight);
      EXPECT_LE(compute_relative_error(rounded.nodes[q], node), 2 * roundoff);
      EXPECT_LE(compute_relative_error(rounded.weights[q], weight), 2 * roundoff);
    }
    const double tail = 2 * std::exp(-rounded.nodes.back() * std::exp(-range));
    EXPECT_LE(mag_get_d(exact.error) + tail, Rule::error);
  }
}

TEST_P(EachInstructionSet, ExpAndLogMeetErrorBounds) {
  RandomInputs random(3);
  std::vector<double> exponents{0, -700, -1e-300};
  std::vector<double> arguments{1e-300, 1e300};
  for (int i = 0; i < 3001; ++i) {
    // The errors are largest where the argument reduction switches.
    const double edge =
        (static_cast<double>(random.draw_index(i % 2 == 0 ? 4 : 990)) + 0.5) * std::log(2);
    const double perturbation = 1 + (random.draw_uniform() - 0.5) * 1e-3;
    exponents.push_back(i % 3 == 0 ? -edge * perturbation
                                   : -700 * std::pow(random.draw_uniform(), 9));
    arguments.push_back(i % 3 == 0 ? std::exp(edge) * perturbation - 1
                                   : std::exp(40 * random.draw_uniform() - 30));
  }
  std::vector<double> powers = exponents;
  std::vector<double> logarithms = arguments;
  float_loops::exponentiate(powers);
  float_loops::log_one_plus(logarithms);
  Ball expected;
  for (std::size_t i = 0; i < powers.size(); ++i) {
    arb_exp(expected, Ball(exponents[i]), precision);
    ASSERT_LE(compute_relative_error(powers[i], expected), 4 * roundoff) << exponents[i];
  }
  for (std::size_t i = 0; i < logarithms.size(); ++i) {
    arb_log1p(expected, Ball(arguments[i]), precision);
    ASSERT_LE(compute_relative_error(logarithms[i], expected), 16 * roundoff) << arguments[i];
  }
}

TEST_P(EachInstructionSet, WeightsMatchBallKernelWithinReturnedBound) {
  RandomInputs random(4);
  const std::array pools{PoolSize(2), PoolSize(8), PoolSize(1000), PoolSize(1'000'000'000),
                         PoolSize::infinite()};
  const std::vector<std::pair<std::size_t, double>> shapes{
      {1, 0}, {2, 1e-9}, {3, 5}, {9, 499}, {70, 1}, {300, 12}, {2500, 0.3}, {4000, 2.5}};
  for (const auto& [states, range] : shapes) {
    for (const PoolSize pool : pools) {
      SCOPED_TRACE(::testing::Message() << states << " states, pool " << pool.to_literal());
      FloatRewards rewards{{}, 0, range};
      Balls strengths;
      for (const Real& reward : random.draw_rewards(states, range)) {
        rewards.values.push_back(reward.to_double());
        arb_exp(strengths.emplace_back(), Ball(reward.to_double()), precision);
      }
      std::vector<double> masses;
      for (const Real& mass : random.draw_masses(states)) masses.push_back(mass.to_double());
      masses[random.draw_index(states)] = 1;
      Balls p(masses.begin(), masses.end());
      Ball total;
      for (const Ball& mass : p) arb_add(total, total, mass, precision);
      for (Ball& mass : p) arb_div(mass, mass, total, precision);

      Budget budget;
      const Balls expected = (*prepare_ball_kernel(strengths, pool, {64}, budget))(p, budget);
      auto kernel = DoubleWeightKernel::prepare_kernel(rewards, pool).value();
      std::vector<double> actual(states);
      // The second call must not depend on buffer contents from the first.
      kernel(std::vector<double>(states, 1), 0, actual);
      const double bound = kernel(masses, 0, actual);
      EXPECT_LT(bound, range < 20 ? 0x1p-41 : 0x1p-36);
      for (std::size_t x = 0; x < states; ++x)
        ASSERT_LE(compute_relative_error(actual[x], expected[x]), bound);
    }
  }
}

TEST(DoubleWeightKernel, CoversAnErrorInTheMassesWithoutGrowingWithThePool) {
  const FloatRewards rewards{{0, -1, -6}, 0, 6};
  for (const long pool : {2L, 50L, 1'000'000'000L}) {
    auto kernel = DoubleWeightKernel::prepare_kernel(rewards, PoolSize(pool)).value();
    std::array<double, 3> actual{};
    std::array<double, 3> perturbed{};
    const double error = 1e-9;
    const double bound = kernel(std::array{0.01, 0.01, 1.0}, error, actual);
    kernel(std::array{0.01 + error / 100, 0.01 + error / 100, 1 - error}, 0, perturbed);
    EXPECT_LT(bound, 5 * error);
    for (std::size_t x = 0; x < 3; ++x) EXPECT_LE(std::abs(actual[x] / perturbed[x] - 1), bound);
  }
}

TEST(DoubleWeightKernel, DeclinesWhatDoublesCannotHold) {
  EXPECT_FALSE(DoubleWeightKernel::prepare_kernel({{0, -501}, 0, 501}, PoolSize(2)));
  EXPECT_FALSE(DoubleWeightKernel::prepare_kernel({{0, -1}, 0, 1}, PoolSize(PoolSize::max_count)));
}

}  // namespace
}  // namespace trilemma::testing
