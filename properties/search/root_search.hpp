#pragma once

#include "properties/search/extended_search.hpp"

namespace trilemma::search {

/// Tests the claim at the solutions of its equations, and at its poles. Sampled instances are
/// rational, so they miss every irrational one, as of x^2 == 2 * y^2. The roots at which the
/// conclusion holds are returned as passes.
void search_roots(ExtendedContext& context);

}  // namespace trilemma::search
