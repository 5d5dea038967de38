#pragma once

#include "certificates/coq/syntax.hpp"
#include "certificates/format/certificate.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

/// The limits and the `eventually` that theory/Asymptotes.v decides by expansions in the index.
namespace trilemma::coq {

struct ExpandedLimit {
  NodeId id = 0;
  /// A rational number, or for `eventually` a truth value. Coq checks it.
  Value value;
};

/// Whether `node` binds an index that tends to infinity, and reads no loop or sequence at it.
[[nodiscard]] bool needs_expansion(const Graph& graph, const Node& node);

/// Throws NotExportable, or OutOfBudget.
[[nodiscard]] ExpandedLimit plan_expanded_limit(const Claim& claim, const InstanceProof& proof,
                                                NodeId id, Budget& budget);

/// The calculation of `limit`, whose node is `node`. `operand` is the calculation of its operand,
/// as a function of the setting and the index.
[[nodiscard]] CoqTerm write_expanded_limit(const Node& node, const ExpandedLimit& limit,
                                           const CoqTerm& operand);

}  // namespace trilemma::coq
