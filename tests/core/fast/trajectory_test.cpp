#include "core/fast/trajectory.hpp"

#include <gtest/gtest.h>

#include "core/fast/error_propagation.hpp"
#include "core/fast/observables.hpp"
#include "core/fast/orbit.hpp"
#include "core/kernels/arb_weights.hpp"
#include "core/language/input_error.hpp"
#include "tests/core/fast/random_inputs.hpp"

namespace trilemma::testing {
namespace {

const PoolSize infinite = PoolSize::infinite();

Function apply_curation(Curator& curator, Function p) {
  Budget budget;
  const Function weights = curator.compute_weights(p, budget);
  for (std::size_t x = 0; x < p.size(); ++x) p[x] = Real((p[x] * weights[x]).get_enclosure());
  return p;
}

/// Direct interval iteration with the reference kernel; `bits` must cover its loss of accuracy.
Function compute_reference_masses(const Game& game, Pools pools, long rounds, Bits bits) {
  Curator owner(game.owner().r(bits), pools.K.to_real(), bits);
  Curator public_curator(game.public_reward().r(bits), pools.M.to_real(), bits);
  Function p = normalise_in_intervals(game.masses().get_values(bits), bits);
  for (long t = 0; t < rounds; ++t) p = apply_curation(public_curator, apply_curation(owner, p));
  return p;
}

void expect_encloses(const Enclosures& actual, const Function& expected, Bits bits) {
  for (std::size_t x = 0; x < expected.size(); ++x) {
    EXPECT_TRUE(expected[x].get_enclosure().is_accurate_to(bits + 30)) << x;
    EXPECT_TRUE(actual[x].overlaps(expected[x].get_enclosure())) << x;
    EXPECT_TRUE(actual[x].is_accurate_to(bits)) << x;
  }
}

TEST(Trajectory, EnclosesReferenceIterationAtRequestedWidth) {
  RandomInputs random(6);
  const std::array pools{PoolSize(2), PoolSize(3), PoolSize(6), infinite};
  for (int trial = 0; trial < 48; ++trial) {
    SCOPED_TRACE(trial);
    const std::size_t n = 1 + random.draw_index(4);
    const double range = std::array{0.01, 3.0, 40.0, 1000.0}[trial % 4];
    const Game game(Reward::from_r(Column(random.draw_rewards(n, range))),
                    Reward::from_r(Column(random.draw_rewards(n, range))),
                    Column(random.draw_masses(n)));
    const Pools sizes{pools[random.draw_index(4)], pools[random.draw_index(4)]};
    const Bits bits{std::array{12L, 38L, 64L}[trial % 3]};
    Trajectory trajectory(game, sizes, bits);
    Budget budget;
    for (const long round : {1, 25, 0}) {
      expect_encloses(trajectory.at(round, budget),
                      compute_reference_masses(game, sizes, round, {512}), bits);
    }
  }
}

TEST(Trajectory, EnclosesReferenceIterationWithLargePools) {
  const Game game = make_game_from_strengths({5, 3, 1}, {1, 2, 4}, {1, 1, 1});
  for (const long pool : {1000L, 1'000'000'000L, PoolSize::max_count}) {
    const Pools pools{PoolSize(pool), PoolSize(pool)};
    const Function expected = compute_reference_masses(game, pools, 4, {112});
    Budget budget;
    for (const long bits : {20, 60}) {
      expect_encloses(Trajectory(game, pools, {bits}).at(4, budget), expected, {bits});
    }
  }
}

TEST(Trajectory, IncreasesPrecisionAtUnstableFixedPoint) {
  Trajectory trajectory(make_game_from_strengths({11, 1}, {1, 11}, {2, 3}),
                        {PoolSize(2), PoolSize(2)}, {40});
  Budget budget;
  const Interval mass = trajectory.at(1000, budget)[0];
  EXPECT_TRUE(mass.contains((Real(2) / 5).with_precision({4096}).get_enclosure()));
  EXPECT_TRUE(mass.is_accurate_to({40}));
}

TEST(Trajectory, TracksTinyInitialMassUntilItDominates) {
  const Game game = make_game_from_strengths({3, 1}, {3, 1}, {Real::from_decimal("1e-5000"), 1});
  Trajectory trajectory(game, {infinite, infinite}, {64});
  Budget budget;
  for (const long round : {100, 5240, 10'000}) {
    const Real odds =
        Real::from_decimal("1e-5000", {256}) * pow(Real(9).with_precision({256}), round);
    expect_encloses(
        trajectory.at(round, budget),
        {(odds / (1 + odds)).with_precision({256}), (1 / (1 + odds)).with_precision({256})}, {64});
  }
}

TEST(Trajectory, LosesAtMostTwentyBitsInTenThousandRoundsOfRewardsThatNearlyCancel) {
  const auto column = [](const std::vector<const char*>& texts) {
    Function values;
    for (const char* text : texts) values.push_back(Real::from_decimal(text));
    return Reward::from_r(Column(values));
  };
  const Game game(column({"0", "0.01", "0.02", "0.03", "0.04"}),
                  column({"0", "-0.01001", "-0.02", "-0.02999", "-0.04"}));
  Budget budget;
  for (const PoolSize pool : {PoolSize(2), PoolSize(1'000'000'000)}) {
    const auto orbit = make_ball_orbit(game, {pool, pool}, list_all_states(5), {64}, budget);
    for (int t = 0; t < 10'000; ++t) orbit->advance_round(budget);
    EXPECT_TRUE(orbit->is_accurate_to({44})) << pool.to_literal();
  }
}

TEST(Trajectory, LosesAtMostTwentyBitsBeyondTheSensitivityOfAnUnstableFixedPoint) {
  // The multiplier is 49/36, which makes 4,448 bits in 10,000 rounds.
  Budget budget;
  const auto orbit =
      make_ball_orbit(make_game_from_strengths({11, 1}, {1, 11}, {2, 3}),
                      {PoolSize(2), PoolSize(2)}, list_all_states(2), {4448 + 64}, budget);
  for (int t = 0; t < 10'000; ++t) orbit->advance_round(budget);
  EXPECT_TRUE(orbit->is_accurate_to({44}));
}

TEST(Trajectory, ResumesAfterOutOfBudget) {
  const Game game = make_game_from_strengths({3, 2}, {1, 4}, {1, 1});
  const Pools pools{PoolSize(2), PoolSize(3)};
  Trajectory trajectory(game, pools, {64});
  Budget small_budget(30'000);
  EXPECT_THROW((void)trajectory.at(1000, small_budget), OutOfBudget);
  Budget budget;
  expect_encloses(trajectory.at(40, budget), compute_reference_masses(game, pools, 40, {512}),
                  {64});
}

TEST(Trajectory, RestartsCorrectlyAfterOutOfBudgetDuringRestart) {
  const Game game = make_game_from_strengths({8, 1}, {1, 4}, {1, 3});
  Trajectory trajectory(game, {PoolSize(2), PoolSize(2)}, {60});
  Budget budget;
  Budget empty_budget(0);
  (void)trajectory.at(10, budget);
  EXPECT_THROW((void)trajectory.at(0, empty_budget), OutOfBudget);
  EXPECT_TRUE(trajectory.at(0, budget)[0].contains(Interval::from_bounds(0.25, 0.25)));
}

TEST(Trajectory, LargePoolsDoNotIncreaseWorkingPrecision) {
  const Game game = make_game_from_strengths({300, 100}, {100, 301}, {1, 1});
  for (const long size : {2'000'000'000'000L, 1'000'000'000'000'000L}) {
    const Pools pools{PoolSize(size), PoolSize(size)};
    Trajectory trajectory(game, pools, {40});
    Budget budget;
    expect_encloses(trajectory.at(2, budget), compute_reference_masses(game, pools, 2, {100}),
                    {40});
    (void)trajectory.at(300, budget);
    EXPECT_LE(trajectory.get_working_bits().count, 68);
  }
}

TEST(Trajectory, RejectsMassesBelowIntervalRange) {
  const Reward steep = Reward::from_r(Column({0, 10'000'000}));
  Trajectory trajectory(Game(steep, steep), {infinite, infinite}, {40});
  Budget budget;
  EXPECT_TRUE(trajectory.at(30, budget)[0].is_accurate_to({40}));
  EXPECT_THROW((void)trajectory.at(40, budget), InputError);
}

void expect_encloses_box_corners(const Function& rewards, Function masses, PoolSize pool,
                                 int exponent, double max_radius, RandomInputs& random) {
  const Bits bits{128};
  const std::size_t n = rewards.size();
  for (Real& mass : masses) mass = mass + Real::from_double(1e-300, bits);
  const Function p = normalise_in_intervals(masses, bits);
  ScaledDoubles point;
  ErrorBox box(n, 0, exponent);
  for (std::size_t x = 0; x < n; ++x) {
    int power = 0;
    point.mantissas.push_back(std::frexp(p[x].to_double(), &power));
    point.exponents.push_back(power);
    box.radii[x] = std::pow(random.draw_uniform(), 3);
  }
  box.finalise_radii();
  const std::vector<double> before = box.radii;
  Budget budget;
  ErrorPropagator(to_float_rewards(Reward::from_r(Column(rewards)), list_all_states(n)), pool)
      .propagate_error(point, box, budget);
  ASSERT_LT(box.get_max_radius(), max_radius);

  Curator curator(rewards, pool.to_real(), bits, prepare_arb_weights);
  const Function image = apply_curation(curator, p);
  // The worst corners raise the states on one side of some reward, and lower the others.
  for (std::size_t corner = 0; corner < 2 * n; ++corner) {
    Function perturbed = p;
    for (std::size_t x = 0; x < n; ++x) {
      const bool rises = less(rewards[x], rewards[corner % n]).is_true() == (corner < n);
      const double e = std::ldexp(rises ? before[x] : -before[x], exponent);
      perturbed[x] = perturbed[x] * exp(Real::from_double(e, bits));
    }
    perturbed = apply_curation(curator, normalise_in_intervals(perturbed, bits));
    for (std::size_t x = 1; x < n * n; ++x) {
      const Real gap = log(perturbed[x / n] / image[x / n] * image[x % n] / perturbed[x % n]);
      ASSERT_LE(gap.get_enclosure().hi_double(),
                box.remove_scaling(box.radii[x / n] + box.radii[x % n]));
    }
  }
}

TEST(ErrorPropagator, EnclosesImagesOfBoxCorners) {
  RandomInputs random(7);
  for (int trial = 0; trial < 112; ++trial) {
    SCOPED_TRACE(trial);
    const std::size_t n = trial % 13 == 0 ? 17 : 2 + random.draw_index(4);
    const double range = std::array{0.1, 4.0, 25.0, 700.0}[trial % 4];
    constexpr std::array pools{2L, 3L, 9L, 500L, 1'000'000'000L, 3'000'000'000'000L, 1L << 50};
    const PoolSize pool(pools[trial % (range > 99 ? 3 : 7)]);
    const Function rewards = random.draw_rewards(n, range);
    expect_encloses_box_corners(rewards, random.draw_masses(n), pool, trial % 3 == 0 ? -18 : -50,
                                pool.get_count() < 1L << 40 ? 100 : 300, random);
  }
}

TEST(ErrorPropagator, EnclosesImagesOfBoxCornersNearADominantState) {
  RandomInputs random(9);
  for (int trial = 0; trial < 60; ++trial) {
    SCOPED_TRACE(trial);
    // The outlier puts the range beyond that of the bound over the nodes.
    Function rewards = random.draw_rewards(4, std::array{2.0, 30.0, 900.0}[trial % 3]);
    rewards.emplace_back(trial % 2 == 0 ? -9000 : 9000);
    Function masses = random.draw_masses(rewards.size());
    masses[random.draw_index(masses.size())] = 200;
    expect_encloses_box_corners(rewards, masses, PoolSize(2 + trial % 5), -30, 12, random);
  }
}

TEST(Observer, ComputesOptimalSetMassesEntropyAndMeans) {
  const Game game(Reward::from_r(Column({2, 2, 0, 0})), Reward::from_r(Column({1, 5, 5, 0})),
                  Column({2, 1, 1, 0}));
  Budget budget;
  const Observables observables =
      Observer(game, {40})(Trajectory(game, {infinite, infinite}, {40}).at(0, budget));
  const std::vector<std::pair<Interval, Real>> cases{
      {observables.owner_optimal, Real(3) / 4},  {observables.public_optimal, Real(1) / 2},
      {observables.shared_optimal, Real(1) / 4}, {observables.entropy, 3 * log(Real(2)) / 2},
      {observables.owner_mean, Real(3) / 2},     {observables.public_mean, 3}};
  for (const auto& [actual, expected] : cases) {
    EXPECT_TRUE(actual.contains(expected.with_precision({200}).get_enclosure()))
        << expected.to_literal();
    EXPECT_TRUE(actual.is_accurate_to({38})) << expected.to_literal();
  }
}

TEST(Observer, PreservesRelativeAccuracyOfSmallEntropy) {
  const Game game = make_game_from_strengths({3, 1}, {3, 1}, {1, 1});
  Trajectory trajectory(game, {infinite, infinite}, {40});
  Budget budget;
  for (const long round : {4, 10, 500}) {
    EXPECT_TRUE(Observer(game, {40})(trajectory.at(round, budget)).entropy.is_accurate_to({38}));
  }
}

}  // namespace
}  // namespace trilemma::testing
