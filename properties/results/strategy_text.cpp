#include "properties/results/strategy_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

#include "certificates/check/leaf_evaluator.hpp"
#include "certificates/rules/region/obligations.hpp"
#include "core/extensions/evaluation.hpp"
#include "properties/results/value_format.hpp"

namespace trilemma {
namespace {

constexpr std::size_t max_explained_case_count = 12;

std::vector<std::string> list_choice_names(const Claim& claim) {
  std::vector<std::string> names;
  for (const Variable& variable : claim.variables) {
    if (variable.existential) names.push_back(variable.name);
  }
  return names;
}

/// Whether a choice has a hypothesis other than a constant range.
bool has_restricted_choice(const Claim& claim) {
  const std::vector<long> last_variables = proof::list_last_dependencies(claim);
  for (std::size_t i = 0; i < last_variables.size(); ++i) {
    const Statement& hypothesis = claim.hypotheses[i];
    if (last_variables[i] >= 0 && claim.variables[last_variables[i]].existential &&
        (!hypothesis.range_variable_index || claim.graph[hypothesis.formula].free_slots.size() > 1))
      return true;
  }
  return false;
}

/// Whether a quantified hypothesis has become a premise of `conclusion`, which its text lacks.
bool has_moved_premise(const Claim& claim, const Statement& conclusion) {
  return claim.graph[conclusion.formula].op == Op::disjunction &&
         !claim.source_text.contains(conclusion.formula) &&
         !conclusion.text.starts_with("forall") &&
         conclusion.text.find("exists") == std::string::npos;
}

std::string format_formulas(const std::vector<WitnessValue>& witness) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : format_instance(witness))
    parts.push_back(fmt::format("{} = {}", name, value));
  return fmt::format("{}", fmt::join(parts, ", "));
}

bool is_in_range(long value, const ChoiceRange& range) {
  const auto& [lower, upper] = range;
  return (!lower || (lower->is_open ? less : less_equal)(lower->value, value).is_true()) &&
         (!upper || (upper->is_open ? less : less_equal)(value, upper->value).is_true());
}

std::string format_range_condition(const Variable& variable, std::size_t entry,
                                   const ChoiceRange& range, std::size_t domain_size) {
  if (variable.kind == Kind::subset) {
    return fmt::format("{}state({}) in {}", is_in_range(0, range) ? "not " : "", entry + 1,
                       variable.name);
  }
  if (variable.kind == Kind::state) {
    StateSet states;
    for (long x = 0; std::cmp_less(x, domain_size); ++x)
      states.members.push_back(is_in_range(x, range));
    return fmt::format("{} in {}", variable.name, to_literals(states, Type::set)[0]);
  }
  std::string text = get_type(variable.kind) == Type::number
                         ? variable.name
                         : fmt::format("entry {} of {}", entry + 1, variable.name);
  const auto format_end = [](const RangeEnd& end) {
    return end.value.is_exact() ? end.value.to_literal() : format_value(end.value, Type::number);
  };
  const auto& [lower, upper] = range;
  if (!upper) return fmt::format("{} {} {}", text, lower->is_open ? ">" : ">=", format_end(*lower));
  if (lower) text = fmt::format("{} {} {}", format_end(*lower), lower->is_open ? "<" : "<=", text);
  return fmt::format("{} {} {}", text, upper->is_open ? "<" : "<=", format_end(*upper));
}

/// A leaf of a strategy, with the formulas of its ancestors.
struct LeafText {
  std::string condition;
  std::vector<WitnessValue> witness;
};

void collect_leaves(const Verified& verified, const StrategyCase& node, const ChoiceBox& box,
                    std::vector<WitnessValue> witness, Budget& budget,
                    std::vector<LeafText>& leaves) {
  const Claim& claim = verified.get_claim();
  const InstanceProof& instance = verified.certificate().instance;
  witness.insert(witness.end(), node.witness.begin(), node.witness.end());
  if (!node.children.empty()) {
    const auto parts = split_box(box, read_split(claim, instance, node, budget));
    for (std::size_t i = 0; i < parts.size(); ++i)
      collect_leaves(verified, node.children[i], parts.at(i), witness, budget, leaves);
    return;
  }
  std::vector<std::string> conditions;
  conditions.reserve(box.size());
  for (const auto& [coordinate, range] : box) {
    const Variable& variable = claim.variables[coordinate.first];
    conditions.push_back(format_range_condition(
        variable, coordinate.second, range,
        count_elements(claim.graph[variable.node].domain, instance.states, instance.index_sizes)));
  }
  leaves.push_back({fmt::format("{}", fmt::join(conditions, " and ")), std::move(witness)});
}

}  // namespace

std::string describe_choice_order(const Claim& claim) {
  const std::vector<std::string> names = list_choice_names(claim);
  if (names.empty()) return "";
  return fmt::format(
      "{} {} chosen after the sizes of X and of the index sets, and may depend on them",
      fmt::join(names, ", "), names.size() == 1 ? "is" : "are");
}

void explain_strategy(const Verified& verified, Budget& budget, Explanation& explanation) {
  const Claim& claim = verified.get_claim();
  const Certificate& certificate = verified.certificate();
  const CounterStrategy& strategy = certificate.strategy.value();
  std::vector<LeafText> leaves;
  collect_leaves(verified, strategy.root, {}, {}, budget, leaves);
  const std::size_t leaf_count = leaves.size();
  std::erase_if(leaves, [](const LeafText& leaf) { return leaf.witness.empty(); });
  explanation.index = strategy.index;
  std::vector<std::string>& lines = explanation.lines;
  std::vector<std::string> conclusions;
  conclusions.reserve(strategy.conclusions.size());
  for (const std::size_t i : strategy.conclusions) conclusions.push_back(claim.conclusions[i].text);
  lines.push_back(fmt::format(
      "no choice of {}{} {}{}satisfies{}: {}", fmt::join(list_choice_names(claim), ", "),
      claim.uses_states ? fmt::format(" at size(X) = {}", certificate.instance.states) : "",
      has_restricted_choice(claim) ? "meets its hypotheses and " : "",
      has_moved_premise(claim, claim.conclusions[certificate.show])
          ? "violates a quantified hypothesis or "
          : "",
      conclusions.size() == 1 ? "" : " all of", fmt::join(conclusions, "; ")));
  for (std::size_t i = 0; i < std::min(leaves.size(), max_explained_case_count); ++i) {
    const auto& [condition, witness] = leaves[i];
    lines.push_back(fmt::format("{} fails at {}",
                                condition.empty() ? "each" : "each with " + condition,
                                format_formulas(witness)));
  }
  if (leaves.size() > max_explained_case_count)
    lines.push_back(fmt::format("and {} more cases", leaves.size() - max_explained_case_count));
  if (!strategy.index.empty())
    lines.push_back(fmt::format("where {} is any sufficiently large integer", strategy.index));
  if (leaves.size() == 1) {
    const std::vector<WitnessValue>& witness = leaves[0].witness;
    explanation.values.insert(explanation.values.end(), witness.begin(), witness.end());
  }
  if (strategy.has_dual_proof()) {
    lines.emplace_back("by a proof that covers all choices");
  } else if (leaf_count > 1) {
    lines.push_back(fmt::format("by evaluation over {} ranges of choices", leaf_count));
  }
}

}  // namespace trilemma
