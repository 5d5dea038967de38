#include "properties/search/campaign.hpp"

#include <algorithm>
#include <utility>

#include "core/extensions/host_call.hpp"
#include "core/runtime/parallel.hpp"
#include "properties/search/campaign_tally.hpp"
#include "properties/search/confirmation_budget.hpp"
#include "properties/search/extended_search.hpp"
#include "properties/search/unit_batch.hpp"
#include "properties/search/unit_schedule.hpp"

namespace trilemma::search {
namespace {

using Outcome = ExactResult::Outcome;
using TrialKind = TrialResult::Kind;

constexpr std::size_t max_batch_size = 256;
/// A pass should be based on at least this many instances, so the budget is extended until it is.
constexpr long min_passes = 12;

/// The margin in doubles also reflects guards, so several trials are measured for the report.
constexpr std::size_t closest_trial_count = 6;
/// Most refutations take fewer steps, and do not wait for the extended search.
constexpr double steps_before_extension = 60e6;

/// Another instance may be simple enough to certify, so the campaign ends only at this count.
constexpr long max_large_pool_failure_count = 8;
/// The campaign also ends if those instances have cost this multiple of its step limit.
constexpr double max_large_pool_step_ratio = 4;

class Campaign {
 public:
  Campaign(const Space& space, const ExactEvaluator& exact_evaluator, std::size_t show,
           const CampaignLimits& limits)
      : space_(space),
        exact_evaluator_(exact_evaluator),
        show_(show),
        limits_(limits),
        tally_{.rejection_counts = std::vector<long>(space.get_claim().hypotheses.size())},
        guards_(exact_evaluator.get_coverage().get_guards()) {}

  SearchResult run_batches() && {
    for (std::size_t size = 1; !is_finished_ && !search_result_.refutation;
         size = std::min(2 * size, max_batch_size)) {
      const std::vector<WorkUnit> unit_batch = plan_batch(size);
      if (unit_batch.empty()) break;
      std::vector<WorkUnitResult> results = run_units(unit_batch);
      for (const WorkUnitResult& result : results) record_result(result);
      confirm_candidates(results);
      if (tally_.search_steps > steps_before_extension) extend_search();
      if (limits_.on_progress) call_host(limits_.on_progress, search_result_.trial_statistics);
    }
    extend_search();
    finalise_result();
    return std::move(search_result_);
  }

 private:
  /// Candidate confirmation needs time too, so the double-precision search stops slightly before
  /// the deadline.
  [[nodiscard]] Budget::Clock::time_point compute_batch_deadline() const {
    if (limits_.deadline == Budget::Clock::time_point::max()) return limits_.deadline;
    return limits_.deadline -
           std::min<Budget::Clock::duration>((limits_.deadline - start_time_) / 20,
                                             std::chrono::milliseconds(100));
  }

  std::vector<WorkUnitResult> run_units(const std::vector<WorkUnit>& unit_batch) {
    UnitBatchSettings settings{limits_.trials.has_value(), compute_batch_deadline()};
    // No budget counts these evaluations, so frequent spurious failures turn them off.
    const long failure_count =
        tally_.cost_statistics[static_cast<std::size_t>(TrialKind::fails)].candidate_count;
    if (!space_.has_existential() &&
        8 * failure_count <= search_result_.trial_statistics.unit_count) {
      settings.try_refutation = [this](const Candidate& candidate) {
        const Confirmation confirmation = confirmer_.confirm_quickly(candidate, limits_.deadline);
        return confirmation.exact_result.outcome == Outcome::fails
                   ? certify_confirmation(confirmation)
                   : std::nullopt;
      };
    }
    UnitBatchResult result =
        run_unit_batch(space_, exact_evaluator_.get_goals(), unit_batch, settings);
    is_finished_ = result.is_interrupted;
    search_result_.refutation = std::move(result.refutation);
    return std::move(result.unit_results);
  }

