#include "core/claim_files/proof_script.hpp"
#include "properties/provers/general/claim_prover.hpp"
#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/loop_bounds.hpp"
#include "properties/provers/general/polynomial_division.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

Ref make_argmax(const std::vector<Ref>& functions, Ref set) {
  return make_lambda([&](Ref z) {
    std::vector<Ref> parts{apply_lambda(set, z)};
    for (const Ref function : functions)
      parts.push_back(make_at_least(read_entry(function, z),
                                    read_entry(function, make_extreme_state(function, 1, set))));
    return conjoin(parts);
  });
}

/// The predicate on rounds of which `formula` states that it holds eventually, or null.
Ref find_eventual_predicate(Ref formula) {
  if (formula->form != Form::any || !is_round_variable(formula->args[0]->args[0])) return nullptr;
  const Ref from_start = apply_lambda(formula->args[0], make_number(0));
  return from_start->form == Form::all && is_round_variable(from_start->args[0]->args[0])
             ? from_start->args[0]
             : nullptr;
}

/// B / A if `term` is A - B * `mass`, where `mass` is linear in a sum or an entry; otherwise null.
Ref find_mass_factor(const Polynomial& term, const Polynomial& mass) {
  const std::vector<Ref> atoms = list_atoms(mass);
  if (atoms.empty()) return nullptr;
  const Polynomial slope =
      divide(-collect_powers(term, atoms.back())[1], collect_powers(mass, atoms.back())[1]);
  return slope.is_zero() ? nullptr : make_number(divide(slope, term + slope * mass));
}

}  // namespace

/// Proves the equations for the rounds of each loop in `formula` that does not unfold by its form.
void ClaimProver::unfold_loops(Ref formula) {
  for (const Ref loop : find_subexprs(formula, Form::loop)) {
    if (has_bound_variable(loop) || !append_unique(unfolded_loops_, loop)) continue;
    const auto prove_equation = [&](Context& context, const Polynomial& round) -> Proof {
      const Arguments arguments{loop, make_number(round)};
      const Clauses& clauses = get_clauses("unfold", arguments);
      if (clauses.empty() || clauses[0].conclusion == make_true()) return nullptr;
      return search_.deepen_attempt(
          [&](Slack slack) {
            return search_.apply_axiom(context, "unfold", arguments, 0, nullptr, slack);
          },
          get_remaining_steps(0.25));
    };
    const Proof start = prove_equation(*context_, 0);
    Proof step = nullptr;
    const Temporary round(Sort::integer, Sign::nonnegative);
    if (const Clauses& clauses = get_clauses("unfold", {loop, make_number(to_term(round) + 1)});
        !clauses.empty() && clauses[0].conclusion != make_true()) {
      Context& inner = context_->introduce_variable(Sort::integer, Sign::nonnegative);
      step = generalize(bind_variable(round, clauses[0].conclusion), inner.get_entry(),
                        prove_equation(inner, to_term(inner.get_entry()) + 1));
    }
    if (start != nullptr || step != nullptr) context_ = &context_->add_unfolding(loop, start, step);
  }
}

