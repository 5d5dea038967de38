#pragma once

#include <string>

#include "certificates/check/checker.hpp"

/// The conditions that several rules of the checker share. Each throws Rejected if it fails.
namespace trilemma {

inline void require_condition(bool condition, const std::string& reason) {
  if (!condition) throw Rejected(reason);
}

/// Calls `action`, and rethrows an Error as Rejected.
template <typename Error, typename Action>
auto reject_on_error(const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Rejected(error.what());
  }
}

/// The ranges that the rules assume. The limits on resources are those of parse_certificate.
void require_valid_ranges(const InstanceProof& proof);
void require_allowed_sizes(const Claim& claim, const InstanceProof& proof);
void require_declared_kind(Interpreter& interpreter, const Variable& variable);

/// The value of the pool `variable` that stands for every size from `threshold` on.
[[nodiscard]] Real make_unbounded_pool(const Variable& variable, const Real& threshold);

}  // namespace trilemma
