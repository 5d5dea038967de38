#pragma once

#include <cmath>
#include <functional>
#include <optional>
#include <string>

#include "properties/check/check_claim.hpp"

namespace trilemma {

/// A value of the constant, as an exact decimal, and the result of `check` for the claim with that
/// value.
struct Probe {
  std::string value;
  Claim claim;
  ClaimResult result;
};

/// The best witnesses run to an edge of the instance space, so the sharp constant is a limit. It is
/// extrapolated from doubles, and is not certified.
struct EdgeLimit {
  /// "states", "masses", "pools", "rounds" or "values".
  std::string name;
  /// Completes "as ...".
  std::string description;
  /// Infinite if no value of the constant holds.
  double value = 0;
};

/// Where a claim turns from false to true as a constant moves. A side is empty if no value that was
/// tried falls on it.
struct ConstantBracket {
  std::optional<Probe> refuted;
  std::optional<Probe> holds;
  /// The two values are within 0.1% of each other, or both within 1e-12 of 0.
  bool is_tight = false;
  int probe_count = 0;
  std::optional<EdgeLimit> edge;

  [[nodiscard]] bool is_unbounded() const { return edge && std::isinf(edge->value); }
};

/// Brackets the sharpest value of a declared `real` variable. `seconds` limits the whole job, and
/// `trials` the final search on the side that holds. `seconds` and `prove` raise the limits of that
/// search and of the proof. Throws InputError for any other name.
ConstantBracket tighten_constant(const Claim& claim, const std::string& constant,
                                 const CheckOptions& options,
                                 const std::function<void(const std::string&)>& on_value = {});

}  // namespace trilemma
