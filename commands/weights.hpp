#pragma once

#include <optional>

#include "commands/context.hpp"
#include "commands/game_input.hpp"
#include "core/fast/double_bounds.hpp"

namespace trilemma::commands {

struct WeightsOptions {
  GameSource game;
  PoolSize pool;
  std::optional<long> bits;
  ResourceLimits limits;
};

struct WeightsResult {
  GameFromTable input;
  PoolSize pool;
  Bits bits;
  Enclosures weights;
  double seconds = 0;
  /// Of the entire process.
  double cpu_seconds = 0;
};

/// Certifies the Owner's Bradley-Terry weight at each state. Throws InputError and OutOfBudget.
[[nodiscard]] WeightsResult run_weights(const WeightsOptions& options, const Context& context = {});

/// Writes the same weights to `bounds`, whose arrays must have one entry for each state.
void run_weight_bounds(const WeightsOptions& options, BoundArrays bounds,
                       const Context& context = {});

}  // namespace trilemma::commands
