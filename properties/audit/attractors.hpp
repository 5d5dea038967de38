#pragma once

#include <vector>

#include "core/exact/budget.hpp"
#include "core/game/game.hpp"
#include "core/game/pools.hpp"

namespace trilemma {

/// Indices of states with initial mass, in ascending order. When nearly all mass is on y, one round
/// multiplies a small mass on x by lambda(x | y). Every state not listed has an invader: a lambda >
/// 1.
struct Attractors {
  /// lambda < 1 for every state with different rewards, so all nearby initial distributions
  /// converge to this state's class.
  std::vector<std::size_t> attracting;
  /// The maximum lambda is 1, or indistinguishable from 1 at the working precision.
  std::vector<std::size_t> borderline;
};

/// Throws OutOfBudget.
[[nodiscard]] Attractors find_attractors(const Game& game, Pools pools, Budget& budget);

}  // namespace trilemma
