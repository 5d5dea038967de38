#include "core/exact/expansion.hpp"

#include <gtest/gtest.h>

#include <array>
#include <vector>

#include "core/exact/distribution.hpp"
#include "core/exact/kernel.hpp"
#include "core/exact/real_representation.hpp"
#include "core/language/limits.hpp"
#include "core/resources/symbolic_work.hpp"
#include "tests/core/exact/random_source.hpp"

namespace trilemma {
namespace {

using testing::RandomSource;
using PoolSizes = std::array<long, 2>;

/// Below min_symbolic_bits, so reference values use neither expansions nor origins.
constexpr Bits specific_pool_bits{200};

Real make_symbolic(long value) { return Real(value).with_precision(min_symbolic_bits); }
Real make_reference(long value) { return Real(value).with_precision(specific_pool_bits); }
Real make_pool(int symbol, long threshold) {
  return Real::make_unbounded_integer(symbol, make_symbolic(threshold));
}

/// Substitutes `pools` in the expansion of x, which is far narrower than the enclosure of x.
Interval evaluate_at(const Real& x, const PoolSizes& pools) {
  if (find_expansion(x) == nullptr) return x.get_enclosure();
  Interval total;
  for (const auto& [monomial, coefficient] : *find_expansion(x)) {
    Interval term = coefficient.get_enclosure();
    for (const auto& [symbol, power] : monomial.powers) {
      Interval size(pools.at(static_cast<std::size_t>(symbol.index)), min_symbolic_bits);
      for (int i = 0; i < symbol.log_count; ++i) size = log(size);
      size = pow(size, static_cast<unsigned long>(std::abs(power)));
      term = power > 0 ? term / size : term * size;
    }
    total = total + term;
  }
  return total;
}

void expect_enclosure(const Real& x, const PoolSizes& pools, const Real& expected) {
  ASSERT_TRUE(expected.has_value());
  EXPECT_TRUE(x.get_enclosure().overlaps(expected.get_enclosure()));
  EXPECT_TRUE(evaluate_at(x, pools).overlaps(expected.get_enclosure()))
      << "at " << pools[0] << ", " << pools[1];
}

Real apply_operation(long index, const Real& x, const Real& y) {
  switch (index) {
    case 0: return x + y;
    case 1: return x - y;
    case 2: return x * y;
    case 3: return x / y;
    case 4: return exp(x / (1 + y * y));
    case 5: return log(x);
    case 6: return pow(x, 3);
    default: return max(abs(x), y);
  }
}

TEST(Expansion, EnclosesRandomExpressionsAtSpecificPools) {
  RandomSource draws(11);
  long expansion_count = 0;
  for (int i = 0; i < 120 && !HasFailure(); ++i) {
    std::vector<std::pair<Real, Real>> terms{{make_symbolic(1), make_reference(1)},
                                             {make_symbolic(-3), make_reference(-3)}};
    PoolSizes pools{};
    for (const int symbol : {0, 1}) {
      const long threshold = draws.draw_element(std::array{1, 2, 3, 10, 1000});
      const long pool = threshold + draws.draw_element(std::array{0, 0, 1, 1'000'000});
      pools.at(static_cast<std::size_t>(symbol)) = pool;
      terms.emplace_back(make_pool(symbol, threshold), make_reference(pool));
      terms.emplace_back(1 / terms.back().first, 1 / terms.back().second);
    }
    for (int step = 0; step < 10; ++step) {
      const auto [x, a] = draws.draw_element(terms);
      const auto [y, b] = draws.draw_element(terms);
      EXPECT_FALSE(less(a, b).is_true() && !less(x, y).may_be_true);
      EXPECT_FALSE(less(a, b).is_false() && !less(x, y).may_be_false);
      const long operation = draws.draw_integer(0, 7);
      const Real result = apply_operation(operation, x, y);
      const Real expected = apply_operation(operation, a, b);
      EXPECT_FALSE(result.has_value() && expected.is_undefined());
      if (!result.has_value() || !expected.has_value()) continue;
      expect_enclosure(result, pools, expected);
      expansion_count += find_expansion(result) != nullptr ? 1 : 0;
      terms.emplace_back(result, expected);
    }
  }
  EXPECT_GT(expansion_count, 500);
}

TEST(Expansion, RemaindersHoldAtAndAboveTheThreshold) {
  using Formula = Real (*)(const Real&);
  const std::array<Formula, 9> formulas{[](const Real& k) { return k / (k + 1); },
                                        [](const Real& k) { return k / (3 - 2 * k); },
                                        [](const Real& k) { return exp(1 / k); },
                                        [](const Real& k) { return exp(2 - 3 / k); },
                                        [](const Real& k) { return log(1 + 1 / k); },
                                        [](const Real& k) { return log(3 * k * k - k); },
                                        [](const Real& k) { return pow(1 + 1 / k, k); },
                                        [](const Real& k) { return 1 + pow(1 / k, 6); },
                                        [](const Real& k) { return 1 / (1 + log(k)); }};
  for (const Formula formula : formulas) {
    for (const long threshold : {2, 3, 50}) {
      const Real value = formula(make_pool(0, threshold));
      ASSERT_NE(find_expansion(value), nullptr);
      for (const long pool : {threshold, threshold + 1, 2 * threshold, 1'000'000L})
        expect_enclosure(value, {pool}, formula(make_reference(pool)));
    }
  }
}

TEST(Expansion, DecidesMarginsThatTendToZero) {
  const Real k = make_pool(0, 1000);
  const Real m = make_pool(1, 1000);
  EXPECT_TRUE(less(k / (k + 1), 1).is_true());
  EXPECT_TRUE(less(1 - 1 / k, k / (k + 1)).is_true());
  EXPECT_TRUE(less(1 + 1 / k, exp(1 / k)).is_true());
  EXPECT_TRUE(less(log(k + 1) - log(k), 1 / k).is_true());
  EXPECT_TRUE(less(pow(1 + 1 / k, k), exp(make_symbolic(1))).is_true());
  EXPECT_TRUE(less(k / (k + 1) * m / (m + 1), 1).is_true());
  // These signs depend on the ratio of the pools, or change above the threshold.
  EXPECT_FALSE(less(k / (k + 1), m / (m + 1)).is_decided());
  EXPECT_FALSE(less(1 / (k * k), 1 / m).is_decided());
  EXPECT_FALSE(less(1 + 1 / k, 1 + 2000 / (k * k)).is_decided());
}

TEST(Expansion, RejectsOperandsOutsideItsRules) {
  const Real k = make_pool(0, 2);
  const Expansion one{{Monomial{}, 1}};
  // The leading coefficient may be 0, or is negative.
  EXPECT_FALSE(divide_expansions(one, {{Monomial{}, Real(Interval::from_bounds(0, 1))}}));
  EXPECT_FALSE(expand_log(*find_expansion(-k)));
  // The sign changes above the threshold.
  EXPECT_FALSE(expand_log(*find_expansion(k - 3)));
  EXPECT_FALSE(divide_expansions(one, *find_expansion(k + make_pool(1, 2))));
  // log(K) is 0 at the threshold.
  EXPECT_FALSE(expand_log(*find_expansion(make_pool(0, 1))));
}

TEST(Expansion, RepeatedSquaringDoesNotOverflowAPower) {
  Real x = 1 / make_pool(0, 2);
  for (int i = 0; i < 40; ++i) x = x * x;
  EXPECT_EQ(find_expansion(x), nullptr);
  EXPECT_TRUE(less(x, 1).is_true());
}

TEST(Expansion, AbandonsASeriesWithTooManyTerms) {
  const Expansion one{{Monomial{}, 1}};
  Real sum = 1;
  for (int symbol = 0; symbol < 10; ++symbol) {
    sum = sum + 1 / make_pool(symbol, 1000);
    const Expansion& terms = *find_expansion(sum);
    // The powers up to 3 of 7 symbols have 119 terms, and those of 8 have 164.
    const bool is_within_limit = symbol < 7;
    EXPECT_EQ(divide_expansions(one, terms).has_value(), is_within_limit) << symbol;
    EXPECT_EQ(expand_exp(terms).has_value(), is_within_limit) << symbol;
    EXPECT_EQ(expand_log(terms).has_value(), is_within_limit) << symbol;
  }
  EXPECT_TRUE(less(1 / sum, 2).is_true());
}

TEST(Expansion, SymbolicWorkEndsWhenTheBudgetExpires) {
  const Real k = make_pool(0, 2);
  const Real x = 1 + exp(make_symbolic(1));
  const Real y = 1 + exp(make_symbolic(1));
  {
    const Budget expired_budget(Budget::unlimited, Budget::Clock::time_point::min());
    const SymbolicWorkScope scope(expired_budget);
    EXPECT_THROW(k + 1, OutOfBudget);
    EXPECT_THROW(equal(x, y), OutOfBudget);
  }
  EXPECT_NE(find_expansion(k + 1), nullptr);
  EXPECT_TRUE(equal(x, y).is_true());
}

struct Game {
  std::vector<long> masses;
  /// In thirds.
  std::vector<long> rewards;

