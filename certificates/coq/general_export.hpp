#pragma once

#include "certificates/coq/export.hpp"

namespace trilemma::coq {

/// Sets the proof and the modules of `result`, whose theorem is named, from the general proof of
/// `verified`. Throws NotExportable, or OutOfBudget.
void write_general_proof(const Verified& verified, Budget& budget, Export& result);

}  // namespace trilemma::coq
