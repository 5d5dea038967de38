#pragma once

#include "certificates/format/certificate.hpp"
#include "core/exact/budget.hpp"
#include "core/language/claim.hpp"

namespace trilemma {

/// Checks that `certificate.strategy` defeats every choice of the `exists` variables of `claim`.
/// Throws Rejected, or OutOfBudget.
void check_counter_strategy(const Claim& claim, const Certificate& certificate, Budget& budget);

}  // namespace trilemma
