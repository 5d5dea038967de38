#pragma once

#include "properties/check/check_claims.hpp"
#include "reports/html/html.hpp"

namespace trilemma::reports {

/// The dependency graph of the claims' `needs`; empty if there are none. The box of the claim
/// at index k links to the element with the id "claim-k".
[[nodiscard]] Html render_proof_graph(const std::vector<CheckedClaim>& checked);

/// The verdict's symbol and name, on its background colour.
[[nodiscard]] Html render_verdict_badge(Verdict verdict);

}  // namespace trilemma::reports
