#pragma once

#include "certificates/rules/region/region.hpp"

namespace trilemma::proof {

/// The part of a claim's domain that the open boxes of a proof tree occupy.
struct OpenVolume {
  /// The probability of an open box if the number of states and each variable are drawn uniformly:
  /// a number from its declared range, and a distribution from the simplex.
  double share = 0;
  /// False if the domain has no such measure, or if box coordinates distort it, as they do where a
  /// range depends on another variable. `share` is then only an estimate.
  bool is_exact = true;
};

/// `tree` must have passed check_tree for this claim and scope. Throws OutOfBudget.
[[nodiscard]] OpenVolume measure_open_volume(const Claim& claim, const Scope& scope,
                                             const Tree& tree, Budget& budget);

}  // namespace trilemma::proof
