#pragma once

#include <set>

#include "core/language/claim.hpp"

namespace trilemma::coq {

/// The `round` nodes whose index depends on the variable t of `quantifier`, a `forall t`. Empty
/// unless theory/LateRounds.v applies: there is such a node, each has the index t or t + k, and t
/// occurs elsewhere only in comparisons with a constant.
[[nodiscard]] std::set<NodeId> list_round_reads(const Claim& claim, const Node& quantifier);

/// Whether every free slot of `node` is a variable of `claim`.
[[nodiscard]] bool is_closed(const Claim& claim, const Node& node);

}  // namespace trilemma::coq
