#pragma once

#include <string>
#include <vector>

#include "properties/results/result.hpp"

namespace trilemma {

/// The values of an expression at a witness, as an integer variable such as the round increases
/// from `first`.
struct Curve {
  std::string label;
  long first = 0;
  std::vector<Real> values;
};

/// The plot data of a refutation. Any field may be empty or truncated.
struct FailureCurves {
  /// The quantified integer on which the failing comparison depends, and its value at the failure.
  std::string variable;
  long failing_value = 0;
  /// The two sides of that comparison; or, where `decays` fails, the mass that does not decay.
  std::vector<Curve> sides;
  /// The claim's first loop, and its mass at each state.
  std::string loop;
  std::vector<Curve> masses;
};

/// A pool for which the refutation holds for all sizes from a threshold on is set to that
/// threshold.
[[nodiscard]] FailureCurves trace_failure(const Evidence& evidence);

}  // namespace trilemma
