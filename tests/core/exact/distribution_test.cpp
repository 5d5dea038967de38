#include "core/exact/distribution.hpp"

#include <gtest/gtest.h>

#include "core/exact/binomial_tail.hpp"
#include "core/exact/kernel.hpp"

namespace trilemma {
namespace {

Interval enclose_binomial(long trials, const Real& probability, long max_successes,
                          Bits bits = {}) {
  Budget budget(2'000'000'000);
  return binomial_cdf(trials, probability.with_precision(bits), max_successes, budget)
      .get_enclosure();
}

TEST(BinomialTail, EnclosesTheSumOfAllTerms) {
  for (const long trials : {1, 7, 400}) {
    for (const Real& probability : {Real(1) / 1000, Real(2) / 5, Real(99) / 100}) {
      for (long max_successes = 0; max_successes < trials; max_successes += 1 + trials / 23) {
        Budget budget;
        const Interval actual =
            enclose_binomial_cdf(trials, probability.get_enclosure(), max_successes, budget);
        EXPECT_TRUE(actual.contains(enclose_binomial(trials, probability, max_successes, {512})))
            << trials << " " << max_successes;
        EXPECT_TRUE(actual.is_accurate_to({45})) << trials << " " << max_successes;
      }
    }
  }
}

TEST(BinomialTail, EnclosesTheSumInBlocksAndTruncatedAtALowPrecision) {
  const Real probability = Real(3) / 8;
  for (const auto& [trials, max_successes] :
       {std::pair{40L, 14L}, {400L, 140L}, {2'000'000L, 749'500L}, {2'000'000L, 750'300L}}) {
    Budget budget;
    const Interval actual = enclose_binomial_cdf(
        trials, probability.get_enclosure().with_precision({4}), max_successes, budget);
    EXPECT_TRUE(actual.contains(enclose_binomial(trials, probability, max_successes))) << trials;
  }
}

TEST(BinomialTail, CoversAnIntervalOfProbabilities) {
  Budget budget;
  const Interval actual = enclose_binomial_cdf(10, Interval::from_bounds(0.25, 0.5), 3, budget);
  EXPECT_TRUE(actual.contains(enclose_binomial(10, Real(1) / 4, 3)));
  EXPECT_TRUE(actual.contains(enclose_binomial(10, Real(1) / 2, 3)));
  EXPECT_TRUE(enclose_binomial_cdf(10, Interval::from_bounds(0, 1), 3, budget)
                  .contains(Interval::from_bounds(0, 1)));
}

TEST(BinomialTail, DecidesLargePools) {
  // At the mean, the value is 1/2 + (2 - v) / (3 sqrt(2 pi n v (1 - v))) + O(n^-1.5).
  EXPECT_TRUE(Interval::from_bounds(0.50004343, 0.50004344)
                  .contains(enclose_binomial(100'000'000, Real(2) / 5, 40'000'000)));
  // Two standard deviations above the mean.
  EXPECT_TRUE(
      Interval::from_bounds(0.9772, 0.9773)
          .contains(enclose_binomial(10'000'000'000'000'000, Real(1) / 2, 5'000'000'100'000'000)));
  EXPECT_TRUE(enclose_binomial(100'000'001, Real(1) / 2, 50'000'000).is_point());
  EXPECT_TRUE(enclose_binomial(100'000'000, Real(1) / 3, 10'000'000).is_positive());
}

TEST(Reweight, KeepsSymmetricStatesEqualInEveryRound) {
  Curator curator({1, 0, 1, 1, 0}, 300, {});
  Function p = normalize({1, 1, 1, 2, 1});
  Budget budget;
  for (int round = 0; round < 5; ++round) {
    p = reweight(p, curator.compute_weights(p, budget));
    EXPECT_TRUE(equal(p[0], p[2]).is_true());
    EXPECT_TRUE(equal(p[1], p[4]).is_true());
    EXPECT_TRUE(less(p[0], p[3]).is_true());
  }
}

TEST(Reweight, DoesNotEquateDistinctNumbersWithOneEnclosure) {
  const Interval range = Interval::from_bounds(1, 2);
  const Function unknowns{Real(range), Real(range)};
  for (const Function& p :
       {normalize(unknowns), reweight(unknowns, {1, 1}), reweight({1, 1}, unknowns)}) {
    EXPECT_FALSE(equal(p[0], p[1]).is_decided());
  }
}

}  // namespace
}  // namespace trilemma
