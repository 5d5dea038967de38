#include "certificates/rules/region/region.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/exact/interpreter.hpp"

namespace trilemma::proof {
namespace {

/// Seven states have 47,293 orders with ties.
constexpr int max_states_to_order = 6;
constexpr double max_value_count = 4096;
constexpr std::size_t max_pivot_entries = 256;

void require_supported(bool condition, const std::string& reason) {
  if (!condition) throw UnsupportedClaim(reason);
}

/// Every ranking of the states with ties, or only the nondecreasing ones if `sorted`.
std::vector<VariableCase> enumerate_rankings(int states, bool sorted) {
  require_supported(sorted || states <= max_states_to_order,
                    "cannot enumerate the rankings of more than " +
                        std::to_string(max_states_to_order) + " states");
  std::vector<VariableCase> cases;
  std::vector<int> levels;
  const auto extend_ranking = [&](const auto& self) -> void {
    if (std::ssize(levels) == states) {
      StateMask used_levels = 0;
      for (const int level : levels) used_levels |= 1U << level;
      if (std::has_single_bit(used_levels + 1)) cases.push_back({.levels = levels});
      return;
    }
    const int last = levels.empty() ? -1 : levels.back();
    for (int level = sorted ? std::max(last, 0) : 0; level < (sorted ? last + 2 : states);
         ++level) {
      levels.push_back(level);
      self(self);
      levels.pop_back();
    }
  };
  extend_ranking(extend_ranking);
  return cases;
}

std::vector<VariableCase> enumerate_cases(Kind kind, int states) {
  std::vector<VariableCase> cases;
  switch (kind) {
    case Kind::reward: return enumerate_rankings(states, false);
    case Kind::pool: return {{2, 0}, {2, 1}};
    case Kind::real:
    case Kind::integer: return {{0, -1}, {0, 0}, {0, 1}};
    case Kind::state:
      for (long x = 0; x < states; ++x) cases.push_back({x});
      break;
    case Kind::dist:
    case Kind::subset:
      for (StateMask set = kind == Kind::dist ? 1 : 0; set < 1U << states; ++set)
        cases.push_back({.members = set});
  }
  return cases;
}

/// Encloses a range endpoint, if it depends only on integers that are fixed in `region`.
Interval enclose_range_endpoint(const Claim& claim, const Region& region,
                                const std::optional<Bound>& endpoint, Budget& budget) {
  if (!endpoint) return Interval::from_bounds(-HUGE_VAL, HUGE_VAL);
  Interpreter interpreter(claim.graph, {region.states}, budget);
  for (std::size_t i = 0; i < claim.variables.size(); ++i) {
    const Variable& other = claim.variables[i];
    if (!claim.graph[endpoint->value].depends_on(other.slot)) continue;
    const auto choice = region.cases.find(i);
    if (get_type(other.kind) != Type::number || choice == region.cases.end() ||
        choice->second.sign != 0) {
      return Interval::from_bounds(-HUGE_VAL, HUGE_VAL);
    }
    interpreter.bind_slot(other.slot, Real(choice->second.value));
  }
  const Real& value = interpreter.evaluate_number(endpoint->value);
  return value.has_value() ? value.get_enclosure() : Interval::from_bounds(-HUGE_VAL, HUGE_VAL);
}

std::vector<VariableCase> enumerate_values(const Claim& claim, const Scope& scope,
                                           const Region& region, const Variable& variable,
                                           Budget& budget) {
  require_supported(variable.kind == Kind::pool || variable.kind == Kind::integer,
                    variable.name + " is not a pool or an integer");
  double min_value =
      std::ceil(enclose_range_endpoint(claim, region, variable.lower, budget).lo_double());
  double max_value =
      std::floor(enclose_range_endpoint(claim, region, variable.upper, budget).hi_double());
  if (variable.kind == Kind::pool) min_value = std::max(min_value, 2.0);
  if (const auto cap = scope.upper_bounds.find(variable.name); cap != scope.upper_bounds.end())
    max_value = std::min(max_value, static_cast<double>(cap->second));
  // An empty range keeps one case, so that the obligations on earlier variables are still checked.
  max_value = std::max(max_value, min_value);
  require_supported(std::abs(min_value) < 1e15 && max_value - min_value < max_value_count,
                    variable.name + " has more than " +
                        std::to_string(static_cast<long>(max_value_count)) +
                        " values, or a lower bound of magnitude 1e15 or more");
  std::vector<VariableCase> cases;
  for (auto value = static_cast<long>(min_value); value <= static_cast<long>(max_value); ++value)
    cases.push_back({value});
  return cases;
}

long count_generators(Kind kind, const VariableCase& choice) {
  if (kind == Kind::reward)
    return 2 + *std::max_element(choice.levels.begin(), choice.levels.end());
  return kind == Kind::dist ? std::popcount(choice.members) : std::abs(choice.sign);
}

std::vector<Region> split_by_state_count(const Claim& claim, const Scope& scope) {
  const int max_state_count = std::min(claim.states.max_count.value_or(max_states + 1),
                                       scope.max_state_count.value_or(max_states + 1));
  require_supported(max_state_count >= claim.states.min_count && max_state_count <= max_states,
                    "the number of states is unbounded or too large");
  std::vector<Region> subregions;
  for (int states = claim.states.min_count; states <= max_state_count; ++states)
    subregions.push_back({states});
  return subregions;
}

std::vector<Region> split_by_pivot(const Region& region, const Pivot& pivot) {
  const auto is_valid_generator = [&](long generator) {
    return generator >= 0 && generator < region.generator_count;
  };
  const auto is_other_generator = [&](long generator) {
    return is_valid_generator(generator) && generator != pivot.generator;
  };
  require_supported(is_valid_generator(pivot.generator),
                    "the region has no such generator: " + std::to_string(pivot.generator));
  for (const std::vector<Monomial>* sum : {&pivot.numerator, &pivot.denominator}) {
    require_supported(!sum->empty() && sum->size() <= max_pivot_entries,
                      "a pivot is empty or too long");
    for (const Monomial& monomial : *sum) {
      require_supported(!monomial.empty() && monomial.size() <= max_pivot_entries &&
                            monomial[0] > 0 &&
                            std::all_of(monomial.begin() + 1, monomial.end(), is_other_generator),
                        "a pivot needs positive coefficients, and other generators of the region");
    }
  }
  const auto shared = std::make_shared<const Pivot>(pivot);
  std::vector<Region> subregions;
  for (const auto side : {Split::Side::below, Split::Side::at, Split::Side::above})
    subregions.emplace_back(region).splits.push_back({shared, side});
  return subregions;
}

}  // namespace

bool is_symmetric(const Claim& claim, const Region& region) {
  const auto is_equivariant = [](const Node& node) {
    return get_operation(node.op).symmetry == Symmetry::equivariant;
  };
  const auto is_number = [&](const auto& choice) {
    return get_type(claim.variables[choice.first].kind) == Type::number;
  };
  return std::all_of(claim.graph.nodes.begin(), claim.graph.nodes.end(), is_equivariant) &&
         std::all_of(region.cases.begin(), region.cases.end(), is_number);
}

std::vector<Region> partition_region(const Claim& claim, const Scope& scope, const Region& region,
                                     const Tree& rule, Budget& budget) {
  require_supported((rule.rule == Tree::Rule::states) == (region.states == 0),
                    "the rule 'states' must be at the root of the tree, and nowhere else");
  if (rule.rule == Tree::Rule::states) return split_by_state_count(claim, scope);
  if (rule.rule == Tree::Rule::split) return split_by_pivot(region, rule.pivot);

  const Variable* variable = claim.find_variable(rule.variable);
  require_supported(variable != nullptr && is_universal(*variable),
                    "rule variable '" + rule.variable.substr(0, 40) +
                        "' is not a universally quantified variable of the claim");
  const auto index = static_cast<std::size_t>(variable - claim.variables.data());
  require_supported(!region.cases.contains(index), variable->name + " is divided twice");
  std::vector<VariableCase> choices;
  if (rule.rule == Tree::Rule::sorted) {
    require_supported(variable->kind == Kind::reward && is_symmetric(claim, region),
                      "the states cannot be relabelled here");
    choices = enumerate_rankings(region.states, true);
  } else {
    choices = rule.rule == Tree::Rule::values
                  ? enumerate_values(claim, scope, region, *variable, budget)
                  : enumerate_cases(variable->kind, region.states);
  }
  budget.charge_steps(1000 * static_cast<double>(choices.size()));
  std::vector<Region> subregions;
  for (VariableCase& choice : choices) {
    Region& subregion = subregions.emplace_back(region);
    choice.first_generator = subregion.generator_count;
    subregion.generator_count += count_generators(variable->kind, choice);
    subregion.cases.emplace(index, std::move(choice));
  }
  return subregions;
}

}  // namespace trilemma::proof
