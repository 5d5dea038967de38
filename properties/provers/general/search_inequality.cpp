#include <cmath>
#include <numeric>

#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/linear_combination.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/search.hpp"
#include "properties/provers/general/sum_prover.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

/// The largest u such that each exponent of `atom` is a multiple of u, for an exp atom; else 1.
int find_exponent_unit(const Polynomial& term, Ref atom) {
  int unit = atom->form == Form::exp ? exp_subdivision : 1;
  for (const Summand& summand : term) unit = std::gcd(unit, summand.monomial->get_exponent(atom));
  return unit;
}

bool are_close(const Column& left, const Column& right) {
  return std::ranges::equal(
      left, right, [](double a, double b) { return !(std::abs(a - b) > 1e-10 * std::abs(b)); });
}

/// The sum `atom` without a guard against a zero mass that changes it in no sample, or null.
Ref remove_idle_guard(Samples& samples, Ref atom) {
  if (atom->form != Form::sum) return nullptr;
  const Polynomial& body = atom->args[0]->get_operand(1);
  for (const Ref guard : list_atoms(body, Form::log).empty() ? std::vector<Ref>()
                                                             : list_atoms(body, Form::indicator)) {
    if (guard->args[0]->form != Form::positive) continue;
    const Polynomial sum =
        make_sum(bind_variable(atom->args[0]->args[0], make_number(replace_atom(body, guard, 1))));
    const std::vector<Ref> atoms = list_atoms(sum);
    if (atoms.size() == 1 && sum == to_term(atoms[0]) &&
        are_close(samples.evaluate_expr(atom), samples.evaluate_expr(atoms[0])))
      return atoms[0];
  }
  return nullptr;
}

/// An atom of `term` that equals 0 (null), or a simpler atom of `term`, in every sample.
std::optional<std::pair<Ref, Ref>> find_equal_atoms(Samples& samples, const Polynomial& term) {
  std::vector<Ref> atoms = list_atoms(term);
  std::ranges::stable_sort(atoms, {}, get_rank);
  for (std::size_t i = 0; i < atoms.size(); ++i) {
    const Column& values = samples.evaluate_expr(atoms[i]);
    if (atoms[i]->form != Form::log && term.size() > 1 &&
        std::ranges::none_of(values, [](double value) { return std::abs(value) > 0; }))
      return std::pair(atoms[i], nullptr);
    if (const Ref unguarded = remove_idle_guard(samples, atoms[i]))
      return std::pair(atoms[i], unguarded);
    for (std::size_t j = 0; j < i && term.size() > 2; ++j) {
      if (atoms[j]->form == atoms[i]->form && are_close(values, samples.evaluate_expr(atoms[j])))
        return std::pair(atoms[i], atoms[j]);
    }
  }
  return std::nullopt;
}

/// The function variable f if `goal` is f(a) > f(b) for two extreme states of f, or null.
Ref find_spread_function(Ref goal) {
  if (!is_strict(goal) || !is_order_literal(goal)) return nullptr;
  const std::vector<Ref> atoms = list_atoms(goal->get_operand());
  const auto is_extremum = [&](Ref atom) {
    return atom->form == Form::apply && atom->args[0] == atoms[0]->args[0] &&
           atom->args[0]->sort == Sort::function && atom->args[1]->form == Form::choice &&
           atom->args[1]->args[0]->depends_on(atom->args[0]);
  };
  return atoms.size() == 2 && std::ranges::all_of(atoms, is_extremum) ? atoms[0]->args[0] : nullptr;
}

Ref find_denominator(const Polynomial& term) {
  for (const Summand& summand : term) {
    for (const Factor& factor : summand.monomial->factors) {
      if (factor.exponent < 0) return factor.atom;
    }
  }
  return nullptr;
}

}  // namespace

Proof Search::prove_inequality(Context& context, Ref goal, Slack slack) {
  if (const std::optional<Proof> proof = try_lossless_step(context, goal, slack)) return *proof;
  if (work_ >= work_limit_) return nullptr;
  GoalState& state = get_state(context, goal);
  const bool is_new = !std::exchange(state.is_expanded, true);
  work_ += is_new ? 1 : 0;
  const Proof proof = try_options(context, goal, slack);
  if (proof == nullptr && is_new && active_goals_.size() <= 6)
    open_subgoals.push_back({&context, goal});
  return proof;
}

