#pragma once

#include "core/exact/limit_series.hpp"

namespace trilemma {

/// As make_partial_sums, with the exact constant, if `get_term` is c (i + k)^a for an integer k and
/// a < 0. `get_term` evaluates entry `entry` of `body`. Null if `body` does not have that form.
[[nodiscard]] IndexFunction match_power_sums(Interpreter& interpreter, NodeId body,
                                             std::size_t entry, Slot slot, long first,
                                             const IndexFunction& get_term);

}  // namespace trilemma
