#include "properties/check/check_claim.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/claim_files/conclusion_claim.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/runtime/parallel.hpp"
#include "properties/check/closed_claim.hpp"
#include "properties/check/existential_refutation.hpp"
#include "properties/check/general_proof_phase.hpp"
#include "properties/check/proof_phase.hpp"
#include "properties/check/refutation.hpp"
#include "properties/check/short_search.hpp"
#include "properties/check/step_testing.hpp"

namespace trilemma {
namespace {

using Clock = Budget::Clock;

/// The limit of the general prover before the full search, for a claim without proof steps. It
/// bounds the delay of a refutation.
constexpr std::int64_t early_proof_steps = 150'000'000;
constexpr std::int64_t saved_proof_steps = 5'000'000'000;
/// The passes of a pilot search that settle a conclusion of a claim that is already decided.
constexpr long min_pilot_passes = 1000;
/// Above this, one batch of trials takes longer than a short search should.
constexpr int max_short_search_states = 64;

/// Runs the evaluation, search and proof phases on a claim, and divides the time limit among them.
class ClaimCheck {
 public:
  ClaimCheck(const Claim& claim, const CheckOptions& options)
      : claim_(claim),
        options_(options),
        search_options_(options),
        budget_limits_(options.make_proof_limits()),
        space_(claim) {
    if (options.pilot_steps < options.steps && !options.trials && !options.seconds &&
        !options.no_prove && !claim.is_closed()) {
      search_options_.steps = options.pilot_steps;
      search_options_.extends_search = false;
    }
    for (const Statement& conclusion : claim.conclusions)
      result_.shows.push_back({conclusion.label, conclusion.text});
  }

  ClaimResult run_phases() && {
    evaluate_single_instance();
    if (!is_proved() && options_.trials != 0) prove_after_short_search();
    result_.steps =
        test_steps(claim_, search_options_, compute_phase_deadline(5),
                   is_proved() ? general_phase_->get_proved_steps() : std::vector<bool>());
    if (!is_proved()) search_conclusions();
    const bool has_run_provers = should_attempt_proof();
    if (has_run_provers) run_provers();
    if (is_pilot()) run_full_search(has_run_provers);
    if (!options_.no_prove) prove_single_conclusions();
    general_phase_->record_outcome(result_);
    return std::move(result_);
  }

 private:
  [[nodiscard]] bool has_expectation(Expectation expectation) const {
    return claim_.expect == expectation ||
           std::ranges::any_of(claim_.conclusions, [&](const Statement& conclusion) {
             return conclusion.expect == expectation;
           });
  }

  [[nodiscard]] bool is_proof_requested() const {
    return !options_.no_prove && (options_.prove || has_expectation(Expectation::proved));
  }

  [[nodiscard]] bool is_proved() const { return result_.verdict() == Verdict::proved; }

  [[nodiscard]] bool is_pilot() const { return search_options_.steps < options_.steps; }

  /// Whether the shards share the cases of the finite provers.
  [[nodiscard]] bool is_proof_divided() const {
    return is_proof_requested() && options_.shard_count > 1;
  }

  /// On a claim without states, the general prover and the finite provers cover the same domain,
  /// and its form does not tell which can succeed. So a time limit must reach both.
  [[nodiscard]] bool do_provers_share_time() const {
    return options_.seconds && is_proof_requested() && !claim_.uses_states && !is_proof_divided();
  }

  /// One assignment of the `exists` variables must satisfy every conclusion, so the conclusions are
  /// then searched jointly.
  [[nodiscard]] std::size_t get_search_count() const {
    return space_.has_existential() ? 1 : result_.shows.size();
  }

  /// The end of the first of `share_count` equal parts of the time up to `end`.
  [[nodiscard]] Clock::time_point compute_phase_deadline(
      std::size_t share_count, std::optional<Clock::time_point> end = {}) const {
    if (!options_.seconds) return budget_limits_.deadline;
    const auto now = Clock::now();
    return now + (end.value_or(budget_limits_.deadline) - now) / static_cast<long>(share_count);
  }

  /// If a proof is requested, it gets most of the time limit.
  [[nodiscard]] Clock::time_point compute_search_deadline() const {
    const Clock::time_point end = budget_limits_.deadline;
    if (!options_.seconds || options_.no_prove || claim_.is_closed()) return end;
    if (is_proof_requested()) return compute_phase_deadline(do_provers_share_time() ? 10 : 4);
    return end - std::min<Clock::duration>((end - Clock::now()) / 8, std::chrono::seconds(3));
  }