/// Empty if no step applies that keeps the goal equivalent or closes it.
std::optional<Proof> Search::try_lossless_step(Context& context, Ref goal, Slack slack) {
  const Polynomial& term = goal->get_operand();
  if (const std::vector<Ref> indicators = list_atoms(term, Form::indicator); !indicators.empty()) {
    const auto decided = std::ranges::find_if(
        indicators, [&](Ref atom) { return context.decide_formula(atom->args[0]).has_value(); });
    return split_on_indicator(context, goal, decided != indicators.end() ? *decided : indicators[0],
                              false, slack);
  }
  if (!std::exchange(get_state(context, goal).has_tried_linear, true)) {
    if (get_rank(goal) <= 1 && is_order_literal(goal)) {
      if (const Proof proof = prove_by_contradiction(context, goal, 0)) return proof;
    }
    if (const Proof proof = prove_by_linear_combination(goal, get_index(context))) return proof;
  }
  for (const Factor& factor : term.find_content()) {
    if (factor.exponent > 0 && (term.size() > 1 || term.begin()->monomial->factors !=
                                                       std::vector<Factor>{{factor.atom, 1}}))
      return prove_product(context, goal, to_term(factor.atom),
                           term.shift_exponents({{factor.atom, 1}}), slack);
  }
  if (const Ref atom = find_denominator(term)) return clear_denominator(context, goal, atom, slack);
  if (get_sign_with_pools(term) > (is_strict(goal) ? Sign::nonnegative : Sign::unknown))
    return try_infer("sign", goal->args, {}, goal);
  return std::nullopt;
}

Proof Search::split_on_indicator(Context& context, Ref goal, Ref atom, bool is_deep, Slack slack) {
  const Ref test = atom->args[0];
  const Ref predicate = abstract_atom(goal, atom, is_deep);
  // A goal such as [F] <= 1 holds by form in both cases, even if the samples have only one.
  Proofs evident_cases;
  for (const bool value : {true, false}) {
    const Arguments arguments{predicate, make_number(to_term(atom)), make_number(value ? 1 : 0)};
    if (apply_lambda(predicate, arguments[2]) != make_true()) break;
    const Ref condition = value ? test : negate(test);
    const Proof equation = derive_indicator_value(atom, value, infer("assume", {}, {}, condition));
    evident_cases.push_back(
        discharge(condition, try_infer("equality", arguments, {equation}, goal)));
  }
  if (evident_cases.size() == 2) return try_infer("logic", {}, evident_cases, goal);
  const auto prove_case = [&](Context& inner, bool value) -> Proof {
    const Ref condition = value ? test : negate(test);
    if (inner.decide_formula(condition) != true) return nullptr;
    const Proof is_case = inner.justify_formula(condition);
    const Arguments arguments{predicate, make_number(to_term(atom)), make_number(value ? 1 : 0)};
    const Proof equation = derive_indicator_value(atom, value, is_case);
    const Ref simplified = apply_lambda(predicate, arguments[2]);
    if (!value || test->form != Form::same)
      return prove_by_rewriting(inner, goal, arguments, equation, slack);
    // Of two equal states, the later variable is replaced.
    std::vector<Ref> states = test->args;
    std::ranges::sort(
        states, {}, [](Ref state) { return std::pair(state->form != Form::variable, ~state->id); });
    if (states[0]->form != Form::variable)
      return prove_by_rewriting(inner, goal, arguments, equation, slack);
    const Proof moved = prove_by_rewriting(
        inner, simplified, {bind_variable(states[0], simplified), states[0], states[1]}, is_case,
        slack);
    return try_infer("equality", arguments, {equation, moved}, goal);
  };
  return prove_by_cases(
      context, goal, test, [&](Context& inner) { return prove_case(inner, true); },
      [&](Context& inner) { return prove_case(inner, false); }, slack);
}

