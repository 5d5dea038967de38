#include "properties/provers/box/centre_instance.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <stdexcept>

#include "core/exact/distribution.hpp"

namespace trilemma::proof {
namespace {

constexpr std::int64_t centre_instance_steps = 100'000'000;

/// Computes the variables in the order of their declaration, as a range may use earlier ones.
class CentreBuilder {
 public:
  CentreBuilder(const Claim& claim, const Region& region, const BoxParametrisation& chart,
                const Box& box)
      : claim_(claim),
        region_(region),
        chart_(chart),
        box_(box),
        interpreter_(claim.graph, {region.states}, budget_) {}

  Instance build_instance() {
    Instance instance{region_.states};
    for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
      const Variable& variable = claim_.variables[i];
      instance.values.push_back(variable.pinned ? Value() : compute_value(i));
      if (!variable.pinned) interpreter_.bind_slot(variable.slot, instance.values.back());
    }
    return instance;
  }

 private:
  Value compute_value(std::size_t index) {
    const Kind kind = claim_.variables[index].kind;
    if (kind == Kind::real) return compute_range_entry(index, 0);
    if (kind == Kind::reward) {
      Function entries;
      for (int x = 0; x < region_.states; ++x) entries.push_back(compute_range_entry(index, x));
      return entries;
    }
    const VariableCase& choice = region_.cases.at(index);
    if (kind == Kind::dist) return compute_distribution(index, choice.members);
    if (kind == Kind::subset) {
      StateSet set;
      for (int x = 0; x < region_.states; ++x) set.members.push_back(has_state(choice.members, x));
      return set;
    }
    return kind == Kind::state || choice.sign == 0 ? Real(choice.value)
                                                   : ceil(compute_range_entry(index, 0));
  }

  [[nodiscard]] Function compute_distribution(std::size_t index, StateMask support) const {
    std::size_t axis = chart_.get_first_axes().at(index);
    Function masses;
    double remaining_mass = 1;
    for (int x = 0; x < region_.states; ++x) {
      double share = has_state(support, x) ? 1 : 0;
      if (share > 0 && support >> x != 1) share = box_.sides[axis++].get_midpoint();
      masses.push_back(Real::from_double(remaining_mass * share));
      remaining_mass *= 1 - share;
    }
    return normalize(masses);
  }

  /// A variable without an axis takes the value in its range that is closest to 0.
  Real compute_range_entry(std::size_t index, int state) {
    const Variable& variable = claim_.variables[index];
    const double lower = variable.lower ? evaluate_endpoint(variable.lower->value) : -HUGE_VAL;
    const double upper = variable.upper ? evaluate_endpoint(variable.upper->value) : HUGE_VAL;
    const auto first_axis = chart_.get_first_axes().find(index);
    const double value =
        first_axis == chart_.get_first_axes().end()
            ? std::max(lower, std::min(0.0, upper))
            : std::lerp(lower, upper, box_.sides[first_axis->second + state].get_midpoint());
    if (!std::isfinite(value))
      throw std::range_error("the range of " + variable.name + " is not finite");
    return Real::from_double(value);
  }

  double evaluate_endpoint(NodeId endpoint) {
    bind_pinned_dependencies(endpoint);
    return interpreter_.evaluate_entry(endpoint, 0).to_double();
  }

  void bind_pinned_dependencies(NodeId term) {
    for (const Variable& variable : claim_.variables) {
      if (!variable.pinned || !claim_.graph[term].depends_on(variable.slot) ||
          !bound_slots_.insert(variable.slot).second)
        continue;
      bind_pinned_dependencies(*variable.pinned);
      interpreter_.bind_slot(variable.slot, interpreter_.evaluate_node(*variable.pinned));
    }
  }

  const Claim& claim_;
  const Region& region_;
  const BoxParametrisation& chart_;
  const Box& box_;
  Budget budget_{centre_instance_steps};
  Interpreter interpreter_;
  std::set<Slot> bound_slots_;
};

}  // namespace

std::optional<Instance> make_centre_instance(const Claim& claim, const Region& region,
                                             const BoxParametrisation& chart, const Box& box) {
  if (std::ranges::any_of(claim.variables, &Variable::existential)) return std::nullopt;
  try {
    return CentreBuilder(claim, region, chart, box).build_instance();
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace trilemma::proof
