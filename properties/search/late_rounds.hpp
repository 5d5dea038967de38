#pragma once

#include "properties/search/extended_search.hpp"

namespace trilemma::search {

/// Searches for a failure of `forall t` in a late round. It optimises instances at a short horizon,
/// and follows them for as long as extrapolation predicts that a comparison changes.
void search_late_rounds(ExtendedContext& context);

}  // namespace trilemma::search