  void accept_proof(const std::optional<Verified>& proof) {
    if (proof) result_.set_proof(*proof);
  }

  void evaluate_single_instance() {
    if (!has_single_instance(claim_) || (options_.no_prove && !claim_.is_closed())) return;
    single_instance_.emplace(space_, compute_phase_deadline(2));
    if (options_.no_prove || !single_instance_->get_proof()) return;
    accept_proof(single_instance_->get_proof());
    for (ShowResult& show : result_.shows) show.trial_statistics = {.trials = 1, .passed = 1};
  }

  /// Does nothing if the full search is likely to decide the claim.
  void prove_after_short_search() {
    const auto is_failure = [](const Certificate& saved) {
      return saved.finding != Finding::proved;
    };
    if (options_.no_prove || claim_.is_closed() ||
        claim_.states.min_count > max_short_search_states ||
        std::ranges::any_of(options_.saved_certificates, is_failure) ||
        has_expectation(Expectation::refuted) || has_expectation(Expectation::undefined) ||
        has_expectation(Expectation::vacuous))
      return;
    const Clock::time_point deadline = compute_phase_deadline(2);
    std::vector<TrialStatistics> statistics;
    const auto is_refutation_likely = [&] {
      for (std::size_t index = 0; index < get_search_count(); ++index) {
        auto show_statistics = run_short_search(space_, index, options_, deadline);
        if (!show_statistics) return true;
        statistics.push_back(std::move(*show_statistics));
      }
      return false;
    };
    // A free thread starts the proof during the short search.
    std::optional<Verified> proof;
    const auto run_task = [&](std::size_t index) {
      if (index == 0) return is_refutation_likely();
      proof = attempt_first_proof(deadline);
      return false;
    };
    if (find_first_index(2, run_task) == 0) return void(general_phase_.emplace(space_));
    accept_proof(proof);
    // Without a trial that passed, a proof may lack its example until the full search has run.
    if (!claim_.uses_states && statistics[0].passed > 0) {
      attempt_small_finite_proof(deadline);
      if (!is_proved() && do_provers_share_time())
        accept_proof(
            general_phase_->attempt_proof({options_.general_proof_steps}, examples_, deadline));
    }
    for (std::size_t index = 0; is_proved() && index < result_.shows.size(); ++index)
      result_.shows[index].trial_statistics = statistics[std::min(index, statistics.size() - 1)];
  }

  /// The search depends on its limit, so this attempt comes first in every order of the phases, and
  /// the proof does not depend on that order.
  std::optional<Verified> attempt_first_proof(Clock::time_point deadline) {
    const std::int64_t max_steps = options_.general_proof_steps;
    return general_phase_->attempt_proof(
        {claim_.script ? max_steps : std::min(max_steps, early_proof_steps)}, examples_, deadline);
  }

  /// Runs the finite provers with a low step limit, at most once.
  void attempt_small_finite_proof(Clock::time_point deadline) {
    if (is_proved() || claim_.is_closed() || is_proof_divided() ||
        std::exchange(has_attempted_small_proof_, true))
      return;
    accept_proof(find_small_proof(space_, examples_, {search_options_.steps / 4, deadline}));
  }

  void search_conclusions() {
    const Clock::time_point end = compute_search_deadline();
    const std::size_t show_count = result_.shows.size();
    if (space_.has_existential() && options_.trials != 0) {
      return check_existential_claim(
          claim_, search_options_, end, [&](auto deadline) { check_show(0, deadline, examples_); },
          result_);
    }
    std::vector<std::vector<search::Point>> examples(show_count);
    const auto search_conclusion = [&](std::size_t index) {
      if (is_settled(index)) return;
      check_show(index, compute_phase_deadline(show_count - index, end), examples[index]);
    };
    // The conclusions take turns on a time limit, and on the single instance of a closed claim.
    if (options_.seconds || claim_.is_closed()) {
      for (std::size_t index = 0; index < show_count; ++index) search_conclusion(index);
    } else {
      for_each_index(show_count, search_conclusion);
    }
    for (auto& points : examples) std::ranges::move(points, std::back_inserter(examples_));
  }

