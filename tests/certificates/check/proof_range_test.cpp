#include <gtest/gtest.h>

#include <algorithm>
#include <cfloat>
#include <random>
#include <vector>

#include "certificates/arithmetic/jet.hpp"
#include "core/exact/interval.hpp"

namespace trilemma::proof {
namespace {

constexpr Bits reference_bits{2200};

Interval make_point(double x) { return Interval::from_bounds(x, x, reference_bits); }

bool overlaps_reference(Range range, const Interval& exact) {
  return range.lo <= range.hi &&
         Interval::from_bounds(range.lo, range.hi, reference_bits).overlaps(exact);
}

/// Draws doubles of every magnitude, including the format's extreme values and small integers.
double draw_double(std::mt19937_64& random) {
  const std::array special{0.0, 1.0, 3.0, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 0.1, 0.36787944117144233};
  const double mantissa = 1 + static_cast<double>(random() >> 12) * 0x1p-52;
  const int exponent_range = random() % 2 == 0 ? 4 : 1023;
  const double magnitude =
      random() % 4 == 0 ? special.at(random() % special.size())
                        : std::ldexp(mantissa, static_cast<int>(random() % (2UL * exponent_range)) -
                                                   exponent_range);
  return random() % 2 == 0 ? magnitude : -magnitude;
}

Range draw_range_around(double x, std::mt19937_64& random) {
  const double other = random() % 8 == 0 ? std::copysign(HUGE_VAL, draw_double(random))
                                         : (random() % 2 == 0 ? x : draw_double(random));
  return {std::min(x, other), std::max(x, other)};
}

TEST(ProofRange, EachOperationEnclosesMpfrResult) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 20'000; ++trial) {
    const double a = draw_double(random);
    const double b = draw_double(random);
    const Range x = draw_range_around(a, random);
    const Range y = draw_range_around(b, random);
    const unsigned long exponent = random() % 6;
    ASSERT_TRUE(overlaps_reference(x + y, make_point(a) + make_point(b))) << a << ' ' << b;
    ASSERT_TRUE(overlaps_reference(x * y, make_point(a) * make_point(b))) << a << ' ' << b;
    ASSERT_TRUE(
        overlaps_reference(pow(x, static_cast<long>(exponent)), pow(make_point(a), exponent)))
        << a;
    ASSERT_TRUE(a == 0 || overlaps_reference(reciprocal(x), make_point(1) / make_point(a))) << a;
    if (trial % 20 != 0) continue;
    ASSERT_TRUE(overlaps_reference(exp(x), exp(make_point(a)))) << a;
    ASSERT_TRUE(a <= 0 || overlaps_reference(log(x), log(make_point(a)))) << a;
    ASSERT_TRUE(a <= 0 || overlaps_reference(x_log_x(x), make_point(a) * log(make_point(a)))) << a;
  }
}

TEST(ProofRange, ExactResultsHaveZeroWidth) {
  const Range sum = Range{3, 3} * Range{7, 7} + -reciprocal(Range{4, 4});
  EXPECT_EQ(sum.lo, 20.75);
  EXPECT_EQ(sum.hi, 20.75);
}

template <typename T>
T evaluate_sample_function(const T& x, const T& y, const T& one) {
  return max(exp(x * y) + -(x + y), abs(x + -y)) * log(one + x * x + y) + -floor(y + y) * x;
}

TEST(ProofJet, MeanValueFormEnclosesValueAtEachPointOfBox) {
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 2000; ++trial) {
    const unsigned long cell_count = 1UL << random() % 12;
    const double width = 1 / static_cast<double>(cell_count);
    std::array<Jet, 2> jets;
    std::array<Interval, 2> points;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      const double lo = width * static_cast<double>(random() % cell_count);
      jets.at(axis) = Jet::make_coordinate(axis, {lo, lo + width});
      points.at(axis) =
          make_point(lo + width * static_cast<double>(random() % 5) / 4).with_precision({100});
    }
    ASSERT_TRUE(overlaps_reference(
        evaluate_sample_function(jets[0], jets[1], Jet::make_constant({1, 1})).value,
        evaluate_sample_function(points[0], points[1], Interval(1, {100}))));
  }
}