  void extend_search() {
    if (limits_.extended_steps == 0 || search_result_.refutation ||
        std::exchange(is_extended_, true))
      return;
    const auto now = Budget::Clock::now();
    const auto deadline = now + (limits_.deadline - now) / 4 * 3;
    const std::int64_t steps =
        search_result_.trial_statistics.passed == 0 || has_unmet_guard()
            ? std::max(limits_.extended_steps, limits_.vacuous_extended_steps)
            : limits_.extended_steps;
    ExtendedResult result = run_extended_search(
        space_, exact_evaluator_, show_, limits_.random.fork_stream("extended"), steps, deadline);
    is_cut_short_ = result.is_interrupted;
    search_result_.refutation = std::move(result.refutation);
    if (!search_result_.undefined_failure)
      search_result_.undefined_failure = std::move(result.undefined_failure);
    TrialStatistics& trial_statistics = search_result_.trial_statistics;
    trial_statistics.horizon = std::max(trial_statistics.horizon, result.horizon);
    trial_statistics.trials += std::ssize(result.passed_roots);
    for (const PassedRoot& root : result.passed_roots)
      record_pass(root.exact_result, root.solution_hash);
    extended_reason_ = std::move(result.undecided_reason);
    extended_instance_ = std::move(result.undecided_instance);
  }

  void record_pass(const ExactResult& exact_result, std::uint64_t solution_hash) {
    ++search_result_.trial_statistics.passed;
    search_result_.trial_statistics.trivial += exact_result.is_trivial ? 1 : 0;
    guards_.add_trial(exact_result.guards, solution_hash);
    tally_.resolved_tie_count += exact_result.agreement.has_tie ? 1 : 0;
  }

  [[nodiscard]] bool has_unmet_guard() const {
    return std::ranges::any_of(guards_.get_counts(), [](const GuardCount& guard) {
      return guard.count < guard.required_count;
    });
  }

  [[nodiscard]] bool needs_more_passes() const {
    return search_result_.trial_statistics.passed < min_passes || has_unmet_guard();
  }

  [[nodiscard]] bool is_undecidable() const {
    return !search_result_.undecided_reason.empty() ||
           large_pool_failure_count_ >= max_large_pool_failure_count ||
           (limits_.steps && large_pool_failure_count_ > 1 &&
            large_pool_steps_ > max_large_pool_step_ratio * static_cast<double>(*limits_.steps));
  }

  void set_undecided(std::string reason, const std::optional<Point>& point,
                     bool has_no_witness = false) {
    search_result_.undecided_reason = std::move(reason);
    if (point)
      search_result_.undecided_instance = confirmer_.describe_instance(*point, has_no_witness);
  }

  std::vector<WorkUnit> plan_batch(std::size_t size) {
    const TrialStatistics& trial_statistics = search_result_.trial_statistics;
    if (limits_.steps && trial_statistics.unit_count > 0) {
      const double remaining_steps =
          static_cast<double>(*limits_.steps) * (needs_more_passes() ? 3 : 1) - tally_.search_steps;
      size = std::min(size, static_cast<std::size_t>(std::max(
                                0.0, std::ceil(remaining_steps / tally_.search_steps *
                                               static_cast<double>(trial_statistics.unit_count)))));
    }
    std::vector<WorkUnit> unit_batch;
    while (unit_batch.size() < size) {
      const std::optional<WorkUnit> unit = schedule_.take_next_unit();
      if (!unit) break;
      unit_batch.push_back(*unit);
    }
    return unit_batch;
  }

  void record_result(const WorkUnitResult& result) {
    TrialStatistics& trial_statistics = search_result_.trial_statistics;
    ++trial_statistics.unit_count;
    trial_statistics.trials += result.trials;
    trial_statistics.passed += result.passed;
    trial_statistics.trivial += result.trivial;
    guards_.add_counts(result.guards);
    tally_.has_unwitnessed_lead = tally_.has_unwitnessed_lead || result.lacks_witness;
    if (result.min_margin) {
      std::vector<Candidate>& closest = search_result_.closest;
      closest.insert(std::ranges::upper_bound(
                         closest, result.min_margin->trial_result.margin, {},
                         [](const Candidate& candidate) { return candidate.trial_result.margin; }),
                     *result.min_margin);
      closest.resize(std::min(closest.size(), closest_trial_count));
    }
    trial_statistics.horizon = std::max(trial_statistics.horizon, result.horizon);
    tally_.search_steps += static_cast<double>(result.steps) + 1;
    for (std::size_t i = 0; i < tally_.rejection_counts.size(); ++i)
      tally_.rejection_counts[i] += result.rejected[i];
    for (std::size_t kind = 0; kind < candidate_kind_count; ++kind)
      tally_.cost_statistics[kind].candidate_count += result.candidate_counts[kind];
    if (result.example && search_result_.examples.size() < 16)
      search_result_.examples.push_back(*result.example);
    // If a unit cannot finish one batch, later units are unlikely to.
    empty_unit_count_ = result.trials == 0 ? empty_unit_count_ + 1 : 0;
    is_finished_ = is_finished_ || empty_unit_count_ >= 3;
  }

