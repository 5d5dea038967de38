#include <cmath>

#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/linear_combination.hpp"
#include "properties/provers/general/search.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

constexpr std::size_t max_active_goals = 26;
constexpr int max_recursion_depth = 150;
/// Of the facts that a case without samples adds, this many are tested for a linear contradiction.
constexpr std::size_t max_refuted_facts = 8;
/// Each pair of distributions adds two states to a context.
constexpr std::size_t max_crossed_distributions = 3;

/// States that may meet `predicate`: one of positive mass, or the best for its last inequality.
std::vector<Ref> propose_witnesses(Ref predicate) {
  const Ref bound = predicate->args[0];
  std::vector<Ref> states = list_extreme_rivals(predicate);
  for (const Ref entry : find_subexprs(predicate, Form::apply)) {
    if (is_mass(entry, bound))
      states.push_back(make_witness(bind_variable(bound, make_greater(to_term(entry)))));
  }
  std::vector<Ref> guards = split_formula(predicate->get_body(), Form::conjunction);
  if (guards.empty()) return {};
  const Ref last = guards.back();
  guards.pop_back();
  if (is_inequality(last) && get_rank(last) <= 3) {
    states.push_back(make_expr(Form::choice, {bind_variable(bound, last->args[0]),
                                              bind_variable(bound, conjoin(guards))}));
  }
  for (int index = 1; index <= std::min(2, TermStore::get_current().get_min_state_count()); ++index)
    states.push_back(make_nth_state(index));
  std::erase_if(states, has_bound_variable);
  return states;
}

/// An undecided part of the latest assumed disjunction that has no true part, or null.
Ref find_open_case(const Context& context) {
  for (const Context* scope = &context; scope != nullptr; scope = scope->get_parent()) {
    if (scope->get_entry() == nullptr) continue;
    for (const Ref part : split_formula(scope->get_entry(), Form::conjunction)) {
      if (part->form != Form::disjunction) continue;
      const auto is_open = [&](Ref item) { return !context.decide_formula(item); };
      const auto is_true = [&](Ref item) { return context.decide_formula(item) == true; };
      const auto open = std::ranges::find_if(part->args, is_open);
      if (open != part->args.end() && std::ranges::none_of(part->args, is_true)) return *open;
    }
  }
  return nullptr;
}

/// A part of a clause whose parts are all existential, as when two functions differ; or null.
Ref find_existential_case(const Context& context) {
  for (const Proof clause : context.get_clauses()) {
    const std::vector<Ref>& parts = clause->conclusion->args;
    if (std::ranges::count(parts, Form::any, &Expr::form) == std::ssize(parts)) return parts[0];
  }
  return nullptr;
}

/// For each ordered pair of distributions in `predicate`, that the first has at least the mass of
/// the second at some state, unless `context` has that fact.
Proofs derive_crossings(Context& context, Ref predicate) {
  std::vector<Ref> distributions = list_free_variables(predicate);
  std::erase_if(distributions, [](Ref variable) { return variable->sort != Sort::distribution; });
  Proofs crossings;
  if (distributions.size() > max_crossed_distributions) return crossings;
  for (const Ref first : distributions) {
    for (const Ref second : distributions) {
      if (first == second) continue;
      const Proof crossing = derive_nonnegative_entry(
          make_lambda([&](Ref z) { return make_entry(first, z) - make_entry(second, z); }),
          context.introduce_variable(Sort::state).get_entry());
      if (crossing != nullptr && !context.has_fact(crossing->conclusion))
        crossings.push_back(crossing);
    }
  }
  return crossings;
}

}  // namespace

const HypothesisIndex& Search::get_index(const Context& context) {
  std::optional<HypothesisIndex>& index = states_[&context].index;
  return index ? *index : index.emplace(context);
}

Proof Search::deepen_attempt(const std::function<Proof(Slack)>& attempt, std::int64_t max_steps,
                             Slack last_slack) {
  const ScopedValue limit(Workspace::get_current().step_limit, get_charged_steps() + max_steps);
  work_limit_ = HUGE_VAL;
  try {
    for (Slack slack = 0; slack <= last_slack; ++slack) {
      if (const Proof proof = attempt(slack)) return proof;
    }
  } catch (const StepLimitReached&) {
    // The goal stays open.
  }
  return nullptr;
}

