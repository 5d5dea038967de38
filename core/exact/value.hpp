#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "core/exact/real.hpp"

namespace trilemma {

/// A set of states. If the membership of one state is undecided, the entire set is unknown.
struct StateSet {
  std::vector<bool> members;
  /// True for a known set; otherwise undefined or unknown, as any formula about it is.
  Truth definedness = Truth::from_bool(true);

  /// The undefined or indeterminate value of a number computed from this set, if it is not known.
  [[nodiscard]] std::optional<Real> get_missing_value() const {
    if (definedness.is_true()) return std::nullopt;
    return definedness.is_undefined() ? Real::make_undefined() : Real::make_indeterminate();
  }
};

/// The value of a node. A state is the Real that is its index from 0.
using Value = std::variant<Real, Function, StateSet, Truth>;

}  // namespace trilemma
