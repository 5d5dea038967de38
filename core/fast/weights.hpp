#pragma once

#include "core/exact/budget.hpp"
#include "core/fast/enclosures.hpp"
#include "core/game/game.hpp"

namespace trilemma {

/// The Bradley-Terry weight H(p, r, K) at each state, to a relative width of at most 2^-bits:
///   certified_weights(game.owner(), game.masses(), PoolSize(8), Bits{40}, budget)[state]
/// Masses need not be normalised. Throws OutOfBudget, also if the work would take gigabytes.
[[nodiscard]] Enclosures certified_weights(const Reward& reward, const Column& masses,
                                           PoolSize pool, Bits bits, Budget& budget);

}  // namespace trilemma
