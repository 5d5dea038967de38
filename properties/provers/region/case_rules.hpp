#pragma once

#include <utility>
#include <vector>

#include "certificates/rules/region/region.hpp"

namespace trilemma::proof {

/// A rule with empty children, and the subregions that they must cover.
struct Division {
  Tree tree;
  std::vector<Region> subregions;
};

[[nodiscard]] bool is_used_in_conclusion(const Claim& claim, const Variable& variable);

/// Gives `rule` one empty child for each subregion. Throws UnsupportedClaim or OutOfBudget.
[[nodiscard]] Division apply_rule(const Claim& claim, const Scope& scope, const Region& region,
                                  Tree rule, Budget& budget);

/// Divides `region` by `variable`, or first by an integer variable on which its bounds depend.
[[nodiscard]] Division divide_by_variable(const Claim& claim, const Scope& scope,
                                          const Region& region, std::size_t variable,
                                          Budget& budget);

}  // namespace trilemma::proof
