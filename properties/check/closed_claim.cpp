#include "properties/check/closed_claim.hpp"

#include <algorithm>

#include "properties/sampling/exact_point.hpp"

namespace trilemma {
namespace {

using search::ExactEvaluator;
using search::ExactResult;
using Outcome = ExactResult::Outcome;

/// A claim with one instance needs no search, so its evaluation gets a high step limit.
constexpr std::int64_t evaluation_steps = 10'000'000'000;
constexpr std::int64_t pinned_hypothesis_steps = 250'000'000;

}  // namespace

bool has_single_instance(const Claim& claim) {
  return claim.has_fixed_sizes() && std::ranges::all_of(claim.variables, [](const Variable& v) {
           return v.pinned || v.large || v.hint;
         });
}

SingleInstance::SingleInstance(const search::Space& space, Budget::Clock::time_point deadline)
    : space_(space), claim_(space.get_claim()) {
  Budget budget(evaluation_steps, deadline);
  combined_result_ = evaluate_goals(search::get_all_goals(claim_), budget);
  if (combined_result_.outcome == Outcome::holds)
    proof_ = search::certify_result(claim_, Finding::proved, 0, combined_result_, budget);
}

ExactResult SingleInstance::evaluate_goals(const std::vector<NodeId>& goals, Budget& budget) const {
  search::Point point{claim_.states.min_count, {}, claim_.get_min_index_sizes()};
  for (const search::Axis& axis : space_.get_axes()) {
    point.variables.push_back(
        {axis.definition ? search::Placement::defined : search::Placement::above_lower, {0}});
  }
  const ExactEvaluator exact_evaluator(claim_, goals);
  ExactResult best;
  try {
    const auto instance = search::make_exact_instance(space_, point, budget);
    for (const long horizon : {16, 128, 1024}) {
      ExactResult exact_result = instance
                                     ? exact_evaluator.evaluate_exactly(
                                           *instance, {horizon, {}, {20'000}, 20'000, true}, budget)
                                     : ExactResult{};
      if (exact_result.outcome == Outcome::undecided) {
        // The rounds that the deadline excluded may be those that doubles cannot decide.
        if (budget.is_expired()) return {};
        if (best.is_pass()) break;
        best.agreement = exact_result.agreement;
        // A later round may witness `exists t`.
        if (exact_evaluator.get_coverage().has_exists_round()) continue;
        break;
      }
      best = std::move(exact_result);
      if (best.outcome != Outcome::passes || !exact_evaluator.has_round_quantifier()) break;
    }
  } catch (const OutOfBudget&) {
    // Constructing the instance exhausted the budget.
  }
  return best;
}

void SingleInstance::decide_conclusion(std::size_t index, Budget::Clock::time_point deadline,
                                       ShowResult& show) const {
  Budget budget(evaluation_steps, deadline);
  const ExactEvaluator exact_evaluator(claim_, {claim_.conclusions[index].formula});
  ExactResult exact_result = claim_.conclusions.size() == 1
                                 ? combined_result_
                                 : evaluate_goals(exact_evaluator.get_goals(), budget);
  const Outcome outcome = exact_result.outcome;
  show.trial_statistics.trials = 1;
  if (outcome == Outcome::fails || outcome == Outcome::undefined) {
    exact_result = exact_evaluator.simplify_failure(exact_result, budget);
    const Finding finding = outcome == Outcome::fails ? Finding::refuted : Finding::undefined;
    if (auto verified = search::certify_result(claim_, finding, index, exact_result, budget))
      show.evidence = make_evidence(std::move(*verified), deadline);
  }
  if (exact_result.is_pass()) {
    show.trial_statistics.passed = 1;
    // A conclusion that is certainly true at the only instance has no untested part.
    if (outcome != Outcome::holds) {
      show.trial_statistics.trivial = exact_result.is_trivial ? 1 : 0;
      show.trial_statistics.guards = exact_evaluator.get_coverage().get_guards();
      for (std::size_t i = 0; i < show.trial_statistics.guards.size(); ++i)
        show.trial_statistics.guards[i].count = exact_result.guards[i] ? 1 : 0;
    }
    show.trial_statistics.horizon =
        exact_evaluator.has_round_quantifier() ? exact_result.proof.horizon : 0;
  } else if (outcome == Outcome::rejected) {
    show.trial_statistics.rejected = 1;
    show.trial_statistics.most_rejecting_hypothesis =
        exact_result.hypothesis ? claim_.hypotheses[*exact_result.hypothesis].text
                                : "a fixed value is of its variable's kind";
  } else if (!show.evidence) {
    show.trial_statistics.undecided = 1;
    show.undecided_reason = exact_result.agreement.required_bits > 0
                                ? search::unresolved_tie_reason
                                : "precision, budget or method ran out";
  }
}

const Statement* find_unsatisfiable_hypothesis(const Claim& claim,
                                               Budget::Clock::time_point deadline) {
  if (!claim.has_fixed_sizes() || claim.pinned_order.empty()) return nullptr;
  const auto depends_only_on_pinned = [&](NodeId node) {
    return std::ranges::none_of(
        claim.variables, [&](const Variable& v) { return !v.pinned && claim.depends_on(node, v); });
  };
  try {
    Budget budget(pinned_hypothesis_steps, deadline);
    Interpreter interpreter(
        claim.graph, {.states = claim.states.min_count, .index_sizes = claim.get_min_index_sizes()},
        budget);
    for (const std::size_t i : claim.pinned_order) {
      const Variable& variable = claim.variables[i];
      if (depends_only_on_pinned(variable.node))
        interpreter.bind_slot(variable.slot, interpreter.evaluate_node(*variable.pinned));
    }
    for (const Statement& hypothesis : claim.hypotheses) {
      if (depends_only_on_pinned(hypothesis.formula) &&
          !interpreter.evaluate_formula(hypothesis.formula).may_be_true)
        return &hypothesis;
    }
  } catch (const OutOfBudget&) {
    // The search then tests the hypotheses.
  }
  return nullptr;
}

}  // namespace trilemma
