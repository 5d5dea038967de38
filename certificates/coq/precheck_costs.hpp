#pragma once

#include <memory>
#include <vector>

#include "certificates/format/certificate.hpp"
#include "core/exact/interpreter.hpp"
#include "core/exact/kernel.hpp"

/// The cost and the accuracy of Coq's calculations, as the precheck models them.
namespace trilemma::coq {

/// Coq's functions on states are lists, and several operations are quadratic in their length.
inline constexpr int max_states = 1024;
/// Coq's bounds over all large pools can be wider than the checker's: at a fixed round, and where
/// the checker bounds ratios only near the initial distribution. The excess is of order 1 / K, so a
/// larger threshold compensates for it.
inline constexpr long threshold_factor = 1'000'000'000'000;

/// The precisions at which to try `proof`, in increasing order. With `requires_expansions`, only
/// the one at which the interpreter expands in 1 / K.
[[nodiscard]] std::vector<Bits> list_precisions(const InstanceProof& proof,
                                                bool requires_expansions);

/// The steps of the interpreter at the precision `bits` that take Coq up to about a minute, or
/// five for a loop of tens of thousands of rounds.
[[nodiscard]] long get_step_limit(const InstanceProof& proof, Bits bits);

/// Whether each free slot of `node` has a value, which may be that of its last evaluation.
[[nodiscard]] bool can_evaluate(const Interpreter& interpreter, const Node& node);

/// The entries on which the pointwise operation or comparison `node` works: 1 if its operands are
/// numbers, and 0 if they are neither numbers nor functions.
[[nodiscard]] std::size_t count_operand_entries(const Interpreter& interpreter, const Node& node);

/// Throws NotExportable if the node `id` needs more terms of `binomial_cdf`, cases of a range or
/// rounds of a loop than Coq can calculate. `interpreter` must have evaluated the claim.
void reject_long_iteration(Interpreter& interpreter, NodeId id);

/// The precision at which Coq starts, if the precheck of `proof` succeeded at `bits`.
[[nodiscard]] long get_initial_precision(const InstanceProof& proof, Bits bits);

/// A weight kernel with the methods of theory/Curation.v.
std::unique_ptr<PreparedWeights> prepare_coq_weights(const std::vector<Interval>& rewards,
                                                     unsigned long pool, Bits bits, Budget& budget);

}  // namespace trilemma::coq