/// The sets that the claim mentions, the maximisers of the loop's rewards, then each named state.
std::vector<Ref> ClaimProver::propose_limit_sets(Ref loop) {
  std::vector<Ref> sets;
  const Graph& graph = extended_claim_.graph;
  for (NodeId id = graph.nodes.size(); id-- > 0;) {
    const auto is_declared = [&](Slot slot) {
      return std::ranges::count(claim_.variables, slot, &Variable::slot) > 0;
    };
    if (graph[id].type != Type::set || !std::ranges::all_of(graph[id].free_slots, is_declared))
      continue;
    try {
      const Ref set = elaborator_->elaborate_value(id).item;
      if (get_summary(set).tables.empty()) append_unique(sets, set);
    } catch (const UnsupportedClaim&) {
      // This set is no candidate.
    }
  }
  std::vector<Ref> rewards;
  for (const Form form : {Form::weight, Form::best_weight}) {
    for (const Ref weight : find_subexprs(loop->args[1], form)) {
      if (!has_bound_variable(weight->args[1])) append_unique(rewards, weight->args[1]);
    }
  }
  std::vector<Ref> declared;
  for (const Ref variable : list_free_variables(loop->args[1])) {
    if (variable->sort == Sort::function) declared.push_back(to_value(variable));
  }
  const Ref total = make_lambda([&](Ref z) {
    Polynomial sum;
    for (const Ref function : declared) sum = sum + read_entry(function, z);
    return sum;
  });
  const Ref support =
      make_lambda([&](Ref z) { return make_greater(read_entry(loop->args[0], z)); });
  for (const Ref domain : {make_whole_space(), support}) {
    for (const std::vector<Ref>& group : {rewards, declared, {total}})
      append_unique(sets, make_argmax(group, domain));
  }
  for (const Ref symbol : symbols_) {
    if (symbol != nullptr && symbol->sort == Sort::state)
      append_unique(sets, make_lambda([&](Ref z) { return make_same(z, symbol); }));
  }
  return sets;
}

void ClaimProver::prove_joint_invariant(Ref goal, std::int64_t max_steps) {
  std::vector<Ref> predicates;
  for (const Ref part : goal->form == Form::conjunction ? goal->args : std::vector<Ref>()) {
    if (part->form == Form::all && is_round_variable(part->args[0]->args[0]) &&
        is_inequality(part->args[0]->get_body()) && !find_subexprs(part, Form::recurrence).empty())
      predicates.push_back(part->args[0]);
  }
  if (predicates.size() < 2) return;
  const Ref invariant = make_all_rounds([&](const Polynomial& round) {
    std::vector<Ref> bounds = predicates;
    for (Ref& bound : bounds) bound = apply_lambda(bound, make_number(round));
    return conjoin(bounds);
  });
  if (const Proof proof = search_.prove_goal(*context_, invariant, max_steps, 3))
    context_ = &context_->add_theorems({proof});
}

void ClaimProver::prove_eventual_bound(Ref formula, double budget_share) {
  const Ref predicate = find_eventual_predicate(formula);
  if (predicate == nullptr) return;
  const Ref round = predicate->args[0];
  std::vector<Arguments> candidates;
  for (const Ref loop : is_inequality(predicate->get_body()) ? find_subexprs(predicate, Form::loop)
                                                             : std::vector<Ref>()) {
    for (const Ref set : has_bound_variable(loop) ? std::vector<Ref>() : propose_limit_sets(loop)) {
      for (const Ref decaying : {set, make_complement(set)}) {
        const Polynomial mass = make_sum_over(make_round(loop, to_term(round)), decaying);
        if (const Ref factor = find_mass_factor(predicate->get_body()->get_operand(), mass))
          candidates.push_back({loop, decaying, bind_variable(round, factor), predicate});
      }
    }
  }
  const Proof proof = search_.deepen_attempt(
      [&](Slack slack) -> Proof {
        for (const Arguments& arguments : candidates) {
          if (const Proof result =
                  search_.apply_axiom(*context_, "eventual_decay", arguments, 0, nullptr, slack))
            return result;
        }
        for (const int threshold : {1, 4, 16, 128, 1024}) {
          const Ref first = make_number(threshold);
          const Proof instance =
              search_.prove(*context_, apply_lambda(formula->args[0], first), slack);
          if (instance != nullptr)
            return try_infer("instance", {negate(formula)->args[0], first}, {instance}, formula);
        }
        return nullptr;
      },
      get_remaining_steps(budget_share));
  if (proof != nullptr) context_ = &context_->add_theorems({proof});
}

