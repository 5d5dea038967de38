#include "properties/search/strategy_task.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "certificates/check/witness_formula.hpp"
#include "certificates/rules/region/region.hpp"

namespace trilemma::search {

std::vector<NodeId> StrategyTask::list_goals() const {
  std::vector<NodeId> goals;
  goals.reserve(conclusions.size());
  for (const std::size_t i : conclusions) goals.push_back(claim.conclusions[i].formula);
  return goals;
}

bool StrategyTask::is_relevant(std::size_t variable_index) const {
  std::vector<NodeId> formulas = list_goals();
  for (const Statement& hypothesis : claim.hypotheses) {
    if (hypothesis.range_variable_index != variable_index) formulas.push_back(hypothesis.formula);
  }
  return std::ranges::any_of(formulas, [&](NodeId formula) {
    return claim.depends_on(formula, claim.variables[variable_index]);
  });
}

std::vector<std::size_t> StrategyTask::list_later_universals() const {
  std::vector<std::size_t> indices;
  for (std::size_t i = find_first_existential(claim); i < claim.variables.size(); ++i) {
    if (proof::is_universal(claim.variables[i])) indices.push_back(i);
  }
  return indices;
}

std::vector<Threshold> list_thresholds(const StrategyTask& task, const Variable& variable) {
  const Graph& graph = task.claim.graph;
  std::vector<NodeId> roots = task.list_goals();
  for (const Statement& hypothesis : task.claim.hypotheses) roots.push_back(hypothesis.formula);
  const std::vector<bool> is_reachable = find_reachable_nodes(graph, roots);
  std::vector<Threshold> thresholds;
  for (std::size_t id = 0; id < is_reachable.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (!is_reachable[id] || !is_comparison(node.op)) continue;
    for (const std::size_t side : {0, 1}) {
      NodeId other = node.args[1 - side];
      if (graph[other].op == Op::constant) other = graph[other].args[0];
      if (node.args[side] != variable.node || graph[other].type != Type::number) continue;
      thresholds.push_back({other, (node.op == Op::less) == (side == 0)});
      if (node.op == Op::equal) thresholds.push_back({other, !thresholds.back().is_strict});
    }
  }
  return thresholds;
}

std::size_t measure_witness(const Witness& witness) {
  std::size_t length = 0;
  for (const WitnessValue& value : witness) {
    for (const std::string& entry : value.entries) length += entry.size();
  }
  return length;
}

std::string make_witness_key(const Witness& witness) {
  std::string key;
  for (const WitnessValue& value : witness)
    key += fmt::format("{}={};", value.name, fmt::join(value.entries, ","));
  return key;
}

}  // namespace trilemma::search
