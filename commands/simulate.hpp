#pragma once

#include <optional>

#include "commands/arguments.hpp"
#include "commands/context.hpp"
#include "commands/game_input.hpp"
#include "commands/option_values.hpp"
#include "core/simulation/sampled_loop.hpp"
#include "core/simulation/top_states.hpp"

namespace trilemma::commands {

inline constexpr IntegerOption batch_option{"--batch", 1, 1'000'000'000};
inline constexpr IntegerOption first_size_option{"--first-size", 1, batch_option.max};
inline constexpr IntegerOption replicates_option{"--replicates", 2, 1'000'000};
inline constexpr IntegerOption simulated_top_option{"--top", 1, 10'000};

struct SimulateOptions {
  GameSource game;
  Pools pools;
  std::optional<long> rounds;
  std::optional<long> batch_size;
  std::optional<long> first_size;
  std::optional<long> replicate_count;
  std::optional<long> seed;
  Dataset dataset = Dataset::replaced;
  std::optional<long> bits;
  /// The number of states to track.
  std::optional<long> state_count;
  ResourceLimits limits;
};

[[nodiscard]] SimulateOptions parse_simulate_options(const Arguments& arguments, GameSource game);

struct SimulateResult {
  GameFromTable input;
  SamplingOptions sampling;
  Bits bits;
  /// The tracked states, and their masses with infinite batches.
  TopStates certified;
  Simulation sampled;
  double seconds = 0;
  ExitStatus status = ExitStatus::success;
};

/// Samples the loop with finite batches. Throws InputError and OutOfBudget.
[[nodiscard]] SimulateResult run_simulate(const SimulateOptions& options,
                                          const Context& context = {});

}  // namespace trilemma::commands
