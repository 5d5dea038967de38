#include "properties/sampling/space.hpp"

#include <algorithm>

#include "core/exact/interpreter.hpp"

namespace trilemma::search {

bool is_open(const std::vector<Bound>& bounds) {
  return std::any_of(bounds.begin(), bounds.end(), [](const Bound& bound) { return bound.open; });
}

Claim remove_hints(Claim claim) {
  for (Variable& variable : claim.variables) variable.hint.reset();
  return claim;
}

Space::Space(const Claim& claim)
    : claim_(claim), dependencies_(claim.variables.size()), states_(claim.states) {
  const auto& variables = claim.variables;
  first_existential_ =
      static_cast<std::size_t>(std::find_if(variables.begin(), variables.end(),
                                            [](const Variable& v) { return v.existential; }) -
                               variables.begin());
  for (std::size_t i = 0; i < variables.size(); ++i) {
    Axis& axis = axes_.emplace_back(Axis{variables[i].kind});
    if (axis.kind == Kind::pool) axis.kind_minimum = variables[i].large ? min_large_pool_size : 2;
    axis.definition = variables[i].pinned;
    axis.domain = claim.graph[variables[i].node].domain;
    axis.is_family = claim.graph[variables[i].node].type == Type::family;
    for (std::size_t j = 0; axis.definition && j < variables.size(); ++j) {
      if (claim.graph[*axis.definition].depends_on(variables[j].slot))
        dependencies_[i].push_back(j);
    }
  }
  for (const bool ranges : {true, false}) {
    for (std::size_t i = 0; i < claim.hypotheses.size(); ++i) {
      if (!ranges) current_assumption_ = i;
      if (claim.hypotheses[i].range_variable_index.has_value() == ranges)
        read_hypothesis(claim.hypotheses[i].formula);
    }
  }
  for (std::size_t i = 0; i < variables.size(); ++i) {
    if (variables[i].hint && try_add_dependency(i, *variables[i].hint))
      axes_[i].definition = variables[i].hint;
  }
  compute_constant_bounds();
  find_sample_sizes();
  compute_order();
  classify_existentials();
}

const Statement& Space::get_attributed_hypothesis(std::size_t hypothesis) const {
  const auto variable = claim_.hypotheses[hypothesis].range_variable_index;
  return claim_
      .hypotheses[variable ? axes_[*variable].narrowed_by.value_or(hypothesis) : hypothesis];
}

std::optional<std::size_t> Space::find_free_variable(NodeId node) const {
  for (std::size_t i = 0; i < axes_.size(); ++i) {
    if (claim_.variables[i].node == node && !axes_[i].definition) return i;
  }
  return std::nullopt;
}

/// v in `c <= v`, and also in `c <= min(v)`.
std::optional<std::size_t> Space::find_bounded_variable(NodeId node, Op extremum) const {
  const Node& term = claim_.graph[node];
  const bool is_over_all_states =
      term.op == extremum && claim_.graph[term.args[1]].op == Op::all_states;
  return find_free_variable(is_over_all_states ? term.args[0] : node);
}

bool Space::has_dependency_path(std::size_t from, std::size_t to) const {
  std::vector<bool> visited(axes_.size());
  std::vector<std::size_t> pending{from};
  while (!pending.empty() && !visited[to]) {
    const std::size_t next = pending.back();
    pending.pop_back();
    if (!visited[next])
      pending.insert(pending.end(), dependencies_[next].begin(), dependencies_[next].end());
    visited[next] = true;
  }
  return visited[to];
}

/// Records that `variable` depends on `node`, unless that would create a cycle or a dependency on a
/// later variable at or after the first `exists` variable.
bool Space::try_add_dependency(std::size_t variable, NodeId node) {
  std::vector<std::size_t> dependencies;
  for (std::size_t j = 0; j < axes_.size(); ++j) {
    if (!claim_.graph[node].depends_on(claim_.variables[j].slot)) continue;
    if (has_dependency_path(j, variable) || (j > variable && j >= first_existential_)) return false;
    dependencies.push_back(j);
  }
  dependencies_[variable].insert(dependencies_[variable].end(), dependencies.begin(),
                                 dependencies.end());
  return true;
}

void Space::read_hypothesis(NodeId formula) {
  const Node& node = claim_.graph[formula];
  if (const auto call = claim_.prelude_calls.find(formula); call != claim_.prelude_calls.end()) {
    read_regime(call->second);
  } else if (node.op == Op::conjunction) {
    for (const NodeId operand : node.args) read_hypothesis(operand);
  } else if (node.op == Op::equal) {
    read_equation(std::max(node.args[0], node.args[1]), std::min(node.args[0], node.args[1]));
    read_equation(std::min(node.args[0], node.args[1]), std::max(node.args[0], node.args[1]));
  } else if (is_comparison(node.op)) {
    read_inequality(node.args[0], node.args[1], node.op == Op::less);
  }
}

void Space::read_regime(const PreludeCall& call) {
  const auto* matching_regime = std::ranges::find_if(
      all_regimes, [&](Regime regime) { return name_of(regime) == call.name; });
  if (matching_regime == all_regimes.end() || claim_.graph[call.args[0]].domain != 0) return;
  const Regime regime = *matching_regime;
  if (regime == Regime::partial && states_.min_count < 3 && states_.contains_count(3))
    states_.min_count = 3;
  const auto a = find_free_variable(call.args[0]);
  const auto b = find_free_variable(call.args[1]);
  if (a && b && a != b) axes_[std::max(*a, *b)].regime = {std::min(*a, *b), regime};
}

void Space::read_equation(NodeId left, NodeId right) {
  const Graph& graph = claim_.graph;
  if (const auto variable = find_free_variable(left);
      variable && try_add_dependency(*variable, right)) {
    axes_[*variable].definition = right;
    axes_[*variable].narrowed_by = current_assumption_;
  } else if (graph[left].op == Op::support && graph[right].op == Op::all_states) {
    if (const auto dist = find_free_variable(graph[left].args[0])) axes_[*dist].full_support = true;
  } else if (const auto call = claim_.prelude_calls.find(left);
             call != claim_.prelude_calls.end() && call->second.name == "size") {
    const Node& set = graph[call->second.args[0]];
    if (set.op != Op::argmax || set.domain != 0 || graph[set.args[1]].op != Op::all_states) return;
    const auto reward = find_free_variable(set.args[0]);
    const auto count = evaluate_constant(right);
    if (!reward || !count || *count < 1 ||
        !states_.contains_count(
            std::max(states_.min_count, static_cast<int>(std::min(*count, 1e4)))))
      return;
    axes_[*reward].maximiser_count = static_cast<int>(std::min(*count, 1e4));
    states_.min_count = std::max(states_.min_count, *axes_[*reward].maximiser_count);
  }
}

void Space::read_inequality(NodeId lesser, NodeId greater, bool open) {
  const auto try_add_bound = [&](std::optional<std::size_t> variable, NodeId end, bool is_lower) {
    if (claim_.graph[end].op == Op::constant) end = claim_.graph[end].args[0];
    if (!variable || claim_.graph[end].type != Type::number || claim_.graph[end].op == Op::infinity)
      return false;
    Axis& axis = axes_[*variable];
    if (axis.kind == Kind::dist && (!is_lower || evaluate_constant(end) <= 0.0)) {
      axis.full_support = axis.full_support || (is_lower && open);
      if (!is_lower || evaluate_constant(end)) return false;
    }
    if (!try_add_dependency(*variable, end)) return false;
    (is_lower ? axis.lower : axis.upper).push_back({end, open});
    axis.full_support = axis.full_support || open;
    axis.narrowed_by = current_assumption_;
    return true;
  };
  // If both sides are variables, the bound applies to the later one.
  const auto lower_bounded_variable = find_bounded_variable(greater, Op::min_over);
  const auto upper_bounded_variable = find_bounded_variable(lesser, Op::max_over);
  if (lower_bounded_variable > upper_bounded_variable) {
    if (!try_add_bound(lower_bounded_variable, lesser, true))
      try_add_bound(upper_bounded_variable, greater, false);
  } else if (!try_add_bound(upper_bounded_variable, greater, false)) {
    try_add_bound(lower_bounded_variable, lesser, true);
  }
}

std::optional<double> Space::evaluate_constant(NodeId node) const {
  const Graph& graph = claim_.graph;
  if (!graph[node].free_slots.empty()) return std::nullopt;
  const std::vector<bool> is_reachable = find_reachable_nodes(graph, {node});
  for (std::size_t id = 0; id < is_reachable.size(); ++id) {
    if (is_reachable[id] && graph.nodes[id].type != Type::number) return std::nullopt;
  }
  try {
    Budget budget(10'000'000);
    const double value = Interpreter(graph, {}, budget).evaluate_number(node).to_double();
    return std::isfinite(value) ? std::optional(value) : std::nullopt;
  } catch (const OutOfBudget&) {
    return std::nullopt;
  }
}

void Space::compute_constant_bounds() {
  for (Axis& axis : axes_) {
    axis.min_value = axis.kind_minimum;
    for (const Bound& bound : axis.lower) {
      const auto value = evaluate_constant(bound.value);
      axis.min_value = std::max(axis.min_value, value.value_or(-HUGE_VAL));
      axis.has_variable_bound = axis.has_variable_bound || !value;
    }
    for (const Bound& bound : axis.upper) {
      const auto value = evaluate_constant(bound.value);
      axis.max_value = std::min(axis.max_value, value.value_or(HUGE_VAL));
      axis.has_variable_bound = axis.has_variable_bound || !value;
    }
  }
}

void Space::find_sample_sizes() {
  for (const Node& node : claim_.graph.nodes) {
    if (node.op != Op::random_recurrence) continue;
    has_samples_ = true;
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      if (axes_[i].is_integer() && claim_.depends_on(node.args[3], claim_.variables[i]))
        axes_[i].is_sample_size = true;
    }
  }
}

