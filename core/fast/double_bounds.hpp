#pragma once

#include <span>

#include "core/exact/budget.hpp"
#include "core/fast/enclosures.hpp"
#include "core/game/game.hpp"

/// Enclosures with doubles as endpoints, rounded outwards. A positive value below the range of
/// doubles has the lower endpoint 0.
namespace trilemma {

/// The destination of one enclosure for each state.
struct BoundArrays {
  std::span<double> lo;
  std::span<double> hi;
};

void write_bounds(const Enclosures& values, BoundArrays bounds, Budget& budget);

/// Writes `certified_weights`, and is much faster than converting its result. The relative width is
/// at most 2^-bits only as far as doubles can represent that.
void write_weight_bounds(const Reward& reward, const Column& masses, PoolSize pool, Bits bits,
                         BoundArrays bounds, Budget& budget);

}  // namespace trilemma
