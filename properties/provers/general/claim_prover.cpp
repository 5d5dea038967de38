#include "properties/provers/general/claim_prover.hpp"

#include "core/claim_files/proof_script.hpp"
#include "properties/provers/general/derived_rules.hpp"
#include "properties/provers/general/proof_writer.hpp"
#include "properties/provers/general/sample_weights.hpp"
#include "properties/provers/general/sum_bodies.hpp"
#include "properties/provers/general/term_analysis.hpp"

namespace trilemma::general {
namespace {

using Reason = OpenGoal::Reason;

/// The step limit for a fact that is derived in case it helps.
constexpr std::int64_t max_optional_steps = 10'000'000;

/// The variable whose value is `value`, up to a factor among `constants`.
Ref get_symbol(Ref value, const std::vector<Ref>& constants) {
  std::vector<Ref> variables = list_free_variables(value);
  std::erase_if(variables, [&](Ref variable) { return contains(constants, variable); });
  return variables.at(0);
}

/// The range from which the samples draw pi, or the multiplicity `constant`.
Declaration declare_constant(Ref constant) {
  if (constant != make_pi_constant()) return {constant, make_number(1), make_number(2)};
  const Ref approximation = make_number(Fraction(245'850'922, 78'256'779));
  return {constant, approximation, approximation};
}

}  // namespace

bool states_a_sign(const Claim& claim, const Statement& hypothesis) {
  return std::ranges::any_of(claim.variables, [&](const Variable& variable) {
    return !variable.pinned && !variable.existential &&
           get_stated_sign(claim, hypothesis, variable) != Sign::unknown;
  });
}

ClaimProver::ClaimProver(const Claim& claim, ProofSession& session, const ChooseValue& choose_value,
                         const std::string& prefix)
    : claim_(claim),
      extended_claim_(claim.script ? claim.script->claim : claim),
      session_(session) {
  select_hypotheses(make_chooser(choose_value), prefix);
  elaborator_.emplace(extended_claim_, goals_.bindings, Polarity::goal);
  declare_variables();
  is_step_proved_.resize(claim.script ? claim.script->steps.size() : 0);
}

/// Assumes each hypothesis that has a translation.
void ClaimProver::select_hypotheses(const ChooseValue& choose_value, const std::string& prefix) {
  const auto is_kept = [&](const Statement& hypothesis) {
    return !contains(session_.dropped_hypotheses, &hypothesis);
  };
  for (const Statement& hypothesis : claim_.hypotheses)
    is_assumed_.push_back(is_kept(hypothesis) && states_a_sign(claim_, hypothesis));
  const ClaimGoals first_pass =
      derive_claim_goals(claim_, is_assumed_, ChooseValue(choose_value), prefix);
  Elaborator elaborator(claim_, first_pass.bindings, Polarity::hypothesis);
  for (std::size_t i = 0; i < claim_.hypotheses.size(); ++i) {
    try {
      is_assumed_[i] = is_kept(claim_.hypotheses[i]) &&
                       elaborator.elaborate_formula(claim_.hypotheses[i].formula) != nullptr;
    } catch (const UnsupportedClaim&) {
      // The proof does without this hypothesis.
    }
  }
  goals_ = derive_claim_goals(claim_, is_assumed_, ChooseValue(choose_value), prefix);
}

void ClaimProver::declare_variables() {
  const auto elaborate_end = [&](const std::optional<Bound>& end) -> Ref {
    try {
      return end ? elaborator_->elaborate_node(end->value).item : nullptr;
    } catch (const UnsupportedClaim&) {
      return nullptr;
    }
  };
  for (const Ref constant : goals_.constants) declarations_.push_back(declare_constant(constant));
  for (const Variable& variable : claim_.variables) {
    symbols_.push_back(variable.pinned || variable.existential
                           ? nullptr
                           : get_symbol(goals_.bindings.at(variable.slot), goals_.constants));
    if (variable.existential) choices_.push_back(goals_.bindings.at(variable.slot));
    if (symbols_.back() != nullptr)
      declarations_.push_back(
          {symbols_.back(), elaborate_end(variable.lower), elaborate_end(variable.upper)});
  }
}

std::int64_t ClaimProver::get_remaining_steps(double share) const {
  const std::int64_t used = get_charged_steps() - session_.library_steps;
  return static_cast<std::int64_t>(share * static_cast<double>(session_.options.max_steps - used));
}

bool ClaimProver::build_context() {
  const StateCountRange& range = session_.states;
  const int state_count = std::max(range.min_count, std::min(range.max_count.value_or(4), 4));
  if (state_count > max_sample_states) throw UnsupportedClaim("the claim has more than 8 states");
  // Limits are costly to sample, so hypotheses on them select from a small number of rows.
  std::vector<Ref> filters;
  std::vector<Ref> late_filters;
  for (const Proof fact : facts_)
    (find_subexprs(fact->conclusion, Form::converges).empty() ? filters : late_filters)
        .push_back(fact->conclusion);
  // Large pools are sampled at a finite size, which may be below an instance's threshold.
  if (claim_.assumes_large_pools()) {
    for (const ClaimItem& item : goals_.items) {
      if (find_subexprs(item.formula, Form::converges).empty())
        append_unique(filters, item.formula);
    }
    const bool has_steps = claim_.script != nullptr && session_.options.uses_steps;
    for (const ProofStep& step : has_steps ? claim_.script->steps : std::vector<ProofStep>()) {
      if (step.kind == ProofStep::Kind::threshold)
        filters.push_back(elaborator_->elaborate_formula(step.statement.formula));
    }
  }
  SampleSettings settings{state_count, late_filters.empty() ? 200U : 400U, session_.options.seed};
  Samples* samples = samples_.emplace_back(draw_samples(declarations_, filters, settings)).get();
  // The proof may not need a hypothesis that no sample meets. A choice may not rely on that.
  if (samples->get_row_count() == 0 && choices_.empty()) {
    settings.skips_unmet_hypotheses = true;
    has_unmet_hypothesis_ = !claim_.assumes_large_pools();
    samples = samples_.emplace_back(draw_samples(declarations_, filters, settings)).get();
  }
  for (const Ref filter : late_filters) samples = &samples->select_rows(filter);
  if (samples->get_row_count() == 0) return false;
  std::vector<Ref> variables;
  variables.reserve(declarations_.size());
  for (const Declaration& declaration : declarations_) variables.push_back(declaration.variable);
  context_ = &root_contexts_.emplace_back(std::make_unique<Context>(*samples, variables))
                  ->add_theorems(facts_);
  if (range.max_count == range.min_count) {
    std::vector<Ref> states;
    for (int index = 1; index <= state_count && claim_.uses_states; ++index)
      states.push_back(make_nth_state(index));
    context_ = &context_->include_states(states);
  }
  unfolded_loops_.clear();
  described_limits_.clear();
  for (const Proof fact : facts_) {
    unfold_loops(fact->conclusion);
    if (const Proofs witnesses = derive_witnesses(fact); !witnesses.empty())
      context_ = &context_->add_theorems(witnesses);
  }
  for (const Proof fact : facts_) add_hypothesis_consequences(fact->conclusion);
  // A condition on pairs of states, such as detailed balance, is used through its sums.
  for (const Proof fact : facts_) {
    if (!has_family(fact->conclusion) || find_subexprs(fact->conclusion, Form::row).size() < 2)
      continue;
    if (const Proofs sums = derive_sums(*context_, fact, {}); !sums.empty())
      context_ = &context_->add_theorems(sums);
  }
  return true;
}

/// A hint needs no value, but the conditions for one tell what its choice states are.
void ClaimProver::add_hint_conditions() {
  for (const Variable& variable : claim_.variables) {
    const Ref condition =
        variable.hint ? elaborator_->elaborate_value(*variable.hint).defined : make_true();
    for (const Ref part : split_formula(condition, Form::conjunction)) {
      if (part->form != Form::any || context_->decide_formula(part)) continue;
      if (const Proof proof = search_.prove_goal(*context_, part, max_optional_steps, 3)) {
        facts_.push_back(proof);
        context_ = &context_->add_theorems({proof});
      }
    }
  }
}

void ClaimProver::add_hypothesis_consequences(Ref hypothesis) {
  for (const Ref sum : find_subexprs(hypothesis, Form::sum)) {
    const Ref is_positive = make_greater(to_term(sum));
    if (sum->sign != Sign::nonnegative || has_bound_variable(sum) || is_positive == hypothesis)
      continue;
    if (const Proof proof = search_.prove_goal(*context_, is_positive, max_optional_steps, 0))
      context_ = &context_->add_theorems(derive_witnesses(proof));
  }
  // A body that is nowhere positive and has a nonnegative sum is 0 everywhere.
  for (const Ref part : split_formula(hypothesis, Form::conjunction)) {
    if (part->form != Form::nonnegative || list_sums(part->get_operand()).empty()) continue;
    const Polynomial& term = part->get_operand();
    const std::vector<Ref> units = collect_units(term);
    if (units.empty()) continue;
    const Ref opposite =
        make_lambda([&](Ref z) { return -open_sums(term, list_sums(term), units[0], z); });
    const Proof is_nonpositive = search_.prove_goal(
        *context_, make_all([&](Ref z) { return make_at_least(read_entry(opposite, z)); }),
        max_optional_steps, 0);
    if (is_nonpositive == nullptr || context_->decide_formula(part) != true) continue;
    const Ref vanishes =
        negate(make_any([&](Ref z) { return make_greater(read_entry(opposite, z)); }));
    if (const Proof proof = try_infer("sum", {opposite},
                                      {is_nonpositive, context_->justify_formula(part)}, vanishes))
      context_ = &context_->add_theorems({proof});
  }
}

/// Cancellation can turn a strict inequality into a tie, so a goal that fails in few samples is
/// tried without them, on a smaller budget.
Proof ClaimProver::prove_despite_rounding(Ref goal, double budget_share) {
  Samples& samples = context_->get_samples();
  if (context_->has_fact(goal) || context_->find_table_rewrite(goal) || samples.check_formula(goal))
    return search_goal(*context_, goal, get_remaining_steps(budget_share));
  Context& restricted = context_->restrict_samples(goal);
  if (4 * restricted.get_samples().get_row_count() < 3 * samples.get_row_count()) return nullptr;
  const Proof proof = search_goal(restricted, goal,
                                  std::min(max_optional_steps, get_remaining_steps(budget_share)));
  if (proof != nullptr) context_ = &restricted;
  return proof;
}

Proof ClaimProver::establish_goal(Ref goal, const std::string& statement, double budget_share,
                                  Ref stated) {
  unfold_loops(goal);
  prove_joint_invariant(goal, std::min(max_optional_steps, get_remaining_steps(budget_share / 2)));
  Proofs parts;
  for (const Ref part : split_formula(goal, Form::conjunction)) {
    find_limits(part, budget_share / 2);
    prove_eventual_bound(part, budget_share / 2);
    parts.push_back(prove_despite_rounding(part, budget_share));
    if (parts.back() == nullptr) {
      const bool is_stated =
          stated == nullptr || contains(split_formula(stated, Form::conjunction), part);
      const Reason open_reason = context_->get_samples().check_formula(part)
                                     ? Reason::not_found
                                     : Reason::false_in_samples;
      record_open_goal(is_stated ? open_reason : Reason::may_lack_value, statement, part);
      return nullptr;
    }
    context_ = &context_->add_theorems({parts.back()});
  }
  return parts.size() == 1 ? parts[0] : infer("logic", {}, parts, goal);
}

bool ClaimProver::prove_claim() {
  bool has_applied_steps = false;
  for (const ClaimItem& item : goals_.items) {
    if (item.role == ClaimItem::Role::assumption) {
      if (item.formula == make_true()) continue;
      facts_.push_back(infer("assume", {}, {}, item.formula));
      context_ = nullptr;
      has_applied_steps = false;
      continue;
    }
    if (item.formula == make_true()) {
      roots_.push_back(infer("logic", {}, {}, item.formula));
      continue;
    }
    const std::string statement = item.statement != nullptr ? item.statement->text : "";
    if (context_ == nullptr && !build_context()) {
      record_open_goal(Reason::no_sample, statement, nullptr);
      return false;
    }
    add_hint_conditions();
    const bool is_conclusion = std::ranges::any_of(
        claim_.conclusions, [&](const Statement& show) { return &show == item.statement; });
    if ((is_conclusion || has_lemma_choice_) && !std::exchange(has_applied_steps, true) &&
        session_.options.uses_steps)
      apply_steps();
    const Ref stated = item.statement != nullptr
                           ? elaborator_->elaborate_node(item.statement->formula).item
                           : nullptr;
    roots_.push_back(establish_goal(item.formula, statement, 1, stated));
    if (roots_.back() == nullptr && has_unmet_hypothesis_)
      open_goal_ = {Reason::no_sample, statement};
    if (roots_.back() == nullptr) return false;
    facts_.push_back(roots_.back());
  }
  open_goal_.reset();
  return true;
}

std::vector<std::size_t> ClaimProver::list_needed_hypotheses() const {
  const std::vector<Ref> assumptions = list_assumptions(roots_);
  std::vector<std::size_t> indices;
  for (const ClaimItem& item : goals_.items) {
    for (std::size_t i = 0; i < claim_.hypotheses.size(); ++i) {
      if (item.statement == &claim_.hypotheses[i] &&
          (item.role == ClaimItem::Role::goal || contains(assumptions, item.formula) ||
           states_a_sign(claim_, *item.statement)))
        indices.push_back(i);
    }
  }
  std::ranges::sort(indices);
  return indices;
}

}  // namespace trilemma::general
