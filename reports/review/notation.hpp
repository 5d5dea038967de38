#pragma once

#include <vector>

#include "properties/calculation/claim_syntax.hpp"
#include "reports/typesetting/document.hpp"

namespace trilemma::reports {

/// A list that defines each notation in `used_notation` that is not standard.
[[nodiscard]] std::vector<Block> make_notation_list(const NameSet& used_notation);

}  // namespace trilemma::reports
