#include "core/claim_files/proof_script.hpp"
#include "properties/provers/general/claim_prover.hpp"
#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/proof_writer.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

using Reason = OpenGoal::Reason;

/// The share of the remaining budget that one step may use.
constexpr double step_share = 0.5;
constexpr std::int64_t max_sum_steps = 10'000'000;
constexpr std::int64_t max_generalization_steps = 60'000'000;

std::string describe_step(const ProofStep& step) {
  return std::string(name_of(step.kind)) + " " + step.statement.text;
}

/// Replaces by `variable` each variable of its sort that the elaborator binds.
std::vector<Ref> fill_slots(std::vector<Ref> terms, Ref variable) {
  for (Ref& term : terms) {
    for (const Ref slot : list_free_variables(term)) {
      if (slot->name.starts_with(temporary_prefix) && slot->sort == variable->sort)
        term = substitute(term, slot, to_value(variable));
    }
  }
  return terms;
}

}  // namespace

std::vector<Ref> ClaimProver::list_differences(NodeId formula) {
  const Graph& graph = extended_claim_.graph;
  const std::vector<bool> is_reachable = find_reachable_nodes(graph, {formula});
  std::vector<Ref> differences;
  for (NodeId id = 0; id < graph.nodes.size(); ++id) {
    if (!is_reachable[id] || !is_comparison(graph[id].op)) continue;
    const Ref left = elaborator_->elaborate_node(graph[id].args[0]).item;
    const Ref right = elaborator_->elaborate_node(graph[id].args[1]).item;
    if (left->form != Form::polynomial) continue;
    differences.push_back(make_number(right->value - left->value));
    differences.push_back(make_number(left->value - right->value));
  }
  return differences;
}

Proofs ClaimProver::derive_sums(Context& context, Proof fact, const std::vector<Ref>& differences) {
  Proofs sums;
  for (const Ref part : split_formula(fact->conclusion, Form::conjunction)) {
    if (part->form != Form::all) continue;
    const Ref bound = part->args[0]->args[0];
    const bool is_on_pairs = bound->sort == Sort::state &&
                             part->args[0]->get_body()->form == Form::all && has_family(part);
    if (is_round_variable(bound) || is_on_pairs) {
      Context& inner =
          context.introduce_variable(bound->sort, is_on_pairs ? Sign::unknown : Sign::nonnegative);
      const Ref outer = inner.get_entry();
      for (const Proof sum :
           derive_sums(inner, instantiate_theorem(restate(fact, part), to_value(outer)),
                       is_on_pairs ? std::vector<Ref>() : fill_slots(differences, outer))) {
        if (const Proof general = generalize(bind_variable(outer, sum->conclusion), outer, sum))
          sums.push_back(general);
      }
      continue;
    }
    if (bound->sort != Sort::state) continue;
    std::vector<Ref> guards = split_formula(part->args[0]->get_body(), Form::disjunction);
    const Ref last = guards.back();
    guards.pop_back();
    std::vector<Polynomial> bodies;
    for (const Ref side : split_formula(last, Form::conjunction)) {
      if (!is_inequality(side)) continue;
      bodies.push_back(side->get_operand());
      for (const Ref difference : fill_slots(differences, bound)) {
        if (make_sign(difference->value, is_strict(side)) == side)
          bodies.back() = difference->value;
      }
      bodies.back() = bodies.back() * make_indicator(negate(disjoin(guards)));
    }
    std::vector<Polynomial> masses{1};
    std::vector<Ref> tables = list_free_variables(part);
    tables.insert(tables.end(), get_summary(part).tables.begin(), get_summary(part).tables.end());
    for (const Ref table : tables) {
      if (table->sort == Sort::distribution && masses.size() < 4)
        masses.push_back(make_entry(table, bound));
    }
    for (std::size_t i = 0; i < masses.size() * bodies.size(); ++i) {
      const Ref function =
          bind_variable(bound, make_number(masses[i % masses.size()] * bodies[i / masses.size()]));
      const Proof sum = search_.deepen_attempt(
          [&](Slack slack) {
            return search_.apply_axiom(context, "sum", {function}, 0, nullptr, slack);
          },
          max_sum_steps, 0);
      if (sum != nullptr) sums.push_back(sum);
    }
  }
  return sums;
}

