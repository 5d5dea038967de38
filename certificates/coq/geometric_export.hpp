#pragma once

#include <optional>
#include <string>

#include "certificates/check/checker.hpp"

namespace trilemma::coq {

/// Writes the negation of a claim that chooses C and rho < 1 with `forall t: q[t](A) <= C * rho^t`,
/// if the counter-strategy has the rule `accumulation` for q. Returns nullopt for any other. The
/// text follows the imports of a calculation. Throws NotExportable.
[[nodiscard]] std::optional<std::string> write_geometric_refutation(const Verified& refutation,
                                                                    const std::string& theorem);

}  // namespace trilemma::coq
