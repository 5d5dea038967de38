#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/search.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// Each round variable adds two rounds to a context, which starts with round 0.
bool has_nested_inductions(const Context& context) { return context.get_rounds().size() > 5; }

/// The variables on which induction may prove `goal`. The last is preferred: an integer that is a
/// summand of the index of a sequence, if there is one.
std::vector<Ref> list_induction_variables(Ref goal) {
  std::vector<Ref> variables = list_round_variables(goal);
  for (const Ref term : get_summary(goal).recurrences) {
    for (const Ref atom : list_atoms(term->get_operand(2), Form::variable)) {
      if (atom->sort != Sort::real && collect_powers(term->get_operand(2), atom)[1] == 1)
        variables.push_back(atom);
    }
  }
  return variables;
}

/// The greatest lower bound on `round`, from its range or a fact, at which the index of a sequence
/// in `goal` is constant. Empty if there is none, or if it is 0.
std::optional<Polynomial> find_first_round(const Context& context, Ref goal, Ref round) {
  std::vector<Polynomial> bounds;
  if (round->sign == Sign::positive) bounds.emplace_back(1);
  for (const Proof fact : context.get_inequalities()) {
    const Polynomial bound = to_term(round) - fact->conclusion->get_operand();
    if (is_integer(bound) && !make_number(bound)->depends_on(round)) bounds.push_back(bound);
  }
  std::optional<Polynomial> first;
  for (const Ref term : get_summary(goal).recurrences) {
    for (const Polynomial& bound :
         term->args[2]->depends_on(round) ? bounds : std::vector<Polynomial>()) {
      const bool is_base_case =
          substitute(term->args[2], round, make_number(bound))->value.get_constant().has_value();
      if (is_base_case && !bound.is_zero() &&
          (!first || (bound - *first).get_sign() == Sign::positive))
        first = bound;
    }
  }
  return first;
}

/// Constants C and rho from the facts of the form A rho^t >= k mass(t).
std::vector<std::pair<Ref, Ref>> propose_geometric_bounds(const Context& context, Ref loop,
                                                          Ref set) {
  std::vector<std::pair<Ref, Ref>> bounds;
  const Temporary round(Sort::integer, Sign::nonnegative);
  const Polynomial mass = make_sum_over(make_round(loop, to_term(round)), set);
  for (const Proof fact : context.get_round_facts()) {
    const Ref instance = apply_lambda(fact->conclusion->args[0], to_value(round));
    if (!is_inequality(instance)) continue;
    for (const Ref power : list_atoms(instance->get_operand(), Form::power)) {
      Powers powers = collect_powers(instance->get_operand(), power);
      const auto scale = divide_exactly(-powers[0], mass);
      const Ref constant = make_number(scale ? divide(powers[1], *scale) : 1);
      if (power->get_operand(1) == to_term(round) && !power->args[0]->depends_on(round))
        append_unique(bounds,
                      {constant->depends_on(round) ? make_number(1) : constant, power->args[0]});
    }
  }
  return bounds;
}

}  // namespace

Ref find_growth_factor(Ref loop) {
  const Ref masses = loop->args[1]->args[0];
  const Ref sequence = loop->args[1]->get_body();
  const Ref function = sequence->get_body();
  const Factor mass{make_expr(Form::apply, {masses, function->args[0]}), 1};
  const Polynomial& body = function->get_operand(1);
  if (function->depends_on(sequence->args[0]) || !contains(body.find_content(), mass))
    return nullptr;
  return bind_variable(masses,
                       bind_variable(function->args[0], make_number(body.shift_exponents({mass}))));
}

Proof Search::prove_all_rounds(Context& context, Ref predicate, Slack slack) {
  const Clauses& clauses = get_clauses("induction", {predicate});
  Context& inner = context.introduce_variable(Sort::integer, Sign::nonnegative);
  const Polynomial fresh = to_term(inner.get_entry());
  const Ref hypothesis = apply_lambda(predicate, make_number(fresh));
  if (clauses.empty() || !inner.get_samples().check_formula(hypothesis)) return nullptr;
  const Proof start = prove(context, apply_lambda(predicate, make_number(0)), slack);
  if (start == nullptr) return nullptr;
  Context& assumed = inner.assume_formula(hypothesis, true);
  const Proof next =
      discharge(hypothesis, prove(assumed, apply_lambda(predicate, make_number(fresh + 1)), slack));
  const Ref step = make_lambda(
      [&](Ref n) {
        return make_implication(apply_lambda(predicate, n),
                                apply_lambda(predicate, make_number(n->value + 1)));
      },
      Sort::integer, Sign::nonnegative);
  const Proof all_steps = generalize(step, inner.get_entry(), next);
  return try_infer("induction", {predicate}, {start, all_steps}, clauses[0].conclusion);
}

