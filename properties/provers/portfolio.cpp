#include "properties/provers/portfolio.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <utility>

#include "properties/provers/algebra/algebra_prover.hpp"
#include "properties/provers/box/box_prover.hpp"

namespace trilemma::proof {
namespace {

using Clock = Budget::Clock;

/// Returns `step_fraction` of the steps and `time_fraction` of the remaining time.
BudgetLimits scale_limits(const BudgetLimits& budget_limits, double step_fraction,
                          double time_fraction) {
  const auto now = Clock::now();
  BudgetLimits scaled_limits{
      static_cast<std::int64_t>(static_cast<double>(budget_limits.steps) * step_fraction)};
  if (budget_limits.deadline != scaled_limits.deadline)
    scaled_limits.deadline = now + std::chrono::duration_cast<Clock::duration>(
                                       (budget_limits.deadline - now) * time_fraction);
  return scaled_limits;
}

struct ProverOutcome {
  ProverResult result;
  /// Whether a larger budget might give more.
  bool is_retryable = false;
};

/// Throws OutOfReach if it does not apply to the claim, and OutOfBudget if it has no result yet.
using Prover = ProverOutcome (*)(const Claim&, const ProofTask&, const BudgetLimits&);

template <Curation curation>
ProverOutcome prove_by_algebra(const Claim& claim, const ProofTask& task,
                               const BudgetLimits& budget_limits) {
  if (curation == Curation::opaque &&
      std::ranges::count(claim.graph.nodes, Op::curate, &Node::op) == 0)
    throw UnsupportedClaim("the claim does not use curate");
  SharedBudget shared_budget(budget_limits);
  return {{find_algebraic_proof(Obligations(claim), task, curation, shared_budget), true}};
}

ProverOutcome prove_by_boxes(const Claim& claim, const ProofTask& task,
                             const BudgetLimits& budget_limits) {
  Budget box_budget = budget_limits.make_budget();
  BoxProof box_proof = find_box_proof(Obligations(claim), task, box_budget);
  return {{std::move(box_proof.tree), box_proof.is_complete, "",
           std::move(box_proof.candidate_instances)},
          !box_proof.has_unsplittable_box};
}

struct PortfolioEntry {
  Prover prover;
  /// Its fraction of the budget; for an alternating prover, of each pass's steps.
  double budget_fraction;
};

/// Each of these runs once, before the others.
constexpr std::array initial_provers{PortfolioEntry{prove_by_algebra<Curation::opaque>, 1.0 / 64}};

/// One prover may be slow to fail where another succeeds immediately, so these alternate with
/// increasing budgets. Once only one is active, it skips to the last pass.
constexpr std::array alternating_provers{
    PortfolioEntry{prove_by_boxes, 0.5},
    PortfolioEntry{prove_by_algebra<Curation::exact>, 1},
};
constexpr std::array pass_fractions{1.0 / 4096, 1.0 / 256, 1.0 / 32, 0.35};
/// The share of the remaining time in a pass, relative to its fraction. Verification takes less
/// time than the search, so the share must be below 1/2.
constexpr double pass_time_factor = 1.3;

/// Runs `prover` unless `result` is complete, and updates `result`. Returns whether the prover
/// might make progress with a larger budget.
bool run_prover(Prover prover, const Claim& claim, const ProofTask& task,
                const BudgetLimits& budget_limits, ProverResult& result) {
  if (result.is_complete) return false;
  try {
    ProverOutcome outcome = prover(claim, task, budget_limits);
    result = std::move(outcome.result);
    return outcome.is_retryable;
  } catch (const UnsupportedClaim& error) {
    result.failure_reason = error.what();
    return false;
  } catch (const OutOfBudget&) {
    result.failure_reason = "the budget ran out";
    return true;
  }
}

}  // namespace

ProverResult find_proof(const Claim& claim, const ProofTask& task,
                        const BudgetLimits& budget_limits) {
  ProverResult result;
  for (const auto& [prover, budget_fraction] : initial_provers)
    run_prover(prover, claim, task, scale_limits(budget_limits, budget_fraction, budget_fraction),
               result);
  std::array<bool, alternating_provers.size()> is_active{};
  is_active.fill(true);
  for (const double pass_fraction : pass_fractions) {
    const bool is_last_pass = pass_fraction == pass_fractions.back();
    for (std::size_t i = 0; i < alternating_provers.size(); ++i) {
      if (!is_active[i] || (!is_last_pass && std::ranges::count(is_active, true) == 1)) continue;
      const auto& [prover, budget_fraction] = alternating_provers[i];
      is_active[i] = run_prover(prover, claim, task,
                                scale_limits(budget_limits, pass_fraction * budget_fraction,
                                             pass_fraction * pass_time_factor),
                                result);
    }
  }
  if (result.tree && !result.is_complete) result.failure_reason = "some boxes resist";
  return result;
}

}  // namespace trilemma::proof
