#pragma once

#include <functional>

#include "certificates/coq/operations.hpp"

/// Limits of terms that are continuous in the rounds of loops. theory/Limits.v calculates them, and
/// theory/LimitForms.v has constructors of the same names for general proofs.
namespace trilemma::coq {

/// How to write the subterms of a limit that do not depend on its index.
struct FixedTermWriter {
  /// Dialect::proof or Dialect::expression.
  Dialect dialect = Dialect::proof;
  std::function<CoqTerm(NodeId)> write_term;
  /// A loop, in a form from which Coq can read its start and step.
  std::function<CoqTerm(NodeId)> write_loop;
  /// The calculations of the start and the step of a system. Unused in a general proof.
  std::function<std::vector<CoqTerm>(NodeId)> write_system;
};

/// Whether `node` is a `lim`, `liminf` or `limsup`.
[[nodiscard]] bool is_index_limit(const Node& node);
/// Whether `node` is a difference of two terms of one sequence that both depend on `index`.
[[nodiscard]] bool is_increment(const Graph& graph, const Node& node, Slot index);

/// In a calculation, `limit` may also be an `eventually`.
/// Throws NotExportable, and names the subterm of `limit` for which the theory has no rule.
[[nodiscard]] CoqTerm write_index_limit(const Claim& claim, const Node& limit,
                                        const FixedTermWriter& writer);

}  // namespace trilemma::coq
