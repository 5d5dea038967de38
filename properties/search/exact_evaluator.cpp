#include "properties/search/exact_evaluator.hpp"

#include <algorithm>
#include <cmath>

#include "certificates/rules/loop/recurrence.hpp"
#include "core/exact/expansion.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/kernels/arb_weights.hpp"
#include "core/language/limits.hpp"
#include "properties/provers/loop/loop_facts.hpp"
#include "properties/sampling/exact_point.hpp"

namespace trilemma::search {
namespace {

using Outcome = ExactResult::Outcome;

/// 288 bits leave a margin above the 200 bits to which the sides of a tie must agree.
Bits get_next_precision(Bits bits) { return {bits.count < 288 ? 288 : 4 * bits.count}; }

/// A tie gets a precision beyond the usual only if that is estimated to cost at most these steps.
constexpr double max_tie_steps = 60e6;
constexpr long max_tie_bits = limits::max_bits / 2;

/// The highest precision of the attempts at large pools that use no expansion in 1 / K.
constexpr Bits max_growth_bits{1152};
static_assert(max_growth_bits < min_symbolic_bits);
/// The step limits for expansions at an instance that fails, and that holds, at specific pools.
constexpr std::int64_t failure_expansion_steps = 600'000'000;
constexpr std::int64_t pass_expansion_steps = 10'000'000;

bool is_failure(Outcome outcome) {
  return outcome == Outcome::fails || outcome == Outcome::undefined;
}

Outcome to_outcome(Truth truth) {
  if (truth.is_true()) return Outcome::holds;
  if (truth.is_false()) return Outcome::fails;
  if (truth.is_undefined()) return Outcome::undefined;
  return truth.unrefuted ? Outcome::passes : Outcome::undecided;
}

}  // namespace

ExactEvaluator::ExactEvaluator(const Claim& claim, std::vector<NodeId> goals)
    : claim_(claim),
      goals_(std::move(goals)),
      coverage_(claim, goals_),
      has_limits_(has_limit_node(claim, goals_)) {
  std::vector<NodeId> roots = goals_;
  for (const Statement& hypothesis : claim.hypotheses) roots.push_back(hypothesis.formula);
  const std::vector<bool> is_reachable = find_reachable_nodes(claim.graph, roots);
  std::vector<NodeId> asymptotic_roots;
  for (std::size_t id = 0; id < is_reachable.size(); ++id) {
    const Node& node = claim.graph.nodes[id];
    if (is_reachable[id] && (has_category(node.op, OpCategory::asymptotic) ||
                             has_category(node.op, OpCategory::long_run)))
      asymptotic_roots.push_back(node.args[0]);
  }
  const std::vector<bool> needs_asymptotics = find_reachable_nodes(claim.graph, asymptotic_roots);
  for (const NamedNode& loop : list_recurrences(claim)) {
    // A fact can show that no round witnesses `exists t`.
    if (needs_asymptotics[loop.node] || (is_reachable[loop.node] && coverage_.has_exists_round()))
      asymptotic_loops_.push_back(loop);
    if (is_reachable[loop.node]) used_loops_.push_back(loop);
  }
}

ExactResult ExactEvaluator::evaluate_at_precision(const Instance& instance, bool unbounded,
                                                  Bits bits,
                                                  const EvaluationLimits& evaluation_limits,
                                                  Budget& budget) const {
  ExactResult result{
      Outcome::undecided,
      {instance.states, {}, {}, bits, evaluation_limits.horizon, {}, instance.index_sizes},
      instance};
  Instance bound_instance = instance;
  // The precision of a threshold selects whether its pool is expanded in 1 / K.
  const Bits threshold_bits =
      evaluation_limits.min_bits >= min_symbolic_bits ? bits : std::min(bits, max_growth_bits);
  for (std::size_t i = 0; unbounded && i < claim_.variables.size(); ++i) {
    const Variable& pool = claim_.variables[i];
    if (!pool.large || pool.pinned) continue;
    bound_instance.values[i] = Real::make_unbounded_integer(
        static_cast<int>(pool.slot),
        std::get<Real>(instance.values[i]).with_precision(threshold_bits));
    result.proof.unbounded.push_back(pool.name);
  }
  Interpreter interpreter(
      claim_.graph,
      {instance.states, bits, evaluation_limits.horizon, prepare_arb_weights, instance.index_sizes},
      budget);
  bind_instance(interpreter, claim_, bound_instance);
  result.outcome = evaluate_goals(interpreter, result);
  if (result.outcome != Outcome::undecided &&
      !(evaluation_limits.prove && result.outcome == Outcome::passes))
    return result;

  for (const NamedNode& loop : evaluation_limits.prove ? used_loops_ : asymptotic_loops_) {
    if (const auto fact = find_loop_fact(interpreter, loop, evaluation_limits.last_round))
      result.proof.facts.push_back(*fact);
  }
  if (result.proof.facts.empty()) return result;
  for (const LoopFact& fact : result.proof.facts) {
    if (evaluation_limits.prove || coverage_.has_exists_round())
      result.proof.horizon = std::max(result.proof.horizon, fact.round);
  }
  interpreter.set_horizon(result.proof.horizon);
  result.outcome = evaluate_goals(interpreter, result);
  return result;
}

Outcome ExactEvaluator::evaluate_goals(Interpreter& interpreter, ExactResult& result) const {
  result.agreement = {};
  const HypothesisCheck hypothesis_check = check_hypotheses(interpreter, claim_);
  result.hypothesis = hypothesis_check.hypothesis_index;
  if (!hypothesis_check.truth.is_true())
    return hypothesis_check.truth.is_false() ? Outcome::rejected : Outcome::undecided;
  return evaluate_conclusions(interpreter, result);
}

Outcome ExactEvaluator::evaluate_conclusions(Interpreter& interpreter, ExactResult& result) const {
  Truth conjunction = Truth::from_bool(true);
  for (const NodeId goal : goals_)
    conjunction = conjoin_unordered(conjunction, interpreter.evaluate_formula(goal));
  if (!conjunction.is_true_or_unrefuted()) return to_outcome(conjunction);
  for (const NodeId goal : goals_) {
    result.agreement =
        combine_agreements(result.agreement, check_agreement(interpreter, claim_, goal));
  }
  if (result.agreement.required_bits > 0) return Outcome::undecided;
  ReferenceCases cases(interpreter);
  const Coverage::Trace trace = coverage_.trace_lanes(cases, 1);
  result.guards = trace.get_guards(0);
  result.is_trivial = trace.nontrivial_lanes.none();
  return to_outcome(conjunction);
}

ExactResult ExactEvaluator::resolve_ties(const Instance& instance, bool unbounded, Bits bits,
                                         const EvaluationLimits& evaluation_limits,
                                         Budget& budget) const {
  for (int attempt = 0;; ++attempt) {
    const std::int64_t steps_before = budget.get_charged_steps();
    ExactResult result =
        evaluate_at_precision(instance, unbounded, bits, evaluation_limits, budget);
    const long required_bits = result.agreement.required_bits;
    if (required_bits == 0 || attempt == 2) return result;
    // Rounding takes some of the precision. Quadrature makes the cost more than quadratic.
    const Bits next{std::max(required_bits + required_bits / 8 + 64, bits.count * 3 / 2)};
    const double steps =
        static_cast<double>(budget.get_charged_steps() - steps_before) *
        std::pow(static_cast<double>(next.count) / static_cast<double>(bits.count), 2.2);
    if (next.count > max_tie_bits || (!evaluation_limits.prove && steps > max_tie_steps))
      return result;
    bits = next;
  }
}

ExactResult ExactEvaluator::evaluate_at_increasing_precision(
    const Instance& instance, bool unbounded, const EvaluationLimits& evaluation_limits,
    Budget& budget) const {
  ExactResult result;
  for (Bits bits = evaluation_limits.min_bits;
       bits <= evaluation_limits.max_bits && result.outcome == Outcome::undecided;
       bits = get_next_precision(bits)) {
    // Inexact leading terms of a limit cancel only through their origins.
    const bool needs_origins = has_limits_ && bits == max_growth_bits;
    result = resolve_ties(instance, unbounded, needs_origins ? min_symbolic_bits : bits,
                          evaluation_limits, budget);
    if (result.agreement.required_bits > 0) break;
  }
  return result;
}

Instance ExactEvaluator::set_large_pools(Instance instance, const Real& size,
                                         bool is_offset) const {
  for (std::size_t i = 0; i < claim_.variables.size(); ++i) {
    if (claim_.variables[i].large)
      instance.values[i] = is_offset ? size + std::get<Real>(instance.values[i]) : size;
  }
  return instance;
}

ExactResult ExactEvaluator::evaluate_at_large_pools(const Instance& instance,
                                                    const EvaluationLimits& evaluation_limits,
                                                    Budget& budget) const {
  // An outcome that holds from one threshold on also holds from every higher threshold, where
  // bounds are tighter.
  EvaluationLimits reduced_limits = evaluation_limits;
  reduced_limits.last_round = std::min(evaluation_limits.last_round, 8L);
  for (const auto& [digits, bits] :
       {std::pair{9L, 64L}, {70L, 288L}, {280L, max_growth_bits.count}}) {
    if (bits > evaluation_limits.max_bits.count) break;
    const Instance large_pool_instance = set_large_pools(instance, pow(Real(10), digits), false);
    ExactResult result = resolve_ties(large_pool_instance, true, {bits}, reduced_limits, budget);
    if (result.outcome != Outcome::undecided) return result;
  }
  if (!evaluation_limits.tries_expansions) return {};
  // No single argument covers all large pools, so specific sizes are evaluated: the sampled ones,
  // and if the claim fails there, far larger ones.
  ExactResult result = evaluate_at_increasing_precision(instance, false, evaluation_limits, budget);
  const bool fails_at_sampled_pools = is_failure(result.outcome);
  if (fails_at_sampled_pools) {
    result = evaluate_at_increasing_precision(set_large_pools(instance, pow(Real(10), 280), true),
                                              false, evaluation_limits, budget);
    // Weights at such pools are enclosed only to about 1 / K. The kernel is accurate up to 2^62.
    if (result.agreement.required_bits > 0) {
      result = evaluate_at_increasing_precision(set_large_pools(instance, pow(Real(2), 61), true),
                                                false, evaluation_limits, budget);
    }
    if (is_failure(result.outcome)) result.outcome = Outcome::fails_at_some_pools;
  }
  // A margin that tends to 0 needs expansions. They cannot decide an identity, so ties skip them.
  if (fails_at_sampled_pools || result.outcome == Outcome::holds) {
    const std::int64_t steps = fails_at_sampled_pools && !result.is_pass() ? failure_expansion_steps
                                                                           : pass_expansion_steps;
    if (auto expanded = evaluate_with_expansions(instance, reduced_limits, steps, budget))
      return std::move(*expanded);
  }
  if (result.outcome == Outcome::holds) result.outcome = Outcome::passes;
  return result;
}

std::optional<ExactResult> ExactEvaluator::evaluate_with_expansions(
    const Instance& instance, EvaluationLimits evaluation_limits, std::int64_t steps,
    Budget& budget) const {
  evaluation_limits.min_bits = min_symbolic_bits;
  Budget expansion_budget(steps, budget.get_deadline());
  std::optional<ExactResult> decided_result;
  try {
    for (const long digits : {9, 280}) {
      ExactResult result =
          evaluate_at_precision(set_large_pools(instance, pow(Real(10), digits), false), true,
                                min_symbolic_bits, evaluation_limits, expansion_budget);
      if (!is_failure(result.outcome) && result.outcome != Outcome::holds) continue;
      decided_result = std::move(result);
      break;
    }
  } catch (const OutOfBudget&) {
    // The outcome at specific pools remains valid.
  }
  try {
    budget.charge_steps(static_cast<double>(expansion_budget.get_charged_steps()));
  } catch (const OutOfBudget&) {
    // The caller's next charge ends its work.
  }
  return decided_result;
}

ExactResult ExactEvaluator::evaluate_exactly(const Instance& instance,
                                             const EvaluationLimits& evaluation_limits,
                                             Budget& budget) const {
  try {
    return claim_.assumes_large_pools()
               ? evaluate_at_large_pools(instance, evaluation_limits, budget)
               : evaluate_at_increasing_precision(instance, false, evaluation_limits, budget);
  } catch (const OutOfBudget&) {
    return {};
  }
}

ExactResult ExactEvaluator::evaluate_at_root(const Instance& centre, const RootProof& root,
                                             long horizon, Budget& budget) const {
  ExactResult result{
      Outcome::undecided, {centre.states, {}, {}, {128}, horizon, {}, centre.index_sizes}, centre};
  result.proof.witness = make_witness_literals(claim_, centre);
  result.proof.root = root;
  try {
    Interpreter interpreter = load_instance(claim_, result.proof, budget);
    const bool is_admissible =
        std::ranges::all_of(claim_.hypotheses, [&](const Statement& statement) {
          return interpreter.evaluate_formula(statement.formula).is_true();
        });
    result.outcome = is_admissible ? evaluate_conclusions(interpreter, result) : Outcome::rejected;
  } catch (const Rejected&) {
    // Another subdivision may establish the root.
  }
  return result;
}

ExactResult ExactEvaluator::simplify_failure(ExactResult failure, Budget& budget) const {
  const bool unbounded = !failure.proof.unbounded.empty();
  EvaluationLimits evaluation_limits{failure.proof.horizon, {}, failure.proof.bits, 0};
  for (const LoopFact& fact : failure.proof.facts)
    evaluation_limits.last_round = std::max(evaluation_limits.last_round, fact.round);
  const auto try_simplification = [&](const Instance& instance,
                                      const EvaluationLimits& trial_limits) {
    ExactResult result =
        evaluate_at_increasing_precision(instance, unbounded, trial_limits, budget);
    if (result.outcome != failure.outcome) return false;
    failure = std::move(result);
    return true;
  };
  try {
    // A tie may have raised the precision far above what the failure needs.
    for (Bits bits = get_next_precision({}); bits < evaluation_limits.max_bits;
         bits = get_next_precision(bits)) {
      ExactResult result =
          evaluate_at_precision(failure.instance, unbounded, bits, evaluation_limits, budget);
      if (result.outcome != failure.outcome) continue;
      failure = std::move(result);
      evaluation_limits.max_bits = bits;
    }
    // A failure that needs a high precision is a tie at the lower ones.
    if (evaluation_limits.max_bits > get_next_precision({}))
      evaluation_limits.min_bits = evaluation_limits.max_bits;
    for (long horizon = 0; horizon < evaluation_limits.horizon; horizon += 1 + horizon / 4) {
      if (try_simplification(failure.instance,
                             {horizon, evaluation_limits.min_bits, evaluation_limits.max_bits,
                              evaluation_limits.last_round}))
        evaluation_limits.horizon = horizon;
    }
    if (!unbounded) return failure;
    for (const long size : {2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50}) {
      if (try_simplification(set_large_pools(failure.instance, size, false), evaluation_limits))
        return failure;
    }
    for (long digits = 2; digits < 280; digits += 1 + digits / 8) {
      if (try_simplification(set_large_pools(failure.instance, pow(Real(10), digits), false),
                             evaluation_limits))
        break;
    }
  } catch (const OutOfBudget&) {
    // Keep the simplifications found so far.
  }
  return failure;
}

bool ExactEvaluator::has_round_quantifier() const {
  const std::vector<bool> is_reachable = find_reachable_nodes(claim_.graph, goals_);
  for (std::size_t id = 0; id < is_reachable.size(); ++id) {
    if (is_reachable[id] && claim_.graph.nodes[id].op == Op::forall_round) return true;
  }
  return false;
}

bool has_limit_node(const Claim& claim, std::vector<NodeId> goals) {
  for (const Statement& hypothesis : claim.hypotheses) goals.push_back(hypothesis.formula);
  const std::vector<bool> is_reachable = find_reachable_nodes(claim.graph, goals);
  for (NodeId id = 0; id < is_reachable.size(); ++id) {
    if (is_reachable[id] && has_category(claim.graph[id].op, OpCategory::asymptotic)) return true;
  }
  return false;
}

std::vector<NodeId> get_all_goals(const Claim& claim) {
  std::vector<NodeId> goals;
  goals.reserve(claim.conclusions.size());
  for (const Statement& conclusion : claim.conclusions) goals.push_back(conclusion.formula);
  return goals;
}

std::optional<Verified> certify_result(const Claim& claim, Finding finding, std::size_t show,
                                       const ExactResult& exact_result, Budget& budget) {
  Certificate certificate{claim.name, claim.source, finding, show, exact_result.proof};
  certificate.instance.witness = make_witness_literals(claim, exact_result.instance);
  for (int attempt = 0; attempt < 3 && certificate.instance.bits.count <= limits::max_bits;
       ++attempt) {
    try {
      return verify(certificate, budget);
    } catch (const Rejected&) {
      certificate.instance.bits.count *= 2;
    } catch (const OutOfBudget&) {
      break;
    }
  }
  return std::nullopt;
}

}  // namespace trilemma::search
