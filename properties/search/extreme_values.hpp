#pragma once

#include "properties/search/extended_search.hpp"

namespace trilemma::search {

/// Searches in the exponents of the coordinates, from 1e-290 to 1e290. An instance at which doubles
/// overflow or cancel is evaluated exactly.
void search_extreme_values(ExtendedContext& context);

}  // namespace trilemma::search