  /// If a conclusion fails as its own `expect` states, the claim's expectation rests on the others.
  [[nodiscard]] bool has_deciding_evidence() const {
    for (std::size_t index = 0; index < result_.shows.size(); ++index) {
      if (result_.shows[index].evidence &&
          claim_.conclusions[index].expect.value_or(claim_.expect) == claim_.expect)
        return true;
    }
    return false;
  }

  /// A pass of the pilot search suffices if another conclusion has already decided the claim, and
  /// enough trials reached each part of the conclusion.
  [[nodiscard]] bool is_settled(std::size_t index) const {
    const ShowResult& show = result_.shows[index];
    const TrialStatistics& statistics = show.trial_statistics;
    const bool is_unrestricted = statistics.rejected == 0 && statistics.guards.empty();
    const bool has_enough_passes =
        statistics.passed - statistics.trivial >= min_pilot_passes &&
        std::ranges::all_of(statistics.guards, [](const GuardCount& guard) {
          return guard.count >= min_pilot_passes;
        });
    return show.evidence ||
           (is_pilot_sufficient_ && show.verdict() == Verdict::passed &&
            !claim_.conclusions[index].expect && (is_unrestricted || has_enough_passes));
  }

  /// Replaces the results of the pilot search.
  void run_full_search(bool has_run_provers) {
    search_options_ = options_;
    has_attempted_small_proof_ = false;
    const bool was_decided_by_pilot = !result_.is_open();
    if (is_proved() || (was_decided_by_pilot && space_.has_existential())) return;
    is_pilot_sufficient_ = has_deciding_evidence();
    search_conclusions();
    if (was_decided_by_pilot) return;
    if (result_.is_open()) {
      if (!should_attempt_proof()) return;
      has_run_provers ? attempt_small_finite_proof(budget_limits_.deadline) : run_provers();
      return;
    }
    // A counterexample makes the account of a failed proof obsolete.
    result_.unchecked_proof.reset();
    for (ShowResult& show : result_.shows) show.proof_failure_reason = show.proved_subdomain = "";
  }

  void check_show(std::size_t index, Clock::time_point deadline,
                  std::vector<search::Point>& examples) {
    ShowResult& show = result_.shows[index];
    if (claim_.is_closed()) {
      single_instance_->decide_conclusion(index, deadline, show);
      if (show.verdict() != Verdict::undecided && !show.evidence)
        extend_horizon(space_, index, options_, deadline, show);
      if (options_.trials == 0 && show.verdict() == Verdict::passed)
        show.undecided_reason = skipped_search_reason;
    } else if (options_.trials == 0) {
      show.undecided_reason = skipped_search_reason;
    } else if (const Statement* unsatisfiable = find_unsatisfiable_hypothesis(claim_, deadline)) {
      has_unsatisfiable_hypothesis_ = true;
      show.trial_statistics = {
          .trials = 1, .rejected = 1, .most_rejecting_hypothesis = unsatisfiable->text};
    } else {
      std::ranges::move(run_refutation_phase(space_, index, search_options_, deadline, show),
                        std::back_inserter(examples));
    }
  }

  [[nodiscard]] bool should_attempt_proof() const {
    if (options_.no_prove || has_unsatisfiable_hypothesis_ || CancellationScope::is_cancelled())
      return false;
    return std::ranges::none_of(result_.shows, [&](const ShowResult& show) {
      if (show.verdict() != Verdict::vacuous) return show.evidence.has_value();
      // A guard that no instance meets is a likely mistake in the claim, which a proof would hide.
      return claim_.is_closed() ||
             (!is_proof_requested() &&
              (show.trial_statistics.passed > 0 || has_expectation(Expectation::vacuous)));
    });
  }

  void attempt_general_proofs(const std::vector<ProofAttemptSettings>& attempts,
                              Clock::time_point deadline) {
    for (const ProofAttemptSettings& settings : attempts) {
      if (should_attempt_proof())
        accept_proof(general_phase_->attempt_proof(settings, examples_, deadline));
    }
  }