TEST(ProofRange, ExpAndLogEqualTheIntervalResultsOnRepeatedCalls) {
  std::mt19937_64 random(3);
  for (int trial = 0; trial < 3000; ++trial) {
    const Range x = draw_range_around(draw_double(random), random);
    const Interval reference = Interval::from_bounds(x.lo, x.hi, {53});
    ASSERT_EQ(exp(x).lo, exp(reference).lo_double()) << x.lo;
    ASSERT_EQ(exp(x).hi, exp(reference).hi_double()) << x.hi;
    if (x.hi <= 0) continue;
    ASSERT_EQ(log(x).lo, log(reference).lo_double()) << x.lo;
    ASSERT_EQ(log(x).hi, log(reference).hi_double()) << x.hi;
  }
}

constexpr Bits point_bits{256};

Interval make_short_point(double x) { return Interval::from_bounds(x, x, point_bits); }

/// A function on a box, and its value at one point of the box.
struct SampledFunction {
  Jet jet;
  Interval exact;
};

/// Applies a random operation. If that has no value at the point, returns `x`.
SampledFunction apply_random_operation(const SampledFunction& x, const SampledFunction& y,
                                       std::mt19937_64& random) {
  const unsigned long exponent = 1 + random() % 4;
  switch (random() % 12) {
    case 0:
    case 1: return {x.jet + y.jet, x.exact + y.exact};
    case 2: return {x.jet + -y.jet, x.exact - y.exact};
    case 3:
    case 4: return {x.jet * y.jet, x.exact * y.exact};
    case 5: return {pow(x.jet, static_cast<long>(exponent)), pow(x.exact, exponent)};
    case 6:
      if (x.exact.contains_zero()) return x;
      return {pow(x.jet, -static_cast<long>(exponent)),
              make_short_point(1) / pow(x.exact, exponent)};
    case 7: return x.exact.hi_double() < 800 ? SampledFunction{exp(x.jet), exp(x.exact)} : x;
    case 8: return x.exact.is_positive() ? SampledFunction{log(x.jet), log(x.exact)} : x;
    case 9: return x.exact.is_nonnegative() ? SampledFunction{sqrt(x.jet), sqrt(x.exact)} : x;
    case 10: return {abs(x.jet), abs(x.exact)};
    default: return {max(x.jet, y.jet), max(x.exact, y.exact)};
  }
}

/// The exponents of the monomials of a model with `count` coefficients, in the documented order.
std::vector<std::vector<unsigned long>> list_monomials(std::size_t axis_count, std::size_t count) {
  std::vector monomials(2 * axis_count, std::vector<unsigned long>(axis_count));
  for (std::size_t i = 0; i < axis_count; ++i) {
    monomials[i][i] = 1;
    monomials[axis_count + i][i] = 2;
  }
  for (std::size_t i = 0; monomials.size() < count; ++i) {
    auto monomial = monomials[i / axis_count];
    ++monomial[i % axis_count];
    if (std::ranges::count(monomials, monomial) == 0) monomials.push_back(monomial);
  }
  return monomials;
}

class ProofTaylorModel : public ::testing::TestWithParam<std::size_t> {};

