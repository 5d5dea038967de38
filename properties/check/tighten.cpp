#include "properties/check/tighten.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

#include "core/exact/numeric_environment.hpp"
#include "core/extensions/host_call.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/parallel.hpp"
#include "properties/check/constant_extrapolation.hpp"
#include "properties/check/constant_probe.hpp"
#include "properties/sampling/numbers.hpp"
#include "properties/search/equation_systems.hpp"
#include "properties/search/shrinker.hpp"

namespace trilemma {
namespace {

using Clock = Budget::Clock;

constexpr std::int64_t coarse_probe_steps = 4'000'000;

/// The limits on the side that holds: for the search, and for the finite and the general prover.
struct FinalLimits {
  std::int64_t search_steps;
  std::int64_t proof_steps;
  std::int64_t general_proof_steps;
};
constexpr FinalLimits default_limits{200'000'000, 60'000'000, 100'000'000};
constexpr FinalLimits raised_limits{2'000'000'000, 8'000'000'000, 1'000'000'000};

/// After this many extrapolations have each been overtaken by the search, only bisection is used.
constexpr int max_extrapolation_count = 6;
/// Bisection stops at bisected_width. The passing value is then moved out to reported_width, where
/// the search is less likely to miss a counterexample.
constexpr double bisected_width = 1e-4;
constexpr double reported_width = 7e-4;
/// The first bracket is narrowed towards this width by a few short searches.
constexpr double coarse_width = 0.1;
constexpr int max_coarse_bisection_count = 3;
constexpr double min_magnitude = 1e-12;
constexpr double max_magnitude = 1e30;

bool is_within_tolerance(double a, double b, double width) {
  return std::abs(a - b) <= width * std::min(std::abs(a), std::abs(b)) ||
         std::max(std::abs(a), std::abs(b)) <= min_magnitude;
}

/// Returns a short decimal near the midpoint, which is geometric if `a` and `b` differ greatly in
/// magnitude.
double compute_midpoint(double a, double b) {
  if (std::abs(a) > std::abs(b)) std::swap(a, b);
  if (a * b < 0) return 0;
  double middle = (a + b) / 2;
  if (std::abs(b) > 4 * std::abs(a)) middle = a == 0 ? b / 100 : std::copysign(std::sqrt(a * b), b);
  for (int digits = 1;; ++digits) {
    const double rounded = search::round_to_digits(middle, digits);
    if (std::abs(rounded - middle) <= 0.2 * std::abs(middle - a)) return rounded;
  }
}

/// A coarse probe is short and starts afresh. The others also search near the last counterexample,
/// and a final one includes the extended search.
enum class ProbeKind : std::uint8_t { coarse, bisecting, final };

class Tightener {
 public:
  Tightener(const Claim& claim, const Variable& constant, const CheckOptions& options,
            const std::function<void(const std::string&)>& on_value)
      : claim_(claim),
        name_(constant.name),
        options_(options),
        on_value_(on_value),
        limits_(has_raised_limits() ? raised_limits : default_limits),
        random_(options.seed) {
    Claim unpinned = claim;
    std::erase(unpinned.pinned_order, &constant - claim.variables.data());
    unpinned.variables[static_cast<std::size_t>(&constant - claim.variables.data())].pinned.reset();
    axis_ = search::Space(unpinned)
                .get_axes()[static_cast<std::size_t>(&constant - claim.variables.data())];
    if (options.seconds) deadline_ = Budget::after(0.75 * *options.seconds);
  }

  ConstantBracket find_bracket() && {
    find_initial_bracket();
    narrow_initial_bracket();
    while (refuted_ && !is_expired()) {
      if (!extrapolate_refutation()) bisect_bracket();
      if (!passing_ || confirm_passing_value()) break;
    }
    if (!refuted_ && passing_) run_final_check(*passing_);
    // Between the refuted values and those that pass, the claim may be undecided.
    if (!bracket_.holds && !bracket_.refuted && !is_limit_outside_range()) {
      if (const auto value = find_last_passed_value(); value && value != passing_) {
        passing_ = value;
        run_final_check(*value);
      }
    }
    if (refuted_) {
      run_tasks([&] { bracket_.refuted = make_final_refutation(); },
                [&] { prove_shorter_value(); });
    }
    // A proof overrides an extrapolation.
    if (bracket_.holds && bracket_.edge &&
        direction_ * (bracket_.edge->value - *passing_) > reported_width * std::abs(*passing_))
      bracket_.edge.reset();
    bracket_.is_tight =
        bracket_.refuted && bracket_.holds && is_within_tolerance(refuted_->value, *passing_, 1e-3);
    return std::move(bracket_);
  }

 private:
  struct Counterexample {
    double value = 0;
    std::size_t show = 0;
    search::Failure failure;
  };

  [[nodiscard]] bool has_raised_limits() const { return options_.seconds || options_.prove; }

  /// Runs two independent tasks. Under a time limit each has its own share, so they run in order.
  void run_tasks(const std::function<void()>& first, const std::function<void()>& second) const {
    if (options_.seconds) {
      first();
      second();
      return;
    }
    run_both(first, second);
  }

  [[nodiscard]] bool is_expired() const { return Budget(0, deadline_).is_expired(); }
  [[nodiscard]] Claim make_claim_at(double value) const {
    return pin_constant(claim_, name_, value);
  }

  /// A short probe may have passed at a value that a later counterexample has overtaken.
  [[nodiscard]] std::optional<double> find_last_passed_value() const {
    const auto match =
        std::find_if(passed_values_.rbegin(), passed_values_.rend(), [&](double value) {
          return !refuted_ ||
                 (value != refuted_->value && direction_ * (value - refuted_->value) >= 0);
        });
    return match == passed_values_.rend() ? std::nullopt : std::optional(*match);
  }

  [[nodiscard]] bool is_limit_outside_range() const {
    return bracket_.edge && (bracket_.is_unbounded() || bracket_.edge->value > axis_.max_value ||
                             bracket_.edge->value < axis_.min_value);
  }

  [[nodiscard]] bool is_in_range(double value) const {
    return (value > axis_.min_value ||
            (value == axis_.min_value && !search::is_open(axis_.lower))) &&
           (value < axis_.max_value || (value == axis_.max_value && !search::is_open(axis_.upper)));
  }

  void count_probe(double value) {
    ++bracket_.probe_count;
    if (on_value_) call_host(on_value_, fmt::format("{}", value));
  }

  /// Certifies that `candidate` fails at a short decimal just before its `threshold`, or as near to
  /// that as the range of the constant allows.
  bool certify_near_threshold(search::Candidate candidate, double threshold, int digits) {
    const double end = direction_ > 0 ? std::min(axis_.max_value, max_magnitude)
                                      : std::max(axis_.min_value, -max_magnitude);
    const bool is_past_end = direction_ * (threshold - end) > 0;
    const double target = is_past_end ? end : threshold;
    const double offset =
        0.6 * std::pow(10.0, std::floor(std::log10(std::abs(target))) + 1 - digits);
    const double value = is_past_end && is_in_range(end)
                             ? end
                             : search::round_to_digits(target - direction_ * offset, digits);
    if (!is_in_range(value) || direction_ * (value - refuted_->value) <= 0)
      return !is_past_end || value == refuted_->value;
    count_probe(value);
    if (candidate.trial_result.kind != search::TrialResult::Kind::fails)
      candidate.trial_result.round = candidate.horizon;
    auto failure = certify_candidate(make_claim_at(value), refuted_->show, candidate, deadline_);
    if (failure) refuted_ = {value, refuted_->show, std::move(*failure)};
    return failure.has_value();
  }

  /// Moves the refuted value as far as optimisation in doubles takes it. Returns false if that is
  /// not possible, so that bisection is needed.
  bool extrapolate_refutation() {
    if (passing_) direction_ = *passing_ > refuted_->value ? 1 : -1;
    bracket_.edge.reset();
    if (refuted_->failure.is_root || ++extrapolation_count_ > max_extrapolation_count) return false;
    const auto furthest =
        extrapolate_constant({make_claim_at(refuted_->value), name_, refuted_->value,
                              refuted_->show, refuted_->failure.candidate, direction_},
                             random_.fork_stream(random_.next_uint64()), deadline_);
    if (!furthest) return false;
    if (direction_ == 0) direction_ = furthest->threshold >= refuted_->value ? 1 : -1;
    const bool is_unbounded = furthest->edge && std::isinf(furthest->edge->value);
    if (!certify_near_threshold(furthest->candidate, furthest->threshold, is_unbounded ? 2 : 6))
      return false;
    bracket_.edge = furthest->edge;
    const double end = direction_ > 0 ? axis_.max_value : axis_.min_value;
    if (is_limit_outside_range() || direction_ * (furthest->threshold - end) > 0 ||
        std::abs(furthest->threshold) > max_magnitude) {
      passing_.reset();
    } else if (!passing_ || direction_ * (*passing_ - refuted_->value) <= 0) {
      passing_ = refuted_->value + direction_ * std::max(std::abs(refuted_->value), min_magnitude);
    }
    return true;
  }

  [[nodiscard]] std::int64_t get_probe_steps(ProbeKind kind) const {
    if (kind == ProbeKind::coarse) return coarse_probe_steps;
    return kind == ProbeKind::final && !options_.trials ? limits_.search_steps : probe_steps;
  }

  /// Searches at `value`, and stores a counterexample if it finds one.
  Verdict probe_value(double value, ProbeKind kind) {
    count_probe(value);
    const Claim claim = make_claim_at(value);
    const search::Space space(claim);
    Verdict verdict = Verdict::passed;
    for (std::size_t show = 0; show < claim.conclusions.size(); ++show) {
      const bool searches_nearby = kind != ProbeKind::coarse && refuted_ && refuted_->show == show;
      search::SearchResult search_result = probe_conclusion(
          space, show,
          {random_.fork_stream(random_.next_uint64()), get_probe_steps(kind), deadline_,
           kind == ProbeKind::final, searches_nearby ? &refuted_->failure : nullptr});
      if (search_result.refutation) {
        refuted_ = {value, show, std::move(*search_result.refutation)};
        return Verdict::refuted;
      }
      const Verdict show_verdict = ShowResult{.trial_statistics = search_result.trial_statistics,
                                              .undecided_reason = search_result.undecided_reason}
                                       .verdict();
      verdict =
          std::min(verdict, search_result.undefined_failure ? Verdict::undefined : show_verdict);
    }
    if (verdict == Verdict::passed) passed_values_.push_back(value);
    return verdict;
  }

  /// Finds adjacent values of which one is refuted and the other is not.
  void find_initial_bracket() {
    std::set<double> values{0, axis_.min_value, axis_.max_value};
    for (const double size : {1e-3, 1.0, 1e3, 1e6})
      values.insert({size, -size, axis_.min_value + size, axis_.max_value - size});
    for (const double fraction : {1e-6, 0.25, 0.5, 0.75, 1 - 1e-6}) {
      const double interior_value =
          axis_.min_value + fraction * (axis_.max_value - axis_.min_value);
      if (std::isfinite(interior_value)) values.insert(search::round_to_digits(interior_value, 12));
    }
    std::erase_if(values,
                  [&](double value) { return !std::isfinite(value) || !is_in_range(value); });
    // In descending order, since a constant that may be negative is rarely intended to be. A value
    // very near one that passed is unlikely to differ, so it is tried last.
    std::vector<double> pending(values.rbegin(), values.rend());
    for (auto value = pending.begin();
         value != pending.end() && !(refuted_ && passing_) && !is_expired(); ++value) {
      if (probe_value(*value, ProbeKind::coarse) != Verdict::passed) continue;
      passing_ = *value;
      std::stable_partition(value + 1, pending.end(), [&](double other) {
        return !is_within_tolerance(other, *value, coarse_width);
      });
    }
  }

  /// A counterexample near the sharp constant is more likely to lie in the basin of the best one.
  void narrow_initial_bracket() {
    for (int count = 0;
         count < max_coarse_bisection_count && refuted_ && passing_ &&
         !is_within_tolerance(refuted_->value, *passing_, coarse_width) && !is_expired();
         ++count) {
      const double middle = compute_midpoint(refuted_->value, *passing_);
      const Verdict verdict = probe_value(middle, ProbeKind::coarse);
      if (verdict == Verdict::passed) passing_ = middle;
      if (verdict != Verdict::passed && verdict != Verdict::refuted) return;
    }
  }

  void bisect_bracket() {
    while (passing_ && !is_within_tolerance(refuted_->value, *passing_, bisected_width) &&
           !is_expired()) {
      const double middle = compute_midpoint(refuted_->value, *passing_);
      if (probe_value(middle, ProbeKind::bisecting) != Verdict::refuted && !is_expired())
        passing_ = middle;
    }
  }

  /// Searches with a high step limit just beyond the last refuted value. If that is refuted too,
  /// increases the offset until a value is not refuted.
  bool confirm_passing_value() {
    const double direction = *passing_ > refuted_->value ? 1 : -1;
    const auto offset_from_refuted = [&](double width) {
      const bool has_further_limit =
          bracket_.edge &&
          direction * (bracket_.edge->value - refuted_->value) > width * std::abs(refuted_->value);
      const double from = has_further_limit ? bracket_.edge->value : refuted_->value;
      const double offset_value = search::round_to_digits(
          from + direction * std::max(width * std::abs(from),
                                      std::abs(from) < min_magnitude ? min_magnitude / 4 : 0),
          5);
      const double end = direction > 0 ? axis_.max_value : axis_.min_value;
      return is_in_range(offset_value) ? offset_value
                                       : (is_in_range(end) ? end : from + (end - from) * 0.999);
    };
    const double value = offset_from_refuted(reported_width);
    // A free thread starts the final check early, if that is cheap enough to discard.
    std::optional<Probe> early_check;
    const auto run_task = [&](std::size_t index) {
      if (index == 0) {
        return probe_value(value, ProbeKind::final) == Verdict::refuted;
      }
      early_check = check_value(value, false);
      return false;
    };
    if (find_first_index(has_raised_limits() ? 1 : 2, run_task) > 0) {
      if (!is_expired() || direction * (value - *passing_) > 0) passing_ = value;
      if (early_check && passing_ == value) {
        record_final_check(std::move(*early_check));
      } else {
        run_final_check(*passing_);
      }
      return true;
    }
    bracket_.edge.reset();
    if (extrapolation_count_ < max_extrapolation_count && !refuted_->failure.is_root &&
        refuted_->failure.candidate.trial_result.kind == search::TrialResult::Kind::fails) {
      passing_ = value + direction * std::max(std::abs(value), min_magnitude);
      return false;
    }
    passing_.reset();
    for (double width = 4 * reported_width; !passing_ && !is_expired(); width *= 4) {
      const double next_value = offset_from_refuted(width);
      if (is_within_tolerance(next_value, refuted_->value, 1e-9) ||
          std::abs(next_value) > max_magnitude)
        return true;
      if (probe_value(next_value, ProbeKind::bisecting) != Verdict::refuted) passing_ = next_value;
    }
    return false;
  }

  [[nodiscard]] CheckOptions make_final_options(double time_fraction) const {
    CheckOptions options = options_;
    if (options.seconds) *options.seconds *= time_fraction;
    options.prove = true;
    options.steps = std::min(options.steps, limits_.search_steps / 3);
    options.extends_search = false;
    options.proof_steps = limits_.proof_steps;
    options.general_proof_steps =
        std::min(options.general_proof_steps, limits_.general_proof_steps);
    return options;
  }

  [[nodiscard]] Probe check_value(double value, bool extends_search) const {
    CheckOptions options = make_final_options(0.15);
    Probe probe{fmt::format("{}", value), make_claim_at(value)};
    // Only the extended search tests the roots of an equation.
    options.extends_search =
        extends_search || !search::list_rounded_equations(search::Space(probe.claim)).empty();
    probe.result = check_claim(probe.claim, options);
    return probe;
  }

  void record_final_check(Probe probe) {
    if (probe.result.verdict() == Verdict::refuted) bracket_.refuted = probe;
    if (probe.result.verdict() >= Verdict::passed) bracket_.holds = std::move(probe);
  }

  void run_final_check(double value) { record_final_check(check_value(value, !refuted_)); }

  /// The sharp constant is often a short decimal, at which a proof may need no slack.
  void prove_shorter_value() {
    if (!bracket_.holds || !(bracket_.holds->result.is_open() || bracket_.edge)) return;
    // The proof of a lemma does not depend on the constant.
    if (const auto& goal = bracket_.holds->result.open_goal; goal && goal->is_in_lemma) return;
    for (int digits = 1; digits < 5; ++digits) {
      const double value =
          bracket_.edge ? bracket_.edge->value : search::round_to_digits(*passing_, digits);
      if ((value - refuted_->value) * (*passing_ - value) <= 0) continue;
      CheckOptions options = make_final_options(0.05);
      options.trials = 0;
      Probe probe{fmt::format("{}", value), make_claim_at(value)};
      probe.result = check_claim(probe.claim, options);
      if (probe.result.verdict() != Verdict::proved) return;
      passing_ = value;
      bracket_.holds = std::move(probe);
      return;
    }
  }

  Probe make_final_refutation() {
    if (bracket_.refuted) return *bracket_.refuted;
    Probe probe{fmt::format("{}", refuted_->value), make_claim_at(refuted_->value)};
    const Statement& conclusion = probe.claim.conclusions[refuted_->show];
    Budget budget(2 * probe_steps,
                  options_.seconds ? Budget::after(0.1 * *options_.seconds) : deadline_);
    const Verified simplest =
        *search::shrink_failure(search::Space(probe.claim),
                                search::ExactEvaluator(probe.claim, {conclusion.formula}),
                                refuted_->failure, random_, budget)
             .verified;
    probe.result.shows.push_back(
        {conclusion.label, conclusion.text, {}, make_evidence(simplest, deadline_)});
    return probe;
  }

  const Claim& claim_;
  std::string name_;
  const CheckOptions& options_;
  const std::function<void(const std::string&)>& on_value_;
  FinalLimits limits_;
  search::Random random_;
  search::Axis axis_;
  Clock::time_point deadline_ = Clock::time_point::max();
  std::optional<Counterexample> refuted_;
  /// The nearest value that was not refuted, and those whose verdict was `passed`, in order.
  std::optional<double> passing_;
  std::vector<double> passed_values_;
  /// 1 if the claim holds for higher values, -1 if for lower ones, and 0 until that is known.
  double direction_ = 0;
  int extrapolation_count_ = 0;
  ConstantBracket bracket_;
};

}  // namespace

ConstantBracket tighten_constant(const Claim& claim, const std::string& constant,
                                 const CheckOptions& options,
                                 const std::function<void(const std::string&)>& on_value) {
  const NumericEnvironment environment;
  const Variable* variable = claim.find_variable(constant);
  if (variable == nullptr || variable->kind != Kind::real || variable->existential) {
    std::vector<std::string> reals;
    for (const Variable& other : claim.variables) {
      if (other.kind == Kind::real && !other.existential) reals.push_back(other.name);
    }
    throw InputError(fmt::format("the claim '{}' does not declare 'real {}'{}", claim.name,
                                 constant, suggest_name(constant, reals)));
  }
  return Tightener(claim, *variable, options, on_value).find_bracket();
}

}  // namespace trilemma
