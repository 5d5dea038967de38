#pragma once

#include <optional>
#include <vector>

#include "properties/provers/general/term_analysis.hpp"

/// A term as a function of its *leaves*: the outermost atoms that are not elementary functions.
namespace trilemma::general {

[[nodiscard]] bool is_elementary(Ref atom);
[[nodiscard]] std::vector<Ref> list_leaves(const Polynomial& term);
/// The atoms of `form` that are outside every leaf.
[[nodiscard]] std::vector<Ref> list_elementary_atoms(const Polynomial& term, Form form);
/// Whether `leaf` occurs in a logarithm, an exponential, a root or a power in `term`.
[[nodiscard]] bool is_inside_function(const Polynomial& term, Ref leaf);

/// `term` with the number `value` for `leaf`. Only a real variable is replaced inside other leaves.
[[nodiscard]] Polynomial replace_leaf(const Polynomial& term, Ref leaf, const Polynomial& value);
/// The predicate that gives `inequality` at `leaf`.
[[nodiscard]] Ref abstract_leaf(Ref inequality, Ref leaf);
/// The root of `term` in `leaf`, if it is linear in it with a coefficient whose form has a strict
/// sign.
[[nodiscard]] std::optional<Polynomial> solve_for_leaf(const Polynomial& term, Ref leaf);

/// `value` is a term divided by `divisor`, so that differentiation removes one of its parts.
struct Quotient {
  Polynomial value;
  Polynomial divisor;
};
/// The first has the divisor 1.
[[nodiscard]] std::vector<Quotient> propose_quotients(const Polynomial& term, Ref variable);

/// Lower for a derivative whose sign is likely to be easier to prove.
[[nodiscard]] std::size_t estimate_difficulty(const Polynomial& derivative, Ref variable);

}  // namespace trilemma::general
