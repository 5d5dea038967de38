#include "properties/check/partial_proof.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "certificates/check/tree_checker.hpp"
#include "core/language/limits.hpp"
#include "properties/provers/open_volume.hpp"
#include "properties/provers/sharded_proof.hpp"

namespace trilemma {
namespace {

using proof::ProverResult;
using proof::Scope;
using proof::UnsupportedClaim;

bool is_universal_integer(const Variable& variable) {
  return (variable.kind == Kind::pool || variable.kind == Kind::integer) &&
         proof::is_universal(variable);
}

/// Returns the value of `range_bound` if it is a constant.
std::optional<double> evaluate_constant_bound(const Claim& claim,
                                              const std::optional<Bound>& range_bound) {
  if (!range_bound || !claim.graph[range_bound->value].free_slots.empty()) return std::nullopt;
  Budget budget(10'000'000);
  try {
    return Interpreter(
               claim.graph,
               {.states = claim.states.min_count, .index_sizes = claim.get_min_index_sizes()},
               budget)
        .evaluate_number(range_bound->value)
        .to_double();
  } catch (const OutOfBudget&) {
    return std::nullopt;
  }
}

/// Includes only the limits that narrow the claim's ranges, each raised to admit at least one size.
Scope make_scope(const Claim& claim, int states, long max_pool_size) {
  Scope scope;
  states = std::max(states, claim.states.min_count);
  if (!claim.states.max_count || *claim.states.max_count > states) scope.max_state_count = states;
  for (const Variable& variable : claim.variables) {
    if (!is_universal_integer(variable) || (variable.kind == Kind::integer && !variable.lower))
      continue;
    const double max_value =
        std::fmax(static_cast<double>(max_pool_size),
                  std::ceil(evaluate_constant_bound(claim, variable.lower).value_or(0)));
    if (max_value < 1e15 &&
        !(evaluate_constant_bound(claim, variable.upper).value_or(HUGE_VAL) <= max_value))
      scope.upper_bounds[variable.name] = static_cast<long>(max_value);
  }
  return scope;
}

std::string describe_scope(const Claim& claim, const Scope& scope, const proof::ProofCoverage& gaps,
                           const proof::OpenVolume& volume) {
  std::vector<std::string> limits;
  if (scope.max_state_count)
    limits.push_back(fmt::format("{}{} states",
                                 *scope.max_state_count > claim.states.min_count ? "up to " : "",
                                 *scope.max_state_count));
  for (const auto& [name, max_value] : scope.upper_bounds)
    limits.push_back(fmt::format("{} <= {}", name, max_value));
  std::string sizes =
      limits.empty() ? "the whole domain" : fmt::format("{}", fmt::join(limits, ", "));
  if (gaps.open_boxes == 0) return sizes;
  sizes += fmt::format(", but for {} box{}", gaps.open_boxes, gaps.open_boxes == 1 ? "" : "es");
  if (volume.is_exact) sizes += fmt::format(" with {:.2g}% of its volume", 100 * volume.share);
  return sizes;
}

/// Describes the subdomain that the checker accepts for `tree`. Empty if that is negligible or
/// vacuous.
std::string check_subdomain(const Claim& claim, const Scope& scope, const proof::Tree& tree,
                            Budget budget) {
  try {
    const proof::ProofCoverage gaps = proof::check_tree(claim, scope, tree, budget);
    const proof::OpenVolume volume = proof::measure_open_volume(claim, scope, tree, budget);
    return volume.share < 0.99 && !gaps.vacuous ? describe_scope(claim, scope, gaps, volume) : "";
  } catch (const UnsupportedClaim&) {
    return "";
  } catch (const OutOfBudget&) {
    return "";
  }
}

}  // namespace

ProofAttempt submit_proof(const Claim& claim, const UncheckedProof& unchecked_proof,
                          const proof::BudgetLimits& budget_limits) {
  if (proof::has_open_leaves(unchecked_proof.tree)) {
    // The volume fraction is meaningless if an open leaf represents an entire case.
    const bool is_measurable =
        unchecked_proof.shard_count == 1 || proof::is_sharded_by_boxes(claim);
    return {.proved_subdomain = is_measurable ? check_subdomain(claim, {}, unchecked_proof.tree,
                                                                budget_limits.make_budget())
                                              : "",
            .failure_reason = "some cases are open"};
  }
  if (!unchecked_proof.example)
    return {.failure_reason = "no instance certainly met the hypotheses"};
  const Certificate certificate{
      claim.name, claim.source, Finding::proved, 0, *unchecked_proof.example, unchecked_proof.tree};
  if (to_json(certificate).size() > limits::max_file_bytes)
    return {.failure_reason =
                fmt::format("the proof exceeds the certificate size limit of {} bytes",
                            limits::max_file_bytes)};
  try {
    Budget budget = budget_limits.make_budget();
    return {.verified = verify(certificate, budget)};
  } catch (const Rejected& error) {
    return {.failure_reason = error.what()};
  } catch (const OutOfBudget& error) {
    return {.failure_reason = error.what()};
  }
}

std::string prove_small_sizes(const Claim& claim, const proof::BudgetLimits& budget_limits,
                              bool include_entire_domain) {
  // Small pool sizes are outside the domain of a claim that assumes large pools.
  if (claim.assumes_large_pools()) return "";
  std::vector<Scope> scopes{
      make_scope(claim, 2, 2), make_scope(claim, 2, 3), make_scope(claim, 3, 3), {}};
  scopes.erase(std::unique(scopes.begin(), scopes.end()), scopes.end());
  if (!include_entire_domain) scopes.pop_back();
  std::string best_description;
  for (const Scope& scope : scopes) {
    const ProverResult prover_result = proof::find_proof(claim, {scope}, budget_limits);
    if (!prover_result.is_complete) break;
    if (std::string description =
            check_subdomain(claim, scope, *prover_result.tree, budget_limits.make_budget());
        !description.empty())
      best_description = std::move(description);
  }
  return best_description;
}

}  // namespace trilemma