Proof Search::prove_goal(Context& context, Ref goal, std::int64_t max_steps, Slack last_slack) {
  open_subgoals.clear();
  return deepen_attempt([&](Slack slack) { return prove(context, goal, slack); }, max_steps,
                        last_slack);
}

Proof Search::prove(Context& outer, Ref goal, Slack slack) {
  if (outer.is_contradictory() || outer.decide_formula(goal) == true)
    return outer.justify_formula(goal);
  check_step_limit();
  if (recursion_depth_ > max_recursion_depth) return nullptr;
  const ScopedValue depth(recursion_depth_, recursion_depth_ + 1);
  if (outer.get_samples().get_row_count() == 0)
    return prove_by_contradiction(outer, goal, std::min(slack + 1, 4));
  if (const auto rewrite = outer.find_table_rewrite(goal))
    return prove_by_rewriting(outer, goal, rewrite->arguments, rewrite->equation, slack);
  if (!outer.get_samples().check_formula(goal)) return nullptr;
  Context& context = outer.include_states(get_summary(goal).states);
  if (&context != &outer && (context.is_contradictory() || context.decide_formula(goal) == true))
    return context.justify_formula(goal);
  for (const Context* ancestor = &context; ancestor != nullptr; ancestor = ancestor->get_parent()) {
    charge_steps(30);
    const auto& goals = states_[ancestor].goals;
    if (const auto match = goals.find(goal); match != goals.end() && match->second.proof != nullptr)
      return match->second.proof;
  }
  GoalState& state = get_state(context, goal);
  if (state.failed_slack >= slack) return nullptr;
  if (is_inequality(goal) &&
      (contains(active_goals_, goal) || active_goals_.size() > max_active_goals))
    return nullptr;
  Proof proof = nullptr;
  try {
    proof = restate(prove_by_form(context, goal, slack), goal);
  } catch (const UnsupportedClaim&) {
    // A term grew past a limit, so this branch fails.
  }
  if (proof != nullptr) state.proof = proof;
  if (proof == nullptr && work_ < work_limit_) state.failed_slack = slack;
  return proof;
}

Proof Search::prove_by_form(Context& context, Ref goal, Slack slack) {
  const Form form = goal->form;
  if (is_inequality(goal)) {
    const ScopedValue active(active_goals_, with_item(active_goals_, goal));
    return prove_inequality(context, goal, slack);
  }
  if (form == Form::conjunction) return apply_rule(context, "logic", {}, goal->args, goal, slack);
  if (form == Form::disjunction) return prove_disjunction(context, goal, slack);
  if (form == Form::all) return prove_universal(context, goal, slack);
  if (form == Form::any) return prove_existential(context, goal, slack);
  if (form == Form::decays) return prove_decay(context, goal, slack);
  if (negate(goal)->form == Form::decays) return prove_persistence(context, goal, slack);
  return prove_literal(context, goal, slack);
}

Proof Search::apply_rule(Context& context, std::string_view rule, const Arguments& arguments,
                         const std::vector<Ref>& premises, Ref goal, Slack slack, Proofs known) {
  for (const Ref premise : premises) {
    if (!context.find_table_rewrite(premise) && !context.get_samples().check_formula(premise))
      return nullptr;
  }
  for (const Ref premise : premises) {
    known.push_back(prove(context, premise, slack));
    if (known.back() == nullptr) return nullptr;
  }
  return try_infer(rule, arguments, known, goal);
}

Proof Search::apply_axiom(Context& context, std::string_view axiom, const Arguments& arguments,
                          std::size_t index, Ref goal, Slack slack) {
  const Clauses& clauses = get_clauses(axiom, arguments);
  if (index >= clauses.size()) return nullptr;
  const auto [premise, conclusion] = clauses[index];
  const Proof proof = apply_rule(context, axiom, arguments,
                                 split_formula(premise, Form::conjunction), conclusion, slack);
  if (proof == nullptr || goal == nullptr || goal == conclusion) return proof;
  // The normal form of the conclusion differs from the goal, which is then proved again from it.
  if (const Proof direct = try_infer("logic", {}, {proof}, goal)) return direct;
  const ScopedValue active(active_goals_, {});
  return prove(context.add_theorems({proof}, true), goal, 0);
}

