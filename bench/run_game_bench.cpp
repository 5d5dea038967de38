// Prints the minimum CPU time of commands::run_game in seconds, for bench/python_speed.py.
// Usage: run_game_bench STATES POOL_SIZE ROUNDS REPEATS, with r_O and r_P as doubles on the
// standard input.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <span>
#include <string>
#include <vector>

#include "commands/run.hpp"

int main(int argc, char** argv) try {
  using namespace trilemma;
  if (argc != 5) return 2;
  const std::size_t state_count = std::stoul(argv[1]);
  std::vector<double> rewards(2 * state_count);
  if (std::fread(rewards.data(), sizeof(double), rewards.size(), stdin) != rewards.size()) return 2;
  const std::span<const double> values(rewards);
  const PoolSize pool = PoolSize::parse(argv[2]);
  const commands::RunCommandOptions options{
      .game = commands::GameArrays{{"r_O", values.first(state_count)},
                                   {{"r_P", values.last(state_count)}}},
      .pools = {pool, pool},
      .rounds = std::stol(argv[3]),
      .limits = {.jobs = 1}};
  double min_seconds = INFINITY;
  for (int remaining_count = std::stoi(argv[4]); remaining_count > 0; --remaining_count) {
    const std::clock_t start = std::clock();
    static_cast<void>(commands::run_game(options));
    min_seconds = std::min(min_seconds, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  fmt::print("{}\n", min_seconds);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 2;
}
