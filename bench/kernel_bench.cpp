// Times the certified kernels on one game, for bench/kernel_speed.py.
// Usage: kernel_bench GAME K BITS [Google Benchmark's options]
#include <benchmark/benchmark.h>

#include <iostream>
#include <random>

#include "core/fast/orbit.hpp"
#include "core/fast/stored_values.hpp"
#include "core/fast/trajectory.hpp"
#include "core/fast/weights.hpp"
#include "core/game/read_game.hpp"
#include "core/input/text_input.hpp"
#include "core/kernels/ball_kernel.hpp"
#include "properties/game_limit.hpp"

namespace trilemma {
namespace {

struct Problem {
  Game game;
  PoolSize pool;
  Bits bits;
};

/// From the game's exact numbers to enclosures.
void benchmark_table_included(benchmark::State& state, const Problem& problem) {
  Budget budget;
  for ([[maybe_unused]] auto iteration : state) {
    benchmark::DoNotOptimize(certified_weights(problem.game.owner(), problem.game.masses(),
                                               problem.pool, problem.bits, budget));
  }
}

void benchmark_double_table_reused(benchmark::State& state, const Problem& problem,
                                   const StateList& states) {
  auto kernel = DoubleWeightKernel::prepare_kernel(to_float_rewards(problem.game.owner(), states),
                                                   problem.pool)
                    .value();
  const FloatMasses masses = to_float_masses(problem.game.masses(), states).value();
  std::vector<double> weights(states.size());
  for ([[maybe_unused]] auto iteration : state) {
    if (kernel(masses.values, masses.error, weights) <= get_max_error(problem.bits)) continue;
    return state.SkipWithError("the weights are too wide");
  }
}

void benchmark_table_reused(benchmark::State& state, const Problem& problem) {
  const StateList states = list_all_states(problem.game.size());
  if (problem.bits <= DoubleWeightKernel::max_bits)
    return benchmark_double_table_reused(state, problem, states);
  Budget budget;
  const Bits bits = problem.bits + 3;
  const slong precision = get_working_precision(bits, problem.pool);
  const auto kernel =
      prepare_ball_kernel(to_ball_strengths(problem.game.owner(), states, precision, budget),
                          problem.pool, bits, budget);
  const Balls masses = to_ball_masses(problem.game.masses(), states, precision, budget);
  for (const Ball& weight : (*kernel)(masses, budget)) {
    if (arb_rel_accuracy_bits(weight) >= problem.bits.count + 2) continue;
    return state.SkipWithError("the weights are too wide");
  }
  for ([[maybe_unused]] auto iteration : state) benchmark::DoNotOptimize((*kernel)(masses, budget));
}

void benchmark_rounds(benchmark::State& state, const Problem& problem) {
  Budget budget;
  for ([[maybe_unused]] auto iteration : state) {
    Trajectory trajectory(problem.game, {problem.pool, problem.pool}, problem.bits);
    benchmark::DoNotOptimize(trajectory.at(state.range(0), budget));
  }
}

/// Times the second round, which costs the same as the first with tables and memory preallocated.
void benchmark_round_reused(benchmark::State& state, const Problem& problem) {
  Budget budget;
  const StateList support = find_support(problem.game.masses());
  for ([[maybe_unused]] auto iteration : state) {
    state.PauseTiming();
    auto orbit = make_float_orbit(problem.game, {problem.pool, problem.pool}, support,
                                  ErrorPropagationMode::uniform_bound);
    orbit->advance_round(budget);
    if (!orbit->is_accurate_to(problem.bits)) return state.SkipWithError("the masses are too wide");
    state.ResumeTiming();
    orbit->advance_round(budget);
    state.PauseTiming();
    orbit.reset();
    state.ResumeTiming();
  }
}

/// Games of 2 to 8 states, with rewards of every scale from 0.1 to 30 on a grid that makes ties,
/// and pools from 2 to 10^9 and inf.
void benchmark_random_limits(benchmark::State& state) {
  std::mt19937 random(1);
  const auto draw_column = [&](std::size_t size, long max_numerator, long denominator) {
    Function values;
    while (values.size() < size)
      values.push_back(Real(1 + static_cast<long>(random() % max_numerator)) / denominator);
    return Column(values);
  };
  const auto draw_reward = [&](std::size_t size) {
    const long grid = std::array{10, 100, 10'000}[random() % 3];
    const long tenths = std::array{1, 10, 50, 300}[random() % 4];
    return Reward::from_r(draw_column(size, grid * tenths, grid * 10));
  };
  const auto draw_pool_size = [&] {
    return PoolSize::parse(
        std::array{"2", "3", "4", "8", "16", "64", "1000", "1e9", "inf"}[random() % 9]);
  };
  for ([[maybe_unused]] auto iteration : state) {
    const std::size_t size = 2 + random() % 7;
    const Game game{draw_reward(size), draw_reward(size), draw_column(size, 1000, 1)};
    Budget budget(default_limit_steps);
    const Pools pools{draw_pool_size(), draw_pool_size()};
    LimitSearch search = find_limit(game, pools, {40}, budget);
    state.counters["decided"] += search.limit ? 1 : 0;
    state.PauseTiming();
    const Budget checker_budget(default_limit_steps / 10);
    state.counters["certified"] +=
        certify_limit_search(game, pools, search, checker_budget) ? 1 : 0;
    state.ResumeTiming();
  }
}

}  // namespace
}  // namespace trilemma

int main(int argc, char** argv) try {
  using namespace trilemma;
  benchmark::Initialize(&argc, argv);
  if (argc != 4) throw std::invalid_argument("usage: kernel_bench GAME K BITS");
  Budget budget;
  const Problem problem{read_game(read_input(argv[1]), argv[1], {}, budget).game,
                        PoolSize::parse(argv[2]),
                        {std::stol(argv[3])}};
  benchmark::RegisterBenchmark("table_included", benchmark_table_included, problem);
  benchmark::RegisterBenchmark("table_reused", benchmark_table_reused, problem);
  benchmark::RegisterBenchmark("rounds", benchmark_rounds, problem)->Arg(1)->Arg(1000)->Arg(10'000);
  benchmark::RegisterBenchmark("round_reused", benchmark_round_reused, problem);
  benchmark::RegisterBenchmark("random_limits", benchmark_random_limits)->Iterations(2000);
  benchmark::RunSpecifiedBenchmarks();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
