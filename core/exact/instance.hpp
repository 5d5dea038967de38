#pragma once

#include <vector>

#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"
#include "core/language/source.hpp"

namespace trilemma {

/// A value for each variable of a claim, by index. Those of pinned variables are ignored.
struct Instance {
  int states = 1;
  std::vector<Value> values;
  IndexSizes index_sizes;
};

void bind_free_variables(Interpreter& interpreter, const Claim& claim, const Instance& instance);
/// Computes the pinned variables. Each free variable must be bound to a valid value of its kind.
void bind_pinned_variables(Interpreter& interpreter, const Claim& claim);

/// Whether the value bound to the variable is valid for its kind: a distribution sums to 1, and so
/// on.
Truth is_valid_for_kind(Interpreter& interpreter, const Variable& variable);

/// The value of an expression that has no variables. Throws InputError if its type is not `type`.
Value read_constant(const Source& expression, Type type, int states, Bits bits, Budget& budget);

}  // namespace trilemma
