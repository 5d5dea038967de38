#include "reports/text/check.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <map>
#include <utility>

#include "certificates/coq/theory.hpp"
#include "core/diagnostics/display_text.hpp"
#include "core/input/text_input.hpp"
#include "properties/results/strategy_text.hpp"
#include "reports/text/paper_summary.hpp"
#include "reports/text/proof.hpp"
#include "reports/text/table_summary.hpp"

namespace trilemma::reports {
namespace {

std::string format_row(std::string_view label, const std::string& text) {
  return text.empty() ? "" : fmt::format("  {:<6} {}\n", label, replace_control_characters(text));
}

std::string join_assignments(const std::vector<Assignment>& values, std::string_view separator,
                             std::string_view relation = "=") {
  std::vector<std::string> parts;
  parts.reserve(values.size());
  for (const auto& [name, value] : values)
    parts.push_back(name.empty() ? value : fmt::format("{} {} {}", name, relation, value));
  return fmt::format("{}", fmt::join(parts, separator));
}

std::string format_witness(const Explanation& explanation) {
  const std::string pools = explanation.unbounded.empty()
                                ? ""
                                : "all " + join_assignments(explanation.unbounded, ", ", ">=");
  const std::string values = join_assignments(explanation.witness, "   ");
  return values.empty() || pools.empty() ? values + pools : values + "   " + pools;
}

std::string format_evidence(const ShowResult& show) {
  const Evidence& evidence = *show.evidence;
  std::string text = format_explanation(evidence.explanation);
  if (show.max_violation) {
    text += format_row("worst",
                       fmt::format("{}", fmt::join(show.max_violation->explanation.lines, " ")));
    const std::string at =
        join_assignments(show.max_violation->explanation.quantifier_values, ", ");
    text +=
        format_row("", fmt::format("with {}{}{}", format_witness(show.max_violation->explanation),
                                   at.empty() ? "" : "   at ", at));
  }
  text += format_row("pools", format_large_pools(show.large_pools));
  text += format_unused_hypotheses(list_unused_hypotheses(evidence.verified));
  if (show.replayed) {
    text += format_row(
        "found", show.verdict() == Verdict::proved
                     ? "by an earlier run; its proof was checked again"
                     : "by an earlier run; its counterexample was tried first and checked again");
  }
  for (const auto* saved : {&show.evidence, &show.large_pools.evidence}) {
    if (*saved && (*saved)->path)
      text +=
          fmt::format("  certificate {}\n", replace_control_characters((*saved)->path->string()));
  }
  if (evidence.path && evidence.verified.certificate().general)
    text += format_row("read", "trilemma explain " + quote_shell_argument(evidence.path->string()));
  return text;
}

std::string format_closest_sides(const TrialStatistics& statistics) {
  if (statistics.closest_sides.empty()) return "";
  // Enough digits to distinguish the sides.
  const int digits = std::clamp(
      2 - static_cast<int>(std::log10(std::max(statistics.closest_margin, 1e-17))), 4, 17);
  std::vector<Assignment> sides;
  sides.reserve(statistics.closest_sides.size());
  for (const auto& [text, value] : statistics.closest_sides)
    sides.push_back({text, fmt::format("{:.{}g}", value, digits)});
  return join_assignments(sides, " and ") + " at the closest instance";
}

std::string format_conclusion(const Claim& claim, const ShowResult& show) {
  const TrialStatistics& statistics = show.trial_statistics;
  switch (show.verdict()) {
    case Verdict::vacuous: return format_row("why", show.get_reason());
    case Verdict::undecided:
      return format_row("why", show.get_reason()) +
             format_row("with", join_assignments(format_instance(show.undecided_instance), "   ")) +
             format_row("tried", statistics.trials > 0 ? format_trial_statistics(statistics) : "");
    case Verdict::passed:
      return format_row("tried", format_trial_statistics(statistics)) +
             format_row("sides", format_closest_sides(statistics)) +
             format_row("pools", claim.assumes_large_pools()
                                     ? "large pools were tried from 10^6 to 10^15"
                                     : "");
    default: return format_evidence(show);
  }
}

std::string format_verdict_summary(const std::vector<CheckedClaim>& checked) {
  std::map<Verdict, int> counts;
  std::map<ExpectationStatus, std::vector<std::string>> names;
  for (const CheckedClaim& entry : checked) {
    ++counts[entry.result.verdict()];
    names[entry.get_expectation_status()].push_back(entry.claim.name);
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [verdict, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(verdict)));
  std::string text = fmt::format("{} claim{}: {}.\n", checked.size(),
                                 checked.size() == 1 ? "" : "s", fmt::join(parts, ", "));
  if (names[ExpectationStatus::met].size() == checked.size())
    return text + "Every claim met its expectation.\n";
  for (const auto& [status, heading] :
       {std::pair{ExpectationStatus::contradicted, "Against expectation"},
        {ExpectationStatus::inconclusive, "Not settled"}}) {
    if (!names[status].empty())
      text += fmt::format("{}: {}\n", heading, fmt::join(names[status], ", "));
  }
  return text;
}

/// `name` in capitals, in the colour of `verdict`.
std::string format_status(std::string name, Verdict verdict, Colour colour) {
  std::ranges::transform(name, name.begin(),
                         [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
  if (colour == Colour::disabled) return name;
  constexpr std::array ansi_codes{31, 35, 33, 33, 32, 32};
  return fmt::format("\x1b[1;{}m{}\x1b[0m", ansi_codes.at(static_cast<std::size_t>(verdict)), name);
}

std::string format_verdict(Verdict verdict, Colour colour) {
  return format_status(std::string(name_of(verdict)), verdict, colour);
}

/// The counts, then each step that failed or could not be tested.
std::string format_steps(const std::vector<StepResult>& steps, Colour colour) {
  std::string text = format_row("steps", format_step_counts(steps));
  for (const StepResult& step : steps) {
    const StepResult::Status status = step.get_status();
    if (!step.evidence && (status != StepResult::Status::untested || step.untested_reason.empty()))
      continue;
    text +=
        fmt::format("  {:<6} {}  {}\n", name_of(step.kind),
                    format_status(std::string(name_of(status)),
                                  step.evidence ? Verdict::refuted : Verdict::undecided, colour),
                    replace_control_characters(step.label.empty() ? step.text : step.label));
    text += step.evidence ? format_explanation(step.evidence->explanation)
                          : format_row("why", step.untested_reason);
  }
  return text;
}

/// The JSON output has the formulas that are too long for a row.
std::string format_open_goal(const OpenGoal& goal) {
  constexpr std::size_t max_formula_bytes = 240;
  std::string text = format_row("open", summarise_open_goal(goal));
  if (goal.detail != goal.statement)
    text += format_row(goal.reason == OpenGoal::Reason::unsupported ? "why" : "goal",
                       truncate_text(goal.detail, max_formula_bytes));
  for (const std::string& formula : goal.suggested_steps) {
    if (formula.size() <= max_formula_bytes) text += format_row("try", "have " + formula);
  }
  return text + format_row("hint", std::string(get_advice(goal.reason)));
}

std::string format_probe(const std::string& constant, const Probe& probe, Colour colour) {
  CheckedClaim checked{probe.claim, probe.result};
  checked.claim.name = fmt::format("{} = {}", constant, probe.value);
  checked.claim.title.clear();
  checked.claim.expect =
      probe.result.verdict() == Verdict::refuted ? Expectation::refuted : Expectation::holds;
  return format_checked_claim(checked, colour);
}

}  // namespace

std::string format_explanation(const Explanation& explanation) {
  std::string text = format_row("with", format_witness(explanation)) +
                     format_row("where", join_assignments(explanation.definitions, "   ")) +
                     format_row("at", join_assignments(explanation.quantifier_values, ", "));
  bool has_label = !explanation.quantifier_values.empty();
  for (const std::string& line : explanation.lines)
    text += format_row(std::exchange(has_label, true) ? "" : "then", line);
  return text + format_row("add", explanation.suggestion);
}

std::string format_choice_order(const Claim& claim) {
  return format_row("exists", describe_choice_order(claim));
}

std::string format_unused_hypotheses(const std::vector<std::string>& hypotheses) {
  std::string text;
  for (const std::string& hypothesis : hypotheses) text += format_row("unused", hypothesis);
  return text;
}

std::string format_large_pools(const LargePoolResult& large_pools) {
  if (large_pools.pools.empty()) return "";
  const std::string pools = fmt::format("{}", fmt::join(large_pools.pools, ", "));
  switch (large_pools.verdict) {
    case Verdict::refuted:
      return fmt::format("refuted for all large {}{}", pools,
                         large_pools.evidence
                             ? " too, with " + format_witness(large_pools.evidence->explanation)
                             : "");
    case Verdict::passed:
      return fmt::format(
          "not refuted at larger {}: no counterexample in {} instances with pools of 10^6 or more",
          pools, large_pools.passed_count);
    case Verdict::vacuous: return fmt::format("the hypotheses were not met at large {}", pools);
    default: return fmt::format("undecided whether it fails for all large {}", pools);
  }
}

std::string format_trial_statistics(const TrialStatistics& statistics) {
  std::string text =
      fmt::format("{} instance{} passed", statistics.passed, statistics.passed == 1 ? "" : "s");
  if (statistics.horizon > 0)
    text +=
        fmt::format(", {}to round {}", statistics.trials > 1 ? "some " : "", statistics.horizon);
  if (statistics.trivial > 0) text += fmt::format("; {} of them trivially", statistics.trivial);
  if (statistics.closest_margin <= 1)
    text += fmt::format("; closest margin {:.2g}", statistics.closest_margin);
  if (statistics.undecided > 0) text += fmt::format("; {} undecided", statistics.undecided);
  if (statistics.unconfirmed > 0)
    text += fmt::format("; {} more screened in doubles only", statistics.unconfirmed);
  return text;
}

std::string format_step_counts(const std::vector<StepResult>& steps) {
  std::map<StepResult::Status, int> counts;
  for (const StepResult& step : steps) {
    if (step.get_status() != StepResult::Status::untested || !step.untested_reason.empty())
      ++counts[step.get_status()];
  }
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [status, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(status)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_expectation(const ClaimResult& result, const UnmetExpectation& unmet) {
  const ShowResult& show = result.shows[unmet.show_index];
  if (!unmet.is_conclusion_level) return std::string(name_of(unmet.expected));
  return fmt::format("{} for {}", name_of(unmet.expected),
                     show.label.empty() ? show.text : show.label);
}

std::string format_checked_claim(const CheckedClaim& checked, Colour colour) {
  const Claim& claim = checked.claim;
  const ClaimResult& result = checked.result;
  std::string text =
      fmt::format("{}  {}{}{}\n", claim.name, format_verdict(result.verdict(), colour),
                  claim.title.empty() ? "" : "  ", replace_control_characters(claim.title));
  for (const ShowResult& show : result.shows) {
    if (result.shows.size() > 1 || !show.label.empty()) {
      text += fmt::format("  {:<6} {}  {}\n", "show", format_verdict(show.verdict(), colour),
                          replace_control_characters(show.label.empty() ? show.text : show.label));
    }
    // A proof of the entire claim is described once, after the last conclusion.
    if (show.verdict() != Verdict::proved || show.is_proved_separately ||
        &show == &result.shows.back())
      text += format_conclusion(claim, show);
    text += show.proved_subdomain.empty() && !show.proof_failure_reason.empty()
                ? format_row("proof", "none found: " + show.proof_failure_reason)
                : format_row("proved",
                             show.proved_subdomain.empty() ? "" : "for " + show.proved_subdomain);
  }
  text += format_choice_order(claim);
  const bool awaits_merge =
      result.unchecked_proof && result.deciding().proof_failure_reason.empty();
  if (awaits_merge)
    text += format_row("proof",
                       "this shard's cases are done, and 'merge' will check them with the others");
  if (result.open_goal && !awaits_merge) text += format_open_goal(*result.open_goal);
  if (const auto theorem = coq::find_claim_theorem(claim))
    text += format_row("Coq", fmt::format("proved for all instances, as the theorem {}", *theorem));
  text += format_steps(result.steps, colour);
  if (result.unchecked_proof) return text + "\n";
  for (const UnmetExpectation& unmet : result.find_unmet_expectations(claim))
    text += format_row("expect", describe_expectation(result, unmet) + ", which is not met");
  return text + "\n";
}

std::string format_check_summary(const std::vector<CheckedClaim>& checked) {
  return format_paper_summary(summarise_paper(checked)) + format_verdict_summary(checked);
}

std::string format_claim_results(const commands::ClaimResults& results, Colour colour) {
  std::string text = format_table_heading(results.table);
  for (const CheckedClaim& entry : results.checked) text += format_checked_claim(entry, colour);
  return text + format_check_summary(results.checked);
}

std::string format_shard_warnings(const commands::MergeResult& result) {
  std::string text;
  if (!result.missing_shards.empty())
    text +=
        fmt::format("Shards missing or interrupted: {}\n", fmt::join(result.missing_shards, ", "));
  if (!result.repeated_shards.empty())
    text +=
        fmt::format("Shards repeated, counted once: {}\n", fmt::join(result.repeated_shards, ", "));
  return text;
}

std::string format_tighten(const commands::TightenResult& result, Colour colour) {
  const std::string& constant = result.constant;
  const ConstantBracket& bracket = result.bracket;
  std::string text = format_table_heading(result.table);
  text += bracket.refuted ? format_probe(constant, *bracket.refuted, colour)
                          : "No value that was tried is refuted.\n\n";
  text += bracket.holds ? format_probe(constant, *bracket.holds, colour)
                        : "No value that was tried holds.\n\n";
  if (bracket.is_unbounded()) {
    text +=
        fmt::format("The constant {} seems unbounded: the refuted values {} without limit as {}.\n",
                    constant, bracket.edge->value > 0 ? "rise" : "fall", bracket.edge->description);
  } else if (bracket.edge) {
    text += fmt::format("The refuted values approach the limit {} = {}, by extrapolation, as {}.\n",
                        constant, bracket.edge->value, bracket.edge->description);
  }
  if (!bracket.refuted || !bracket.holds) return text;
  return text +
         fmt::format(
             "The sharpest {} is between {} (refuted) and {} ({}){}.\n", constant,
             bracket.refuted->value, bracket.holds->value, name_of(bracket.holds->result.verdict()),
             bracket.is_tight ? "" : "; the values between are undecided, or the time ran out");
}

}  // namespace trilemma::reports
