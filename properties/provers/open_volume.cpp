#include "properties/provers/open_volume.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

#include "certificates/rules/box/box.hpp"
#include "properties/provers/sharded_proof.hpp"

namespace trilemma::proof {
namespace {

bool has_dependent_range(const Claim& claim) {
  return std::ranges::any_of(claim.variables, [&](const Variable& variable) {
    return is_universal(variable) &&
           std::ranges::any_of(claim.variables, [&](const Variable& other) {
             return is_universal(other) &&
                    ((variable.lower && claim.depends_on(variable.lower->value, other)) ||
                     (variable.upper && claim.depends_on(variable.upper->value, other)));
           });
  });
}

/// For each axis, the k for which its coordinate is Beta(1, k) distributed. A number is uniform,
/// which is k = 1. On the simplex, the share of the remaining mass that a state takes has as k the
/// number of later states, independently of the other shares.
std::vector<int> get_beta_parameters(const Claim& claim, const Region& region,
                                     const BoxParametrisation& chart) {
  std::vector<int> parameters(chart.get_unit_box().sides.size(), 1);
  for (const auto& [variable_index, first_axis] : chart.get_first_axes()) {
    if (claim.variables[variable_index].kind != Kind::dist) continue;
    const int axis_count = std::popcount(region.cases.at(variable_index).members) - 1;
    for (int i = 0; i < axis_count; ++i) parameters[first_axis + i] = axis_count - i;
  }
  return parameters;
}

class VolumeMeter {
 public:
  VolumeMeter(const Claim& claim, const Scope& scope, Budget& budget)
      : obligations_(claim), claim_(claim), scope_(scope), budget_(budget) {}

  OpenVolume measure_tree(const Tree& tree) && {
    const double share = measure_region(tree, {});
    return {share, is_exact_ && !has_dependent_range(claim_)};
  }

 private:
  /// The open share of one region.
  double measure_region(const Tree& tree, const Region& region) {
    if (!has_open_leaves(tree)) return 0;
    if (tree.rule == Tree::Rule::boxes) return measure_boxes(tree.boxes, region);
    const std::vector<Region> parts = partition_region(claim_, scope_, region, tree, budget_);
    const Variable* variable = claim_.find_variable(tree.variable);
    const auto has_cases_of = [&](Kind kind) {
      return tree.rule == Tree::Rule::cases && variable->kind == kind;
    };
    // The last case is the full support. All others are faces of the simplex, with volume 0.
    if (has_cases_of(Kind::dist)) return measure_region(tree.children.back(), parts.back());
    is_exact_ = is_exact_ && (tree.rule == Tree::Rule::states || tree.rule == Tree::Rule::values ||
                              has_cases_of(Kind::state) || has_cases_of(Kind::subset));
    double sum = 0;
    for (std::size_t i = 0; i < parts.size(); ++i)
      sum += measure_region(tree.children[i], parts[i]);
    return sum / static_cast<double>(parts.size());
  }

  [[nodiscard]] double measure_boxes(const std::string& steps, const Region& region) const {
    const BoxParametrisation chart(obligations_, region);
    const std::vector<int> parameters = get_beta_parameters(claim_, region, chart);
    std::vector<Box> pending{chart.get_unit_box()};
    double sum = 0;
    for (const char step : steps) {
      const Box box = std::move(pending.back());
      pending.pop_back();
      if (step == open_box) {
        double probability = 1;
        for (std::size_t axis = 0; axis < parameters.size(); ++axis) {
          // P(lo <= s <= hi) = (1 - lo)^k - (1 - hi)^k for s distributed as Beta(1, k).
          probability *= std::pow(1 - box.sides[axis].lo, parameters[axis]) -
                         std::pow(1 - box.sides[axis].hi, parameters[axis]);
        }
        sum += probability;
      } else if (step != closed_box) {
        const auto halves = box.bisect_axis(static_cast<std::size_t>(step - 'a'));
        pending.insert(pending.end(), halves.rbegin(), halves.rend());
      }
    }
    return sum;
  }

  Obligations obligations_;
  const Claim& claim_;
  const Scope& scope_;
  Budget& budget_;
  bool is_exact_ = true;
};

}  // namespace

OpenVolume measure_open_volume(const Claim& claim, const Scope& scope, const Tree& tree,
                               Budget& budget) {
  return VolumeMeter(claim, scope, budget).measure_tree(tree);
}

}  // namespace trilemma::proof