Proof Search::prove_by_shifted_induction(Context& context, Ref goal, Ref round,
                                         const Polynomial& first, Slack slack) {
  const Ref predicate = bind_variable(round, goal);
  Context& inner = context.introduce_variable(Sort::integer, Sign::nonnegative);
  const Ref offset = inner.get_entry();
  const Ref shifted_round = make_number(to_term(offset) + first);
  const Ref shifted = bind_variable(offset, apply_lambda(predicate, shifted_round));
  const Proof theorem = prove_all_rounds(context, shifted, slack);
  if (theorem == nullptr || theorem->conclusion->form != Form::all) return nullptr;
  // The instance at round - first has unfolded sequences, so `equality` restores the goal's form.
  const Proof in_range = prove(inner, make_range_condition(round, shifted_round), slack);
  const Ref equation = make_equal(shifted_round->value, to_term(round));
  const Proof transfer =
      discharge(equation, try_infer("equality", {predicate, shifted_round, to_value(round)},
                                    {infer("assume", {}, {}, equation),
                                     instantiate_theorem(theorem, to_value(offset)), in_range},
                                    goal));
  const Ref implication = bind_variable(offset, make_implication(equation, goal));
  const Polynomial excess = to_term(round) - first;
  return try_infer(
      "instance", {implication, make_number(excess)},
      {generalize(implication, offset, transfer), prove(context, make_at_least(excess), slack)},
      goal);
}

Proof Search::prove_by_induction(Context& context, Ref goal, Ref round, Slack slack) {
  // A sequence unfolds only at an index that is a successor by its form.
  if (const std::optional<Polynomial> first = find_first_round(context, goal, round)) {
    if (const Proof proof = prove_by_shifted_induction(context, goal, round, *first, slack))
      return proof;
  }
  if (!is_round_variable(round)) return nullptr;
  // A goal that is false in some rounds is proved under the bounds that the context puts on them.
  Proofs reasons;
  std::vector<Ref> bounds;
  const Ref number = to_value(round);
  const auto make_predicate = [&] {
    const Ref guarded = make_implication(conjoin(bounds), goal);
    return make_lambda(
        [&](Ref n) {
          const Ref body = substitute(guarded, round, n);
          return round->sign == Sign::positive ? make_implication(make_greater(n->value), body)
                                               : body;
        },
        Sort::integer, Sign::nonnegative);
  };
  Ref predicate = make_predicate();
  if (!context.get_samples().check_formula(make_quantifier(Form::all, predicate))) {
    for (const Proof fact : context.get_inequalities()) {
      if (get_rank(fact->conclusion) > 0 || !fact->conclusion->depends_on(round)) continue;
      bounds.push_back(fact->conclusion);
      reasons.push_back(fact);
    }
    predicate = make_predicate();
  }
  reasons.push_back(prove_all_rounds(context, predicate, slack));
  return try_infer("instance", {predicate, number}, reasons, goal);
}

Proof Search::prove_invariant(Context& context, Ref goal, Slack slack) {
  const std::vector<Ref> rounds = list_induction_variables(goal);
  GoalState& state = get_state(context, goal);
  if (state.proof != nullptr) return state.proof;
  if (rounds.empty() || has_nested_inductions(context) || contains(active_invariants_, goal) ||
      state.failed_induction_slack >= slack)
    return nullptr;
  const ScopedValue active(active_invariants_, with_item(active_invariants_, goal));
  const Proof proof = prove_by_induction(context, goal, rounds.back(), slack);
  if (proof != nullptr) state.proof = proof;
  if (proof == nullptr && work_ < work_limit_) state.failed_induction_slack = slack;
  return proof;
}

void Search::propose_induction(Context& context, Ref goal, Options& options) {
  if (list_induction_variables(goal).empty() || has_nested_inductions(context)) return;
  options.emplace_back(
      [=, this, &context](Slack slack) { return prove_invariant(context, goal, slack); });
}

Proof Search::prove_decay(Context& context, Ref goal, Slack slack) {
  const Ref loop = goal->args[0];
  const Ref set = goal->args[1];
  if (const Ref factor = find_growth_factor(loop)) {
    Context& inner = context.include_states(get_summary(factor).states);
    if (const Proof proof = apply_axiom(inner, "decay", {loop, set, factor}, 0, goal, slack))
      return proof;
  }
  for (const auto& [constant, ratio] : propose_geometric_bounds(context, loop, set)) {
    if (const Proof proof =
            apply_axiom(context, "geometric", {loop, set, constant, ratio}, 0, goal, slack))
      return proof;
  }
  return nullptr;
}

Proof Search::prove_persistence(Context& context, Ref goal, Slack slack) {
  const Ref loop = negate(goal)->args[0];
  const Ref set = negate(goal)->args[1];
  const std::vector<Ref> variables = list_free_variables(loop);
  std::vector<Polynomial> shares{1};
  for (const Ref variable : variables) {
    if (variable->sort == Sort::real) shares.push_back(to_term(variable));
  }
  for (const Ref source : variables) {
    for (const Polynomial& share :
         source->sort == Sort::distribution ? shares : std::vector<Polynomial>()) {
      const Ref floor = make_number(share * make_sum_over(to_value(source), set));
      if (const Proof proof = apply_axiom(context, "persist", {loop, set, floor}, 0, goal, slack))
        return proof;
    }
  }
  return nullptr;
}

}  // namespace trilemma::general
