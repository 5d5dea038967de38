#pragma once

#include "core/exact/budget.hpp"
#include "core/game/game.hpp"
#include "core/game/pools.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {

/// The exponent range of an Interval ends just below exp(least_log_mass).
inline constexpr double least_log_mass = -7e8;

/// A trajectory was asked for a round in which a mass is below exp(least_log_mass).
class MassUnderflow : public InputError {
 public:
  using InputError::InputError;
};

/// `rounds`, or the last round before a MassUnderflow if that is earlier. For callers that choose
/// the number of rounds themselves.
[[nodiscard]] long clamp_rounds(const Game& game, Pools pools, long rounds, Budget& budget);

}  // namespace trilemma