/// Returns whether it proved that `loop` converges. `loops` are those of the claim.
bool ClaimProver::find_limit(Ref loop, const std::vector<Ref>& loops, double budget_share) {
  struct Candidate {
    std::string_view axiom;
    Arguments arguments;
    Ref value;
    std::size_t clause = 0;
  };
  std::vector<Candidate> candidates;
  std::vector<VanishingBound> bounds = list_vanishing_bounds(extended_claim_, *elaborator_);
  add_schedule_bounds(bounds, loop);
  for (const Ref other : loops) {
    const Ref table = make_expr(Form::limit, {other});
    if (other == loop || context_->decide_formula(make_expr(Form::converges, {other})) != true)
      continue;
    for (const auto& [constant, ratio, is_geometric] : bounds) {
      for (const auto& [low, high] : {std::pair(loop, other), std::pair(other, loop)})
        candidates.push_back(
            {"cauchy", {low, high, constant, ratio}, to_value(table), is_geometric ? 1U : 2U});
    }
  }
  if (const Ref factor = find_growth_factor(loop)) {
    for (const Ref set : propose_limit_sets(loop)) {
      const Polynomial mass = make_sum_over(loop->args[0], set);
      const Ref value = make_lambda([&](Ref z) {
        return divide(read_entry(loop->args[0], z) * make_indicator(apply_lambda(set, z)), mass);
      });
      candidates.push_back({"limit", {loop, set, make_complement(set), factor}, value});
    }
  }
  for (const Ref variable : list_free_variables(loop)) {
    if (variable->sort == Sort::distribution)
      candidates.push_back({"attract", {loop, to_value(variable)}, to_value(variable)});
  }
  for (const auto& [constant, ratio, is_geometric] : bounds) {
    if (is_geometric) candidates.push_back({"cauchy", {loop, loop, constant, ratio}, nullptr});
  }
  const auto twin =
      std::ranges::find_if(loops, [&](Ref other) { return other->args[1] == loop->args[1]; });
  const Ref other = twin != loops.end() ? *twin : loop;
  candidates.push_back({"contraction",
                        {loop, other},
                        other == loop ? nullptr : to_value(make_expr(Form::limit, {other}))});
  // A candidate comes first if a step states its premise on all rounds.
  std::ranges::stable_partition(candidates, [&](const Candidate& candidate) {
    if (candidate.axiom != "cauchy") return false;
    const Clauses& clauses = get_clauses(candidate.axiom, candidate.arguments);
    return !clauses.empty() &&
           context_->has_fact(
               split_formula(clauses[candidate.clause].premise, Form::conjunction).back());
  });
  const Candidate* chosen = nullptr;
  const Proof proof = search_.deepen_attempt(
      [&](Slack slack) -> Proof {
        for (const Candidate& candidate : candidates) {
          chosen = &candidate;
          if (const Proof result =
                  search_.apply_axiom(*context_, candidate.axiom, candidate.arguments,
                                      candidate.clause, nullptr, slack))
            return result;
        }
        for (const Candidate& candidate : candidates) {
          chosen = &candidate;
          for (const VanishingBound& bound :
               candidate.axiom == "attract" ? bounds : std::vector<VanishingBound>()) {
            if (const Proof result =
                    prove_approach(search_, *context_, loop, candidate.value, bound, slack))
              return result;
          }
        }
        return nullptr;
      },
      get_remaining_steps(budget_share));
  if (proof == nullptr) return false;
  if (chosen->value != nullptr) {
    const Ref table = make_expr(Form::limit, {loop});
    // `proof` may state the equation with its sides exchanged.
    const Ref equation = make_equal_values(to_value(table), chosen->value);
    Proof is_equal = try_infer("logic", {}, {proof}, equation);
    if (is_equal == nullptr)
      is_equal = search_.prove_goal(context_->add_theorems({proof}), equation,
                                    get_remaining_steps(0.1), 0);
    if (is_equal != nullptr) context_ = &context_->add_equation({table, chosen->value, is_equal});
  }
  context_ = &context_->add_theorems({proof});
  context_ = &context_->add_theorems(derive_witnesses(proof));
  return true;
}

