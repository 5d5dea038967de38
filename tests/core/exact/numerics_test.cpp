#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <functional>

#include "core/exact/distribution.hpp"
#include "core/exact/kernel.hpp"
#include "core/exact/rational.hpp"
#include "core/exact/trapezoid_rule.hpp"
#include "core/language/input_error.hpp"
#include "tests/core/exact/random_source.hpp"

namespace trilemma {
namespace {

using testing::RandomSource;

constexpr Bits reference_bits{600};

Interval make_interval(const Rational& x, Bits bits) { return {x.backend().data(), bits}; }
Real make_exact(const Rational& x, Bits bits = {}) { return {x.backend().data(), bits}; }

bool contains_value(const Interval& x, const Rational& value) {
  return mpfr_cmp_q(x.lo(), value.backend().data()) <= 0 &&
         mpfr_cmp_q(x.hi(), value.backend().data()) >= 0 && mpfr_lessequal_p(x.lo(), x.hi()) != 0;
}

/// Whether x contains the value of an MPFR function, which is computed without Interval.
bool contains_value(const Interval& x, int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t),
                    const Rational& argument) {
  mpfr_t value;
  mpfr_init2(value, reference_bits.count);
  mpfr_set_q(value, argument.backend().data(), MPFR_RNDN);
  function(value, value, MPFR_RNDN);
  const bool inside = mpfr_lessequal_p(x.lo(), value) != 0 && mpfr_lessequal_p(value, x.hi()) != 0;
  mpfr_clear(value);
  return inside;
}

/// Often exactly representable in few bits, so that it is an endpoint of its interval.
Rational draw_rational(RandomSource& draws) {
  const long numerator = draws.draw_integer(-20, 20);
  return make_fraction(numerator, draws.draw_element(std::array{1, 1, 2, 8, 3, 7}));
}

Interval draw_enclosing_interval(const Rational& x, RandomSource& draws) {
  Interval point = make_interval(x, draws.draw_precision(400));
  if (draws.draw_one_in(2)) return point;
  if (!draws.draw_one_in(5))
    return hull(point, make_interval(draw_rational(draws), point.get_bits()));
  return point + (draws.draw_one_in(2) ? Interval::from_bounds(0, HUGE_VAL, point.get_bits())
                                       : Interval::from_bounds(-HUGE_VAL, 0, point.get_bits()));
}

TEST(Interval, OperationsEncloseExactResults) {
  RandomSource draws(1);
  for (int i = 0; i < 10'000 && !HasFailure(); ++i) {
    const Rational a = draw_rational(draws);
    const Rational b = draw_rational(draws);
    const Interval x = draw_enclosing_interval(a, draws);
    const Interval y = draw_enclosing_interval(b, draws);
    const long k = draws.draw_integer(0, 5);
    SCOPED_TRACE(a.str() + " and " + b.str());
    EXPECT_TRUE(contains_value(x, a) && contains_value(-x, -a) && contains_value(abs(x), abs(a)) &&
                contains_value(x.with_precision({2}), a));
    EXPECT_TRUE(contains_value(x + y, a + b));
    EXPECT_TRUE(contains_value(x - y, a - b));
    EXPECT_TRUE(contains_value(x * y, a * b));
    EXPECT_TRUE(b == 0 || contains_value(x / y, a / b));
    EXPECT_TRUE(contains_value(pow(x, static_cast<unsigned long>(k)), integer_power(a, k)));
    EXPECT_TRUE(contains_value(floor(x), Rational(compute_floor(a))));
    EXPECT_TRUE(contains_value(min(x, y), std::min(a, b)) &&
                contains_value(max(x, y), std::max(a, b)));
    EXPECT_TRUE(contains_value(hull(x, y), a) &&
                contains_value(intersect(x, draw_enclosing_interval(a, draws)), a));
    EXPECT_TRUE(contains_value(exp(x), mpfr_exp, a));
    EXPECT_TRUE(a <= 0 ||
                (contains_value(log(x), mpfr_log, a) && contains_value(sqrt(x), mpfr_sqrt, a)));
    EXPECT_TRUE(contains_value(Interval(k * 37, x.get_bits()), k * 37));
    EXPECT_TRUE(!x.is_bounded() ||
                (parse_decimal(x.lo_decimal(2)) <= a && a <= parse_decimal(x.hi_decimal(2))));
  }
}

TEST(Rational, ParsesDecimalsExactly) {
  EXPECT_EQ(parse_decimal("010"), 10);
  EXPECT_EQ(parse_decimal("-1.25e-1"), make_fraction(1, -8));
  EXPECT_EQ(parse_decimal(".5E+1"), 5);
  for (const char* text : {"", ".", "1e", "1.2.3", "0x10", "1 ", "1e100001"})
    EXPECT_THROW((void)parse_decimal(text), InputError) << text;
}

TEST(Real, LogSumsAreEqualExactlyWhenProductsAreEqual) {
  RandomSource draws(2);
  for (int i = 0; i < 2000 && !HasFailure(); ++i) {
    const Bits bits = draws.draw_precision(100);
    std::array<Real, 2> sums;
    std::array<Rational, 2> products{1, 1};
    for (int term = 0; term < 4; ++term) {
      const long base = draws.draw_element(std::array{2, 3, 4, 6, 9, 12});
      const long power = draws.draw_integer(-2, 2);
      sums.at(term % 2) = sums.at(term % 2) + power * log(make_exact(base, bits));
      products.at(term % 2) *= integer_power(base, power);
    }
    EXPECT_EQ(equal(sums[0], sums[1]).is_true(), products[0] == products[1]);
    const Truth below = less(sums[0], sums[1]);
    EXPECT_TRUE(products[0] < products[1] ? below.may_be_true : below.may_be_false);
    EXPECT_TRUE(contains_value(sums[0].get_enclosure(), mpfr_log, products[0]));
    EXPECT_EQ(exp(sums[0].with_precision({64})).to_literal(), products[0].str());
  }
}

TEST(Real, DropsExactFormAboveSizeLimit) {
  Real x = make_exact(make_fraction(1, 3));
  for (int round = 0; round < 40; ++round) x = x * (1 - x);
  EXPECT_FALSE(x.is_exact());
  EXPECT_TRUE(x.get_enclosure().is_accurate_to({40}));
}

TEST(Real, EnclosesRationalFunctionsOfUnboundedIntegers) {
  RandomSource draws(3);
  for (int i = 0; i < 3000 && !HasFailure(); ++i) {
    std::vector<std::pair<Real, Real>> terms{{1, 1}, {3, 3}};
    for (const int symbol : {0, 1}) {
      const long minimum = draws.draw_integer(1, 5);
      terms.emplace_back(Real::make_unbounded_integer(symbol, minimum),
                         minimum + draws.draw_element(std::array{0, 0, 1, 1'000'000}));
    }
    for (int step = 0; step < 6; ++step) {
      const auto [x, a] = draws.draw_element(terms);
      const auto [y, b] = draws.draw_element(terms);
      const auto [all, one] =
          draws.draw_element(std::array{std::pair{x + y, a + b}, std::pair{x - y, a - b},
                                        std::pair{x * y, a * b}, std::pair{x / y, a / b}});
      EXPECT_TRUE(less(a, b).is_true() ? less(x, y).may_be_true : less(x, y).may_be_false);
      if (!all.has_value()) continue;
      ASSERT_TRUE(one.has_value());
      EXPECT_TRUE(all.get_enclosure().overlaps(one.get_enclosure()));
      terms.emplace_back(all, one);
    }
  }
}

TEST(Truth, EmptyValueSetIsUndecided) { EXPECT_FALSE((Truth{false, false, false}.is_decided())); }

TEST(Real, LargeExponentPowerEnclosesRepeatedSquaring) {
  const Bits bits{400};
  const Real huge = pow(Real(2).with_precision(bits), 300);
  const Interval near_one = (1 + 1 / huge).with_precision(bits).get_enclosure();
  for (const Real& exponent : {huge, huge + 1}) {
    for (const Interval& base : {near_one, -near_one, hull(-near_one, Interval(1, bits))}) {
      const Interval power = pow(Real(base), exponent).get_enclosure();
      EXPECT_TRUE(power.contains(pow(base.with_precision({900}), mpq_numref(exponent.get_mpq()))));
      EXPECT_TRUE(base.contains_zero() || power.is_accurate_to({90}));
    }
  }
}

TEST(Budget, RejectsChargeFarExceedingDeadline) {
  Budget budget(Budget::unlimited, Budget::after(1000));
  EXPECT_NO_THROW(budget.charge_steps(1e11));
  EXPECT_THROW(budget.charge_steps(1e13), OutOfBudget);
}

TEST(Budget, ThrowsAtStepLimitAndDeadline) {
  Budget step_limited(10);
  step_limited.charge_steps(10);
  EXPECT_THROW(step_limited.charge_steps(1), OutOfBudget);
  EXPECT_THROW(Budget().charge_steps(NAN), OutOfBudget);
  EXPECT_THROW(Budget(10, Budget::Clock::now()).charge_steps(1), OutOfBudget);
}

/// Masses and strengths exp(r), as exact numbers.
struct Population {
  std::vector<Rational> p;
  std::vector<Rational> w;