  [[nodiscard]] Function get_masses(Real (*make_number)(long)) const {
    Function result;
    for (const long mass : masses) result.push_back(make_number(mass));
    return normalize(result);
  }
  [[nodiscard]] Curator make_curator(Real (*make_number)(long), const Real& pool) const {
    Function reward;
    for (const long thirds : rewards) reward.push_back(make_number(thirds) / 3);
    return {reward, pool, make_number(0).get_bits()};
  }
};

TEST(Expansion, EnclosesWeightsAtSpecificPools) {
  // One state, ties, zero masses at either end, a point mass, and skewed and symmetric strengths.
  const std::vector<Game> games{{{1}, {2}},
                                {{1, 2}, {1, 1}},
                                {{1, 1}, {0, 1}},
                                {{9, 1}, {0, 2}},
                                {{1, 9}, {0, 2}},
                                {{1, 0}, {0, 3}},
                                {{1, 20}, {-9, 0}},
                                {{0, 1, 2}, {-4, 0, 1}},
                                {{3, 1, 0}, {0, 1, 5}},
                                {{1, 2, 4}, {3, 0, 3}}};
  Budget budget;
  for (const Game& game : games) {
    for (const long threshold : {1L, 3L, 1'000'000L}) {
      const Function weights = game.make_curator(make_symbolic, make_pool(0, threshold))
                                   .compute_weights(game.get_masses(make_symbolic), budget);
      for (const long pool : threshold < 10 ? std::vector{threshold, threshold + 1, 7L, 20L, 300L}
                                            : std::vector{threshold}) {
        const Function expected = game.make_curator(make_reference, pool)
                                      .compute_weights(game.get_masses(make_reference), budget);
        for (std::size_t x = 0; x < weights.size(); ++x) {
          expect_enclosure(weights[x], {pool}, expected[x]);
          // The width is of order 1 / K^3.
          EXPECT_TRUE(pool < 1000 || evaluate_at(weights[x], {pool}).is_accurate_to({48}));
        }
      }
    }
  }
}

TEST(Expansion, EnclosesWeightsWhoseMassesRewardsAndPoolDependOnTwoPools) {
  const auto compute_weights = [](int variant, const Real& k, const Real& m) {
    Budget budget;
    const Real scale = 1'000'000;
    const Function p = normalize({scale + 1 / k, 2 * scale - 3 / m, variant % 2 == 0 ? 0 : scale});
    const Function reward{1 / m, variant % 4 < 2 ? 1 / m : 1 - 1 / k, -2 + 1 / k};
    const std::array pools{k, k + m, k * m - 1, Real(3), Real::make_infinity()};
    return Curator(reward, pools.at(static_cast<std::size_t>(variant / 4)), k.get_bits())
        .compute_weights(p, budget);
  };
  for (int variant = 0; variant < 20; ++variant) {
    for (const long threshold : {2L, 1000L}) {
      const Function weights =
          compute_weights(variant, make_pool(0, threshold), make_pool(1, threshold));
      for (const PoolSizes& pools : {PoolSizes{threshold, threshold}, {threshold + 5, threshold}}) {
        const Function expected =
            compute_weights(variant, make_reference(pools[0]), make_reference(pools[1]));
        for (std::size_t x = 0; x < weights.size(); ++x) {
          ASSERT_TRUE(weights[x].has_value());
          expect_enclosure(weights[x], pools, expected[x]);
        }
      }
    }
  }
}

TEST(Expansion, EnclosesRoundsWithLargeSmallAndInfinitePools) {
  const Game owner{{1, 2}, {2, 0}};
  const Game second{{1, 2}, {0, 1}};
  const auto run_rounds = [&](Real (*make_number)(long), const Real& k, const Real& m) {
    Budget budget;
    Function p = owner.get_masses(make_number);
    for (const Real& pool : {k, m, Real(3), Real::make_infinity(), k}) {
      const Game& game = pool.to_long() == 3 ? second : owner;
      p = reweight(p, game.make_curator(make_number, pool).compute_weights(p, budget));
    }
    return p[0];
  };
  constexpr long threshold = 1'000'000'000;
  const Real mass = run_rounds(make_symbolic, make_pool(0, threshold), make_pool(1, threshold));
  for (const PoolSizes& pools :
       {PoolSizes{threshold, threshold}, {500 * threshold, threshold + 1}}) {
    expect_enclosure(mass, pools, run_rounds(make_reference, pools[0], pools[1]));
    // 1 / K^2 is 2^-60, and 1 / K^3 is 2^-90.
    EXPECT_TRUE(evaluate_at(mass, pools).is_accurate_to({72}));
  }
  const Real limit = run_rounds(make_symbolic, Real::make_infinity(), Real::make_infinity());
  EXPECT_TRUE(less(mass, limit).is_true());
}

TEST(Origin, IdentifiesOnlyTheSameOperationsOnEqualNumbers) {
  const auto make_term = [](long numerator) { return 1 + exp(make_symbolic(numerator) / 3); };
  const Real x = make_term(1);
  EXPECT_TRUE(equal(log(x) / x, log(make_term(1)) / make_term(1)).is_true());
  EXPECT_TRUE(equal(x, make_term(2)).is_false());
  EXPECT_TRUE(equal(x * 2, make_term(2) * 2).is_false());
  EXPECT_TRUE(equal(2 * x, 2 * make_term(2)).is_false());
  EXPECT_TRUE(equal(x + 2, x * 2).is_false());
  EXPECT_TRUE(equal(exp(x), log(x)).is_false());
  // Two unknowns with the same enclosure are different numbers.
  const Interval unit = Interval::from_bounds(0, 1, min_symbolic_bits);
  EXPECT_FALSE(equal(Real(unit) + 1, Real(unit) + 1).is_decided());
}

TEST(Origin, SymbolicFormsStayWithinTheMemoryLimit) {
  // Each sum counts this operand's 100 kB, although all of them share it.
  const Real large = pow(Real(3).with_precision({limits::max_bits}), 510'000);
  const Real x = 1 + exp(make_symbolic(1));
  const auto has_origin = [](const Real& z) { return z.get_representation().origin != nullptr; };
  Function sums;
  while (sums.size() < 10'000 && (sums.empty() || has_origin(sums.back())))
    sums.push_back(large + x);
  EXPECT_GT(sums.size(), 5000U);
  EXPECT_FALSE(has_origin(sums.back()));
  EXPECT_TRUE(less(large, 2 * sums.back()).is_true());
  EXPECT_EQ(find_expansion(make_pool(0, 2) + large), nullptr);
  sums.clear();
  EXPECT_TRUE(has_origin(large + x));
  EXPECT_NE(find_expansion(make_pool(0, 2) + large), nullptr);
}

}  // namespace
}  // namespace trilemma