TEST_P(ProofTaylorModel, ModelAndRangeOfRandomTermsEncloseMpfrResult) {
  const std::size_t axis_count = GetParam();
  const auto monomials = list_monomials(
      axis_count, Jet::make_coordinate(0, {0, 1}, axis_count).model.coefficients.size());
  std::mt19937_64 random(axis_count);
  int model_count = 0;
  for (int trial = 0; trial < 600 / static_cast<int>(1 + axis_count); ++trial) {
    const unsigned long cell_count = 1UL << random() % (trial % 4 == 0 ? 40 : 5);
    const double width = 1 / static_cast<double>(cell_count);
    std::vector<SampledFunction> terms;
    std::vector<Interval> monomial_values(monomials.size(), make_short_point(1));
    for (std::size_t axis = 0; axis < axis_count; ++axis) {
      const double lo = width * static_cast<double>(random() % cell_count);
      // The remainder is largest at the corners.
      const double position =
          static_cast<double>(trial % 2 == 0 ? random() % 2 * 8 : random() % 9) / 8;
      terms.push_back({Jet::make_coordinate(axis, {lo, lo + width}, axis_count),
                       make_short_point(lo + width * position)});
      for (std::size_t i = 0; i < monomials.size(); ++i)
        monomial_values[i] =
            monomial_values[i] * pow(make_short_point(2 * position - 1), monomials[i][axis]);
    }
    for (const double constant : {0.1, -3.0, draw_double(random)})
      terms.push_back({Jet::make_constant({constant, constant}), make_short_point(constant)});
    terms.push_back({Jet::make_constant({1, 1.25}), make_short_point(trial % 3 == 0 ? 1 : 1.25)});
    for (int step = 0; step < 40; ++step) {
      const SampledFunction& x = terms[random() % terms.size()];
      const SampledFunction& y = terms[random() % terms.size()];
      SampledFunction result = apply_random_operation(x, y, random);
      ASSERT_TRUE(overlaps_reference(result.jet.value, result.exact)) << trial << ' ' << step;
      const TaylorModel& model = result.jet.model;
      Interval remainder = result.exact;
      for (std::size_t i = 0; i < model.coefficients.size(); ++i)
        remainder = remainder - make_short_point(model.coefficients[i]) * monomial_values[i];
      ASSERT_TRUE(overlaps_reference(model.offset, remainder)) << trial << ' ' << step;
      model_count += model.coefficients.empty() ? 0 : 1;
      terms.push_back(std::move(result));
    }
  }
  EXPECT_GT(model_count, 500);
}

INSTANTIATE_TEST_SUITE_P(AxisCounts, ProofTaylorModel, ::testing::Values(1, 2, 3, 5, 8, max_axes));

TEST(ProofJet, TaylorModelGivesTheRangeOfAParabola) {
  const Jet x = Jet::make_coordinate(0, {0, 1}, 1);
  const Jet parabola = x * x + x * Jet::make_constant({-0.5, -0.5});
  EXPECT_LE(parabola.value.lo, -0.0625);
  EXPECT_GT(parabola.value.lo, -0.0625 - 1e-12);
  EXPECT_GE(parabola.value.hi, 0.5);
  EXPECT_LT(parabola.value.hi, 0.5 + 1e-12);
}

TEST(ProofJet, TaylorModelOffsetCoversRoundingOfCoefficients) {
  // These are 0.1 t and 0.7 t with an offset of exactly 0, evaluated at t = 1.
  const Jet x = Jet::make_coordinate(0, {-0.1, 0.1}, 1);
  const Jet y = Jet::make_coordinate(0, {-0.7, 0.7}, 1);
  const TaylorModel sum = (x + y).model;
  EXPECT_TRUE(overlaps_reference(
      sum.offset, make_point(0.1) + make_point(0.7) - make_point(sum.coefficients.at(0))));
  const TaylorModel product = (x * y).model;
  EXPECT_TRUE(overlaps_reference(
      product.offset, make_point(0.1) * make_point(0.7) - make_point(product.coefficients.at(1))));
}

TEST(ProofJet, TaylorModelIsDroppedAfterOverflow) {
  const Jet x = Jet::make_coordinate(0, {0, 1}, 1) * Jet::make_constant({1e200, 1e200});
  const Jet square = x * x;
  EXPECT_TRUE(square.model.coefficients.empty());
  EXPECT_EQ(square.value.lo, 0);
  EXPECT_EQ(square.value.hi, HUGE_VAL);
}

TEST(ProofJet, SquareRootIsZeroAtZero) {
  EXPECT_TRUE(sqrt(Jet::make_constant({})).value.is_zero());
  EXPECT_TRUE(sqrt(Jet::make_coordinate(0, {0, 1}, 1)).signs.zero);
}

}  // namespace
}  // namespace trilemma::proof
