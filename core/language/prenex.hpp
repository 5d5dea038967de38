#pragma once

#include "core/language/lowering.hpp"

namespace trilemma {

/// Appends `variable` to the claim, with `bounds` from Lowering::lower_bounds as hypotheses.
void add_bounded_variable(Claim& claim, Variable variable, const std::vector<NodeId>& bounds,
                          const std::string& range_text);

/// Turns each `forall KIND` and `exists KIND` of the hypotheses and conclusions into a variable of
/// the claim, which defines their meaning. docs/internals/quantifiers.md gives the equivalences.
/// Errors are reported at `location`.
void convert_to_prenex_form(Claim& claim, Lowering& lowering, const Span& location);

}  // namespace trilemma
