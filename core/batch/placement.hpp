#pragma once

#include <cstdint>
#include <span>

#include "core/batch/lanes.hpp"

namespace trilemma::batch {

/// The mapping from a coordinate c to a value. Bounds may depend on other variables, so a value
/// defined relative to its bounds changes with those variables.
enum class Placement : std::uint8_t {
  value,        // c; for a distribution, a weight; for a subset, 0 or 1; for a state, its index
  logarithm,    // log(c)
  fraction,     // lower + c (upper - lower)
  above_lower,  // lower + c; for a distribution, a weight for the mass above the lower bounds
  below_upper,  // upper - c
  defined,      // no coordinate: a `fix`, a hint or an equation gives the value
};

/// A Placement in each lane. Doubles, so that loops over lanes vectorise.
using LanePlacements = Doubles;

/// The range of a variable in each lane.
struct LaneBounds {
  Lanes lower;
  Lanes upper;
};

/// Replaces the coordinates in the `value` of each of `entries` by the numbers that they encode.
void place_numbers(const LanePlacements& placements, const LaneBounds& bounds,
                   std::span<Lanes> entries);
/// Marks the numbers of a pool, an integer, a state or a subset as exact. With
/// `is_clamped`, they are first moved into the bounds.
void place_integers(const LaneBounds& bounds, bool is_clamped, std::span<Lanes> entries);
/// Replaces the weights in the `value` of each of `entries` by the masses of one distribution.
void place_masses(const LanePlacements& placements, const Lanes& lower, std::span<Lanes> entries);

}  // namespace trilemma::batch
