#include "core/simulation/sampled_loop.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <boost/math/distributions/students_t.hpp>
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/discrete_distribution.hpp>
#include <boost/random/uniform_01.hpp>
#include <cmath>
#include <numeric>
#include <random>

#include "core/exact/numeric_environment.hpp"
#include "core/fast/kernel_inputs.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/parallel.hpp"

namespace trilemma {
namespace {

// Boost's distributions give the same draws with every standard library; those of <random> do not.
using Random = std::mt19937_64;
using DiscreteSampler = boost::random::discrete_distribution<std::size_t>;
/// The item count of each state. States with count 0 are omitted.
using Counts = std::map<std::size_t, long>;

/// Maximum number of shares stored for the quantiles: 400 MB.
constexpr double max_stored_shares = 5e7;

/// r - max r. Where doubles would lose the difference, it is taken exactly.
std::vector<double> compute_relative_rewards(const Reward& reward) {
  const FloatRewards double_result = to_float_rewards(reward, list_all_states(reward.size()));
  if (double_result.error < 1e-9) return {double_result.values.begin(), double_result.values.end()};
  const Real maximum_value = reward.r(reward.get_input_column().argmax().front(), {128});
  std::vector<double> rewards(reward.size());
  for (std::size_t x = 0; x < reward.size(); ++x) {
    rewards[x] = std::max(-1e300, (reward.r(x, {128}) - maximum_value).to_double());
  }
  return rewards;
}

std::vector<double> compute_initial_probabilities(const Game& game) {
  if (auto double_result = to_float_masses(game.masses(), list_all_states(game.size()))) {
    return {double_result->values.begin(), double_result->values.end()};
  }
  std::vector<double> probabilities;
  for (const Real& mass : game.compute_initial_distribution({}))
    probabilities.push_back(mass.to_double());
  return probabilities;
}

/// One curator choosing from one population.
class SamplingCurator {
 public:
  SamplingCurator(const Counts& population, const std::vector<double>& rewards, PoolSize pool)
      : pool_size_(pool) {
    for (const auto& [state, count] : population) {
      all_entries_.push_back({all_entries_.size(), static_cast<double>(count)});
      states_.push_back(state);
      rewards_.push_back(rewards[state]);
      strengths_.push_back(std::exp(rewards[state]));
      total_ += static_cast<double>(count);
    }
    // An infinite pool contains the entire population in its proportions.
    if (pool.is_infinite()) compute_entry_weights(all_entries_);
    std::vector<double> probabilities;
    probabilities.reserve(all_entries_.size());
    for (const Entry& entry : all_entries_)
      probabilities.push_back(pool.is_infinite() ? entry.weight : entry.count);
    sampler_ = DiscreteSampler(probabilities);
  }

  Counts sample_batch(long size, Random& random, Budget& budget) {
    std::vector<long> selection_counts(states_.size());
    for (long item = 0; item < size; ++item) {
      ++selection_counts[pool_size_.is_infinite() ? sampler_(random) : sample_from_pool(random)];
      budget.charge_steps(20.0 * static_cast<double>(1 + pool_.size()));
    }
    Counts batch;
    for (std::size_t k = 0; k < states_.size(); ++k) {
      if (selection_counts[k] > 0) batch.emplace_hint(batch.end(), states_[k], selection_counts[k]);
    }
    return batch;
  }

 private:
  struct Entry {
    std::size_t index;
    double count;
    double weight = 0;
  };

  /// A large pool is drawn as its counts, one binomial for each state, at a cost independent of the
  /// pool size.
  void draw_pool(Random& random) {
    pool_.clear();
    long remaining_draws = pool_size_.get_count();
    if (remaining_draws <= 8 * std::ssize(states_)) {
      for (; remaining_draws > 0; --remaining_draws) pool_.push_back({sampler_(random), 1});
      return;
    }
    double remaining_count = total_;
    for (auto entry = all_entries_.begin(); remaining_draws > 0;
         remaining_count -= entry->count, ++entry) {
      const long drawn = entry + 1 == all_entries_.end()
                             ? remaining_draws
                             : boost::random::binomial_distribution<long>(
                                   remaining_draws, entry->count / remaining_count)(random);
      if (drawn > 0) pool_.push_back({entry->index, static_cast<double>(drawn)});
      remaining_draws -= drawn;
    }
  }

  /// Sets each weight to count * exp(r), up to a factor, and returns their sum.
  double compute_entry_weights(std::vector<Entry>& entries) const {
    double sum = 0;
    for (Entry& entry : entries) sum += entry.weight = entry.count * strengths_[entry.index];
    if (sum > 1e-200) return sum;
    double maximum_value = -HUGE_VAL;
    for (const Entry& entry : entries)
      maximum_value = std::max(maximum_value, rewards_[entry.index]);
    sum = 0;
    for (Entry& entry : entries) {
      sum += entry.weight = entry.count * std::exp(rewards_[entry.index] - maximum_value);
    }
    return sum;
  }

  std::size_t sample_from_pool(Random& random) {
    draw_pool(random);
    const double sum = compute_entry_weights(pool_);
    double threshold = sum * boost::random::uniform_01<double>()(random);
    for (const Entry& entry : pool_) {
      threshold -= entry.weight;
      if (threshold < 0) return entry.index;
    }
    return pool_.back().index;
  }