Proof Search::split_on_max(Context& context, Ref goal, Ref atom, Slack slack) {
  const Ref test = make_at_least(atom->get_operand(0), atom->get_operand(1));
  // A hypothesis on the maximum may be what excludes a case without samples.
  for (const std::size_t side : {0, 1}) {
    const Ref condition = side == 0 ? test : negate(test);
    if (context.decide_formula(condition) || get_index(context).find_facts(atom).empty() ||
        !context.get_samples().check_formula(negate(condition)))
      continue;
    Context& inner = context.assume_formula(condition);
    const Proof bound = try_infer("max", atom->args, {infer("assume", {}, {}, condition)},
                                  make_at_least(atom->get_operand(side), to_term(atom)));
    if (bound == nullptr) continue;
    const Proof exclusion = restate(
        discharge(condition, refute_context(inner.add_theorems({bound}), 0)), negate(condition));
    if (exclusion != nullptr)
      return split_on_max(context.add_theorems({exclusion}), goal, atom, slack);
  }
  const auto prove_case = [&](Context& inner, std::size_t side) {
    const Ref premise = make_at_least(atom->get_operand(side), atom->get_operand(1 - side));
    const Proof equation = try_infer("max", atom->args, {prove(inner, premise, slack)},
                                     make_equal(to_term(atom), atom->get_operand(side)));
    return prove_by_rewriting(
        inner, goal,
        {abstract_atom(goal, atom, false), make_number(to_term(atom)), atom->args[side]}, equation,
        slack);
  };
  // A tie that no sample has would make the negation of the other case false.
  for (const std::size_t side : {0, 1}) {
    if (!context.get_samples().check_sign(atom->get_operand(side) - atom->get_operand(1 - side),
                                          true))
      continue;
    if (const Proof proof = prove_case(context, side)) return proof;
  }
  return prove_by_cases(
      context, goal, test, [&](Context& inner) { return prove_case(inner, 0); },
      [&](Context& inner) { return prove_case(inner, 1); }, slack);
}

Proof Search::clear_denominator(Context& context, Ref goal, Ref atom, Slack slack) {
  Samples& samples = context.get_samples();
  const Polynomial value = expand_denominators(to_term(atom));
  const int sign = atom->sign == Sign::positive ? 1 : samples.find_sign(value);
  if (sign != 0) {
    const Polynomial& term = goal->get_operand();
    const int exponent = collect_powers(term, atom).begin()->first;
    const Polynomial cleared = expand_denominators(term.shift_exponents({{atom, exponent}})) *
                               (exponent % 2 == 0 ? 1 : sign);
    return apply_rule(context, "clear", {goal->args[0], atom},
                      {make_greater(sign * value), make_sign(cleared, is_strict(goal))}, goal,
                      slack);
  }
  if (samples.check_formula(make_equal(value))) {
    return prove_by_rewriting(
        context, goal, {abstract_atom(goal, atom, false), make_number(value), make_number(0)},
        prove(context, make_equal(value), slack), slack);
  }
  return prove_by_cases(context, goal, make_greater(samples.check_sign(-value) ? -value : value),
                        slack);
}

Proof Search::prove_product(Context& context, Ref goal, const Polynomial& left,
                            const Polynomial& right, Slack slack) {
  const Arguments arguments{make_number(left), make_number(right)};
  if (!is_strict(goal)) return apply_axiom(context, "product", arguments, 0, goal, slack);
  const int sign = context.get_samples().find_sign(left);
  if (sign != 0) return apply_axiom(context, "product", arguments, sign > 0 ? 1 : 2, goal, slack);
  return prove_by_cases(
      context, goal, make_greater(left),
      [&](Context& inner) { return apply_axiom(inner, "product", arguments, 1, goal, slack); },
      [&](Context& inner) { return apply_axiom(inner, "product", arguments, 2, goal, slack); },
      slack);
}

void Search::add_axiom_option(Context& context, Ref goal, Options& options, std::string_view axiom,
                              const Arguments& arguments, std::size_t index) {
  const Clauses& clauses = get_clauses(axiom, arguments);
  if (index >= clauses.size() || clauses[index].premise == goal ||
      !context.get_samples().check_formula(clauses[index].premise))
    return;
  options.emplace_back([=, this, &context](Slack slack) {
    return apply_axiom(context, axiom, arguments, index, goal, slack);
  });
}

