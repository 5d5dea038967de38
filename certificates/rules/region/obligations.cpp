#include "certificates/rules/region/obligations.hpp"

#include <algorithm>

#include "certificates/rules/region/evaluator.hpp"
#include "core/language/limits.hpp"

namespace trilemma::proof {
namespace {

/// The last variable that is not pinned and on which the term depends, or -1.
long find_last_dependency(const Node& term, const std::vector<long>& last_index_by_slot) {
  long last_index = -1;
  for (const Slot slot : term.free_slots)
    last_index = std::max(last_index, last_index_by_slot[slot]);
  return last_index;
}

/// find_last_dependency for the variable in each slot.
std::vector<long> list_slot_dependencies(const Claim& claim) {
  std::vector<long> result(claim.graph.slot_names.size(), -1);
  for (long i = 0; i < std::ssize(claim.variables); ++i) result[claim.variables[i].slot] = i;
  for (const std::size_t index : claim.pinned_order) {
    const Variable& variable = claim.variables[index];
    result[variable.slot] = find_last_dependency(claim.graph[*variable.pinned], result);
  }
  return result;
}

/// Throws UndefinedValue if the variable's hint is undefined.
bool is_valid_for_kind(RegionEvaluator& evaluator, NumberDomain& number_domain,
                       const Variable& variable) {
  switch (get_type(variable.kind)) {
    case Type::function: evaluator.evaluate_function(variable.node); return true;
    case Type::state: evaluator.evaluate_state(variable.node); return true;
    case Type::set: evaluator.evaluate_set(variable.node); return true;
    case Type::number:
    case Type::formula:
    case Type::family:
    case Type::loop: break;
  }
  const auto value = number_domain.try_get_constant(evaluator.evaluate_number(variable.node));
  return variable.kind == Kind::real ||
         (value && is_integer(*value) && (variable.kind != Kind::pool || *value >= 2));
}

/// False if `hypothesis` certainly fails. An unsupported hypothesis is ignored.
bool is_possibly_true(RegionEvaluator& evaluator, NodeId hypothesis) {
  try {
    return evaluator.evaluate_formula(hypothesis);
  } catch (const UndefinedValue&) {
    return false;
  } catch (const UnsupportedClaim&) {
    return true;
  }
}

}  // namespace

std::vector<long> list_last_dependencies(const Claim& claim) {
  for (const Variable& variable : claim.variables) {
    for (const Variable& other : claim.variables) {
      if (variable.existential && other.pinned && claim.depends_on(*other.pinned, variable))
        throw UnsupportedClaim(other.name + " is fixed in terms of an 'exists' variable");
    }
  }
  const std::vector<long> last_index_by_slot = list_slot_dependencies(claim);
  std::vector<long> last_variables;
  for (const Statement& hypothesis : claim.hypotheses) {
    last_variables.push_back(
        find_last_dependency(claim.graph[hypothesis.formula], last_index_by_slot));
    const auto range_variable = hypothesis.range_variable_index;
    if (range_variable && !claim.variables[*range_variable].pinned &&
        last_variables.back() != static_cast<long>(*range_variable))
      throw UnsupportedClaim("the range of " + claim.variables[*range_variable].name +
                             " depends on a later variable");
  }
  return last_variables;
}

Obligations::Obligations(const Claim& claim) : claim_(claim) {
  if (claim.uses_indices()) throw UnsupportedClaim("the rules do not cover index sets or families");
  // The evaluator recurses into pinned values, hints and range endpoints, so their depths add up.
  long depth = 0;
  for (const Variable& variable : claim.variables) {
    for (const auto& term : {variable.pinned, variable.hint})
      depth += term ? claim.graph[*term].depth : 0;
    for (const auto& endpoint : {variable.lower, variable.upper})
      depth += endpoint ? claim.graph[endpoint->value].depth : 0;
  }
  if (depth > limits::max_graph_depth)
    throw UnsupportedClaim("the total depth of the variable definitions exceeds " +
                           std::to_string(limits::max_graph_depth));

  const std::vector<long> last_index_by_slot = list_slot_dependencies(claim);
  const std::vector<long> last_variables = list_last_dependencies(claim);
  for (long i = 0; i < std::ssize(claim.variables); ++i) {
    const Variable& variable = claim.variables[i];
    if (!variable.existential) continue;
    if (!variable.hint ||
        find_last_dependency(claim.graph[*variable.hint], last_index_by_slot) >= i)
      throw UnsupportedClaim(variable.name + " has no hint in terms of the variables above it");
    steps_.push_back({i, true});
  }
  const bool has_existential = !steps_.empty();
  for (std::size_t i = 0; i < claim.hypotheses.size(); ++i) {
    const long last_index = last_variables[i];
    // Without `exists` the order is irrelevant, and source order puts the cheap hypotheses first.
    steps_.push_back({has_existential ? last_index : 0,
                      last_index >= 0 && claim.variables[last_index].existential,
                      claim.hypotheses[i].formula});
  }
  std::stable_sort(steps_.begin(), steps_.end(),
                   [](const Step& a, const Step& b) { return a.variable < b.variable; });
  for (const Statement& conclusion : claim.conclusions)
    steps_.push_back({-1, true, conclusion.formula});
}

PathResult Obligations::evaluate_path(const Region& region, Method method,
                                      NumberDomain& number_domain, Budget& budget) const {
  RegionEvaluator evaluator(claim_, region, method, number_domain, budget);
  try {
    for (const Step& step : steps_) {
      if (!step.must_prove) {
        if (!is_possibly_true(evaluator, *step.formula)) return PathResult::excluded;
      } else if (step.formula ? !evaluator.prove_formula(*step.formula)
                              : !is_valid_for_kind(evaluator, number_domain,
                                                   claim_.variables[step.variable])) {
        return PathResult::undecided;
      }
    }
    return PathResult::proved;
  } catch (const UndefinedValue&) {
    return PathResult::undecided;
  } catch (const InfeasiblePath&) {
    return PathResult::excluded;
  }
}

}  // namespace trilemma::proof
