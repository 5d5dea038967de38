#include "properties/search/conditions.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>

#include "certificates/check/root_rule.hpp"
#include "properties/sampling/numbers.hpp"
#include "properties/sampling/space.hpp"

namespace trilemma::search {
namespace {

/// Doubles round a residual to 0 only far below this distance from a degenerate instance.
constexpr double degeneracy_tolerance = 1e-3;

bool is_zero_literal(const Node& node) { return node.op == Op::literal && node.text == "0"; }

/// Equations whose only solutions are the degenerate ones: the fixed points of one curator, and
/// the zeros of a divergence or of the entropy.
bool has_only_degenerate_solutions(const Claim& claim, NodeId side, NodeId other_side) {
  const Graph& graph = claim.graph;
  const Node& node = graph[side];
  if (node.op == Op::curate || node.op == Op::best_of) return node.args[0] == other_side;
  const auto call = claim.prelude_calls.find(side);
  return is_zero_literal(graph[other_side]) && call != claim.prelude_calls.end() &&
         (call->second.name == "KL" || call->second.name == "entropy") &&
         std::ranges::all_of(call->second.args,
                             [&](NodeId arg) { return graph[arg].op == Op::variable; });
}

bool is_nonlinear_equation(const Claim& claim, NodeId id) {
  const Graph& graph = claim.graph;
  const Node& node = graph[id];
  if (!is_comparison(node.op) || graph[node.args[0]].type == Type::set) return false;
  // A limit is locally constant in the start, so an equation on it holds on an open set.
  if (contains_op(graph, id, {Op::limit, Op::rate, Op::sequence_limit})) return false;
  if (has_only_degenerate_solutions(claim, node.args[0], node.args[1]) ||
      has_only_degenerate_solutions(claim, node.args[1], node.args[0]))
    return false;
  if (contains_op(graph, id, {Op::weight, Op::curate, Op::best_of, Op::round}))
    return is_equation(graph, node) ||
           (node.op == Op::less_equal && is_zero_literal(graph[node.args[1]]));
  if (!is_equation(graph, node)) return false;
  const std::vector<bool> parts = find_reachable_nodes(graph, {id});
  for (std::size_t part = 0; part < parts.size(); ++part) {
    const Node& term = graph.nodes[part];
    if (parts[part] && (term.op == Op::exp || term.op == Op::log || term.op == Op::power) &&
        !graph[term.args.back()].free_slots.empty())
      return true;
  }
  return false;
}

void add_equation_variables(const Claim& claim, NodeId id, bool expected, std::set<NodeId>& visited,
                            std::set<std::size_t>& variables) {
  const Node& node = claim.graph[id];
  if (!visited.insert(id).second) return;
  if (node.op == Op::negation) {
    add_equation_variables(claim, node.args[0], !expected, visited, variables);
  } else if (node.op == (expected ? Op::conjunction : Op::disjunction)) {
    for (const NodeId part : node.args)
      add_equation_variables(claim, part, expected, visited, variables);
  } else if (expected && node.op == Op::forall_state) {
    add_equation_variables(claim, node.args[1], expected, visited, variables);
  } else if (expected && is_nonlinear_equation(claim, id)) {
    for (std::size_t i = 0; i < claim.variables.size(); ++i) {
      const Variable& variable = claim.variables[i];
      if (is_continuous_kind(variable.kind) && !variable.pinned && claim.depends_on(id, variable))
        variables.insert(i);
    }
  }
}

using EntryLanes = std::span<const batch::Lanes>;

/// The mean of min(1, |f(x) - f(y)|), with x the heaviest state of `masses` and y drawn from it.
double get_dispersion(EntryLanes masses, EntryLanes f, std::size_t lane) {
  const auto heaviest = static_cast<std::size_t>(
      std::ranges::max_element(masses, {}, [&](const auto& mass) { return mass.value[lane]; }) -
      masses.begin());
  double total = 0;
  for (std::size_t y = 0; y < masses.size(); ++y) {
    const double distance =
        f.empty() ? (y == heaviest ? 0 : 1) : std::abs(f[y].value[lane] - f[heaviest].value[lane]);
    total += masses[y].value[lane] * std::min(1.0, distance);
  }
  return total;
}

double get_distance(EntryLanes first, EntryLanes second, std::size_t lane) {
  double total = 0;
  for (std::size_t x = 0; x < first.size(); ++x)
    total += std::abs(first[x].value[lane] - second[x].value[lane]);
  return total;
}

}  // namespace

bool is_equation(const Graph& graph, const Node& node) {
  const auto is_converse = [&](const Node& other) {
    return other.op == Op::less_equal && other.args[0] == node.args[1] &&
           other.args[1] == node.args[0];
  };
  return node.op == Op::equal ||
         (node.op == Op::less_equal && std::ranges::any_of(graph.nodes, is_converse));
}

bool contains_op(const Graph& graph, NodeId root, std::initializer_list<Op> ops) {
  const std::vector<bool> parts = find_reachable_nodes(graph, {root});
  for (std::size_t id = 0; id < parts.size(); ++id) {
    if (parts[id] && std::ranges::count(ops, graph.nodes[id].op) > 0) return true;
  }
  return false;
}

std::set<std::size_t> find_equation_variables(const Claim& claim, NodeId condition, bool expected) {
  std::set<NodeId> visited;
  std::set<std::size_t> variables;
  add_equation_variables(claim, condition, expected, visited, variables);
  return variables;
}

bool is_hard_to_sample(const Claim& claim, NodeId condition, bool expected,
                       const std::vector<Slot>& round_slots) {
  const auto is_round = [&](Slot slot) { return std::ranges::count(round_slots, slot) > 0; };
  const std::vector<Slot>& slots = claim.graph[condition].free_slots;
  const bool is_bounded_by_sampling = slots.empty()
                                          ? contains_op(claim.graph, condition, {Op::all_states})
                                          : std::ranges::all_of(slots, is_round) &&
                                                !contains_op(claim.graph, condition, {Op::round});
  return is_bounded_by_sampling || !find_equation_variables(claim, condition, expected).empty();
}

bool requires_branch(const Claim& claim, const Node& choice, bool expected) {
  const Graph& graph = claim.graph;
  const NodeId condition = choice.args[0];
  const auto is_pinned = [&](Slot slot) {
    return std::ranges::any_of(claim.variables, [&](const Variable& variable) {
      return variable.slot == slot && variable.pinned;
    });
  };
  if (std::ranges::all_of(graph[condition].free_slots, is_pinned) && claim.has_fixed_sizes())
    return false;
  if (is_hard_to_sample(claim, condition, expected, {})) return true;
  const std::vector<bool> parts = find_reachable_nodes(graph, {condition});
  bool compares_numbers = false;
  for (std::size_t id = 0; id < parts.size(); ++id) {
    const Node& node = graph.nodes[id];
    if (!parts[id] || !is_comparison(node.op)) continue;
    compares_numbers = compares_numbers || std::ranges::all_of(node.args, [&](NodeId side) {
                         return graph[side].type != Type::set && graph[side].op != Op::infinity;
                       });
  }
  const bool is_default = graph[choice.args[expected ? 1 : 2]].free_slots.empty() &&
                          !graph[choice.args[expected ? 2 : 1]].free_slots.empty();
  return compares_numbers && !is_default;
}

std::uint64_t hash_solution(const Claim& claim, const std::set<std::size_t>& variables,
                            batch::Executor& executor, std::size_t lane) {
  std::uint64_t hash = 1;
  for (const std::size_t i : variables) {
    const Variable& variable = claim.variables[i];
    const EntryLanes entries = executor.evaluate_values(variable.node);
    if (variable.kind == Kind::dist && get_dispersion(entries, {}, lane) < degeneracy_tolerance)
      return 0;
    for (const std::size_t j : variables) {
      const Kind kind = claim.variables[j].kind;
      const EntryLanes other = executor.evaluate_values(claim.variables[j].node);
      if (other.size() != entries.size()) continue;
      if (variable.kind == Kind::dist && kind == Kind::reward &&
          get_dispersion(entries, other, lane) < degeneracy_tolerance)
        return 0;
      if (j < i && kind == variable.kind && kind != Kind::reward &&
          get_distance(entries, other, lane) < degeneracy_tolerance)
        return 0;
    }
    for (const batch::Lanes& entry : entries) {
      const double value = entry.value[lane];
      const bool is_zero = !(std::abs(value) >= degeneracy_tolerance);
      hash = hash * 1'000'003 + std::hash<double>()(is_zero ? 0 : round_to_digits(value, 3));
    }
  }
  return hash | 1;
}

}  // namespace trilemma::search
