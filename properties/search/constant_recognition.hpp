#pragma once

#include <optional>

#include "core/exact/real.hpp"

namespace trilemma::search {

/// Returns the exact number that `x` approximates to 11 digits, if it is a small fraction, or the
/// square root, cube root, logarithm or exponential of one. A negative root is omitted, since it
/// has no exact form.
[[nodiscard]] std::optional<Real> recognise_constant(double x);

}  // namespace trilemma::search
