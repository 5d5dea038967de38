#pragma once

#include <optional>
#include <vector>

#include "certificates/check/checker.hpp"

namespace trilemma::coq {

/// Throws NotExportable unless each of `roots` is a rational function with few irrational
/// constants, as theory/Irrationals.v requires. `values` has the constant of each variable that has
/// one.
void require_rational_terms(const Claim& claim, const InstanceProof& instance,
                            const std::vector<std::optional<NodeId>>& values,
                            const std::vector<NodeId>& roots, Budget& budget);

}  // namespace trilemma::coq