  /// Runs the provers in order of increasing cost.
  void run_provers() {
    accept_proof(attempt_first_proof(compute_phase_deadline(2)));
    attempt_small_finite_proof(compute_phase_deadline(2));
    // The finite provers can cover only a bounded number of states.
    const bool prefers_finite_provers =
        is_proof_requested() && claim_.states.max_count && !claim_.is_closed();
    const ProofAttemptSettings second_attempt{options_.general_proof_steps};
    if (!prefers_finite_provers)
      attempt_general_proofs({second_attempt}, compute_phase_deadline(2));
    if (!is_proved()) replay_saved_proof();
    if (!is_proof_requested()) return;

    if (!prefers_finite_provers)
      attempt_general_proofs(options_.list_retries(), compute_phase_deadline(2));
    proof::BudgetLimits finite_limits = budget_limits_;
    if (do_provers_share_time())
      finite_limits.deadline -= (budget_limits_.deadline - Clock::now()) / 4;
    if (!claim_.is_closed()) run_proof_phase(space_, examples_, options_, finite_limits, result_);
    // If some shard has an open case, that shard continues.
    const bool awaits_merge =
        result_.unchecked_proof && result_.deciding().proof_failure_reason.empty();
    if (!prefers_finite_provers || awaits_merge) return;
    attempt_general_proofs({second_attempt}, budget_limits_.deadline);
    attempt_general_proofs(options_.list_retries(), budget_limits_.deadline);
  }

  /// An earlier run may have had a higher limit.
  void replay_saved_proof() {
    for (const Certificate& certificate : options_.saved_certificates) {
      if (certificate.finding != Finding::proved || certificate.source != claim_.source) continue;
      try {
        Budget budget(saved_proof_steps, compute_phase_deadline(2));
        result_.set_proof(verify(certificate, budget));
        for (ShowResult& show : result_.shows) show.replayed = true;
        return;
      } catch (const Rejected&) {
        // The file has been edited.
      } catch (const OutOfBudget&) {
        // The provers may still find a proof.
      }
    }
  }

  /// Proves each open conclusion that has its own `expect proved`, as a claim of its own.
  void prove_single_conclusions() {
    for (std::size_t index = 0; result_.shows.size() > 1 && index < result_.shows.size(); ++index) {
      ShowResult& show = result_.shows[index];
      if (claim_.conclusions[index].expect != Expectation::proved || show.evidence) continue;
      const std::optional<Claim> single_claim = make_conclusion_claim(claim_, index);
      if (!single_claim) continue;
      CheckOptions single_options = options_;
      single_options.trials = 0;
      single_options.shard_index = 0;
      single_options.shard_count = 1;
      if (options_.seconds) {
        single_options.seconds =
            std::chrono::duration<double>(budget_limits_.deadline - Clock::now()).count();
      }
      ClaimResult single_result = ClaimCheck(*single_claim, single_options).run_phases();
      if (single_result.verdict() == Verdict::proved) {
        show.set_proof(single_result.shows[0].evidence->verified);
        show.is_proved_separately = true;
      } else if (!result_.open_goal) {
        result_.open_goal = std::move(single_result.open_goal);
      }
    }
  }

  const Claim& claim_;
  const CheckOptions& options_;
  /// `options_`, with lower limits during the pilot search.
  CheckOptions search_options_;
  proof::BudgetLimits budget_limits_;
  search::Space space_;
  /// Never empty. It is replaced to discard an attempt.
  std::optional<GeneralProofPhase> general_phase_{std::in_place, space_};
  std::optional<SingleInstance> single_instance_;
  std::atomic<bool> has_unsatisfiable_hypothesis_ = false;
  bool has_attempted_small_proof_ = false;
  bool is_pilot_sufficient_ = false;
  std::vector<search::Point> examples_;
  ClaimResult result_;
};

}  // namespace

std::int64_t CheckOptions::get_extended_steps() const {
  constexpr double steps_per_trial = 4000;
  if (!extends_search || shard_index != 0) return 0;
  if (!trials) return steps;
  return static_cast<std::int64_t>(
      std::min(static_cast<double>(steps), steps_per_trial * static_cast<double>(*trials)));
}

std::vector<ProofAttemptSettings> CheckOptions::list_retries() const {
  if (general_proof_steps == 0) return {};
  return {
      {proof_steps / 40, 0}, {proof_steps / 40, 1}, {proof_steps / 40, 2}, {proof_steps / 10, 0}};
}

ClaimResult check_claim(const Claim& claim, const CheckOptions& options) {
  const NumericEnvironment environment;
  const auto start = Clock::now();
  ClaimResult result;
  run_isolated([&] { result = ClaimCheck(claim, options).run_phases(); });
  result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  return result;
}

}  // namespace trilemma
