#pragma once

#include <optional>

#include "core/fast/kernel_inputs.hpp"
#include "core/fast/stored_values.hpp"
#include "core/kernels/grid_kernel.hpp"

/// Conversions between the columns of a game, at selected states, and the types of GridKernel.
namespace trilemma {

/// Nothing unless GridKernel::is_preferred(), and the rewards are at most 2^25 in magnitude.
[[nodiscard]] std::optional<GridKernel> prepare_grid_kernel(const Reward& reward,
                                                            const StateList& states, PoolSize pool,
                                                            Budget& budget);
/// Normalised.
[[nodiscard]] ScaledValues to_scaled_masses(const Column& masses, const StateList& states,
                                            Budget& budget);
/// Each result is within `roundoff` of its value.
[[nodiscard]] ScaledDoubles round_to_doubles(std::span<const ScaledDoubleDouble> values);

}  // namespace trilemma
