#pragma once

#include "core/exact/budget.hpp"
#include "core/exact/real.hpp"

namespace trilemma {

/// Undefined unless n is a nonnegative integer.
[[nodiscard]] Real compute_factorial(const Real& n, Budget& budget);
/// Undefined unless n is a nonnegative integer and k an integer. It is 0 unless 0 <= k <= n.
[[nodiscard]] Real compute_binomial(const Real& n, const Real& k, Budget& budget);

}  // namespace trilemma