  PoolSize pool_size_;
  std::vector<Entry> all_entries_;
  std::vector<std::size_t> states_;
  std::vector<double> rewards_;
  std::vector<double> strengths_;
  double total_ = 0;
  DiscreteSampler sampler_;
  std::vector<Entry> pool_;
};

struct Replicate {
  /// By round, then by tracked state.
  std::vector<double> shares;
  /// Set once the replicate is done.
  std::optional<std::size_t> modal_state;
};

class SampledLoop {
 public:
  SampledLoop(const Game& game, const SamplingOptions& sampling,
              const std::vector<std::size_t>& tracked_states)
      : sampling_(sampling),
        tracked_states_(tracked_states),
        owner_(compute_relative_rewards(game.owner())),
        public_(compute_relative_rewards(game.public_reward())),
        initial_sampler_(compute_initial_probabilities(game)) {}

  Replicate run_replicate(long index, Budget& budget) const {
    std::seed_seq seeds{sampling_.seed, sampling_.seed >> 32U, static_cast<std::uint64_t>(index)};
    Random random(seeds);
    Counts dataset;
    for (long item = 0; item < sampling_.initial_size; ++item) {
      budget.charge_steps(50);
      ++dataset[initial_sampler_(random)];
    }
    Replicate replicate;
    record_shares(dataset, replicate);
    for (long round = 0; round < sampling_.rounds; ++round) {
      budget.charge_steps(200.0 * static_cast<double>(dataset.size()));
      const Counts model = SamplingCurator(dataset, owner_, sampling_.pools.K)
                               .sample_batch(sampling_.batch_size, random, budget);
      const Counts curated = SamplingCurator(model, public_, sampling_.pools.M)
                                 .sample_batch(sampling_.batch_size, random, budget);
      if (sampling_.dataset == Dataset::replaced) dataset.clear();
      for (const auto& [state, count] : curated) dataset[state] += count;
      record_shares(dataset, replicate);
    }
    replicate.modal_state = std::max_element(dataset.begin(), dataset.end(), [](auto& a, auto& b) {
                              return a.second < b.second;
                            })->first;
    return replicate;
  }

 private:
  void record_shares(const Counts& dataset, Replicate& replicate) const {
    double size = 0;
    for (const auto& [state, count] : dataset) size += static_cast<double>(count);
    for (const std::size_t state : tracked_states_) {
      const auto match = dataset.find(state);
      replicate.shares.push_back(
          match == dataset.end() ? 0 : static_cast<double>(match->second) / size);
    }
  }

  const SamplingOptions& sampling_;
  const std::vector<std::size_t>& tracked_states_;
  std::vector<double> owner_;
  std::vector<double> public_;
  DiscreteSampler initial_sampler_;
};

ShareStatistics compute_share_statistics(std::vector<double> shares, double t_quantile) {
  std::sort(shares.begin(), shares.end());
  const auto count = static_cast<double>(shares.size());
  const double mean = std::accumulate(shares.begin(), shares.end(), 0.0) / count;
  double squares = 0;
  for (const double share : shares) squares += (share - mean) * (share - mean);
  const double error = std::sqrt(squares / (count - 1) / count);
  const auto quantile = [&](double level) {
    const double position = level * (count - 1);
    const auto lower_index = static_cast<std::size_t>(position);
    return std::lerp(shares[lower_index], shares[lower_index + 1], position - std::floor(position));
  };
  return {mean,
          error,
          std::max(0.0, mean - t_quantile * error),
          std::min(1.0, mean + t_quantile * error),
          quantile(0.025),
          quantile(0.975)};
}

}  // namespace

Simulation simulate_loop(const Game& game, const SamplingOptions& sampling,
                         const std::vector<std::size_t>& tracked_states, const Budget& budget) {
  const NumericEnvironment environment;
  if (sampling.replicates < 2 || sampling.batch_size < 1 || sampling.initial_size < 1 ||
      sampling.rounds < 0) {
    throw InputError(fmt::format(
        "a simulation needs replicates >= 2, batch size >= 1, initial size >= 1 and rounds >= 0, "
        "but has {}, {}, {} and {}",
        sampling.replicates, sampling.batch_size, sampling.initial_size, sampling.rounds));
  }
  if (static_cast<double>(sampling.replicates) * static_cast<double>(sampling.rounds + 1) *
          static_cast<double>(tracked_states.size()) >
      max_stored_shares) {
    throw InputError(fmt::format("replicates times rounds times states shown may be at most {:g}",
                                 max_stored_shares));
  }
  const SampledLoop loop(game, sampling, tracked_states);
  // Threads take the indices in order, so the completed replicates form a prefix if the budget is
  // exhausted.
  std::vector<Replicate> replicates(sampling.replicates);
  for_each_index(replicates.size(), [&](std::size_t index) {
    Budget thread_budget = budget;
    try {
      if (!thread_budget.is_expired())
        replicates[index] = loop.run_replicate(static_cast<long>(index), thread_budget);
    } catch (const OutOfBudget&) {
      return;
    }
  });
  replicates.erase(
      std::find_if(replicates.begin(), replicates.end(),
                   [](const Replicate& replicate_result) { return !replicate_result.modal_state; }),
      replicates.end());
  if (replicates.size() < 2) throw OutOfBudget();

  Simulation result{.replicates = std::ssize(replicates)};
  const double t_quantile = boost::math::quantile(
      boost::math::students_t(static_cast<double>(result.replicates - 1)), 0.975);
  for (const Replicate& replicate : replicates) ++result.modal_state_counts[*replicate.modal_state];
  result.share_statistics.resize(tracked_states.size());
  for (std::size_t share_index = 0; share_index < replicates.front().shares.size(); ++share_index) {
    std::vector<double> shares;
    shares.reserve(replicates.size());
    for (const Replicate& replicate : replicates) shares.push_back(replicate.shares[share_index]);
    result.share_statistics[share_index % tracked_states.size()].push_back(
        compute_share_statistics(std::move(shares), t_quantile));
  }
  return result;
}

}  // namespace trilemma