bool ClaimProver::has_long_run_goal() const {
  return std::ranges::any_of(goals_.items, [](const ClaimItem& item) {
    return !find_subexprs(item.formula, Form::converges).empty() ||
           !find_subexprs(item.formula, Form::decays).empty();
  });
}

void ClaimProver::generalize_rounds(Ref formula) {
  if (!has_long_run_goal()) return;
  for (const Ref part : split_formula(formula, Form::conjunction)) {
    if (part->form != Form::all || !is_round_variable(part->args[0]->args[0])) continue;
    const Ref round = part->args[0]->args[0];
    const std::vector<Ref> tables = find_subexprs(part, Form::iterate);
    if (tables.size() != 1 || tables[0]->get_operand(1) != to_term(round)) continue;
    const Ref general = make_all(
        [&](Ref masses) { return replace_subexpr(part->args[0]->get_body(), tables[0], masses); },
        Sort::distribution);
    if (general->depends_on(round)) continue;
    if (const Proof proof = search_.prove_goal(
            *context_, general, std::min(max_generalization_steps, get_remaining_steps(0.1))))
      context_ = &context_->add_theorems({proof});
  }
}

bool ClaimProver::apply_have(const ProofStep& step) {
  const NodeId id = step.statement.formula;
  const Ref stated = elaborator_->elaborate_node(id).item;
  const Proof proof =
      establish_goal(elaborator_->elaborate_formula(id), describe_step(step), step_share, stated);
  if (proof == nullptr) return false;
  const std::string& label = step.statement.label;
  const Proof fact = add_label(restate(proof, stated), label.empty() ? describe_step(step) : label);
  if (step.kind == ProofStep::Kind::threshold) {
    facts_.push_back(fact);
    search_.uses_large_pools = !build_context();
    return true;
  }
  Proofs consequences = derive_witnesses(fact);
  std::ranges::copy(derive_sums(*context_, fact, list_differences(id)),
                    std::back_inserter(consequences));
  consequences.push_back(fact);
  context_ = &context_->add_theorems(consequences);
  context_->prefer_formula(stated);
  generalize_rounds(stated);
  const Node& node = extended_claim_.graph[id];
  if (node.op == Op::equal && extended_claim_.graph[node.args[0]].op == Op::limit) {
    const Ref table =
        make_expr(Form::limit,
                  {elaborator_->elaborate_node(extended_claim_.graph[node.args[0]].args[0]).item});
    const Ref value = elaborator_->elaborate_value(node.args[1]).item;
    if (!context_->has_equation(table) && !contains(get_summary(value).tables, table)) {
      const Ref equation = make_equal_values(to_value(table), value);
      if (const Proof is_equal = search_.prove_goal(*context_, equation, max_sum_steps, 0))
        context_ = &context_->add_equation({table, value, is_equal});
    }
  }
  return true;
}

const LemmaTheorem& ClaimProver::prove_lemma(const Claim& lemma) {
  const std::pair key(lemma.file, lemma.source);
  if (const auto match = session_.lemmas.find(key); match != session_.lemmas.end())
    return match->second;
  if (lemma.assumes_large_pools())
    throw UnsupportedClaim("the lemma " + lemma.name + " has large pools");
  // The variables of a lemma differ from those of each lemma that uses it, directly or not.
  std::string prefix(1, eigenvariable_prefix);
  const std::function<std::size_t(const Claim&)> count_levels = [&](const Claim& claim) {
    std::size_t count = 0;
    for (const ProofStep& step : claim.script ? claim.script->steps : std::vector<ProofStep>()) {
      charge_steps(1000);
      if (step.lemma) count = std::max(count, 1 + count_levels(*step.lemma));
    }
    return count;
  };
  prefix.append(count_levels(lemma), eigenvariable_prefix);
  ClaimProver prover(lemma, session_, {}, prefix);
  LemmaTheorem result{prover.symbols_, prover.choices_};
  if (prover.prove_claim()) {
    std::vector<Ref> conclusions;
    for (const Proof root : prover.roots_) conclusions.push_back(root->conclusion);
    result.conclusion = conjoin(conclusions);
    result.premises = list_assumptions(prover.roots_);
    result.theorem =
        add_label(infer("logic", {}, prover.roots_, result.conclusion), "lemma " + lemma.name);
    for (const Ref premise : result.premises) result.theorem = discharge(premise, result.theorem);
  }
  result.open_goal = prover.open_goal_;
  return session_.lemmas[key] = std::move(result);
}