  [[nodiscard]] ConfirmationBudget get_confirmation_budget(std::size_t kind) const {
    const double tie_frequency = static_cast<double>(tally_.cost_statistics[kind].candidate_count) /
                                 static_cast<double>(search_result_.trial_statistics.passed + 1);
    return compute_confirmation_budget(static_cast<TrialKind>(kind), limits_.steps, tie_frequency);
  }

  [[nodiscard]] std::size_t count_within_budget(std::size_t kind) const {
    const CostStatistics& cost_statistics = tally_.cost_statistics[kind];
    const bool is_below_min_passes = needs_more_passes();
    if (kind == candidate_kind_count - 1 && search_result_.trial_statistics.passed > 0) return 0;
    if (cost_statistics.evaluated_count == 0) return 2;
    const bool has_undefined_failure =
        search_result_.undefined_failure && kind == static_cast<std::size_t>(TrialKind::not_finite);
    const ConfirmationBudget budget = get_confirmation_budget(kind);
    const double remaining_steps =
        (is_below_min_passes && !has_undefined_failure ? 20 : 1) * budget.base_steps +
        budget.search_step_fraction * tally_.search_steps - cost_statistics.steps;
    // Cap the batch at 2 * evaluated_count + 4, as later candidates may cost far more steps.
    const auto evaluated_count = static_cast<double>(cost_statistics.evaluated_count);
    return static_cast<std::size_t>(
        std::clamp(std::ceil(remaining_steps / (cost_statistics.steps + 1) * evaluated_count), 0.0,
                   2 * evaluated_count + 4));
  }

  void confirm_candidates(std::vector<WorkUnitResult>& results) {
    for (std::size_t kind = 0; kind < candidate_kind_count; ++kind) {
      std::vector<Candidate*> pending;
      for (std::size_t rank = 0, found_count = 1; found_count > 0; ++rank) {
        found_count = 0;
        for (WorkUnitResult& result : results) {
          if (rank < result.candidates[kind].size())
            pending.push_back(&result.candidates[kind][rank]);
          found_count += rank < result.candidates[kind].size() ? 1 : 0;
        }
      }
      for (Candidate* candidate : pending)
        candidate->meets_new_guard =
            guards_.needs_trial(candidate->guards, candidate->solution_hash);
      std::ranges::stable_partition(pending, [&](const Candidate* candidate) {
        return candidate->lacks_witness ||
               (candidate->meets_new_guard && candidate->trial_result.kind == TrialKind::may_hold);
      });
      for (std::size_t done_count = 0, count = 1; count > 0 && !search_result_.refutation;
           done_count += count) {
        count = std::min(count_within_budget(kind), pending.size() - done_count);
        std::vector<Confirmation> confirmations(count);
        std::vector<std::optional<Failure>> refutations(count);
        const auto first = static_cast<std::uint64_t>(tally_.cost_statistics[kind].evaluated_count);
        const double max_steps = get_confirmation_budget(kind).max_steps_per_candidate;
        // The candidates after a refutation are not needed.
        const std::size_t refuting_index = find_first_index(count, [&](std::size_t i) {
          const Random random = limits_.random.fork_stream("choice").fork_stream(
              (first + i) * candidate_kind_count + kind);
          confirmations[i] = confirmer_.confirm_candidate(*pending[done_count + i], max_steps,
                                                          random, limits_.deadline);
          if (confirmations[i].exact_result.outcome == Outcome::fails)
            refutations[i] = certify_confirmation(confirmations[i]);
          return refutations[i].has_value();
        });
        if (refuting_index < count) {
          // It stands even if the deadline interrupted an earlier candidate.
          search_result_.refutation = std::move(refutations[refuting_index]);
          confirmations.resize(refuting_index + 1);
        }
        for (const Confirmation& confirmation : confirmations) {
          if (!confirmation.is_complete) return void(is_finished_ = true);
          if (!is_undecidable()) record_result(confirmation, tally_.cost_statistics[kind]);
        }
        if (is_undecidable()) return void(is_finished_ = true);
      }
    }
  }

