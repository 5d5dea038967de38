#include "certificates/rules/loop/grid_stage.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

#include "certificates/rules/loop/grid_trap.hpp"
#include "core/exact/distribution.hpp"
#include "core/exact/kernel.hpp"

namespace trilemma {
namespace {

constexpr Bits reference_bits{96};

Function to_exact_function(const std::vector<double>& values) {
  Function result;
  for (const double value : values) result.push_back(Real::from_double(value, reference_bits));
  return result;
}

Function compute_reference_weights(const std::vector<double>& rewards,
                                   std::optional<long> pool_size, const Function& masses) {
  Budget budget;
  return Curator(to_exact_function(rewards), pool_size ? Real(*pool_size) : Real::make_infinity(),
                 reference_bits)
      .compute_weights(normalize(masses), budget);
}

/// Each state's weight divided by that of state 0. Empty if the stage gives no bound.
std::vector<grid::Bounds> enclose_weight_ratios(const grid::Curator& curator,
                                                const std::vector<grid::Bounds>& masses,
                                                long grid_bits) {
  Budget budget;
  grid::Stage stage(curator, 0, grid_bits, budget);
  if (!stage.compute_weights(masses, grid::Stage::Scaling::anchor, budget)) return {};
  std::vector<grid::Bounds> ratios(masses.size(), {1, 1});
  stage.multiply_by_weights(ratios);
  return ratios;
}

void expect_contains_ratios(const std::vector<grid::Bounds>& ratios, const Function& weights) {
  for (std::size_t x = 0; x < ratios.size(); ++x) {
    const Interval expected = (weights[x] / weights[0]).get_enclosure();
    EXPECT_TRUE(Interval::from_bounds(ratios[x].lo, ratios[x].hi).contains(expected))
        << x << ": " << expected.lo_decimal(17) << " is outside " << ratios[x].lo << ", "
        << ratios[x].hi;
  }
}

TEST(GridStage, EnclosesWeightRatiosAtTheCornersOfABox) {
  std::mt19937_64 engine(1);
  const auto draw_uniform = [&] { return std::ldexp(static_cast<double>(engine() >> 11), -53); };
  constexpr std::array<std::optional<long>, 7> pool_sizes{2, 3, 5, 1, std::nullopt, 1000, 1L << 30};
  int bounded_count = 0;
  for (int trial = 0; trial < 350; ++trial) {
    SCOPED_TRACE(trial);
    const double range = std::array{0.05, 1.0, 6.0, 90.0, 3000.0}[trial % 5];
    // The reference enumerates small pools at any range.
    grid::Curator curator{.pool_size = pool_sizes[engine() % (range > 6 || trial > 40 ? 5 : 7)]};
    const double width = std::array{0.0, 0.01, 3.0}[trial % 3];
    std::vector<grid::Bounds> box;
    for (std::size_t x = 0, state_count = 2 + engine() % 3; x < state_count; ++x) {
      // On a grid point only the quadrature has an error.
      const double reward = range * draw_uniform();
      curator.rewards.push_back(trial % 4 == 0 ? std::round(8 * reward) / 8 : reward);
      const double mass = std::exp(-std::array{1.0, 40.0}[trial % 2] * draw_uniform());
      box.push_back({mass, mass * (1 + width * draw_uniform())});
    }
    const auto ratios = enclose_weight_ratios(curator, box, 3 + trial % 2);
    bounded_count += ratios.empty() ? 0 : 1;
    for (unsigned corner = 0; corner < (width > 0 ? 1U << box.size() : 1); ++corner) {
      std::vector<double> masses;
      masses.reserve(box.size());
      for (std::size_t x = 0; x < box.size(); ++x)
        masses.push_back((corner >> x & 1) != 0 ? box[x].hi : box[x].lo);
      expect_contains_ratios(ratios, compute_reference_weights(curator.rewards, curator.pool_size,
                                                               to_exact_function(masses)));
    }
  }
  EXPECT_GT(bounded_count, 280);
}

TEST(GridStage, CoversTheErrorOfTheRewards) {
  const grid::Curator curator{{0, 1}, 1e-4, std::nullopt};
  const auto ratios = enclose_weight_ratios(curator, {{1, 1}, {1, 1}}, 4);
  ASSERT_EQ(ratios.size(), 2);
  for (const double shift : {-1e-4, 1e-4})
    expect_contains_ratios(ratios, compute_reference_weights({shift, 1 - shift}, {}, {1, 1}));
}

TEST(GridStage, HasAnErrorProportionalToASmallGap) {
  const auto ratios = enclose_weight_ratios({{0, -1e-9, -2}, 0, 8}, {{1, 1}, {0, 5}, {0, 1}}, 4);
  EXPECT_LT(ratios.at(1).hi, 1 - 0.7e-9);
  EXPECT_GT(ratios.at(1).lo, 1 - 1e-9);
}

TEST(GridOrbit, EnclosesTheRatiosOfTheReferenceIteration) {
  const std::vector<double> initial{0.2, 0.5, 1e-9, 0.3};
  grid::Loop loop{{{{0.3, 1.71, 2.9, -0.4}, 0, 3}, {{2.2, 0.53, 0.1, 2.6}, 0, 4}}};
  for (const double mass : initial) loop.initial_masses.push_back({mass, mass});
  Budget budget;
  grid::Orbit orbit(loop, 4, budget);
  Function p = to_exact_function(initial);
  for (int round = 0; round < 12; ++round) {
    ASSERT_TRUE(orbit.advance_round(budget));
    for (const grid::Curator& curator : loop.curators)
      p = reweight(p, compute_reference_weights(curator.rewards, curator.pool_size, p));
    std::vector<grid::Bounds> ratios;
    for (const grid::Bounds& mass : orbit.get_masses()) {
      ratios.push_back({mass.lo / orbit.get_masses()[0].hi, mass.hi / orbit.get_masses()[0].lo});
      EXPECT_LT(ratios.back().hi, 1.1 * ratios.back().lo);
    }
    expect_contains_ratios(ratios, p);
  }
}

}  // namespace
}  // namespace trilemma
