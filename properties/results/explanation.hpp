#pragma once

#include <optional>
#include <string>
#include <vector>

#include "certificates/check/checker.hpp"
#include "core/exact/value.hpp"

namespace trilemma {

/// "name = value".
struct Assignment {
  std::string name;
  std::string value;
};

/// The location of a failure in the claim's graph.
struct FailureSite {
  /// The comparison or the `decays` that decides it.
  std::optional<NodeId> formula;
  /// The enclosing quantifiers, outermost first, each with the value of its variable.
  std::vector<std::pair<NodeId, long>> bindings;
  /// The state at which a comparison of two functions fails.
  std::optional<std::size_t> state;
};

/// A textual description of a failure. Its numbers are rounded for display.
struct Explanation {
  /// Every variable that has an exact value, pinned ones too, in the claim language.
  std::vector<WitnessValue> values;
  /// The exact witness. Pools for which it holds for all sizes above a threshold are in `unbounded`
  /// instead.
  std::vector<Assignment> witness;
  std::vector<Assignment> unbounded;
  /// The definitions of the claim that the conclusion or the hypotheses use.
  std::vector<Assignment> definitions;
  /// The values of the quantified variables at which it fails.
  std::vector<Assignment> quantifier_values;
  /// The description of the failure at those values, one entry per line.
  std::vector<std::string> lines;
  /// If a comparison of numbers fails: the two sides as written, with their values.
  std::vector<Assignment> sides;
  FailureSite site;
  /// If the conclusion has no value: an `assume` line that excludes the witness, or else empty.
  std::string suggestion;
  /// If `values` are formulas in an integer that is sufficiently large: its name.
  std::string index;
};

/// Formats each value on one line. Long lists are truncated.
[[nodiscard]] std::vector<Assignment> format_instance(const std::vector<WitnessValue>& values);

/// The time allowed after the deadline for work that only presents a result.
inline constexpr std::chrono::milliseconds grace_period{100};

/// Explains a refutation or an undefined value. After `deadline` it may return only the witness.
Explanation explain_failure(const Verified& verified,
                            Budget::Clock::time_point deadline = Budget::Clock::time_point::max());

}  // namespace trilemma
