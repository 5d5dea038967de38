#pragma once

#include "certificates/coq/calculation.hpp"

namespace trilemma::coq {

/// A proof of `witness_ok _ (f = None)` by the lemmas of theory/Absence.v, for the conclusion f of
/// an `undefined` certificate. Throws NotExportable, or OutOfBudget.
[[nodiscard]] CoqTerm write_absence(const Verified& verified, const Calculation& calculation,
                                    Budget& budget);

}  // namespace trilemma::coq
