#include "properties/check/dual_proof.hpp"

#include <array>

#include "certificates/check/checker.hpp"
#include "certificates/check/dual_claim.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/provers/general/general_prover.hpp"
#include "properties/provers/portfolio.hpp"
#include "properties/search/exact_evaluator.hpp"
#include "properties/search/work_unit.hpp"

namespace trilemma {
namespace {

/// A failure usually has a cause that other values do not remove.
constexpr int max_dual_prover_runs = 6;
constexpr std::int64_t dual_tree_steps = 100'000'000;
constexpr std::int64_t dual_general_steps = 60'000'000;
/// A failed search for a tree reports no step count, and usually ends long before its limit.
constexpr double charged_tree_steps = 20'000'000;
/// A sampling unit with small numbers, one at every scale, and a run of the optimiser.
constexpr std::array dual_unit_indices{0L, 25L, 24L};

bool fails_in_doubles(const Claim& dual, search::Random random, Budget& budget) {
  const search::Space space(dual);
  for (const long index : dual_unit_indices) {
    const search::WorkUnitResult result =
        search::run_work_unit(space, search::get_all_goals(dual),
                              {random.fork_stream(static_cast<std::uint64_t>(index)), index,
                               search::WorkUnit::get_planned_trials(index)},
                              budget.get_deadline());
    budget.charge_steps(static_cast<double>(result.steps));
    if (result.candidate_counts[static_cast<std::size_t>(search::TrialResult::Kind::fails)] > 0)
      return true;
  }
  return false;
}

}  // namespace

std::optional<CounterStrategy> DualProver::prove_dual_claim(const InstanceProof& instance,
                                                            CounterStrategy strategy,
                                                            Budget& budget) {
  if (prover_run_count_ >= max_dual_prover_runs ||
      !tried_strategies_.insert(to_json({.instance = instance, .strategy = strategy})).second)
    return std::nullopt;
  try {
    const Claim dual = make_dual_claim(claim_, instance, strategy);
    if (fails_in_doubles(dual, random_, budget)) return std::nullopt;
    ++prover_run_count_;
    budget.charge_steps(charged_tree_steps);
    proof::ProverResult tree_result =
        proof::find_proof(dual, {}, {dual_tree_steps, budget.get_deadline()});
    if (tree_result.is_complete) {
      strategy.tree = std::move(tree_result.tree);
      return strategy;
    }
    // The dual claim of a general proof has further conclusions.
    strategy.general.emplace();
    general::ProverResult general_result = general::find_general_proof(
        make_dual_claim(claim_, instance, strategy), {.max_steps = dual_general_steps,
                                                      .deadline = budget.get_deadline(),
                                                      .load_lemmas = load_inequalities});
    strategy.general = std::move(general_result.proof);
    if (strategy.general) return strategy;
    budget.charge_steps(static_cast<double>(general_result.step_count));
  } catch (const Rejected&) {
    // The claim has no dual claim.
  } catch (const proof::UnsupportedClaim&) {
    // Likewise.
  }
  return std::nullopt;
}

}  // namespace trilemma
