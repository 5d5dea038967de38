#pragma once

#include "certificates/check/checker.hpp"
#include "certificates/coq/expanded_limits.hpp"
#include "core/exact/instance.hpp"

namespace trilemma::coq {

/// The parameters with which Coq can reproduce a refutation.
struct ExportPlan {
  /// Each pool that the certificate leaves unbounded has the size `min_pool_size` here.
  Instance witness;
  /// The minimum size for which those pools are covered.
  Real min_pool_size = 2;
  /// The precision at which the precheck succeeded.
  Bits bits;
  std::vector<ExpandedLimit> expanded_limits{};
};

/// Re-evaluates `refutation` with only the methods of the theory, so that an unsupported one is
/// rejected here, with a reason, and not by coqc. Throws NotExportable, or OutOfBudget.
[[nodiscard]] ExportPlan precheck_export(const Verified& refutation, Budget& budget);

}  // namespace trilemma::coq