bool ClaimProver::apply_lemma(const ProofStep& step) {
  const LemmaTheorem& lemma = prove_lemma(*step.lemma);
  if (lemma.theorem == nullptr) {
    if (!open_goal_) {
      open_goal_ = lemma.open_goal;
      open_goal_->is_in_lemma = true;
      open_goal_->statement = describe_step(step) + ": " + open_goal_->statement;
    }
    return false;
  }
  Context& scope =
      step.round_slot ? context_->introduce_variable(Sort::integer, Sign::nonnegative) : *context_;
  Bindings bindings = goals_.bindings;
  if (step.round_slot) bindings[*step.round_slot] = to_value(scope.get_entry());
  Elaborator elaborator(extended_claim_, bindings, Polarity::goal);
  std::vector<Ref> values;
  values.reserve(step.arguments.size());
  for (const std::optional<NodeId>& argument : step.arguments)
    values.push_back(argument ? elaborator.elaborate_value(*argument).item : nullptr);
  Proofs facts{instantiate_lemma(lemma, step, scope, values)};
  if (facts[0] == nullptr) return false;
  if (step.round_slot && has_long_run_goal()) {
    // As in generalize_rounds, any distribution may stand in for a round of a loop.
    Context& inner = context_->introduce_variable(Sort::distribution);
    for (Ref& value : values) {
      for (const Ref table : value != nullptr ? get_summary(value).tables : std::vector<Ref>()) {
        if (table->form == Form::iterate && table->args[1] == bindings.at(*step.round_slot))
          value = replace_subexpr(value, table, to_value(inner.get_entry()));
      }
    }
    const ScopedValue keep_open_goal(open_goal_, open_goal_);
    if (std::ranges::none_of(values, [&](Ref value) {
          return value != nullptr && value->depends_on(scope.get_entry());
        })) {
      if (const Proof general = instantiate_lemma(lemma, step, inner, values))
        facts.push_back(general);
    }
  }
  context_ = &context_->add_theorems(facts, true);
  // The lemma may be what shows that the start of a loop is a distribution.
  unfold_loops(facts[0]->conclusion);
  return true;
}

Proof ClaimProver::instantiate_lemma(const LemmaTheorem& lemma, const ProofStep& step,
                                     Context& scope, const std::vector<Ref>& values) {
  const auto prove_obligation = [&](Ref obligation) {
    const Proof proof = search_goal(scope, obligation, get_remaining_steps(step_share));
    if (proof == nullptr)
      record_open_goal(Reason::lemma_hypothesis, describe_step(step), obligation);
    return proof;
  };
  Proof fact = instantiate_lemma_theorem(lemma, values, prove_obligation);
  if (fact != nullptr && step.round_slot)
    fact = generalize(bind_variable(scope.get_entry(), fact->conclusion), scope.get_entry(), fact);
  return add_label(fact, describe_step(step));
}

void ClaimProver::apply_steps() {
  // A threshold selects the samples, so it comes before the other steps.
  for (const bool is_threshold_pass : {true, false}) {
    for (std::size_t i = 0; i < is_step_proved_.size(); ++i) {
      const ProofStep& step = claim_.script->steps[i];
      if ((step.kind == ProofStep::Kind::threshold) != is_threshold_pass) continue;
      try {
        is_step_proved_[i] =
            step.kind == ProofStep::Kind::lemma ? apply_lemma(step) : apply_have(step);
      } catch (const UnsupportedClaim& error) {
        if (!open_goal_) open_goal_ = {Reason::unsupported, describe_step(step), error.what()};
      }
    }
  }
}

}  // namespace trilemma::general
