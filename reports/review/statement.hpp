#pragma once

#include <string>
#include <vector>

#include "reports/typesetting/document.hpp"
#include "reports/typesetting/typesetter.hpp"

namespace trilemma::reports {

/// The names on which the hypotheses and conclusions of the claim depend.
[[nodiscard]] NameSet list_relevant_names(const ClaimSyntax& syntax);

/// The variables of `claim` in the order of their quantifiers, each with its hypotheses; its
/// relevant definitions; and its conclusions.
[[nodiscard]] std::vector<Block> make_statement(const Claim& claim, const ClaimSyntax& syntax,
                                                Typesetter& typesetter);

/// The conclusion's label, or its number if it has none. Empty if it is the only conclusion.
[[nodiscard]] std::string get_conclusion_label(const Claim& claim, std::size_t index);

}  // namespace trilemma::reports
