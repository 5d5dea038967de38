#pragma once

#include <cstdint>
#include <initializer_list>
#include <set>
#include <vector>

#include "core/batch/executor.hpp"
#include "core/language/claim.hpp"

/// Classifies the conditions in a claim by what sampling can show of them.
namespace trilemma::search {

/// Sampling meets a nonlinear equation by coincidence, mostly where both sides are trivially equal.
/// A pass requires this many distinct solutions that are not degenerate.
inline constexpr long min_distinct_solutions = 6;

/// Whether `node` is `a == b`, or `a <= b` in a claim that also states `b <= a`.
[[nodiscard]] bool is_equation(const Graph& graph, const Node& node);

[[nodiscard]] bool contains_op(const Graph& graph, NodeId root, std::initializer_list<Op> ops);

/// If `condition` has the value `expected` only on the solutions of a nonlinear equation, the
/// indices of the free variables of that equation. Else the empty set.
[[nodiscard]] std::set<std::size_t> find_equation_variables(const Claim& claim, NodeId condition,
                                                            bool expected);

/// Whether `condition` has the value `expected` only on a nonlinear equation, or depends only on
/// the number of states and the rounds in `round_slots`, which sampling bounds.
[[nodiscard]] bool is_hard_to_sample(const Claim& claim, NodeId condition, bool expected,
                                     const std::vector<Slot>& round_slots);

/// Whether a pass requires the branch of the term `choice` in which its condition is `expected`.
/// A constant default and a case distinction on sets only make a definition total.
[[nodiscard]] bool requires_branch(const Claim& claim, const Node& choice, bool expected);

/// A hash of the variables' rounded values in one lane, or 0 if they are nearly degenerate: a point
/// mass, a reward that is constant on a support, or two equal distributions or reals.
[[nodiscard]] std::uint64_t hash_solution(const Claim& claim,
                                          const std::set<std::size_t>& variables,
                                          batch::Executor& executor, std::size_t lane);

}  // namespace trilemma::search
