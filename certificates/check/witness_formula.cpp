#include "certificates/check/witness_formula.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "certificates/check/conditions.hpp"
#include "core/language/input_error.hpp"
#include "core/language/lowering.hpp"

namespace trilemma {
namespace {

std::string format_witness_formula(const WitnessValue& value) {
  if (!value.is_function) return value.entries.at(0);
  if (value.member_count == 0) return fmt::format("[{}]", fmt::join(value.entries, ", "));
  std::string text;
  const std::size_t member_size = value.entries.size() / value.member_count;
  for (std::size_t i = 0; i < value.entries.size(); ++i)
    text += (i == 0 ? "[[" : (i % member_size == 0 ? "], [" : ", ")) + value.entries[i];
  return text + "]]";
}

NodeId lower_witness_formula(Claim& claim, const InstanceProof& instance, const Variable& variable,
                             const WitnessValue& value, const std::vector<NamedNode>& names) {
  const std::string size_error = "the witness has the wrong number of entries for " + variable.name;
  require_condition(value.entries.size() >= std::max<std::size_t>(1, value.member_count),
                    size_error);
  const Source source{variable.name, format_witness_formula(value)};
  const syntax::ExprPtr formula = syntax::parse_standalone_expression(source);
  Lowering lowering(claim, nullptr);
  lowering.set_locals(names);
  if (variable.kind == Kind::dist) lowering.get_builder().mark_distribution(variable.node);
  const NodeId node = lowering.lower_value(*formula, variable.node, formula->span);
  require_condition(lowering.get_quantified_variables().empty(),
                    "a quantifier with a kind is part of the value of " + variable.name);
  for (std::size_t i = 0; i <= instance.index_sizes.size(); ++i) {
    const auto domain = static_cast<Domain>(i);
    const auto list_length = lowering.get_literal_length(domain);
    require_condition(
        !list_length || std::cmp_equal(list_length->first, count_elements(domain, instance.states,
                                                                          instance.index_sizes)),
        size_error);
  }
  return node;
}

}  // namespace

std::size_t find_first_existential(const Claim& claim) {
  return static_cast<std::size_t>(std::ranges::find(claim.variables, true, &Variable::existential) -
                                  claim.variables.begin());
}

std::size_t count_variable_entries(const Claim& claim, const Variable& variable,
                                   const InstanceProof& instance) {
  return count_entries(claim.graph[variable.node], instance.states, instance.index_sizes);
}

std::size_t count_member_entries(const Claim& claim, const Variable& variable,
                                 const InstanceProof& instance) {
  return claim.graph[variable.node].type == Type::family
             ? static_cast<std::size_t>(instance.states)
             : count_variable_entries(claim, variable, instance);
}

void pin_sizes(const InstanceProof& instance, Claim& claim) {
  claim.states = {instance.states, instance.states};
  for (std::size_t i = 0; i < claim.index_sets.size(); ++i)
    claim.index_sets[i].sizes = {instance.index_sizes.at(i), instance.index_sizes.at(i)};
}

std::vector<std::optional<NodeId>> lower_witness_formulas(Claim& claim,
                                                          const InstanceProof& instance,
                                                          const std::vector<WitnessValue>& witness,
                                                          std::vector<NamedNode> extra_names) {
  std::vector<NamedNode> names = std::move(extra_names);
  std::vector<std::optional<NodeId>> nodes;
  std::size_t formula_count = 0;
  for (const Variable& variable : claim.variables) {
    std::optional<NodeId>& node = nodes.emplace_back();
    // The value of a pinned variable may depend on later variables.
    if (variable.pinned) continue;
    const auto value = std::ranges::find(witness, variable.name, &WitnessValue::name);
    if (value != witness.end() && !variable.existential) {
      node = reject_on_error<InputError>(
          [&] { return lower_witness_formula(claim, instance, variable, *value, names); });
      ++formula_count;
    }
    names.push_back({variable.name, variable.node});
  }
  require_condition(formula_count == witness.size(),
                    "a name in 'witness' is repeated, or is not a universal variable of the claim");
  return nodes;
}

}  // namespace trilemma