Proof Search::refute_context(Context& context, int depth) {
  if (context.is_contradictory()) return context.justify_formula(make_false());
  check_step_limit();
  if (context.get_samples().get_row_count() == 0 &&
      !std::exchange(get_state(context, make_false()).has_tried_linear, true)) {
    const Proofs& facts = context.get_inequalities();
    const std::size_t old_count =
        context.get_parent() != nullptr ? context.get_parent()->get_inequalities().size() : 0;
    for (std::size_t i = old_count; i < std::min(facts.size(), old_count + max_refuted_facts);
         ++i) {
      const Proof opposite =
          prove_by_linear_combination(negate(facts[i]->conclusion), get_index(context));
      if (opposite != nullptr)
        get_state(context, make_false()).proof =
            infer("logic", {}, {facts[i], opposite}, make_false());
      if (opposite != nullptr) break;
    }
  }
  if (const Proof proof = get_state(context, make_false()).proof) return proof;
  Proofs clauses = context.get_clauses();
  std::ranges::stable_sort(clauses, {},
                           [](Proof clause) { return clause->conclusion->args.size(); });
  clauses.resize(std::min<std::size_t>(clauses.size(), depth > 0 ? 4 : 0));
  for (const Proof clause : clauses) {
    Proofs children{clause};
    for (const Ref part : clause->conclusion->args) {
      children.push_back(discharge(part, refute_context(context.assume_formula(part), depth - 1)));
      if (children.back() == nullptr) break;
    }
    if (children.back() != nullptr) return infer("logic", {}, children, make_false());
  }
  return nullptr;
}

Proof Search::prove_by_contradiction(Context& context, Ref goal, int depth) {
  return restate(
      discharge(negate(goal), refute_context(context.assume_formula(negate(goal)), depth)), goal);
}

Proof Search::prove_disjunction(Context& context, Ref goal, Slack slack) {
  Samples& samples = context.get_samples();
  for (auto part = goal->args.rbegin(); part != goal->args.rend(); ++part) {
    std::vector<Ref> others = goal->args;
    std::erase(others, *part);
    const Ref assumption = negate(disjoin(others));
    Context& inner = context.assume_formula(assumption);
    if (!inner.is_contradictory() && inner.get_samples().get_row_count() == 0) continue;
    if (const Proof proof = prove(inner, *part, slack)) return discharge(assumption, proof);
    if (std::ranges::none_of(others, [&](Ref other) { return samples.check_formula(other); }) &&
        --slack < 0)
      return nullptr;
  }
  for (const Ref part : goal->args) {
    if (const Proof proof = prove(context, part, slack)) return proof;
  }
  return prove_by_contradiction(context, goal, std::min(slack, 3));
}

Proof Search::prove_universal(Context& context, Ref goal, Slack slack) {
  const Ref predicate = goal->args[0];
  Context& inner = context.introduce_variable(predicate->args[0]->sort, predicate->args[0]->sign);
  const Ref variable = inner.get_entry();
  const Ref body = apply_lambda(predicate, to_value(variable));
  Proof proof = prove(inner, body, slack);
  if (proof == nullptr && slack > 0 && is_round_variable(variable) && !is_inequality(body))
    proof = prove_by_induction(inner, body, variable, slack - 1);
  if (proof == nullptr && slack > 0 && variable->sort == Sort::state)
    proof = prove_by_enumeration(inner, predicate, slack - 1);
  return generalize(predicate, variable, proof);
}

Proof Search::prove_by_enumeration(Context& context, Ref predicate, Slack slack) {
  const Ref variable = context.get_entry();
  std::vector<Ref> cases;
  for (int index = 1; index <= TermStore::get_current().get_min_state_count(); ++index)
    cases.push_back(make_same(variable, make_nth_state(index)));
  if (context.decide_formula(disjoin(cases)) != true) return nullptr;
  const Ref goal = apply_lambda(predicate, variable);
  Proofs children{context.justify_formula(disjoin(cases))};
  for (std::size_t i = 0; i < cases.size() && children.back() != nullptr; ++i) {
    const Ref state = make_nth_state(static_cast<std::int64_t>(i) + 1);
    const Proof instance = prove(context, apply_lambda(predicate, state), slack);
    children.push_back(
        discharge(cases[i], try_infer("equality", {predicate, variable, state},
                                      {infer("assume", {}, {}, cases[i]), instance}, goal)));
  }
  return try_infer("logic", {}, children, goal);
}

