#pragma once

#include "certificates/format/certificate.hpp"
#include "core/language/claim.hpp"

namespace trilemma {

/// The claim that `strategy.root` defeats every choice: the outer variables of `claim` are pinned
/// to the witness of `instance`, its `exists` variables are universal, its other variables are
/// `exists` variables with their formulas as hints, and its conclusions are negated.
///
/// It lacks the hypotheses on the outer variables, which the caller must check. If
/// `strategy.general` is set, it also states that each hint is the value, since a general proof
/// has choices of its own. Throws Rejected, or proof::UnsupportedClaim.
[[nodiscard]] Claim make_dual_claim(const Claim& claim, const InstanceProof& instance,
                                    const CounterStrategy& strategy);

}  // namespace trilemma