void Search::propose_large_pools(Context& context, Ref goal, Options& options) {
  const auto is_in_goal = [&](Ref pool) { return goal->depends_on(pool); };
  if (uses_large_pools && std::ranges::any_of(TermStore::get_current().large_pools, is_in_goal))
    add_axiom_option(context, goal, options, "large", goal->args, 0);
}

/// If `is_immediate`, the discriminant must have its sign by form.
void Search::add_quadratic_option(Context& context, Ref goal, Options& options, Ref atom,
                                  bool is_immediate) {
  const Powers powers = collect_powers(goal->get_operand(), atom);
  const int middle = powers.size() == 3 ? std::next(powers.begin())->first : 0;
  if (middle <= 0 || !powers.contains(0) || !powers.contains(2 * middle)) return;
  const Polynomial& a = powers.at(2 * middle);
  const Polynomial& b = powers.at(middle);
  const Polynomial& c = powers.at(0);
  if (!context.get_samples().check_sign(a) || !context.get_samples().check_sign(c) ||
      (is_immediate && (4 * a * c - b * b).get_sign() == Sign::unknown))
    return;
  add_axiom_option(context, goal, options, "quadratic",
                   {make_number(a), make_number(b), make_number(c),
                    make_number(Polynomial::from_factors({{atom, middle}}))},
                   is_strict(goal) ? 1 : 0);
}

void Search::propose_structure(Context& context, Ref goal, Options& options) {
  const Polynomial& term = goal->get_operand();
  Samples& samples = context.get_samples();
  SumProver(*this).propose_identities(context, goal, options);
  if (const Ref function = find_spread_function(goal)) {
    options.emplace_back([=, this, &context](Slack slack) -> Proof {
      // Without a spread the function is constant, and a hypothesis may exclude that.
      const Ref value = to_value(function);
      const Ref constant =
          make_lambda([&](Ref) { return to_term(list_atoms(goal->get_operand())[0]); });
      for (const Proof fact : context.get_inequalities()) {
        if (substitute(fact->conclusion, function, constant) != make_false()) continue;
        const Proof is_constant =
            prove(context.assume_formula(negate(goal)), make_equal_values(value, constant), slack);
        const Ref predicate =
            make_lambda([&](Ref other) { return substitute(fact->conclusion, function, other); },
                        Sort::function);
        const Proof contradiction =
            try_infer("equality", {predicate, value, constant}, {is_constant, fact}, make_false());
        if (contradiction != nullptr) return restate(discharge(negate(goal), contradiction), goal);
      }
      return nullptr;
    });
  }
  if (const auto equal = find_equal_atoms(samples, term)) {
    const int unit = find_exponent_unit(term, equal->first);
    const Polynomial from = Polynomial::from_factors({{equal->first, unit}});
    const Polynomial to =
        equal->second != nullptr ? Polynomial::from_factors({{equal->second, unit}}) : 0;
    const Ref equation = make_equal(from, to);
    const Arguments arguments{abstract_atom(goal, equal->first, false, unit), make_number(from),
                              make_number(to)};
    if (!contains(split_formula(equation, Form::conjunction), goal) &&
        samples.check_formula(equation)) {
      options.emplace_back([=, this, &context](Slack slack) {
        return prove_by_rewriting(context, goal, arguments, prove(context, equation, slack), slack);
      });
    }
  }
  if (!is_strict(goal) && is_integer(term) && !list_atoms(term, Form::ceil).empty())
    add_axiom_option(context, goal, options, "integer", {make_number(term + 1)}, 0);
  if (const auto factors = find_factors(term)) {
    options.emplace_back([=, this, &context](Slack slack) {
      return prove_product(context, goal, factors->first, factors->second, slack);
    });
  }
  std::vector<Ref> atoms = list_atoms(term);
  std::ranges::stable_sort(atoms, std::greater(), get_rank);
  for (const Ref atom : atoms) {
    if (atom->form == Form::max && get_rank(atom) == get_rank(goal)) {
      // A maximum that only raises the goal is better bounded by one of its sides.
      if (std::ranges::any_of(collect_powers(term, atom), [&](const auto& power) {
            return power.first != 0 && !samples.check_sign(power.second);
          }))
        options.emplace_back(
            [=, this, &context](Slack slack) { return split_on_max(context, goal, atom, slack); });
    } else if (!is_strict(goal) && term.size() <= 12 && atom->form != Form::sum) {
      add_quadratic_option(context, goal, options, atom, true);
    }
  }
}

