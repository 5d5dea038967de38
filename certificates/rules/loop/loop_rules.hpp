#pragma once

#include <optional>

#include "certificates/format/certificate.hpp"
#include "certificates/rules/loop/recurrence.hpp"

namespace trilemma {

/// The longest attracting cycle that the contraction rule considers.
inline constexpr long max_attracting_period = 8;

/// The trap rule, for loops that multiply each mass by a factor: chains and mixtures of curation.
///
/// If every round from `round` on multiplies p(x) / p(leader) either by exactly 1 or by at most a
/// number below 1, the states of the first kind keep their initial proportions and the masses of
/// the others tend to 0. The factors are bounded for all distributions by the ratio bound, or else
/// over those whose ratios are at most the current ones, a region that is then invariant under the
/// loop.
///
/// `masses` must enclose p[round]. The result is empty if the rule does not apply.
std::optional<LoopAsymptotics> apply_trap(Interpreter& interpreter, NodeId loop, long round,
                                          const Function& masses, std::size_t leader);

/// Encloses the factor by which one round multiplies p(x) / p(leader), for every distribution with
/// mass on the leader. An exact entry is therefore a constant factor.
std::optional<Function> compute_global_factors(Interpreter& interpreter, NodeId loop,
                                               std::size_t leader);

/// The trap rule for many states or a wide range of rewards, for a step of one or two `curate`
/// stages. It encloses the rounds up to `round` in doubles, with the rewards interpolated on a grid
/// of spacing 2^-grid_bits. Its geometric bounds hold from round 0.
std::optional<LoopAsymptotics> apply_grid_trap(Interpreter& interpreter, NodeId loop, long round,
                                               std::size_t leader, long grid_bits);

/// The contraction rule, for recurrences that converge to an interior point, such as loops with
/// reference data.
///
/// It bounds the Jacobian of a round over the ball of radius 2^-radius_bits about p[round]. If some
/// power of it has norm below 1 and the orbit cannot leave the ball, the orbit converges. If the
/// orbit returns to the ball only after several rounds, the same argument gives an attracting
/// cycle.
std::optional<LoopAsymptotics> apply_contraction(const Recurrence& recurrence, long round,
                                                 long radius_bits);

/// The affine rule, for a step x -> A x + b.
///
/// A diagonal A gives a closed form, and an A with a power of norm below 1 gives the limit. The
/// coefficients of a sequence may depend on the round index if A is diagonal; the rounds up to
/// `round` are then evaluated one by one.
std::optional<LoopAsymptotics> apply_affine(const Recurrence& recurrence, long round);

/// The accumulation rule, for a growing dataset. If p[t + 1] >= a(t) p[t] with every a(t) > 0 and
/// a(t) tending to 1, then a state with positive initial mass has rate 1, so its decay is not
/// exponential.
std::optional<LoopAsymptotics> apply_accumulation(Interpreter& interpreter, NodeId loop);

/// Applies the rule of `fact` to `loop`, which has Op::loop or Op::component, at the bound
/// instance. If its premises hold, adds the resulting LongRun to `interpreter` and returns true.
bool verify_loop_fact(Interpreter& interpreter, NodeId loop, const LoopFact& fact);

}  // namespace trilemma
