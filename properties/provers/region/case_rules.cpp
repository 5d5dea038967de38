#include "properties/provers/region/case_rules.hpp"

#include <algorithm>

namespace trilemma::proof {

bool is_used_in_conclusion(const Claim& claim, const Variable& variable) {
  return std::ranges::any_of(claim.conclusions, [&](const Statement& conclusion) {
    return claim.depends_on(conclusion.formula, variable);
  });
}

Division apply_rule(const Claim& claim, const Scope& scope, const Region& region, Tree rule,
                    Budget& budget) {
  std::vector<Region> subregions = partition_region(claim, scope, region, rule, budget);
  rule.children.resize(subregions.size());
  return {std::move(rule), std::move(subregions)};
}

Division divide_by_variable(const Claim& claim, const Scope& scope, const Region& region,
                            std::size_t variable, Budget& budget) {
  const Variable& split_variable = claim.variables[variable];
  if (split_variable.kind == Kind::pool || split_variable.kind == Kind::integer) {
    for (std::size_t i = 0; i < variable; ++i) {
      const Variable& earlier = claim.variables[i];
      const auto depends_on_earlier = [&](const std::optional<Bound>& range_bound) {
        return range_bound && claim.graph[range_bound->value].depends_on(earlier.slot);
      };
      if ((earlier.kind == Kind::pool || earlier.kind == Kind::integer) && is_universal(earlier) &&
          !region.cases.contains(i) &&
          (depends_on_earlier(split_variable.lower) || depends_on_earlier(split_variable.upper))) {
        return divide_by_variable(claim, scope, region, i, budget);
      }
    }
    try {
      return apply_rule(claim, scope, region, {Tree::Rule::values, split_variable.name}, budget);
    } catch (const UnsupportedClaim&) {
      // There are too many values to enumerate, but the claim may hold with the variable relaxed to
      // a real number.
    }
  }
  return apply_rule(claim, scope, region, {Tree::Rule::cases, split_variable.name}, budget);
}

}  // namespace trilemma::proof
