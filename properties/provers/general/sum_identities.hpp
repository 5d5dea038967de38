#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "certificates/terms/expr.hpp"

/// Equations that replace one sum of a term by simpler sums.
namespace trilemma::general {

/// atom = value. `axiom` proves each direction from one of `bodies`, whose totals are atom - value
/// and value - atom.
struct SumIdentity {
  Ref atom = nullptr;
  Polynomial value;
  std::string_view axiom;
  std::array<Ref, 2> bodies{};
};

/// Exchanges the two states of a nested sum, or splits a sum on an indicator inside an exponential,
/// a logarithm or a denominator. The state variables `x` and `y` must not occur in `term`.
[[nodiscard]] std::optional<SumIdentity> find_sum_identity(const Polynomial& term, Ref x, Ref y);

/// Cancels each denominator that is common to all summands of `term` and divides their sum.
[[nodiscard]] Polynomial cancel_common_denominators(const Polynomial& term);

}  // namespace trilemma::general
