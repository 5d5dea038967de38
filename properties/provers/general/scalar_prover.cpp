#include "properties/provers/general/scalar_prover.hpp"

#include <cmath>

#include "certificates/rules/general/calculus_axioms.hpp"
#include "properties/provers/general/polynomial_division.hpp"

namespace trilemma::general {
namespace {

/// Boxes may take this many steps at slack 0, and twice as many at each further one.
constexpr double base_box_steps = 4e6;
constexpr double max_box_steps = 6e7;

std::optional<Factor> find_least_power(const Polynomial& term) {
  for (const Ref atom : list_atoms(term)) {
    const int exponent = collect_powers(term, atom).begin()->first;
    if (exponent < 0) return Factor{atom, exponent};
  }
  return std::nullopt;
}

}  // namespace

ScalarProver& ScalarProver::get_instance(Search& search) {
  if (!search.scalar_prover_) search.scalar_prover_ = std::make_shared<ScalarProver>(search);
  return *search.scalar_prover_;
}

const AtomRanges& ScalarProver::get_ranges(const Context& context) {
  return ranges_.try_emplace(&context, context).first->second;
}

Proof ScalarProver::prove_conditions(Context& context, Ref conditions, Slack slack) {
  Samples& samples = context.get_samples();
  Proofs parts;
  for (Ref part : split_formula(conditions, Form::conjunction)) {
    if (part->form == Form::disjunction && context.decide_formula(part) != true) {
      const auto is_true = [&](Ref item) { return samples.check_formula(item); };
      if (const auto match = std::ranges::find_if(part->args, is_true); match != part->args.end())
        part = *match;
    }
    // Near a zero of high order, rounding turns a strict inequality into a tie.
    const bool has_ties =
        is_strict(part) && !samples.check_formula(part) && samples.check_sign(part->get_operand());
    Context& scope = has_ties ? context.restrict_samples(part) : context;
    if (scope.get_samples().get_row_count() == 0) return nullptr;
    parts.push_back(search_.prove(scope, part, slack));
    if (parts.back() == nullptr) return nullptr;
  }
  return parts.size() == 1 ? restate(parts[0], conditions) : infer("logic", {}, parts, conditions);
}

Proof ScalarProver::conclude_goal(Context& context, Ref goal, Proof fact, Slack slack) {
  while (fact != nullptr && fact->conclusion != goal && is_inequality(fact->conclusion)) {
    const Polynomial& term = fact->conclusion->get_operand();
    const auto power = find_least_power(term);
    if (!power) break;
    const Polynomial value = expand_denominators(to_term(power->atom));
    const int sign = context.get_samples().check_sign(value) ? 1 : -1;
    const Polynomial cleared = expand_denominators(term.shift_exponents({*power}));
    fact = try_infer("clear", {fact->conclusion->args[0], power->atom},
                     {fact, prove_conditions(context, make_greater(sign * value), slack)},
                     make_sign(power->exponent % 2 == 0 ? cleared : sign * cleared,
                               is_strict(fact->conclusion)));
  }
  if (fact == nullptr || fact->conclusion == goal) return fact;
  if (const Proof direct = try_infer("logic", {}, {fact}, goal)) return direct;
  // Only a linear combination or a division remains, so no range may be entered again.
  const ScopedValue active(search_.active_goals_, {});
  const ScopedValue is_closing(is_closing_, true);
  return search_.prove(context.add_theorems({fact}, true), goal, 0);
}

Proof ScalarProver::prove_between(Context& context, Ref premise, Ref lower, Ref upper,
                                  Slack slack) {
  const Ref predicate = premise->args[0];
  Context& inner = context.introduce_real(predicate->args[0]->sign, lower, upper);
  const Ref variable = inner.get_entry();
  std::vector<Ref> bounds;
  std::vector<Ref> cases =
      split_formula(apply_lambda(predicate, to_value(variable)), Form::disjunction);
  for (const Polynomial& distance :
       {to_term(variable) - lower->value, upper->value - to_term(variable)}) {
    for (const Ref bound : {make_greater(distance), make_at_least(distance)}) {
      const std::vector<Ref> exceptions = split_formula(negate(bound), Form::disjunction);
      if (!std::ranges::all_of(exceptions, [&](Ref part) { return contains(cases, part); }))
        continue;
      bounds.push_back(bound);
      std::erase_if(cases, [&](Ref part) { return contains(exceptions, part); });
      break;
    }
  }
  const Ref is_between = conjoin(bounds);
  const Proof proof = prove_conditions(inner.assume_formula(is_between), disjoin(cases), slack);
  return generalize(predicate, variable, discharge(is_between, proof));
}

Proof ScalarProver::prove_by_descent(Context& context, Ref goal, Ref leaf, const Descent& descent,
                                     int direction, Slack slack) {
  const Ref function = bind_variable(descent.variable, make_number(direction * descent.quotient));
  const Ref anchor = make_number(descent.anchor);
  const Ref point = make_number(to_term(leaf));
  const Arguments arguments{function, direction > 0 ? anchor : point,
                            direction > 0 ? point : anchor};
  const Polynomial least = direction * read_entry(function, anchor);
  const Polynomial value = direction * read_entry(function, point);
  const bool has_strict_slope = is_strict(goal) && !context.get_samples().check_sign(least, true);
  const Clauses& clauses = get_clauses("mean_value", arguments);
  if (clauses.empty()) return nullptr;
  const Proof at_anchor =
      prove_conditions(context, make_sign(least, is_strict(goal) && !has_strict_slope), slack);
  if (at_anchor == nullptr) return nullptr;
  const auto [premise, conclusion] = clauses[has_strict_slope ? 1 : 0];
  Proofs premises;
  for (const Ref part : split_formula(premise, Form::conjunction)) {
    premises.push_back(part->form == Form::all && part->args[0]->args[0]->sort == Sort::real
                           ? prove_between(context, part, arguments[1], arguments[2], slack)
                           : prove_conditions(context, part, slack));
    if (premises.back() == nullptr) return nullptr;
  }
  const Ref one = make_number(1);
  const Proof rise = try_infer("mean_value", arguments, premises, conclusion);
  return conclude_goal(
      context, goal,
      try_infer("combine", {make_number(value), one, one, make_number(value - least)},
                {rise, at_anchor}, make_sign(value, is_strict(goal))),
      slack);
}

Proof ScalarProver::prove_by_boxes(Context& context, Ref goal, const std::vector<Ref>& leaves,
                                   const Proofs& constraints, Slack slack) {
  std::vector<Ref> cases{goal};
  for (const Proof constraint : constraints) cases.push_back(negate(constraint->conclusion));
  Arguments arguments{disjoin(cases)};
  std::vector<Ref> bounds;
  for (const Ref leaf : leaves) {
    ScalarRange range = get_ranges(context).get_range(leaf);
    arguments.insert(arguments.end(),
                     {leaf, make_number(*range.ends[0].value), make_number(*range.ends[1].value)});
    range.ends[0].is_open = range.ends[1].is_open = false;
    bounds.push_back(range.make_condition(to_term(leaf)));
  }
  Workspace& workspace = Workspace::get_current();
  const std::int64_t start = get_charged_steps();
  const auto steps =
      static_cast<std::int64_t>(std::min(std::ldexp(base_box_steps, slack), max_box_steps));
  std::int64_t& failed_steps = failed_box_steps_[arguments];
  if (steps <= failed_steps) return nullptr;
  if (!holds_on_boxes(arguments, std::min(start + steps, workspace.step_limit))) {
    check_step_limit();
    // A failure below the limit is a box that cannot be split, which more steps do not change.
    failed_steps = get_charged_steps() < start + steps ? Budget::unlimited : steps;
    return nullptr;
  }
  const Proof on_box =
      infer("boxes", arguments, {prove_conditions(context, conjoin(bounds), slack)}, arguments[0]);
  if (constraints.empty()) return on_box;
  Proofs children = constraints;
  children.push_back(on_box);
  return try_infer("logic", {}, children, goal);
}

Proof ScalarProver::prove_by_substitution(Context& context, Ref goal, Ref leaf,
                                          const Polynomial& value, Proof equation, Slack slack) {
  if (equation == nullptr) return nullptr;
  const Ref predicate = abstract_leaf(goal, leaf);
  const Arguments arguments{predicate, make_number(to_term(leaf)), make_number(value)};
  return search_.apply_rule(context, "equality", arguments,
                            {make_range_condition(predicate->args[0], arguments[2]),
                             apply_lambda(predicate, arguments[2])},
                            goal, slack, {equation});
}

/// Normal forms keep a root such as sqrt(4), which hides that a term is 0.
void ScalarProver::propose_exact_roots(Context& context, Ref goal, Options& options) {
  for (const Ref atom : list_elementary_atoms(goal->get_operand(), Form::root)) {
    const auto square = atom->get_operand().get_constant();
    const auto root = square ? find_exact_root(*square) : std::nullopt;
    if (!root) continue;
    options.emplace_back([=, this, &context](Slack slack) {
      const Proof equation = try_infer("root", {atom->args[0], make_number(1), make_number(*root)},
                                       {}, make_equal(to_term(atom), *root));
      return prove_by_substitution(context, goal, atom, *root, equation, slack);
    });
    return;
  }
}

}  // namespace trilemma::general
