#pragma once

#include <vector>

#include "certificates/coq/syntax.hpp"

namespace trilemma::coq {

/// The length above which the calculation of a list uses theory/LongLists.v.
inline constexpr std::size_t max_short_list_size = 16;

/// The calculation of a list from those of its `entries`, of which there is at least one.
[[nodiscard]] CoqTerm write_long_list(const std::vector<CoqTerm>& entries);

}  // namespace trilemma::coq
