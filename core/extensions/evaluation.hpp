#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "core/exact/instance.hpp"

/// The operations on instances that the checker never calls.
namespace trilemma {

/// Calls bind_free_variables, then bind_pinned_variables.
void bind_instance(Interpreter& interpreter, const Claim& claim, const Instance& instance);

struct HypothesisCheck {
  /// True if every variable is valid for its kind and every hypothesis is true; false if one is
  /// certainly invalid, false or undefined; unknown otherwise.
  Truth truth = Truth::from_bool(true);
  /// The source text of the first condition that is not certainly true, and its index if it is a
  /// hypothesis.
  std::string failure_reason;
  std::optional<std::size_t> hypothesis_index;
};

/// Evaluates the hypotheses in order at the bound instance.
HypothesisCheck check_hypotheses(Interpreter& interpreter, const Claim& claim);

/// `value` must not be a formula.
bool is_exact(const Value& value);

/// An exact value in the claim language, one string for each entry of a function.
std::vector<std::string> to_literals(const Value& value, Type type);

}  // namespace trilemma
