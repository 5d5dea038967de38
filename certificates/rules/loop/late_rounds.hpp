#pragma once

#include <vector>

#include "core/exact/interpreter.hpp"

/// What each loop rule implies for a round t that is a germ. docs/internals/limits.md has the
/// derivations.
namespace trilemma {

/// For the fact that the trap rule gives for `loop` and the state `leader`.
LateRoundFunction make_trap_rounds(NodeId loop, std::size_t leader);

/// As make_cycle_rounds, plus O(rho^t) for an unknown rho < 1.
LateRoundFunction make_contraction_rounds(std::vector<Function> cycle, long first_round);

/// Sets the rates and the decay of a `fact` whose rounds converge geometrically to its limit.
void derive_decay_from_limit(LoopAsymptotics& fact);

/// Round `first_round` + k has the value `cycle`[k modulo its size].
LateRoundFunction make_cycle_rounds(std::vector<Function> cycle, long first_round);

/// A mass that is positive in `start` is at least t^-a for an unknown a.
LateRoundFunction make_accumulation_rounds(Function start);

}  // namespace trilemma
