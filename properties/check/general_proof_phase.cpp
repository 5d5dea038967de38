#include "properties/check/general_proof_phase.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/language/limits.hpp"
#include "properties/check/check_claim.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/search/example_search.hpp"

namespace trilemma {
namespace {

constexpr std::int64_t general_verification_steps = 5'000'000'000;

general::ProverResult run_general_prover(const Claim& claim, ProofAttemptSettings settings,
                                         Budget::Clock::time_point deadline) {
  return general::find_general_proof(claim, {.max_steps = settings.max_steps,
                                             .deadline = deadline,
                                             .seed = settings.seed,
                                             .load_lemmas = load_inequalities});
}

auto count_proved_steps(const general::ProverResult& result) {
  return std::ranges::count(result.is_step_proved, true);
}

}  // namespace

bool GeneralProofPhase::is_redundant(ProofAttemptSettings settings) const {
  return settings.max_steps <= 0 || std::ranges::any_of(attempts_, [&](const auto& attempt) {
           const auto& [earlier, used_steps] = attempt;
           // A goal gets at least a quarter of the remaining steps, so far below that no limit
           // was reached.
           return earlier.seed == settings.seed &&
                  (earlier.max_steps >= settings.max_steps || used_steps < earlier.max_steps / 16);
         });
}

std::optional<Verified> GeneralProofPhase::attempt_proof(ProofAttemptSettings settings,
                                                         const std::vector<search::Point>& examples,
                                                         Budget::Clock::time_point deadline) {
  if (!best_.proof && !is_redundant(settings)) {
    general::ProverResult result = run_general_prover(space_.get_claim(), settings, deadline);
    const bool is_complete = !Budget(0, deadline).is_expired();
    if (is_complete) attempts_.emplace_back(settings, result.step_count);
    const bool is_continuation =
        is_complete && best_settings_ && best_settings_->seed == settings.seed;
    if (result.proof || !best_settings_ ||
        count_proved_steps(result) + (is_continuation ? 1 : 0) > count_proved_steps(best_)) {
      best_ = std::move(result);
      best_settings_ = settings;
    }
  }
  if (!best_.proof || tried_example_count_ == examples.size()) return std::nullopt;
  tried_example_count_ = examples.size();
  return certify_proof(examples, deadline);
}

std::optional<Verified> GeneralProofPhase::certify_proof(const std::vector<search::Point>& examples,
                                                         Budget::Clock::time_point deadline) {
  const Claim& claim = space_.get_claim();
  const auto example = search::find_example(space_, examples, deadline);
  if (!example) {
    failure_reason_ = "no instance certainly met the hypotheses";
    return std::nullopt;
  }
  const Certificate certificate{.claim = claim.name,
                                .source = claim.source,
                                .finding = Finding::proved,
                                .instance = *example,
                                .general = best_.proof};
  if (to_json(certificate).size() > limits::max_file_bytes) {
    failure_reason_ = fmt::format("the proof exceeds the certificate size limit of {} bytes",
                                  limits::max_file_bytes);
    return std::nullopt;
  }
  try {
    Budget budget(general_verification_steps, deadline);
    return verify(certificate, budget);
  } catch (const Rejected& error) {
    failure_reason_ = fmt::format("the checker rejected the proof: {}", error.what());
    // The rejected node may belong to the proof of any step.
    best_.is_step_proved.clear();
    best_.proof.reset();
    tried_example_count_.reset();
  } catch (const OutOfBudget& error) {
    failure_reason_ = error.what();
  }
  return std::nullopt;
}

void GeneralProofPhase::record_outcome(ClaimResult& result) const {
  for (std::size_t i = 0; i < std::min(result.steps.size(), best_.is_step_proved.size()); ++i)
    result.steps[i].is_proved = best_.is_step_proved[i];
  if (count_proved_steps(best_) > 0) result.step_attempt = best_settings_;
  if (!result.is_open()) return;
  if (!result.open_goal) result.open_goal = best_.open_goal;
  for (ShowResult& show : result.shows) {
    if (!show.evidence && show.proof_failure_reason.empty())
      show.proof_failure_reason = failure_reason_;
  }
}

void confirm_proved_steps(const Claim& claim, Budget::Clock::time_point deadline,
                          ClaimResult& result) {
  std::vector<bool> is_proved;
  if (auto settings = result.step_attempt; settings && claim.script) {
    // The limit comes from a file, so it is bounded by the highest one that `check` uses.
    settings->max_steps =
        std::min(settings->max_steps, CheckOptions{.prove = true}.list_retries().back().max_steps);
    is_proved = run_general_prover(claim, *settings, deadline).is_step_proved;
  }
  for (std::size_t i = 0; i < result.steps.size(); ++i) {
    StepResult& step = result.steps[i];
    step.is_proved = step.is_proved && i < is_proved.size() && is_proved[i] &&
                     step.text == claim.script->steps[i].statement.text;
  }
}

}  // namespace trilemma
