#pragma once

#include "core/exact/interpreter.hpp"

/// Normalising three or more independent enclosures widens them by a constant factor, which no
/// precision absorbs over thousands of rounds. If the total is known, a division by it does not.
namespace trilemma {

/// Whether some entry has lost more than 32 bits of its precision.
[[nodiscard]] bool has_wide_entry(const Function& f);

/// Narrows `shares`, which enclose f / sum(f), given that sum(f) is `total`.
[[nodiscard]] Function narrow_shares(Function shares, const Function& f, const Real& total);

/// The value of the step of `loop`, whose slot must hold a distribution.
[[nodiscard]] Function evaluate_loop_step(Interpreter& interpreter, const Node& loop);

}  // namespace trilemma
