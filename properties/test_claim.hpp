#pragma once

#include <optional>
#include <string>

#include "properties/check/check_claim.hpp"

namespace trilemma {

/// Checks `claim` for a test framework. Returns nullopt if it meets its `expect`, otherwise the
/// failure message, with the exact witness if there is one.
[[nodiscard]] std::optional<std::string> test_claim(const Claim& claim,
                                                    const CheckOptions& options = {});

}  // namespace trilemma
