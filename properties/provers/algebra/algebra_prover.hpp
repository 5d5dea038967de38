#pragma once

#include "certificates/rules/region/obligations.hpp"
#include "properties/provers/region/task.hpp"

namespace trilemma::proof {

/// `opaque` replaces a curated distribution by an arbitrary one, which makes the proof far cheaper
/// if the claim still holds.
enum class Curation : std::uint8_t { exact, opaque };

/// Returns a tree with `algebra` at its leaves. Throws UnsupportedClaim or OutOfBudget if it finds
/// none.
[[nodiscard]] Tree find_algebraic_proof(const Obligations& obligations, const ProofTask& task,
                                        Curation curation, SharedBudget& shared_budget);

}  // namespace trilemma::proof