/// Splits on the premise of a preferred implication whose conclusion has the goal's highest atoms.
void Search::propose_step_cases(Context& context, Ref goal, Options& options) {
  std::vector<Ref> highest = list_atoms(goal->get_operand());
  std::erase_if(highest, [&](Ref atom) { return get_rank(atom) < get_rank(goal); });
  Samples& samples = context.get_samples();
  for (const Proof clause : context.get_clauses()) {
    const std::vector<Ref>& parts = clause->conclusion->args;
    if (!is_inequality(parts.back()) || !context.is_preferred(clause->conclusion) ||
        samples.check_formula(negate(parts[0])) || samples.check_formula(parts[0]))
      continue;
    const std::vector<Ref> atoms = list_atoms(parts.back()->get_operand());
    if (!std::ranges::all_of(highest, [&](Ref atom) { return contains(atoms, atom); })) continue;
    options.emplace_back([this, &context, goal, test = negate(parts[0])](Slack slack) {
      return prove_by_cases(context, goal, test, slack);
    });
  }
}

void Search::propose_splits(Context& context, Ref goal, Options& options) {
  const std::vector<Ref> atoms = list_atoms(goal->get_operand());
  std::vector<Ref> tests;
  for (const Ref atom : atoms) {
    if (atom->form == Form::max)
      options.emplace_back(
          [=, this, &context](Slack slack) { return split_on_max(context, goal, atom, slack); });
    for (const Ref other : is_weight(atom) ? atoms : std::vector<Ref>()) {
      if (is_weight(other) && other->id > atom->id && other->args[1] == atom->args[1])
        append_unique(tests, make_at_least(read_entry(atom->args[1], atom->args[3]),
                                           read_entry(atom->args[1], other->args[3])));
    }
  }
  for (const Ref atom : find_subexprs(goal, Form::indicator)) {
    if (!has_bound_variable(atom) && replace_subexpr(goal, atom, make_number(0)) != goal)
      options.emplace_back([=, this, &context](Slack slack) {
        return split_on_indicator(context, goal, atom, true, slack);
      });
  }
  for (const Ref atom : atoms) {
    if (atom->form == Form::log) append_unique(tests, make_greater(atom->get_operand()));
    // A tangent at one point may bound a short goal on only one side of 0.
    if (atom->form == Form::exp && goal->get_operand().size() <= 2)
      append_unique(tests, make_at_least(atom->get_operand()));
  }
  int clause_test_count = 0;
  for (const Proof clause : context.get_clauses()) {
    for (const Ref part : clause->conclusion->args) {
      const auto is_shared = [&](Ref atom) { return contains(atoms, atom); };
      const bool is_related =
          is_inequality(part) ? std::ranges::any_of(list_atoms(part->get_operand()), is_shared)
                              : part->form == Form::same && part->args[0]->form != Form::choice &&
                                    part->args[1]->form != Form::choice;
      if (is_related && ++clause_test_count <= 3) append_unique(tests, part);
    }
  }
  for (const Ref test : tests) {
    if (!context.get_samples().check_formula(test) &&
        !context.get_samples().check_formula(negate(test)))
      options.emplace_back(
          [=, this, &context](Slack slack) { return prove_by_cases(context, goal, test, slack); });
  }
}

void Search::propose_quadratics(Context& context, Ref goal, Options& options) {
  if (goal->get_operand().size() > 30) return;
  for (const Ref atom : list_atoms(goal->get_operand()))
    add_quadratic_option(context, goal, options, atom, false);
}

}  // namespace trilemma::general