/// What follows from the convergence of `loop`, with the rates that `formula` mentions.
void ClaimProver::add_limit_facts(Ref loop, Ref formula) {
  const auto add_axiom = [&](std::string_view axiom, const Arguments& arguments,
                             std::size_t index) {
    const Proof proof = search_.deepen_attempt(
        [&](Slack slack) {
          return search_.apply_axiom(*context_, axiom, arguments, index, nullptr, slack);
        },
        get_remaining_steps(0.1), 2);
    if (proof != nullptr) context_ = &context_->add_theorems({proof});
  };
  const Ref factor = find_growth_factor(loop);
  if (!context_->has_equation(make_expr(Form::limit, {loop})) &&
      append_unique(described_limits_, loop)) {
    add_axiom("fixed_point", {loop}, 0);
    if (factor != nullptr) add_axiom("rate", {loop, make_whole_space(), factor}, 0);
  }
  for (const Ref bound : context_->has_equation(make_expr(Form::limit, {loop}))
                             ? std::vector<Ref>()
                             : list_round_bounds(*context_, loop)) {
    const Clauses& clauses = get_clauses("closed", {loop, bound});
    if (!clauses.empty() && append_unique(described_limits_, clauses[0].conclusion))
      add_axiom("closed", {loop, bound}, 0);
  }
  for (const Ref rate :
       factor != nullptr ? find_subexprs(formula, Form::rate) : std::vector<Ref>()) {
    if (rate->args[0] == loop && !has_bound_variable(rate) &&
        append_unique(described_limits_, rate))
      add_axiom("rate", {loop, rate->args[1], factor}, 1);
  }
}

void ClaimProver::find_limits(Ref formula, double budget_share) {
  if (context_->decide_formula(formula) == true) return;
  std::vector<Ref> formulas{formula};
  for (const Proof fact : facts_) formulas.push_back(fact->conclusion);
  std::vector<Ref> loops;
  for (const Form form : {Form::converges, Form::rate}) {
    for (const Ref user : find_subexprs(make_expr(Form::conjunction, formulas), form))
      append_unique(loops, user->args[0]);
  }
  // `contraction` needs a fact on every pair of distributions, which only a lemma can state.
  const auto generalize_lemma = [&](const ProofStep& step, std::size_t first, std::size_t second) {
    Context& outer = context_->introduce_variable(Sort::distribution);
    Context& inner = outer.introduce_variable(Sort::distribution);
    std::vector<Ref> values;
    for (const std::optional<NodeId>& argument : step.arguments) {
      const std::size_t index = values.size();
      if (index == first || index == second) {
        values.push_back(to_value((index == first ? outer : inner).get_entry()));
      } else {
        values.push_back(argument ? elaborator_->elaborate_value(*argument).item : nullptr);
      }
    }
    const ScopedValue keep_open_goal(open_goal_, open_goal_);
    Proof fact = instantiate_lemma(prove_lemma(*step.lemma), step, inner, values);
    for (const Ref variable : {inner.get_entry(), outer.get_entry()}) {
      if (fact != nullptr && fact->conclusion->depends_on(variable))
        fact = generalize(bind_variable(variable, fact->conclusion), variable, fact);
    }
    if (fact != nullptr) context_ = &context_->add_theorems({fact}, true);
  };
  for (std::size_t i = 0; i < is_step_proved_.size() && !loops.empty(); ++i) {
    const ProofStep& step = claim_.script->steps[i];
    if (!is_step_proved_[i] || !step.lemma) continue;
    const LemmaTheorem& lemma = prove_lemma(*step.lemma);
    const auto pair = find_distribution_pair(lemma.variables, lemma.conclusion);
    try {
      if (pair && append_unique(described_limits_, lemma.conclusion))
        generalize_lemma(step, pair->first, pair->second);
    } catch (const UnsupportedClaim&) {
      // Another argument of the step depends on its round.
    }
  }
  for (const Ref loop : loops) {
    const Ref converges = make_expr(Form::converges, {loop});
    const bool is_new = !has_bound_variable(loop) &&
                        !context_->has_equation(make_expr(Form::limit, {loop})) &&
                        !contains(described_limits_, loop);
    // A limit that a hypothesis or a lemma provides often has no closed form.
    const double scale = context_->decide_formula(converges) == true ? 0.125 : 1;
    if (is_new) find_limit(loop, unfolded_loops_, scale * budget_share);
    if (context_->decide_formula(converges) == true) add_limit_facts(loop, formula);
  }
}

}  // namespace trilemma::general
