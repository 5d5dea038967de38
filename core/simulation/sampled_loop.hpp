#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/game/game.hpp"
#include "core/game/pools.hpp"

namespace trilemma {

enum class Dataset : std::uint8_t { replaced, accumulating };

/// The loop with finite random samples. In each round the Owner picks a batch from the dataset,
/// each item the Bradley-Terry choice from a pool; the model learns the batch's frequencies; the
/// Public picks a batch from the model's outputs in the same way; and that replaces or joins the
/// dataset.
struct SamplingOptions {
  Pools pools;
  long rounds = 10;
  long batch_size = 1000;
  /// The initial dataset consists of `initial_size` draws from p0.
  long initial_size = 1000;
  Dataset dataset = Dataset::replaced;
  long replicates = 100;
  std::uint64_t seed = 1;
};

/// One state's share of the dataset in one round, over the replicates. Statistical, not certified.
struct ShareStatistics {
  double mean = 0;
  double standard_error = 0;
  /// A 95% confidence interval for the mean, by Student's t.
  double mean_lo = 0;
  double mean_hi = 0;
  /// The 2.5% and 97.5% quantiles.
  double lo = 0;
  double hi = 0;
};

struct Simulation {
  /// Fewer than requested if the budget was exhausted.
  long replicates = 0;
  /// Indexed by tracked state, then by round from 0.
  std::vector<std::vector<ShareStatistics>> share_statistics;
  /// For any state, the number of replicates that end with it as the most frequent. Ties go to the
  /// lowest state index.
  std::map<std::size_t, long> modal_state_counts;
};

/// Each replicate depends on the seed and its index alone, so threads do not change the result.
/// Throws InputError if the results would exceed the memory limit, and OutOfBudget before two
/// replicates are done.
[[nodiscard]] Simulation simulate_loop(const Game& game, const SamplingOptions& sampling,
                                       const std::vector<std::size_t>& tracked_states,
                                       const Budget& budget);

}  // namespace trilemma
