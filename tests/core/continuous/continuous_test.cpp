#include <gmock/gmock-matchers.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "core/continuous/continuous_game.hpp"
#include "core/continuous/extrema.hpp"
#include "core/exact/distribution.hpp"
#include "core/exact/kernel.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class Continuum : public testing::Test {
 protected:
  static ContinuousGame make_game(const char* axes, const char* owner,
                                  const char* public_reward = "0", const char* density = "1") {
    const Space space(axes);
    return {space, space.parse_formula(owner, "r_O"), space.parse_formula(public_reward, "r_P"),
            space.parse_formula(density, "p0")};
  }
  static EuclideanBall make_ball(const ContinuousGame& target_game, const char* centre,
                                 const char* radius) {
    return {target_game.space.parse_point(centre, "centre"), evaluate_constant(radius, "radius")};
  }
  static void expect_encloses(const Interval& enclosure, const Real& exact, double width) {
    EXPECT_TRUE(enclosure.overlaps(exact.get_enclosure()))
        << exact.to_double() << " is not in " << enclosure.lo_double() << " "
        << enclosure.hi_double();
    EXPECT_LE(get_relative_width(enclosure), width);
  }
  static Real parse_constant(const char* text) { return evaluate_constant(text, "test"); }

  Budget budget;
};

// The largest width stops at the initial coarse cells, where a wrong remainder term is detectable.
constexpr std::array widths{10.0, 1e-2};

TEST_F(Continuum, WeightsEncloseClosedFormAtPoolSizeTwo) {
  // With w = 1 + 9x and density x, H = 2w times the integral of 2y / (w + 1 + 9y).
  const auto line = make_game("x in [0, 1]", "log(1 + 9 * x)", "0", "x");
  for (const double width : {10.0, 1e-5}) {
    const std::vector<Point> points{{0}, {Real(1) / 3}, {1}};
    const auto result = compute_continuous_weights(line, PoolSize(2), points, width, budget);
    for (std::size_t k = 0; k < points.size(); ++k) {
      const Real w = 1 + 9 * points[k][0];
      expect_encloses(result.weights[k], 4 * w * (9 - (w + 1) * log((w + 10) / (w + 1))) / 81,
                      width);
    }
  }
}

TEST_F(Continuum, InfinitePoolsEncloseClosedFormTailMass) {
  const auto line = make_game("x in [0, 2]", "-3 * x", "-2 * x");
  for (const double width : widths) {
    const auto run = run_continuous_loop(line, {PoolSize::infinite(), PoolSize::infinite()},
                                         make_ball(line, "0", "2/3"), 10, width, budget);
    expect_encloses(run.outside[0], parse_constant("2/3"), 1);
    expect_encloses(run.outside[10], parse_constant("(exp(-100/3) - exp(-100)) / (1 - exp(-100))"),
                    width);
    expect_encloses(run.grid[0], parse_constant("(1 - exp(-50/32)) / (1 - exp(-100))"), 1);
  }
}

TEST_F(Continuum, EnclosesMassOutsideDiscInTwoDimensions) {
  // The density is exp(-40 d^2), whose mass beyond the square is below 1e-17.
  const auto square =
      make_game("x in [-1, 1], y in [-1, 1]", "-4 * (x^2 + y^2)", "-6 * (x^2 + y^2)");
  const auto run = run_continuous_loop(square, {PoolSize::infinite(), PoolSize::infinite()},
                                       make_ball(square, "0, 0", "1/4"), 4, 0.1, budget);
  expect_encloses(run.outside.back(), parse_constant("exp(-40/16)"), 0.1);
}

TEST_F(Continuum, StepRewardsMatchFiniteGame) {
  const auto steps =
      make_game("x in [0, 3]", "if x < 1 then 2 else if x < 2 then 1 else -1", "floor(x)");
  Curator owner({2, 1, -1}, 7, {200});
  Curator public_curator({0, 1, 2}, 3, {200});
  Function p = normalize({1, 1, 1});
  const auto run = run_continuous_loop(steps, {PoolSize(7), PoolSize(3)},
                                       make_ball(steps, "0", "1"), 4, 1e-3, budget);
  for (const Interval& outside : run.outside) {
    expect_encloses(outside, p[1] + p[2], 1e-2);
    p = reweight(p, owner.compute_weights(p, budget));
    p = reweight(p, public_curator.compute_weights(p, budget));
  }
}

/// The mass above x = 1/2 after 10 rounds with pools of two, by the midpoint rule in doubles.
double integrate_upper_half(const std::function<double(double)>& owner,
                            const std::function<double(double)>& public_reward, int nodes) {
  std::vector<double> p(nodes);
  std::vector<double> w(nodes);
  for (int k = 0; k < nodes; ++k) p[k] = 1 + (k + 0.5) / nodes;
  for (int stage = 0; stage < 20; ++stage) {
    const double total = std::accumulate(p.begin(), p.end(), 0.0);
    for (int k = 0; k < nodes; ++k)
      w[k] = std::exp((stage % 2 == 0 ? owner : public_reward)((k + 0.5) / nodes));
    std::vector<double> next(nodes);
    for (int k = 0; k < nodes; ++k) {
      for (int j = 0; j < nodes; ++j)
        next[k] += p[k] * p[j] * 2 * w[k] / (w[k] + w[j]) / total / total;
    }
    p = next;
  }
  return std::accumulate(p.begin() + nodes / 2, p.end(), 0.0);
}

