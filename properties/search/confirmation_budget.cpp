#include "properties/search/confirmation_budget.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "properties/search/work_unit.hpp"

namespace trilemma::search {
namespace {

constexpr std::array<ConfirmationBudget, candidate_kind_count> confirmation_budgets{{
    {150e6, 0.6, 120e6},
    {20e6, 0.15, 60e6},
    {10e6, 0.1, 30e6},
    {10e6, 0.25, 60e6},
    {5e6, 0.02, 30e6},
}};
/// A campaign with a lower step limit has lower budgets.
constexpr double full_confirmation_steps = 300e6;

}  // namespace

ConfirmationBudget compute_confirmation_budget(TrialResult::Kind kind,
                                               std::optional<std::int64_t> campaign_steps,
                                               double frequency) {
  ConfirmationBudget budget = confirmation_budgets.at(static_cast<std::size_t>(kind));
  const double fraction =
      campaign_steps ? std::min(1.0, static_cast<double>(*campaign_steps) / full_confirmation_steps)
                     : 1;
  // An apparent failure is the likeliest to refute the claim, so its budget falls the least.
  if (kind == TrialResult::Kind::fails) {
    budget.base_steps *= std::sqrt(fraction);
    return budget;
  }
  budget.base_steps *= fraction;
  budget.max_steps_per_candidate *= std::sqrt(fraction);
  // Where doubles decide nearly every trial, the few ties that seem to hold get a smaller share.
  if (kind == TrialResult::Kind::may_hold) {
    budget.search_step_fraction =
        std::clamp(4 * frequency, budget.search_step_fraction / 8, budget.search_step_fraction);
  }
  return budget;
}

}  // namespace trilemma::search