  [[nodiscard]] Function get_masses() const {
    Function result;
    for (const Rational& mass : p) result.push_back(make_exact(mass));
    return result;
  }
  [[nodiscard]] Function get_reward(Bits bits = {}) const {
    Function result;
    for (const Rational& strength : w) result.push_back(log(make_exact(strength, bits)));
    return result;
  }
  /// The definition: the mean over all sequences of competitors.
  [[nodiscard]] Rational compute_weight(std::size_t x, long pool) const {
    const std::function<Rational(long, const Rational&)> mean = [&](long remaining_draws,
                                                                    const Rational& sum) {
      if (remaining_draws == 0) return Rational(pool * w[x] / sum);
      Rational total = 0;
      for (std::size_t j = 0; j < p.size(); ++j)
        total += p[j] * mean(remaining_draws - 1, sum + w[j]);
      return total;
    };
    return mean(pool - 1, w[x]);
  }
};

Population draw_population(RandomSource& draws) {
  Population population;
  Rational total = 0;
  for (long n = draws.draw_integer(2, 3); n > 0; --n) {
    const long mass = draws.draw_element(std::array{0L, 1L, 2L, 5L, 1'000'000'000'000L});
    population.p.emplace_back(mass + (n == 1 && total == 0 ? 1 : 0));
    population.w.emplace_back(draws.draw_element(std::array{1, 1, 2, 3, 10, 1000}));
    total += population.p.back();
  }
  for (Rational& mass : population.p) mass /= total;
  return population;
}

std::vector<Interval> compute_trapezoid_weights(const Function& p, const Function& reward,
                                                unsigned long pool, Bits bits) {
  Real maximum_value = reward[0];
  for (const Real& entry : reward) maximum_value = max(maximum_value, entry);
  std::vector<Interval> masses;
  std::vector<Interval> rewards;
  for (std::size_t x = 0; x < p.size(); ++x) {
    masses.push_back(p[x].with_precision(bits + 20).get_enclosure());
    rewards.push_back((reward[x] - maximum_value).with_precision(bits + 20).get_enclosure());
  }
  Budget budget;
  return (*prepare_trapezoid_rule(rewards, pool, bits, budget))(masses, budget);
}

TEST(Kernel, AllMethodsEncloseExactWeight) {
  RandomSource draws(4);
  Budget budget;
  for (int i = 0; i < 200 && !HasFailure(); ++i) {
    const Population game = draw_population(draws);
    const long pool = draws.draw_integer(2, 5);
    const Bits bits = draws.draw_precision(70);
    const Function p = game.get_masses();
    Function box;
    for (const Real& mass : p)
      box.emplace_back(mass.get_enclosure() * Interval::from_bounds(0.9, 1));
    const Real range = Real::make_unbounded_integer(0, draws.draw_integer(1, pool));
    const auto quadrature_weights = compute_trapezoid_weights(p, game.get_reward(), pool, bits);
    const Function enumerated =
        Curator(game.get_reward(), pool, reference_bits).compute_weights(p, budget);
    Curator curator(game.get_reward(bits), pool, bits);
    Curator pool_range_result(game.get_reward(bits), range, bits);
    for (std::size_t x = 0; x < p.size(); ++x) {
      const Rational weight = game.compute_weight(x, pool);
      EXPECT_EQ(enumerated[x].to_literal(), weight.str());
      EXPECT_TRUE(contains_value(quadrature_weights[x], weight)) << bits.count << " bits";
      EXPECT_TRUE(quadrature_weights[x].is_accurate_to(bits + -2));
      EXPECT_TRUE(contains_value(curator.compute_weights(p, budget)[x].get_enclosure(), weight));
      EXPECT_TRUE(contains_value(curator.compute_weights(box, budget)[x].get_enclosure(), weight));
      EXPECT_TRUE(
          contains_value(pool_range_result.compute_weights(p, budget)[x].get_enclosure(), weight));
      EXPECT_TRUE(contains_value(curator.enclose_weight_ratio(x, 0).get_enclosure(),
                                 weight / game.compute_weight(0, pool)));
      EXPECT_TRUE(contains_value(pool_range_result.enclose_weight_ratio(x, 0).get_enclosure(),
                                 weight / game.compute_weight(0, pool)));
    }
  }
}

TEST(Kernel, QuadratureErrorBoundHoldsAtEveryArgument) {
  // With no competitors the rule computes 1 / z, so nothing averages its error away.
  Budget budget;
  for (const long bits : {2, 3, 5, 10, 30}) {
    std::vector<Interval> z;
    for (long i = 1; i <= 256; ++i)
      z.push_back(make_interval(make_fraction(i, 256), reference_bits));
    const std::vector<Interval> ends{z.front(), z.back()};
    const auto values =
        TrapezoidRule(ends, z, 1, 0, {bits}, budget)({Interval(), Interval(1, {})}, budget);
    for (long i = 1; i <= 256; ++i)
      EXPECT_TRUE(contains_value(values[i - 1], make_fraction(256, i))) << i;
  }
}

TEST(Kernel, LargePoolWeightsOverlapUnboundedPoolEnclosure) {
  RandomSource draws(5);
  Budget budget;
  for (int i = 0; i < 30; ++i) {
    const Population game = draw_population(draws);
    const long pool = draws.draw_element(std::array{100L, 1'000'000L, 1'000'000'000L});
    const Function p = game.get_masses();
    const auto quadrature_weights = compute_trapezoid_weights(p, game.get_reward(), pool, {50});
    const Function pool_range_result =
        Curator(game.get_reward(), Real::make_unbounded_integer(0, pool), {64})
            .compute_weights(p, budget);
    const Function limit =
        Curator(game.get_reward(), Real::make_infinity(), {64}).compute_weights(p, budget);
    Rational mean = 0;
    Interval total;
    for (std::size_t x = 0; x < p.size(); ++x) mean += game.p[x] * game.w[x];
    for (std::size_t x = 0; x < p.size(); ++x) {
      EXPECT_TRUE(quadrature_weights[x].is_accurate_to({45}) &&
                  quadrature_weights[x].overlaps(pool_range_result[x].get_enclosure()));
      EXPECT_EQ(limit[x].to_literal(), Rational(game.w[x] / mean).str());
      EXPECT_TRUE(contains_value(pool_range_result[x].get_enclosure(), game.w[x] / mean));
      total = total + quadrature_weights[x] * p[x].get_enclosure();
    }
    EXPECT_TRUE(contains_value(total, 1));
  }
}

TEST(Kernel, StaysAccurateAtRewardRange1000WithTinyMass) {
  Budget budget;
  const Real tiny = Real::from_decimal("1e-400");
  const Function p{1 - tiny, tiny};
  for (const Function& reward : {Function{0, 1000}, Function{1000, 0}}) {
    const auto quadrature_weights = compute_trapezoid_weights(p, reward, 7, {30});
    const Function enumerated = Curator(reward, 7, {100}).compute_weights_by_enumeration(p, budget);
    for (const std::size_t x : {0, 1}) {
      EXPECT_TRUE(quadrature_weights[x].contains(enumerated[x].get_enclosure()));
      EXPECT_TRUE(quadrature_weights[x].is_accurate_to({15}));
    }
  }
}

TEST(Kernel, ThrowsWhenTableExceedsMemoryLimit) {
  EXPECT_THROW(compute_trapezoid_weights({1, 0}, {0, 1}, 1000, {4000}), OutOfBudget);
  Function reward;
  for (long x = 0; x < 3000; ++x) reward.push_back(x * Real::from_decimal("1e400"));
  Budget budget;
  EXPECT_THROW((void)Curator(reward, 3000, {64})
                   .compute_weights(normalize(Function(reward.size(), 1)), budget),
               OutOfBudget);
}

TEST(Kernel, GradientOverBoxEnclosesDifferenceQuotients) {
  Budget budget;
  const Function reward{0, 1, Real(1) / 3};
  const Real step = Real::from_decimal("1e-6");
  const Function p = normalize({1, 2, 3});
  const Function moved{p[0] - step, p[1] + step, p[2]};
  const Function box{make_hull(p[0], moved[0]), make_hull(p[1], moved[1]), p[2]};
  for (const Real& pool : {Real(2), Real(5), Real(500), Real::make_infinity()}) {
    Curator curator(reward, pool, {64});
    const auto gradient = curator.compute_weight_gradient(box, budget);
    const Function before = curator.compute_weights(p, budget);
    const Function after = curator.compute_weights(moved, budget);
    for (std::size_t x = 0; x < 3; ++x) {
      const Interval slope = (gradient[1][x] - gradient[0][x]).get_enclosure();
      EXPECT_TRUE(slope.overlaps(((after[x] - before[x]) / step).get_enclosure()));
      EXPECT_TRUE(slope.is_accurate_to({4}));
    }
  }
}

}  // namespace
}  // namespace trilemma
