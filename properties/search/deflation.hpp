#pragma once

#include "properties/search/extended_search.hpp"

namespace trilemma::search {

/// A margin that tends to 0 at a degenerate instance attracts the optimiser, although the claim
/// holds there. This finds such minima, and then optimises the margin times a factor that diverges
/// at them. The factor is positive, so the failures remain the same.
void search_with_deflation(ExtendedContext& context);

}  // namespace trilemma::search
