// The terms of limit(q), lim(...) and `eventually`.

#include <algorithm>

#include "certificates/rules/general/axioms.hpp"
#include "certificates/rules/general/elaborator.hpp"
#include "certificates/rules/general/elaborator_helpers.hpp"
#include "certificates/rules/general/product_space.hpp"

namespace trilemma::general {
namespace {

bool is_natural_literal(const Node& node) {
  return node.op == Op::literal && node.text.find_first_not_of("0123456789") == std::string::npos;
}

/// Whether `node` is the variable in `slot`, or that plus a natural literal.
bool is_shifted_index(const Graph& graph, const Node& node, Slot slot) {
  const bool is_shifted = node.op == Op::add && is_natural_literal(graph[node.args[1]]);
  const Node& index = is_shifted ? graph[node.args[0]] : node;
  return index.op == Op::variable && index.slot == slot;
}

/// Whether the operation of `node` has an open domain and is continuous there, in the arguments
/// that depend on `slot`.
bool is_continuous_operation(const Graph& graph, const Node& node, Slot slot) {
  if (node.op == Op::power) return is_natural_literal(graph[node.args[1]]);
  if (node.op == Op::weight || node.op == Op::curate) return !graph[node.args[2]].depends_on(slot);
  return is_one_of(node.op,
                   {Op::negate, Op::add, Op::subtract, Op::multiply, Op::divide, Op::exp, Op::log,
                    Op::abs, Op::min, Op::max, Op::choose, Op::constant, Op::tabulate, Op::at,
                    Op::sum_over, Op::min_over, Op::max_over, Op::expectation});
}

}  // namespace

Elaborated Elaborator::compute_loop_limit(const Node& node) {
  const auto [loop, defined] = elaborate_node(node.args[0]);
  const Polynomial mass = make_entry(make_expr(Form::limit, {loop}), get_state());
  return {scale_entries(make_number(mass), get_multiplicity(claim_, 0)),
          conjoin({defined, make_expr(Form::converges, {loop})})};
}

Elaborated Elaborator::compute_continuous_limit(const Node& node) {
  require_goal("a limit of an expression");
  const Graph& graph = claim_.graph;
  const auto require_continuity = [](bool condition) {
    if (!condition)
      throw UnsupportedClaim("a limit is not of a continuous function of the rounds of loops");
  };
  const auto is_index = [&](NodeId id) { return is_shifted_index(graph, graph[id], node.slot); };
  require_continuity(!is_index(node.args[0]));
  std::vector<NodeId> varying_integrands;
  for (const NodeId id : list_dependent_nodes(node.args[0], node.slot)) {
    const Node& part = graph[id];
    if (is_index(id)) continue;
    if (part.op == Op::round) {
      require_continuity(is_index(part.args[1]) && !graph[part.args[0]].depends_on(node.slot));
      continue;
    }
    require_continuity(is_continuous_operation(graph, part, node.slot) &&
                       std::ranges::none_of(part.args, is_index));
    if (part.op == Op::expectation && graph[part.args[0]].depends_on(node.slot))
      varying_integrands.push_back(part.args[1]);
  }
  limit_slots_.push_back(node.slot);
  const Elaborated result = elaborate_node(node.args[0]);
  // A mass that tends to 0 does not remove its state from the expectation in any round.
  for (const NodeId id : varying_integrands) {
    for (const Ref part : split_formula(elaborate_node(id).defined, Form::conjunction))
      require_continuity(!part->depends_on(get_state()));
  }
  return result;
}

Elaborated Elaborator::compute_eventually(const Node& node) {
  require_goal("'eventually'");
  const Ref index = bind_slot(node.slot, Sort::integer, Sign::nonnegative);
  const auto [body, body_defined] = elaborate_node(node.args[0]);
  return {make_eventually(index, body), make_eventually(index, body_defined)};
}

}  // namespace trilemma::general
