// The terms of loops, of sequences, and of sums and products with a binder.

#include <algorithm>

#include "certificates/rules/general/elaborator.hpp"
#include "certificates/rules/general/elaborator_helpers.hpp"
#include "certificates/rules/general/product_space.hpp"
#include "certificates/terms/term_store.hpp"
#include "core/language/system.hpp"

namespace trilemma::general {
namespace {

Polynomial combine_fold_terms(Op op, const Polynomial& total, const Polynomial& term) {
  if (op == Op::add) return total + term;
  if (op == Op::multiply) return total * term;
  return op == Op::max ? make_max(total, term) : -make_max(-total, -term);
}

/// That no round of `loop` takes the default value.
Ref require_distribution_rounds(Ref loop) {
  const Temporary masses(Sort::distribution, loop->sign);
  const Temporary round(Sort::integer, Sign::nonnegative);
  const Ref next = apply_step(loop, to_value(masses), Polynomial::from_atom(round));
  return conjoin({make_distribution_condition(loop->args[0]),
                  require_for_all(make_distribution_condition(next), {round, masses})});
}

}  // namespace

std::vector<NodeId> Elaborator::list_dependent_nodes(NodeId root, Slot slot) const {
  TermStore::get_current().charge_steps(10 * claim_.graph.nodes.size());
  const std::vector<bool> is_reachable = find_reachable_nodes(claim_.graph, {root});
  std::vector<NodeId> nodes;
  for (NodeId id = 0; id <= root; ++id) {
    if (is_reachable[id] && claim_.graph[id].depends_on(slot)) nodes.push_back(id);
  }
  return nodes;
}

Elaborated Elaborator::compute_loop(const Node& node, Slot slot) {
  const Polynomial multiplicity = get_multiplicity(claim_, claim_.graph[node.args[0]].domain);
  const Ref masses = bind_slot(slot, Sort::distribution);
  bound_values_[slot] = scale_entries(bound_values_[slot], multiplicity);
  const Ref round = bind_slot(slot + 1, Sort::integer, Sign::nonnegative);
  const Elaborated start = elaborate_value(node.args[0]);
  const Elaborated step = elaborate_value(node.args[1]);
  const Polynomial share = divide(1, multiplicity);
  const Ref loop = make_expr(
      Form::loop, {scale_entries(start.item, share),
                   bind_variable(masses, bind_variable(round, scale_entries(step.item, share)))});
  // Every round is a distribution with the sign of the loop.
  const Temporary reachable(Sort::distribution, loop->sign);
  const Ref step_defined = substitute(step.defined, masses, to_value(reachable));
  return {loop, keep_in_goal(
                    conjoin({start.defined, require_for_all(step_defined, {round, reachable})}))};
}

Elaborated Elaborator::compute_component(const Node& node) {
  const SystemView system(claim_.graph, node.args[0]);
  if (system.get_size() != 1 || system.has_sample(0))
    throw UnsupportedClaim("the general rules do not cover coupled sequences or this random loop");
  const Slot slot = system.get_value_slot(0);
  const auto is_entrywise = [&](NodeId id) {
    return claim_.graph[id].op == Op::variable || is_pointwise(claim_.graph[id].op);
  };
  if (claim_.graph[system.get_start(0)].type == Type::function &&
      !std::ranges::all_of(list_dependent_nodes(system.get_step(0), slot), is_entrywise)) {
    require_goal("a sequence whose step is not pointwise");
    const auto [loop, defined] =
        compute_loop(claim_.graph[claim_.graph[node.args[0]].args[0]], slot);
    return {loop, conjoin({defined, require_distribution_rounds(loop)})};
  }
  // A function has one sequence of numbers at each state.
  const Ref previous = bind_slot(slot, Sort::real);
  const Ref round = bind_slot(system.get_round_slot(), Sort::integer, Sign::nonnegative);
  const Elaborated start = elaborate_node(system.get_start(0));
  const Elaborated next = elaborate_node(system.get_step(0));
  const Ref step = bind_variable(previous, bind_variable(round, next.item));
  const Ref reached = make_number(make_recurrence(start.item, step, Polynomial::from_atom(round)));
  const Ref step_defined = require_for_all(substitute(next.defined, previous, reached), {round});
  return {make_expr(Form::recurrence, {start.item, step, make_number(0)}),
          keep_in_goal(require_everywhere(conjoin({start.defined, step_defined})))};
}

Elaborated Elaborator::compute_round(const Node& node) {
  const Node& source = claim_.graph[node.args[0]];
  if (source.op == Op::component) {
    // compute_mean binds the sample space to the value in the only round that its body reads.
    const auto space = SystemView(claim_.graph, source.args[0]).find_sample_space();
    if (space) return compute_variable({.op = Op::variable, .type = node.type, .slot = *space});
  }
  if (std::ranges::any_of(limit_slots_, [&](Slot slot) { return node.depends_on(slot); }))
    return compute_loop_limit(node);
  const auto [index, index_defined] = elaborate_node(node.args[1]);
  require_integer(index->value, "a round");
  const auto [sequence, sequence_defined] = elaborate_node(node.args[0]);
  const Ref value =
      sequence->form == Form::loop
          ? scale_entries(apply_lambda(make_round(sequence, index->value), get_state()),
                          get_multiplicity(claim_, source.domain))
          : make_number(make_recurrence(sequence->args[0], sequence->args[1], index->value));
  return {value, conjoin({sequence_defined, index_defined, make_at_least(index->value)})};
}

Elaborated Elaborator::compute_set_fold(const Node& node) {
  const Op op = get_fold_operation(node);
  if (op == Op::multiply)
    throw UnsupportedClaim("the general rules do not cover a product over a set");
  const Ref element = bind_slot(node.slot, Sort::state);
  const auto [set, set_defined] = elaborate_node(node.args[0]);
  const auto [body, body_defined] = elaborate_node(node.args[1]);
  const Ref is_member = move_to_state(set, element);
  const Ref defined = conjoin({set_defined, require_everywhere(body_defined, is_member, element)});
  const auto bind_element = [&](const Polynomial& term) {
    return bind_variable(element, make_number(term));
  };
  if (op == Op::add) {
    return {make_number(sum_over_domain(bind_element(make_indicator(is_member) * body->value),
                                        node.args[0])),
            defined};
  }
  const Ref members = bind_variable(element, is_member);
  const Ref best =
      make_expr(Form::choice, {bind_element(op == Op::min ? -body->value : body->value), members});
  return {substitute(body, element, best), conjoin({defined, make_quantifier(Form::any, members)})};
}

Elaborated Elaborator::compute_range_fold(const Node& node) {
  const auto [lower, lower_defined] = elaborate_node(node.args[0]);
  const auto [upper, upper_defined] = elaborate_node(node.args[1]);
  const Polynomial first = make_ceil(lower->value);
  const Polynomial count = 1 - make_ceil(-upper->value) - first;
  const Ref offset = bind_slot(node.slot, Sort::integer, Sign::nonnegative);
  bound_values_[node.slot] = make_number(first + Polynomial::from_atom(offset));
  // Copies of this fold share its slot and its body, but not its lower end.
  for (const NodeId id : list_dependent_nodes(node.args[2], node.slot)) results_[id].reset();
  const Elaborated body = elaborate_node(node.args[2]);
  const Op op = get_fold_operation(node);
  const bool is_extremum = op == Op::min || op == Op::max;
  const Ref start = is_extremum ? substitute(body.item, offset, make_number(0))
                                : make_number(op == Op::add ? 0 : 1);
  const Ref step = make_lambda(
      [&](Ref total) {
        return bind_variable(offset,
                             make_number(combine_fold_terms(op, total->value, body.item->value)));
      },
      Sort::real);
  const Ref is_in_range = make_greater(count, Polynomial::from_atom(offset));
  return {make_number(make_recurrence(start, step, count)),
          conjoin({lower_defined, upper_defined, is_extremum ? make_greater(count) : make_true(),
                   require_everywhere(body.defined, is_in_range, offset)})};
}

}  // namespace trilemma::general
