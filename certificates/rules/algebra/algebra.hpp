#pragma once

#include <vector>

#include "certificates/arithmetic/rational_function.hpp"
#include "certificates/rules/region/obligations.hpp"

namespace trilemma::proof {

struct AlgebraOutcome {
  struct UndecidedSign {
    RationalFunction number;
    Signs signs;
  };

  bool holds = false;
  /// Whether some path meets the hypotheses.
  bool hypotheses_met = false;
  /// For the prover: the conjunction of sign conditions under which the claim may fail. Generators
  /// after those of the region represent exponentials, logarithms and later rounds.
  std::vector<UndecidedSign> undecided_signs;
  /// Whether the outcome depends on Method::order, and on the treatment of rounds.
  bool used_order = false;
  bool used_rounds = false;
};

/// The rule `algebra`: every number is a rational function of positive generators, and has the sign
/// of its coefficients. The budget must outlive the outcome. Throws CaseSplitRequired,
/// UnsupportedClaim or OutOfBudget.
[[nodiscard]] AlgebraOutcome try_algebra(const Obligations& obligations, const Region& region,
                                         Method method, Budget& budget);

}  // namespace trilemma::proof
