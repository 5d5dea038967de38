#include "core/exact/distribution.hpp"
#include "core/exact/germ.hpp"
#include "core/exact/interpreter.hpp"
#include "core/exact/limit_index.hpp"

namespace trilemma {
namespace {

/// True if `formula` is true or false; otherwise the definedness (undefined or unknown) of a set or
/// number that depends on it.
Truth get_decidedness(Truth formula) {
  if (formula.is_true() || formula.is_false()) return Truth::from_bool(true);
  return formula.is_undefined() ? formula : Truth::make_unknown();
}

/// Combines the definedness of two operands that must both be defined.
Truth conjoin_definedness(Truth a, Truth b) {
  if (a.is_undefined() || b.is_undefined()) return Truth::make_undefined();
  return a.is_true() && b.is_true() ? a : Truth::make_unknown();
}

Truth get_definedness(const Real& x) {
  if (x.has_value()) return Truth::from_bool(true);
  return propagate_missing_value(x)->is_undefined() ? Truth::make_undefined()
                                                    : Truth::make_unknown();
}

/// Makes state `x` a member of `result` if `condition` is true.
void set_membership(StateSet& result, std::size_t x, Truth condition) {
  result.members[x] = condition.is_true();
  result.definedness = conjoin_definedness(result.definedness, get_decidedness(condition));
}

}  // namespace

StateSet Interpreter::compute_argmax(const Node& node) {
  StateSet result = evaluate_set(node.args[1]);
  if (!result.definedness.is_true()) return result;
  const Function& f = evaluate_function(node.args[0]);
  std::optional<Real> maximum_value;
  for (std::size_t x = 0; x < get_domain_size(node); ++x) {
    if (result.members[x]) maximum_value = max(maximum_value.value_or(f[x]), f[x]);
  }
  result.definedness = maximum_value ? get_definedness(*maximum_value) : Truth::make_undefined();
  for (std::size_t x = 0; x < get_domain_size(node) && result.definedness.is_true(); ++x) {
    if (!result.members[x]) continue;
    const Truth is_maximal = less_equal(*maximum_value, f[x]);
    result.members[x] = is_maximal.is_true();
    result.definedness = get_decidedness(is_maximal);
  }
  return result;
}

StateSet Interpreter::compute_singleton(const Node& node) {
  StateSet result{std::vector<bool>(get_domain_size(node)),
                  get_definedness(evaluate_number(node.args[0]))};
  if (result.definedness.is_true())
    result.members.at(evaluate_number(node.args[0]).to_long().value()) = true;
  return result;
}

StateSet Interpreter::compute_support(const Node& node) {
  StateSet result{std::vector<bool>(get_domain_size(node))};
  for (std::size_t x = 0; x < get_domain_size(node); ++x)
    set_membership(result, x, less(0, evaluate_function(node.args[0])[x]));
  return result;
}

StateSet Interpreter::compute_filter(const Node& node) {
  const StateSet domain = evaluate_set(node.args[0]);
  if (!domain.definedness.is_true()) return evaluate_set(node.args[0]);
  StateSet result{std::vector<bool>(get_domain_size(node))};
  for (std::size_t x = 0; x < get_domain_size(node); ++x) {
    if (!domain.members[x]) continue;
    bind_slot(node.slot, Real(static_cast<long>(x)));
    set_membership(result, x, evaluate_formula(node.args[1]));
  }
  return result;
}

StateSet Interpreter::combine_sets(const Node& node, bool (*is_member)(bool, bool)) {
  const StateSet& a = evaluate_set(node.args[0]);
  const StateSet& b = evaluate_set(node.args[1]);
  StateSet result{std::vector<bool>(get_domain_size(node)),
                  conjoin_definedness(a.definedness, b.definedness)};
  for (std::size_t x = 0; x < get_domain_size(node); ++x)
    result.members[x] = is_member(a.members[x], b.members[x]);
  return result;
}

Truth Interpreter::compare_sets(const Node& node) {
  const StateSet& a = evaluate_set(node.args[0]);
  const StateSet& b = evaluate_set(node.args[1]);
  const Truth operands = conjoin_definedness(a.definedness, b.definedness);
  return operands.is_true() ? Truth::from_bool(a.members == b.members) : operands;
}

Truth Interpreter::compute_comparison(const Node& node,
                                      Truth (*relation)(const Real&, const Real&)) {
  Truth result = Truth::from_bool(true);
  for (std::size_t x = 0; x < get_entry_count(node.args[0]); ++x) {
    const Real a = evaluate_entry(node.args[0], x).with_precision(settings_.bits);
    const Real& b = evaluate_entry(node.args[1], x);
    result = conjoin_unordered(result, relation(a, b));
  }
  return result;
}

Truth Interpreter::quantify_states(const Node& node, bool universal) {
  const StateSet domain = evaluate_set(node.args[0]);
  if (!domain.definedness.is_true()) return domain.definedness;
  Truth result = Truth::from_bool(universal);
  for (std::size_t x = 0;
       x < get_domain_size(node) && !(universal ? result.is_false() : result.is_true()); ++x) {
    if (!domain.members[x]) continue;
    bind_slot(node.slot, Real(static_cast<long>(x)));
    const Truth current_result = evaluate_formula(node.args[1]);
    result = universal ? conjoin_unordered(result, current_result)
                       : disjoin_unordered(result, current_result);
  }
  return result;
}

Truth Interpreter::quantify_integers(const Node& node, bool universal, long first, long last) {
  Truth result = Truth::from_bool(universal);
  for (long t = first; t <= last && !(universal ? result.is_false() : result.is_true()); ++t) {
    budget_.charge_steps(settings_.bits.get_multiplication_steps());
    bind_slot(node.slot, Real(t).with_precision(settings_.bits));
    const Truth current_result = evaluate_formula(node.args.back());
    result = universal ? conjoin_unordered(result, current_result)
                       : disjoin_unordered(result, current_result);
    if (t == last) break;
  }
  return result;
}

Truth Interpreter::quantify_range(const Node& node, bool universal) {
  const Real first = ceil(evaluate_number(node.args[0]));
  const Real last = floor(evaluate_number(node.args[1]));
  const Truth bounds_defined = conjoin_definedness(get_definedness(first), get_definedness(last));
  if (!bounds_defined.is_true()) return bounds_defined;
  if (!first.to_long() || !last.to_long()) return Truth::make_unknown();
  return quantify_integers(node, universal, *first.to_long(), *last.to_long());
}

Truth Interpreter::quantify_rounds(NodeId id) {
  const Node& node = graph_[id];
  if (!graph_[node.args[0]].depends_on(node.slot)) return evaluate_formula(node.args[0]);
  // Rounds are evaluated in order, like the operands of an `and`: the first that is not true
  // decides.
  Truth result = Truth::from_bool(true);
  for (long t = 0; t <= settings_.horizon; ++t) {
    result = conjoin_ordered(result, quantify_integers(node, /*universal=*/true, t, t));
    if (!result.may_be_true) return result;
  }
  // The values of a germ hold from some index on, and that index may grow with the round.
  if (reads_value_with(*this, node, depends_on_index))
    return conjoin_ordered(result, Truth::make_unknown());
  Truth late_rounds_result = result.is_true() ? verify_from_round(*this, id, settings_.horizon + 1)
                                              : Truth::make_unknown();
  // With an unknown constant no one round need fail. Otherwise a longer horizon finds the round.
  if (reads_value_with(*this, node, is_germ) && !evaluate_eventually(*this, node).may_be_true)
    late_rounds_result.may_be_true = false;
  late_rounds_result.unrefuted = late_rounds_result.may_be_true;
  return conjoin_ordered(result, late_rounds_result);
}

Truth Interpreter::compute_decays(const Node& node) {
  const StateSet& domain = evaluate_set(node.args[1]);
  const LoopAsymptotics* fact = find_loop_fact(node.args[0]);
  if (!domain.definedness.is_true()) return domain.definedness;
  if (fact == nullptr) return Truth::make_unknown();
  Truth result = Truth::from_bool(true);
  for (std::size_t x = 0; x < get_domain_size(node); ++x) {
    if (domain.members[x]) result = conjoin_unordered(result, fact->asymptotics[x].decays);
  }
  return result;
}

Truth Interpreter::compute_membership(const Node& node) {
  const Real& state = evaluate_number(node.args[0]);
  const StateSet& domain = evaluate_set(node.args[1]);
  const Truth operands = conjoin_definedness(get_definedness(state), domain.definedness);
  return operands.is_true() ? Truth::from_bool(domain.members.at(state.to_long().value()))
                            : operands;
}

Truth Interpreter::compute_conjunction(const Node& node) {
  const Truth first = evaluate_formula(node.args[0]);
  return first.may_be_true ? conjoin_ordered(first, evaluate_formula(node.args[1])) : first;
}

Truth Interpreter::compute_disjunction(const Node& node) {
  const Truth first = evaluate_formula(node.args[0]);
  return first.may_be_false ? disjoin_ordered(first, evaluate_formula(node.args[1])) : first;
}

}  // namespace trilemma
