#pragma once

#include <map>
#include <optional>
#include <utility>

#include "certificates/terms/expr.hpp"

namespace trilemma::general {

/// The coefficient of each power of an atom, by exponent.
using Powers = std::map<int, Polynomial>;
[[nodiscard]] Powers collect_powers(const Polynomial& term, Ref atom);
/// Replaces atom^unit by `value` outside other atoms. `unit` must divide each exponent.
[[nodiscard]] Polynomial replace_atom(const Polynomial& term, Ref atom, const Polynomial& value,
                                      int unit = 1);

/// The positive multiple of `term` with coprime integer coefficients.
[[nodiscard]] Polynomial make_primitive(const Polynomial& term);
/// The quotient, if `divisor` is a factor of `term`.
[[nodiscard]] std::optional<Polynomial> divide_exactly(const Polynomial& term,
                                                       const Polynomial& divisor);
/// Two factors of several summands, one of which is a square root, or the coefficient of a power of
/// an atom.
[[nodiscard]] std::optional<std::pair<Polynomial, Polynomial>> find_factors(const Polynomial& term);

/// lead^scaling_count * term = quotient * divisor + remainder, for the divisor's leading
/// coefficient.
struct PseudoDivision {
  Polynomial quotient;
  Polynomial remainder;
  int scaling_count = 0;
};
[[nodiscard]] PseudoDivision divide_pseudo(const Polynomial& term, Ref atom,
                                           const Polynomial& divisor);

}  // namespace trilemma::general
