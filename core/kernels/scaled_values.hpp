#pragma once

#include <span>

#include "core/kernels/ball.hpp"
#include "core/kernels/double_double.hpp"

namespace trilemma {

/// Nonnegative numbers, each within a factor exp(error) of the true one.
struct ScaledValues {
  LargeVector<ScaledDoubleDouble> values;
  double error = 0;
};

/// The midpoint of `ball`, which may be negative, within `double_double_roundoff` / 8 of itself. It
/// must be in the normal range of doubles, or the error is absolute and below 2^-1000.
[[nodiscard]] DoubleDouble to_double_double(const Ball& ball);
/// The same for a nonnegative midpoint whose exponent fits a word.
[[nodiscard]] ScaledDoubleDouble to_scaled_double_double(Ball ball);

/// The reciprocal of the sum of `values`, which must be positive.
[[nodiscard]] ScaledDoubleDouble invert_sum(std::span<const ScaledDoubleDouble> values);
/// Divides `values` by their sum.
void normalise_values(std::span<ScaledDoubleDouble> values);
/// A bound on |log(computed / true)| for invert_sum() on `count` values and two further products.
[[nodiscard]] double bound_normalisation_error(std::size_t count);

}  // namespace trilemma
