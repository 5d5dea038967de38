#pragma once

#include "certificates/rules/region/region.hpp"

namespace trilemma::proof {

/// The part of its scope that a tree leaves unproved.
struct ProofCoverage {
  long open_boxes = 0;
  /// The rest holds only because the hypotheses exclude all of it.
  bool vacuous = true;
};

/// Checks that the hypotheses imply the conclusions everywhere in `scope`, except in the open
/// boxes. Throws UnsupportedClaim if `tree` does not prove that, or OutOfBudget.
[[nodiscard]] ProofCoverage check_tree(const Claim& claim, const Scope& scope, const Tree& tree,
                                       Budget& budget);

}  // namespace trilemma::proof
