#include "properties/search/equation_systems.hpp"

#include <algorithm>
#include <set>

#include "properties/search/conditions.hpp"

namespace trilemma::search {
namespace {

constexpr std::size_t max_singularity_count = 16;

bool is_implication(const Graph& graph, NodeId id) {
  return graph[id].op == Op::disjunction && graph[graph[id].args[0]].op == Op::negation;
}

/// The inner comparison of `a != b` has the source text of its negation only.
std::string find_term_text(const Claim& claim, NodeId term) {
  const auto found = std::ranges::find_if(claim.source_text, [&](const auto& entry) {
    const Node& node = claim.graph[entry.first];
    return entry.first == term || (node.op == Op::negation && node.args[0] == term);
  });
  return found == claim.source_text.end() ? "" : found->second;
}

/// Returns nullopt unless the term is a continuous function of some variable, or has jumps but may
/// be continuous between them.
std::optional<Equation> make_equation(const Space& space, NodeId term) {
  const Claim& claim = space.get_claim();
  const auto sides = get_equation_sides(claim, term);
  if (!sides) return std::nullopt;
  Equation equation{*sides, find_term_text(claim, term)};
  bool has_continuous_variable = false;
  for (std::size_t i = 0; i < claim.variables.size(); ++i) {
    const Variable& variable = claim.variables[i];
    if (variable.pinned || !is_continuous_kind(variable.kind) || !claim.depends_on(term, variable))
      continue;
    has_continuous_variable = true;
    const std::set<std::optional<NodeId>> definition{variable.node, space.get_axes()[i].definition};
    equation.is_definition =
        equation.is_definition ||
        (sides->right && definition == std::set<std::optional<NodeId>>{sides->left, sides->right});
  }
  const auto is_count = [&](NodeId side) {
    const auto call = claim.prelude_calls.find(side);
    return call != claim.prelude_calls.end() && call->second.name == "size";
  };
  if (!has_continuous_variable || is_count(sides->left) ||
      is_count(sides->right.value_or(sides->left)))
    return std::nullopt;
  return equation;
}

bool has_same_sides(const Equation& first, const Equation& second) {
  return std::set<std::optional<NodeId>>{first.sides.left, first.sides.right} ==
         std::set<std::optional<NodeId>>{second.sides.left, second.sides.right};
}

bool contains_equation(const EquationSystem& system, const Equation& equation) {
  return std::ranges::any_of(
      system.equations, [&](const Equation& other) { return has_same_sides(other, equation); });
}

void add_conjoined_equations(const Space& space, NodeId formula, std::set<NodeId>& visited,
                             EquationSystem& system) {
  const Graph& graph = space.get_claim().graph;
  if (!visited.insert(formula).second) return;
  if (graph[formula].op == Op::conjunction) {
    for (const NodeId part : graph[formula].args)
      add_conjoined_equations(space, part, visited, system);
  } else if (is_equation(graph, graph[formula])) {
    const auto equation = make_equation(space, formula);
    if (equation && !contains_equation(system, *equation)) system.equations.push_back(*equation);
  }
}

/// Divisors and arguments of logarithms come first, then comparisons, and then the terms whose
/// zeros a comparison may touch without a sign change.
std::vector<NodeId> list_singular_terms(const Claim& claim, const std::vector<NodeId>& goals) {
  const Graph& graph = claim.graph;
  const std::vector<bool> is_reachable = find_reachable_nodes(graph, goals);
  std::vector<NodeId> poles;
  std::vector<NodeId> comparisons;
  std::vector<NodeId> factors;
  const auto add_if_signed = [&](NodeId id, std::vector<NodeId>& terms) {
    if (is_one_of(graph[id].op, {Op::add, Op::subtract, Op::log, Op::sum_over, Op::expectation}))
      terms.push_back(id);
  };
  for (NodeId id = 0; id < is_reachable.size(); ++id) {
    const Node& node = graph[id];
    if (!is_reachable[id]) continue;
    if (node.op == Op::divide) add_if_signed(node.args[1], poles);
    if (node.op == Op::log || node.op == Op::power) add_if_signed(node.args[0], poles);
    // A conclusion a <= b or a == b holds where its sides are equal.
    if (is_comparison(node.op) && (node.op == Op::less || std::ranges::count(goals, id) == 0))
      comparisons.push_back(id);
    if (node.op == Op::multiply || node.op == Op::abs) {
      for (const NodeId arg : node.args) add_if_signed(arg, factors);
    }
  }
  poles.insert(poles.end(), comparisons.begin(), comparisons.end());
  poles.insert(poles.end(), factors.begin(), factors.end());
  return poles;
}

}  // namespace

NodeId get_consequent(const Graph& graph, NodeId goal) {
  while (is_implication(graph, goal)) goal = graph[goal].args[1];
  return goal;
}

std::vector<EquationSystem> list_equation_systems(const Space& space,
                                                  const std::vector<NodeId>& goals) {
  const Claim& claim = space.get_claim();
  const Graph& graph = claim.graph;
  std::set<NodeId> visited;
  EquationSystem hypotheses;
  for (const Statement& hypothesis : claim.hypotheses)
    add_conjoined_equations(space, hypothesis.formula, visited, hypotheses);
  EquationSystem premises = hypotheses;
  for (NodeId goal : goals) {
    for (; is_implication(graph, goal); goal = graph[goal].args[1])
      add_conjoined_equations(space, graph[graph[goal].args[0]].args[0], visited, premises);
  }
  std::vector<EquationSystem> systems;
  if (premises.equations.size() > hypotheses.equations.size()) systems.push_back(premises);
  if (!hypotheses.equations.empty()) systems.push_back(hypotheses);
  EquationSystem listed = premises;
  for (const NodeId term : list_singular_terms(claim, goals)) {
    if (systems.size() >= max_singularity_count) break;
    auto equation = make_equation(space, term);
    if (!equation || contains_equation(listed, *equation)) continue;
    // One entry suffices for a pole, and the sampler treats all states alike.
    if (graph[term].op != Op::equal) equation->entry = 0;
    listed.equations.push_back(*equation);
    systems.push_back({premises.equations, false});
    systems.back().equations.push_back(std::move(*equation));
  }
  return systems;
}

std::vector<NodeId> list_rounded_equations(const Space& space) {
  const Claim& claim = space.get_claim();
  std::vector<NodeId> formulas;
  for (const Statement& hypothesis : claim.hypotheses) {
    const NodeId formula = hypothesis.formula;
    const auto equation = is_equation(claim.graph, claim.graph[formula])
                              ? make_equation(space, formula)
                              : std::nullopt;
    if (equation && !equation->is_definition &&
        contains_op(claim.graph, formula,
                    {Op::add, Op::subtract, Op::multiply, Op::power, Op::exp, Op::log, Op::sqrt,
                     Op::expectation, Op::weight, Op::curate, Op::best_of}))
      formulas.push_back(formula);
  }
  return formulas;
}

}  // namespace trilemma::search