TEST_F(Continuum, OpposedCuratorsMatchQuadratureAfterTenRounds) {
  const auto line = make_game("x in [0, 1]", "-8 * (x - 1/5)^2", "-5 * abs(x - 3/4)", "1 + x");
  const auto integrate_with_nodes = [](int nodes) {
    return integrate_upper_half([](double x) { return -8 * (x - 0.2) * (x - 0.2); },
                                [](double x) { return -5 * std::abs(x - 0.75); }, nodes);
  };
  const double extrapolated = (4 * integrate_with_nodes(400) - integrate_with_nodes(200)) / 3;
  for (const double width : widths) {
    const auto run = run_continuous_loop(line, {PoolSize(2), PoolSize(2)},
                                         make_ball(line, "0", "1/2"), 10, width, budget);
    expect_encloses(run.outside.back(), Real::from_double(extrapolated), width);
  }
}

TEST_F(Continuum, DetectsNarrowPeakBetweenGridPoints) {
  const auto line = make_game("x in [0, 1]", "30 * max(0, 1 - 1e7 * abs(x - 1/3))");
  const Optimum optimum = find_optimum(line.space, line.owner, budget);
  ASSERT_TRUE(optimum.is_localised);
  expect_encloses(optimum.value, 30, 1e-6);
  expect_encloses(optimum.maximiser[0].get_enclosure(), parse_constant("1/3"), 1e-9);
  const auto result = compute_continuous_weights(line, PoolSize::infinite(), {{0}}, 1e-3, budget);
  expect_encloses(result.weights[0], parse_constant("1 / (1 - 2e-7 + 2e-7 * (exp(30) - 1) / 30)"),
                  1e-3);
}

TEST_F(Continuum, EnclosesGapAndDropOfBall) {
  const auto paraboloid = make_game("x in [0, 1], y in [-1, 2]", "5 - (x - 1/3)^2 - 4 * y^2");
  const Optimum optimum = find_optimum(paraboloid.space, paraboloid.owner, budget);
  ASSERT_TRUE(optimum.is_localised);
  const EuclideanBall small_ball{optimum.maximiser, parse_constant("1/10")};
  expect_encloses(
      compute_gap_outside(paraboloid.space, paraboloid.owner, optimum, small_ball, 0.01, budget)
          .value(),
      parse_constant("1/100"), 0.01);
  expect_encloses(
      compute_drop_inside(paraboloid.space, paraboloid.owner, optimum, small_ball, 0.01, budget),
      parse_constant("4/100"), 0.01);
  EXPECT_FALSE(compute_gap_outside(paraboloid.space, paraboloid.owner, optimum,
                                   {optimum.maximiser, 3}, 0.01, budget));
}

TEST_F(Continuum, BoundsGapBelowWhenBallTouchesEndpoints) {
  const auto line = make_game("x in [0, 1]", "-(x - 1/2)^2");
  const Optimum optimum = find_optimum(line.space, line.owner, budget);
  const auto gap = compute_gap_outside(line.space, line.owner, optimum,
                                       make_ball(line, "1/2", "1/2"), 0.01, budget);
  EXPECT_TRUE(gap.value().contains(Interval::from_bounds(0.25, 0.25)));
  EXPECT_GT(gap->lo_double(), 0.249);
}

TEST_F(Continuum, DoesNotLocaliseMultipleMaximisers) {
  for (const char* reward : {"x^2", "min(x, 0)", "-(x^2 - 1/4)^2"}) {
    const auto line = make_game("x in [-1, 1]", reward);
    EXPECT_FALSE(find_optimum(line.space, line.owner, budget).is_localised) << reward;
  }
}

TEST_F(Continuum, DetectsDiscontinuousFormulas) {
  EXPECT_TRUE(make_game("x in [0, 1]", "max(sqrt(x), floor(5/2))").owner.is_continuous());
  EXPECT_FALSE(make_game("x in [0, 1]", "floor(2 * x)").owner.is_continuous());
  EXPECT_FALSE(make_game("x in [0, 1]", "if x < 1/2 then 0 else 1").owner.is_continuous());
  EXPECT_FALSE(make_game("x in [0, 1]", "0^x").owner.is_continuous());
}

TEST_F(Continuum, RejectsInvalidSpacesAndFormulas) {
  const auto expect_rejected = [this](const char* axes, const char* owner, const char* density,
                                      const char* cause) {
    const auto compute_weights = [&] {
      std::ignore = compute_continuous_weights(make_game(axes, owner, "0", density), PoolSize(2),
                                               {}, 0.01, budget);
    };
    EXPECT_THAT(compute_weights, ThrowsMessage<InputError>(HasSubstr(cause)));
  };
  expect_rejected("x in [0, 1]", "log(x)", "1", "r_O may have no value");
  expect_rejected("x in [0, 1]", "1 / (x - 1/3)", "1", "r_O may have no value");
  expect_rejected("x in [0, 1]", "sqrt(x - 1/2)", "1", "r_O has no value");
  expect_rejected("x in [0, 1]", "1e6 * x", "1", "may vary by at most");
  expect_rejected("x in [0, 1]", "x", "x - 1/2", "the density is negative");
  expect_rejected("x in [0, 1]", "x", "0", "no part of the space");
  expect_rejected("x in [0, 1]", "y", "1", "r_O");
  expect_rejected("x in [1, 1]", "x", "1", "lower end");
  expect_rejected("[0, 1]", "x", "1", "expected an axis");
  expect_rejected("x in [0, 1], x in [0, 1]", "x", "1", "different names");
}

}  // namespace
}  // namespace trilemma
