#pragma once

#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

namespace trilemma::search {

inline constexpr const char* unresolved_tie_reason =
    "the sides agree to 200 bits, but their terms are so small or large that a gap could hide "
    "below that";

/// The ties on which a pass rests: comparisons that are undecided, with sides that agree to 200
/// bits.
struct Agreement {
  bool has_tie = false;
  /// If positive, the sides of a tie must agree to this many bits, and are not known to.
  long required_bits = 0;
};

/// Checks each tie of `formula`, which must pass at the bound instance, against the scale of its
/// terms. If a term is as small as 2^-s or as large as 2^s, the sides can differ by a second-order
/// term 2^-2s, so they must agree to 2 s + 128 bits.
[[nodiscard]] Agreement check_agreement(Interpreter& interpreter, const Claim& claim,
                                        NodeId formula);

/// The agreement of a conjunction.
[[nodiscard]] Agreement combine_agreements(Agreement first, Agreement second);

}  // namespace trilemma::search