  void record_result(const Confirmation& confirmation, CostStatistics& cost_statistics) {
    ++cost_statistics.evaluated_count;
    cost_statistics.steps += static_cast<double>(confirmation.steps);
    const Outcome outcome = confirmation.exact_result.outcome;
    const bool was_rejected = confirmation.candidate.trial_result.kind == TrialKind::rejected;
    if (was_rejected) --tally_.rejection_counts[confirmation.candidate.trial_result.hypothesis];
    if (confirmation.candidate.lacks_witness)
      ++(outcome == Outcome::undecided ? tally_.unwitnessed_count : tally_.witnessed_count);
    const Point& point = confirmation.candidate.point;
    if (confirmation.candidate.lacks_witness && outcome == Outcome::undecided)
      keep_simplest_point(tally_.unwitnessed_point, point);
    search_result_.has_fitted_choice =
        search_result_.has_fitted_choice || confirmation.has_fitted_choice;
    if (confirmation.has_no_witness)
      set_undecided("at some instance, no value was found for the 'exists' variables", point, true);
    if (outcome == Outcome::fails_at_some_pools) {
      ++large_pool_failure_count_;
      large_pool_steps_ += static_cast<double>(confirmation.steps);
      keep_simplest_point(tally_.large_pool_failure_point, point);
    }
    if (confirmation.exact_result.is_pass()) {
      record_pass(confirmation.exact_result, confirmation.candidate.solution_hash);
    } else if (outcome == Outcome::rejected) {
      ++(confirmation.exact_result.hypothesis
             ? tally_.rejection_counts[*confirmation.exact_result.hypothesis]
             : tally_.invalid_count);
    } else if (outcome == Outcome::fails || outcome == Outcome::undefined) {
      record_failure(confirmation, cost_statistics);
    } else {
      ++cost_statistics.undecided_count;
      keep_simplest_point(cost_statistics.undecided_point, point);
      cost_statistics.unresolved += confirmation.exact_result.agreement.required_bits > 0 ? 1 : 0;
    }
  }

  [[nodiscard]] std::optional<Failure> certify_confirmation(
      const Confirmation& confirmation) const {
    Budget budget(certification_steps, limits_.deadline);
    return certify_failure(space_.get_claim(), show_,
                           {confirmation.candidate, confirmation.exact_result}, budget);
  }

  /// A refutation has been certified by now, if that was possible.
  void record_failure(const Confirmation& confirmation, CostStatistics& cost_statistics) {
    if (search_result_.refutation) return;
    if (confirmation.exact_result.outcome == Outcome::undefined) {
      if (!search_result_.undefined_failure)
        search_result_.undefined_failure = certify_confirmation(confirmation);
      if (search_result_.undefined_failure) return;
    }
    ++cost_statistics.undecided_count;
    keep_simplest_point(tally_.uncertified_point, confirmation.candidate.point);
  }

  void finalise_result() {
    TrialStatistics& trial_statistics = search_result_.trial_statistics;
    trial_statistics.guards = guards_.get_counts();
    complete_statistics(space_, tally_, trial_statistics);
    if (!search_result_.undecided_reason.empty()) return;
    if (!extended_reason_.empty()) {
      search_result_.undecided_reason = extended_reason_;
      search_result_.undecided_instance = extended_instance_;
      return;
    }
    UndecidedCause cause = find_undecided_cause(
        tally_, search_result_,
        {.has_limits = has_limit_node(space_.get_claim(), exact_evaluator_.get_goals()),
         .is_sharded = limits_.shard.count > 1,
         .has_stopped_early = is_finished_,
         .is_missing_passes_at_deadline = is_cut_short_ && needs_more_passes()});
    set_undecided(std::move(cause.reason), cause.point);
  }

  const Space& space_;
  const ExactEvaluator& exact_evaluator_;
  std::size_t show_;
  const CampaignLimits& limits_;
  Budget::Clock::time_point start_time_ = Budget::Clock::now();
  Confirmer confirmer_{space_, exact_evaluator_};
  UnitSchedule schedule_{limits_.random, limits_.trials, limits_.shard};
  SearchResult search_result_;
  CampaignTally tally_;
  GuardCounter guards_;
  int empty_unit_count_ = 0;
  long large_pool_failure_count_ = 0;
  double large_pool_steps_ = 0;
  /// The extended search's reason for `undecided`, and its instance.
  std::string extended_reason_;
  std::vector<WitnessValue> extended_instance_;
  bool is_extended_ = false;
  /// The deadline interrupted the extended search.
  bool is_cut_short_ = false;
  bool is_finished_ = false;
};

}  // namespace

SearchResult run_campaign(const Space& space, const ExactEvaluator& exact_evaluator,
                          std::size_t show, const CampaignLimits& limits) {
  return Campaign(space, exact_evaluator, show, limits).run_batches();
}

}  // namespace trilemma::search
