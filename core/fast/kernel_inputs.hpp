#pragma once

#include <optional>

#include "core/exact/budget.hpp"
#include "core/fast/enclosures.hpp"
#include "core/game/game.hpp"
#include "core/kernels/ball.hpp"
#include "core/kernels/float_kernel.hpp"

/// The exact columns of a game, at selected states, converted to the kernels' input types.
namespace trilemma {

/// The column's number with an error below 2^-precision: relative, or absolute if `absolute` is
/// set.
[[nodiscard]] Ball read_column_ball(const Column& column, std::size_t state, slong precision,
                                    bool absolute);

[[nodiscard]] StateList list_all_states(std::size_t count);

/// The states of positive mass.
[[nodiscard]] StateList find_support(const Column& masses);

/// The range or the error is infinite or NaN if a reward is outside the range of doubles.
[[nodiscard]] FloatRewards to_float_rewards(const Reward& reward, const StateList& states);

/// A distribution, each mass within a factor exp(error) of the true one.
struct FloatMasses {
  LargeVector<double> values;
  double error = 0;
};

/// Returns nullopt if a positive mass is too large or too small for doubles.
[[nodiscard]] std::optional<FloatMasses> to_float_masses(const Column& masses,
                                                         const StateList& states);

/// exp(r - max r), where the maximum may be overestimated slightly. Throws InputError if the
/// rewards differ by more than 1e8.
[[nodiscard]] Balls to_ball_strengths(const Reward& reward, const StateList& states,
                                      slong precision, Budget& budget);
/// Normalised.
[[nodiscard]] Balls to_ball_masses(const Column& masses, const StateList& states, slong precision,
                                   Budget& budget);
void normalise_masses(Balls& masses, slong precision);

}  // namespace trilemma