void Space::compute_order() {
  std::vector<bool> is_ordered(axes_.size());
  while (order_.size() < axes_.size()) {
    for (std::size_t i = 0; i < axes_.size(); ++i) {
      if (is_ordered[i] || !std::all_of(dependencies_[i].begin(), dependencies_[i].end(),
                                        [&](std::size_t j) { return is_ordered[j]; }))
        continue;
      is_ordered[i] = true;
      order_.push_back(i);
    }
  }
}

void Space::classify_existentials() {
  for (std::size_t i = first_existential_; i < axes_.size(); ++i) {
    if (axes_[i].definition) continue;
    has_quantifier_alternation_ = has_quantifier_alternation_ ||
                                  (has_unhinted_existential_ && !claim_.variables[i].existential);
    has_unhinted_existential_ = has_unhinted_existential_ || claim_.variables[i].existential;
  }
  // A hypothesis belongs to the last variable that it uses.
  for (const Statement& hypothesis : claim_.hypotheses) {
    bool is_constraining = false;
    for (std::size_t i = first_existential_; i < axes_.size(); ++i) {
      const Variable& variable = claim_.variables[i];
      if (!variable.pinned && claim_.depends_on(hypothesis.formula, variable))
        is_constraining = variable.existential;
    }
    constrains_existential_.push_back(is_constraining);
  }
}

}  // namespace trilemma::search
