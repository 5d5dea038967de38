#include "reports/referee/note.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "core/diagnostics/display_text.hpp"
#include "core/input/text_input.hpp"
#include "properties/proof_text/certificate_text.hpp"
#include "properties/results/strategy_text.hpp"
#include "reports/text/check.hpp"
#include "reports/text/proof.hpp"

namespace trilemma::reports {
namespace {

/// A claim with a table pinned in it has lines of a megabyte.
constexpr std::size_t max_line_length = 600;

std::vector<std::string> split_lines(const std::string& source) {
  std::vector<std::string> lines;
  std::istringstream text(source);
  for (std::string line; std::getline(text, line);) lines.push_back(line);
  while (!lines.empty() && trim_whitespace(lines.back()).empty()) lines.pop_back();
  return lines;
}

std::vector<std::string> format_assignments(const std::vector<Assignment>& values) {
  std::vector<std::string> lines;
  lines.reserve(values.size());
  for (const auto& [name, value] : values)
    lines.push_back(name.empty() ? value : fmt::format("{} = {}", name, value));
  return lines;
}

/// The text report separates values by three spaces, which other formats would collapse.
std::string format_sentence(std::string text) {
  for (std::size_t offset = 0; (offset = text.find("   ", offset)) != std::string::npos;)
    text.replace(offset, 3, "; ");
  return text + ".";
}

RefereeNote start_note(const Claim& claim, const std::string& heading) {
  return {
      truncate_text(claim.title.empty() ? heading : heading + ". " + claim.title, max_line_length)};
}

/// Does nothing if `lines` is empty.
void append_part(RefereeNote& note, std::string heading, std::vector<std::string> lines,
                 bool is_code = true) {
  for (std::string& line : lines) line = truncate_text(line, max_line_length);
  if (!lines.empty()) note.parts.push_back({std::move(heading), std::move(lines), is_code});
}

void append_choice_order(RefereeNote& note, const Claim& claim) {
  if (const std::string text = describe_choice_order(claim); !text.empty())
    append_part(note, "The order of the choices", {text + "."}, false);
}

void append_verify_command(RefereeNote& note, const Evidence& evidence) {
  if (evidence.path)
    append_part(note, "To check it again",
                {"trilemma verify " + quote_shell_argument(evidence.path->string())});
}

RefereeNote make_proof_note(const Claim& claim, const Evidence& evidence) {
  const Certificate& certificate = evidence.verified.certificate();
  const std::string source = format_source(certificate.source);
  RefereeNote note = start_note(claim, certificate.claim + " is proved");
  append_part(note, "The claim", split_lines(source.substr(find_models_end(source))));
  const ProofText proof = explain_proof(evidence.verified);
  append_part(note, "The proof", format_proof_steps(proof));
  append_part(note, "Axioms used", format_proof_entries(proof.axioms));
  append_part(note, "Hypotheses used", format_proof_entries(proof.hypotheses));
  append_part(note, "Hypotheses that the proof does not use",
              list_unused_hypotheses(evidence.verified));
  append_choice_order(note, claim);
  append_verify_command(note, evidence);
  return note;
}

RefereeNote make_open_goal_note(const Claim& claim, const OpenGoal& goal) {
  const std::string source = format_source(claim.source);
  RefereeNote note = start_note(claim, claim.name + " is not proved");
  append_part(note, "The claim", split_lines(source.substr(find_models_end(source))));
  append_part(note, "Where the proof search stopped", {summarise_open_goal(goal)});
  append_part(note, "The open goal", split_lines(goal.detail));
  std::vector<std::string> steps;
  steps.reserve(goal.suggested_steps.size());
  for (const std::string& formula : goal.suggested_steps) steps.push_back("have " + formula);
  append_part(note, "Steps to try", std::move(steps));
  append_part(note, "What would help", {fmt::format("{}.", get_advice(goal.reason))}, false);
  return note;
}

/// `failing_part` is omitted if it has no lines. `source` is the text to display as the claim.
RefereeNote make_witness_note(const Claim& claim, const std::string& heading,
                              const std::string& source, const RefereeNote::Part& failing_part,
                              const Evidence& evidence, const LargePoolResult& large_pools) {
  const Explanation& explanation = evidence.explanation;
  RefereeNote note = start_note(claim, heading);
  append_part(note, "The claim", split_lines(source.substr(find_models_end(source))));
  append_part(note, failing_part.heading, failing_part.lines);
  std::vector<std::string> witness = format_assignments(explanation.witness);
  for (const auto& [pool, min_size] : explanation.unbounded)
    witness.push_back(fmt::format("every {} >= {}", pool, min_size));
  append_part(note, "The witness", std::move(witness));
  append_part(note, "There", format_assignments(explanation.definitions));
  const std::string at =
      fmt::format("{}", fmt::join(format_assignments(explanation.quantifier_values), ", "));
  append_part(
      note,
      at.empty() ? "What goes wrong" : truncate_text("What goes wrong at " + at, max_line_length),
      explanation.lines);
  append_choice_order(note, evidence.verified.get_claim());
  if (!explanation.suggestion.empty())
    append_part(note, "A hypothesis that excludes the witness", {explanation.suggestion});
  if (const std::string pools = format_large_pools(large_pools); !pools.empty()) {
    append_part(note, "Larger pools", {format_sentence(pools)}, false);
  }
  append_verify_command(note, evidence);
  append_part(note, models_heading, split_lines(source.substr(0, find_models_end(source))));
  return note;
}

}  // namespace

std::size_t find_models_end(const std::string& source) { return source.rfind("\nclaim ") + 1; }

RefereeNote make_referee_note(const Claim& claim, const ShowResult& show) {
  const Evidence& evidence = show.evidence.value();
  RefereeNote::Part failing_part{"The part that fails"};
  if (claim.conclusions.size() > 1) failing_part.lines = {show.text};
  return make_witness_note(
      claim,
      fmt::format("{}{} is {}", claim.name, show.label.empty() ? "" : " (" + show.label + ")",
                  name_of(show.verdict())),
      format_source(evidence.verified.certificate().source), failing_part, evidence,
      show.large_pools);
}

std::vector<RefereeNote> make_proof_notes(const CheckedClaim& checked) {
  std::vector<RefereeNote> notes;
  for (const ShowResult& show : checked.result.shows) {
    if (show.verdict() == Verdict::proved && (show.is_proved_separately || notes.empty()))
      notes.push_back(make_proof_note(checked.claim, *show.evidence));
  }
  if (checked.result.open_goal)
    notes.push_back(make_open_goal_note(checked.claim, *checked.result.open_goal));
  return notes;
}

RefereeNote make_referee_note(const Claim& claim, const StepResult& step) {
  return make_witness_note(
      claim,
      fmt::format("A proof step{} of {} is {}", step.label.empty() ? "" : " (" + step.label + ")",
                  claim.name, name_of(step.get_status())),
      format_source(claim.source),
      {"The step that fails, which does not refute the claim", {step.text}}, step.evidence.value(),
      {});
}

}  // namespace trilemma::reports