Proof Search::prove_existential(Context& context, Ref goal, Slack slack) {
  if (const Proof proof = prove_by_contradiction(context, goal, 0)) return proof;
  const Ref predicate = goal->args[0];
  // The witness, or the reason why it is strictly better, may differ between cases.
  const Ref test = find_open_case(context);
  if (test != nullptr && !find_subexprs(predicate, Form::all).empty())
    return prove_by_cases(context, goal, test, slack);
  const bool is_over_states = predicate->args[0]->sort == Sort::state;
  std::vector<Ref> candidates = is_over_states ? context.get_states() : context.get_rounds();
  for (const Ref value :
       is_over_states ? propose_witnesses(predicate) : std::vector{make_number(1), make_number(2)})
    append_unique(candidates, value);
  bool has_candidate = false;
  for (const Ref value : candidates) {
    const Ref instance = apply_lambda(predicate, value);
    if (!context.get_samples().check_formula(instance)) continue;
    has_candidate = true;
    if (const Proof proof = apply_rule(context, "instance", {negate(goal)->args[0], value},
                                       {instance}, goal, slack))
      return proof;
  }
  if (const Ref split = test != nullptr ? test : find_existential_case(context);
      split != nullptr && !has_candidate) {
    if (const Proof proof = prove_by_cases(context, goal, split, slack)) return proof;
  }
  if (const Proof proof = prove_by_contradiction(context, goal, std::min(slack, 3))) return proof;
  if (const Proofs crossings =
          is_over_states && slack > 0 ? derive_crossings(context, predicate) : Proofs();
      !crossings.empty()) {
    if (const Proof proof = prove(context.add_theorems(crossings), goal, slack - 1)) return proof;
  }
  // A fact that allows only one state in a set leaves another state outside it.
  if (!is_over_states || TermStore::get_current().get_min_state_count() < 2) return nullptr;
  return prove_by_contradiction(context.include_states({make_nth_state(1), make_nth_state(2)}),
                                goal, std::min(slack, 3));
}

/// Assumes the negation, and disproves one of its consequences.
Proof Search::prove_literal(Context& context, Ref goal, Slack slack) {
  if (const Proof proof = prove_by_contradiction(context, goal, std::min(slack, 2))) return proof;
  const Proofs& consequences = context.assume_formula(negate(goal)).get_inequalities();
  const std::size_t first = context.get_inequalities().size();
  for (std::size_t i = first; i < std::min(consequences.size(), first + 8); ++i) {
    if (const Proof opposite = prove(context, negate(consequences[i]->conclusion), slack))
      return infer("logic", {}, {discharge(negate(goal), consequences[i]), opposite}, goal);
  }
  return nullptr;
}

Proof Search::prove_by_cases(Context& context, Ref goal, Ref test, const Branch& if_true,
                             const Branch& if_false, Slack slack) {
  std::vector<Ref> active_goals = active_goals_;
  std::ranges::replace(active_goals, goal, nullptr);
  const ScopedValue active(active_goals_, std::move(active_goals));
  Proofs children;
  for (const Ref condition : {test, negate(test)}) {
    if (context.decide_formula(condition) == false) {
      children.push_back(context.justify_formula(negate(condition)));
      continue;
    }
    Context& inner =
        context.decide_formula(condition) ? context : context.assume_formula(condition);
    if (inner.is_contradictory()) {
      children.push_back(discharge(condition, inner.justify_formula(goal)));
    } else if (inner.get_samples().get_row_count() == 0) {
      children.push_back(prove(context, negate(condition), slack));
    } else {
      children.push_back(discharge(condition, (condition == test ? if_true : if_false)(inner)));
    }
    if (children.back() == nullptr) return nullptr;
  }
  return try_infer("logic", {}, children, goal);
}

Proof Search::prove_by_cases(Context& context, Ref goal, Ref test, Slack slack) {
  if (context.decide_formula(test)) return nullptr;
  const Branch branch = [&](Context& inner) { return prove(inner, goal, slack); };
  return prove_by_cases(context, goal, test, branch, branch, slack);
}

Proof Search::prove_by_rewriting(Context& context, Ref goal, const Arguments& arguments,
                                 Proof equation, Slack slack) {
  if (equation == nullptr) return nullptr;
  return apply_rule(context, "equality", arguments, {apply_lambda(arguments[0], arguments[2])},
                    goal, slack, {equation});
}

}  // namespace trilemma::general
