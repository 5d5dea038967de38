#include "properties/provers/general/derived_rules.hpp"

#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/sum_bodies.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {

Proof instantiate_theorem(Proof theorem, Ref value, const Proofs& in_range) {
  const Ref predicate = theorem->conclusion->args[0];
  Proofs children = in_range;
  children.push_back(theorem);
  return infer("instance", {predicate, value}, children, apply_lambda(predicate, value));
}

Proof derive_positive_entry(Ref body, const Proofs& positive_sum) {
  const Ref opposite = make_lambda([&](Ref z) { return -read_entry(body, z); });
  const Clauses& clauses = get_clauses("sum", {opposite});
  return clauses.empty() ? nullptr
                         : try_infer("sum", {opposite}, positive_sum, negate(clauses[0].premise));
}

namespace {

/// A function of `state` with the sum 0 that is `body` times a positive factor, or null. The normal
/// form of an inequality may have scaled its sides.
Ref find_balanced_multiple(const Polynomial& body, Ref state) {
  std::vector<std::vector<Factor>> divisors{{}};
  for (const Summand& summand : body) {
    std::vector<Factor> factors = summand.monomial->factors;
    std::erase_if(factors, [&](const Factor& factor) {
      return factor.atom->sign != Sign::positive || !factor.atom->depends_on(state) ||
             is_mass(factor.atom, state);
    });
    append_unique(divisors, factors);
  }
  for (const std::vector<Factor>& divisor : divisors) {
    const Ref function = bind_variable(state, make_number(body.shift_exponents(divisor)));
    if (make_sum(function).is_zero()) return function;
  }
  return nullptr;
}

/// A function with the sum 0 that has one strict sign somewhere also has the other. `formula` is a
/// conjunct of `fact`, with existential parts.
Proofs derive_sign_changes(Proof fact, Ref formula) {
  const std::vector<Ref> parts = split_formula(formula, Form::disjunction);
  Proofs changes;
  for (const Ref part : parts.size() <= 2 ? parts : std::vector<Ref>()) {
    if (part->form != Form::any) return {};
    const Ref state = part->args[0]->args[0];
    const Ref body = part->args[0]->get_body();
    if (state->sort != Sort::state || !is_strict(body)) return {};
    const Ref function = find_balanced_multiple(body->get_operand(), state);
    if (function == nullptr) return {};
    const Ref opposite = make_any([&](Ref z) { return make_greater(-read_entry(function, z)); });
    if (const Proof change = try_infer("sum", {function}, {fact}, opposite))
      changes.push_back(change);
  }
  return changes;
}

}  // namespace

Proofs derive_witnesses(Proof fact) {
  Proofs witnesses;
  for (const Ref part : split_formula(fact->conclusion, Form::conjunction)) {
    for (const Proof change : derive_sign_changes(fact, part)) witnesses.push_back(change);
    if (part->form != Form::positive) continue;
    const Polynomial& term = part->get_operand();
    const std::vector<Ref> sums = list_sums(term);
    if (sums.size() != 1) continue;
    const std::vector<Ref> units = collect_units(term);
    if (units.empty() && term.size() > 1) continue;
    const Ref body = make_lambda(
        [&](Ref z) { return open_sums(term, sums, units.empty() ? nullptr : units[0], z); });
    if (const Proof witness = derive_positive_entry(body, {fact})) witnesses.push_back(witness);
  }
  return witnesses;
}

Proof derive_nonnegative_entry(Ref function, Ref variable) {
  const Ref goal = make_any([&](Ref z) { return make_at_least(read_entry(function, z)); });
  if (goal->form != Form::any) return nullptr;
  const Ref opposite = make_lambda([&](Ref z) { return -read_entry(function, z); });
  const Ref is_nonpositive =
      make_lambda([&](Ref z) { return make_at_least(read_entry(opposite, z)); });
  const Proof entry = instantiate_theorem(infer("assume", {}, {}, negate(goal)), variable);
  const Ref is_negative_somewhere =
      make_any([&](Ref z) { return make_greater(read_entry(opposite, z)); });
  const Proofs premises{
      generalize(is_nonpositive, variable, entry),
      try_infer("instance", {goal->args[0], variable}, {entry}, is_negative_somewhere)};
  return restate(discharge(negate(goal), try_infer("sum", {opposite}, premises, make_false())),
                 goal);
}

Proofs describe_choice(Ref state) {
  const Clauses& clauses = get_clauses("choice", state->args);
  if (clauses.empty()) return {};
  Proofs facts{infer("choice", state->args, {}, clauses[1].conclusion)};
  const Ref membership = state->args[1]->get_body();
  // A distribution has a state of positive mass.
  for (const Ref number :
       {state->args[0]->get_body(), is_inequality(membership) ? membership->args[0] : nullptr}) {
    for (const Ref atom : number != nullptr ? list_atoms(number->value) : std::vector<Ref>()) {
      if (!is_mass(atom) || number->value.size() > 1 || has_bound_variable(atom->args[0])) continue;
      if (const Proof proof = derive_positive_entry(to_value(atom->args[0]), {}))
        facts.push_back(proof);
    }
  }
  return facts;
}

Ref abstract_atom(Ref inequality, Ref atom, bool is_deep, int unit) {
  return make_lambda(
      [&](Ref value) {
        if (is_deep) return replace_subexpr(inequality, atom, value);
        return make_sign(replace_atom(inequality->get_operand(), atom, value->value, unit),
                         is_strict(inequality));
      },
      Sort::real);
}

Proof derive_indicator_value(Ref atom, bool value, Proof condition) {
  return infer("indicator", atom->args, {condition}, make_equal(to_term(atom), value ? 1 : 0));
}

Proof exponentiate_fact(Proof fact) {
  const Polynomial& term = fact->conclusion->get_operand();
  const auto is_linear = [](const Summand& summand) {
    return summand.monomial->factors.size() <= 1;
  };
  if (term.size() > 3 || !std::ranges::all_of(term, is_linear) ||
      list_atoms(term, Form::log).empty())
    return nullptr;
  const Clauses& clauses = get_clauses("exp_order", fact->conclusion->args);
  if (clauses.empty()) return nullptr;
  const auto [premise, conclusion] = clauses[is_strict(fact->conclusion) ? 1 : 0];
  if (conclusion == fact->conclusion || !find_subexprs(conclusion, Form::log).empty())
    return nullptr;
  return try_infer("exp_order", fact->conclusion->args, {fact},
                   make_implication(premise, conclusion));
}

Proofs split_fact_on_indicator(Proof fact) {
  const std::vector<Ref> indicators = list_atoms(fact->conclusion->get_operand(), Form::indicator);
  if (indicators.empty()) return {};
  const Ref atom = indicators[0];
  const Ref predicate = abstract_atom(fact->conclusion, atom, false);
  Proofs cases;
  for (const bool value : {true, false}) {
    const Ref condition = value ? atom->args[0] : negate(atom->args[0]);
    const Ref constant = make_number(value ? 1 : 0);
    const Proof equation = derive_indicator_value(atom, value, infer("assume", {}, {}, condition));
    const Proof instance = try_infer("equality", {predicate, make_number(to_term(atom)), constant},
                                     {fact, equation}, apply_lambda(predicate, constant));
    if (instance != nullptr) cases.push_back(discharge(condition, instance));
  }
  return cases;
}

}  // namespace trilemma::general
