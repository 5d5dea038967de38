#include "core/simulation/sampled_loop.hpp"

#include <gtest/gtest.h>
#include <tbb/global_control.h>

#include "core/exact/distribution.hpp"
#include "core/exact/kernel.hpp"
#include "core/simulation/accumulating_trajectory.hpp"
#include "core/simulation/top_states.hpp"

namespace trilemma {
namespace {

const Game& get_opposed_game() {
  static const Game game(Reward::from_w(Column({9, 3, 1})), Reward::from_w(Column({1, 2, 6})),
                         Column({2, 3, 5}));
  return game;
}

Function apply_curation(const Function& p, const Reward& reward, PoolSize pool) {
  Budget budget;
  return reweight(p,
                  Curator(reward.r(Bits{128}), pool.to_real(), {128}).compute_weights(p, budget));
}

// The pools cover each way of drawing: item by item, as counts, and infinite.
TEST(SampledLoop, AgreesWithTheCertifiedKernel) {
  for (const auto& [owner_pool, public_pool] : {std::pair{PoolSize(2), PoolSize(5)},
                                                {PoolSize(30), PoolSize::infinite()},
                                                {PoolSize(3), PoolSize(1'000'000'000)}}) {
    const SamplingOptions sampling{{owner_pool, public_pool}, 2, 10'000, 10'000,
                                   Dataset::replaced,         30};
    const Simulation sampled = simulate_loop(get_opposed_game(), sampling, {0, 1, 2}, Budget());
    Function p = get_opposed_game().compute_initial_distribution({128});
    for (long round = 0; round <= sampling.rounds; ++round) {
      for (std::size_t x = 0; x < p.size(); ++x) {
        const ShareStatistics& statistics = sampled.share_statistics[x][round];
        // At this error, a pool of 6 in place of 5 would be detected.
        ASSERT_LT(statistics.standard_error, 0.003);
        EXPECT_NEAR(statistics.mean, p[x].to_double(), 4 * statistics.standard_error);
        EXPECT_TRUE(statistics.lo < statistics.mean_lo && statistics.mean_lo < statistics.mean_hi &&
                    statistics.mean_hi < statistics.hi);
      }
      p = apply_curation(apply_curation(p, get_opposed_game().owner(), owner_pool),
                         get_opposed_game().public_reward(), public_pool);
    }
  }
}

TEST(SampledLoop, AccumulatingDatasetRetainsInitialItems) {
  const Game game(Reward::from_r(Column({2000, 0})), Reward::from_r(Column({0, 0})));
  const SamplingOptions sampling{{PoolSize(64), PoolSize(2)}, 3, 100, 300,
                                 Dataset::accumulating,       5};
  const std::vector<ShareStatistics> dominated_statistics =
      simulate_loop(game, sampling, {1}, Budget()).share_statistics.front();
  EXPECT_NEAR(dominated_statistics[3].mean, dominated_statistics[0].mean * 300 / 600, 1e-12);
}

TEST(SampledLoop, AgreesWithTheCertifiedAccumulatingDataset) {
  const SamplingOptions sampling{{PoolSize(3), PoolSize(2)}, 4, 4000, 8000,
                                 Dataset::accumulating,      20};
  const ShareStatistics statistics =
      simulate_loop(get_opposed_game(), sampling, {2}, Budget()).share_statistics[0][4];
  Budget budget;
  AccumulatingTrajectory certified(get_opposed_game(), sampling.pools, 2, 1, {100});
  const Interval share = certified.at(4, budget)[2];
  EXPECT_TRUE(share.is_accurate_to({100}));
  EXPECT_NEAR(statistics.mean, share.lo_double(), 4 * statistics.standard_error);
  EXPECT_GT(std::abs(statistics.mean - 0.5), 10 * statistics.standard_error);
}

TEST(TopStates, IncludeFinalAndTransientDominantStates) {
  const Reward reward = Reward::from_r(Column({0, 0, 2, 4}));
  const Game game(reward, reward, Column({500, 400, 99, Real(1) / 1'000'000}));
  Budget budget;
  AccumulatingTrajectory shares(game, {PoolSize::infinite(), PoolSize::infinite()}, 1, 1, {20});
  const TopStates top_states =
      track_top_states([&](long round) { return shares.at(round, budget); },
                       select_evenly_spaced_rounds(100, 21), 2);
  EXPECT_EQ(top_states.states, (std::vector<std::size_t>{3, 2}));
  EXPECT_EQ(top_states.rounds[1], 5);
  EXPECT_TRUE(top_states.masses[0].back().overlaps(shares.at(100, budget)[3]));
}

TEST(SampledLoop, SamplesCorrectlyWhenStrengthsUnderflow) {
  const Reward reward = Reward::from_r(Column({5000, 0, 100}));
  const SamplingOptions sampling{
      {PoolSize::infinite(), PoolSize(2)}, 1, 50, 50, Dataset::replaced, 4};
  const Game game(reward, reward, Column({0, 9, 1}));
  EXPECT_EQ(simulate_loop(game, sampling, {2}, Budget()).modal_state_counts,
            (std::map<std::size_t, long>{{2, 4}}));
}

TEST(SampledLoop, DependsOnTheSeedAndNotOnThreads) {
  const auto last_mean = [](std::uint64_t seed, int threads) {
    const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
    const SamplingOptions sampling{{PoolSize(2), PoolSize(2)}, 3,  99,  99,
                                   Dataset::replaced,          20, seed};
    return simulate_loop(get_opposed_game(), sampling, {0}, Budget()).share_statistics[0][3].mean;
  };
  EXPECT_EQ(last_mean(7, 1), last_mean(7, 4));
  EXPECT_NE(last_mean(7, 1), last_mean(8, 1));
}

TEST(SampledLoop, ThrowsWhenBudgetIsExhausted) {
  const SamplingOptions sampling{{PoolSize(2), PoolSize(2)}, 1000, 1'000'000'000};
  EXPECT_THROW(std::ignore = simulate_loop(get_opposed_game(), sampling, {0}, Budget(100'000)),
               OutOfBudget);
}

}  // namespace
}  // namespace trilemma
