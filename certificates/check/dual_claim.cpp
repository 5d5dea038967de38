#include "certificates/check/dual_claim.hpp"

#include <algorithm>

#include "certificates/check/conditions.hpp"
#include "certificates/check/witness_formula.hpp"
#include "certificates/rules/region/obligations.hpp"
#include "core/language/graph_builder.hpp"

namespace trilemma {
namespace {

/// `not (A and B and ...)`, which is true only if one of the conclusions is false.
Statement negate_conclusions(const Claim& claim, const std::vector<std::size_t>& conclusions,
                             GraphBuilder& builder, const Span& location) {
  Statement result = claim.conclusions.at(conclusions.at(0));
  for (std::size_t i = 1; i < conclusions.size(); ++i) {
    const Statement& conclusion = claim.conclusions.at(conclusions[i]);
    result.formula = builder.add_node(Op::conjunction, Type::formula,
                                      {result.formula, conclusion.formula}, location);
    result.text += ") and (" + conclusion.text;
  }
  return {builder.add_node(Op::negation, Type::formula, {result.formula}, location),
          conclusions.size() == 1 ? "not (" + result.text + ")" : "not ((" + result.text + "))"};
}

/// A prover assumes that a pinned value is of its kind, which is checked only with the outer
/// variables.
void require_outer_pinned_values(const Claim& claim) {
  for (std::size_t i = find_first_existential(claim); i < claim.variables.size(); ++i) {
    for (const std::size_t pinned_index : claim.pinned_order) {
      const Variable& pinned = claim.variables[pinned_index];
      require_condition(
          claim.variables[i].pinned || !claim.depends_on(*pinned.pinned, claim.variables[i]),
          pinned.name + " is fixed in terms of a variable that follows an 'exists' variable");
    }
  }
}

}  // namespace

Claim make_dual_claim(const Claim& claim, const InstanceProof& instance,
                      const CounterStrategy& strategy) {
  require_condition(!claim.assumes_large_pools(), "a claim with large pools has no dual claim");
  require_condition(strategy.index.empty() && strategy.root.children.empty(),
                    "a strategy with a proof has no index and no cases");
  require_outer_pinned_values(claim);
  const std::size_t first_existential = find_first_existential(claim);
  const std::vector<long> last_variables = proof::list_last_dependencies(claim);

  Claim dual = claim;
  dual.script.reset();
  pin_sizes(instance, dual);
  dual.hypotheses.clear();
  for (std::size_t i = 0; i < claim.hypotheses.size(); ++i) {
    if (last_variables[i] >= static_cast<long>(first_existential))
      dual.hypotheses.push_back(claim.hypotheses[i]);
  }
  std::vector<WitnessValue> witness = instance.witness;
  witness.insert(witness.end(), strategy.root.witness.begin(), strategy.root.witness.end());
  const auto formulas = lower_witness_formulas(dual, instance, witness);

  const Source source{"dual claim", ""};
  GraphBuilder builder(dual.graph);
  dual.conclusions = {negate_conclusions(claim, strategy.conclusions, builder, {&source})};
  dual.pinned_order.clear();
  for (std::size_t i = 0; i < dual.variables.size(); ++i) {
    Variable& variable = dual.variables[i];
    if (variable.pinned) continue;
    require_condition(variable.existential || formulas[i].has_value(),
                      "the witness has no value for " + variable.name);
    if (i < first_existential) {
      variable.pinned = formulas[i];
      dual.pinned_order.push_back(i);
      continue;
    }
    variable.existential = !variable.existential;
    variable.hint = formulas[i];
    if (strategy.general && variable.hint) {
      dual.conclusions.push_back(
          {builder.add_node(Op::equal, Type::formula, {variable.node, *variable.hint}, {&source}),
           variable.name + " has the value of its formula"});
    }
  }
  dual.pinned_order.insert(dual.pinned_order.end(), claim.pinned_order.begin(),
                           claim.pinned_order.end());
  return dual;
}

}  // namespace trilemma
