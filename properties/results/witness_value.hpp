#pragma once

#include <utility>

#include "certificates/check/checker.hpp"
#include "core/exact/value.hpp"

namespace trilemma {

/// Evaluates `expression` over the claim's names at a certificate's witness, increasing the
/// precision until the value is resolved or the limit is reached. Throws InputError for an invalid
/// expression.
std::pair<Value, Type> evaluate_at_witness(const Verified& verified, const Source& expression,
                                           Budget& budget);

}  // namespace trilemma
