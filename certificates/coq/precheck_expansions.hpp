#pragma once

#include "certificates/format/certificate.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

/// What the precheck needs to know about the expansions in 1 / K of theory/Expansions.v.
namespace trilemma::coq {

/// Whether the interpreter expands `proof` in 1 / K at the precision `bits`. Coq then does too.
[[nodiscard]] bool uses_expansions(const InstanceProof& proof, Bits bits);

/// Throws NotExportable unless the pool size `id` is a polynomial in the unbounded pools of
/// `proof`. The theory recognises no other expansion as an integer.
void reject_nonpolynomial_pool(const Claim& claim, const InstanceProof& proof, NodeId id);

/// Throws NotExportable if the node `id` is a difference or a comparison of two expansions whose
/// leading terms are equal but inexact. The interpreter cancels them, and Coq's intervals do not.
/// Also throws if one of them has a term in log K, which Coq only encloses.
void reject_inexact_leading_terms(Interpreter& interpreter, NodeId id);

}  // namespace trilemma::coq
