#pragma once

#include <cstdint>
#include <optional>

#include "properties/sampling/batch_evaluator.hpp"

namespace trilemma::search {

/// The reference interpreter's step budget for one candidate kind: a fixed base, a fraction of the
/// double-precision search's steps, and a maximum per candidate.
struct ConfirmationBudget {
  double base_steps;
  double search_step_fraction;
  double max_steps_per_candidate;
};

/// `campaign_steps` is the campaign's step limit, if it has one. `frequency` is the number of
/// candidates of this kind for each passed trial.
[[nodiscard]] ConfirmationBudget compute_confirmation_budget(
    TrialResult::Kind kind, std::optional<std::int64_t> campaign_steps, double frequency);

}  // namespace trilemma::search
