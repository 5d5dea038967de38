#include "reports/review/referee_report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "core/input/text_input.hpp"
#include "properties/proof_text/certificate_text.hpp"
#include "reports/review/counterexample.hpp"
#include "reports/review/notation.hpp"
#include "reports/review/statement.hpp"
#include "reports/review/summary.hpp"
#include "reports/text/proof.hpp"

namespace trilemma::reports {
namespace {

/// A longer proof goes to the appendix, so that it does not separate the findings.
constexpr std::size_t max_inline_proof_lines = 12;
/// A proof with a table pinned in it has lines of a megabyte.
constexpr std::size_t max_proof_line_length = 2000;

void append_blocks(std::vector<Block>& blocks, const std::vector<Block>& more) {
  blocks.insert(blocks.end(), more.begin(), more.end());
}

RichText make_run_in_heading(const std::string& noun, const std::string& conclusion_label) {
  return {
      conclusion_label.empty() ? noun + "." : fmt::format("{} for “{}”.", noun, conclusion_label),
      Inline::Kind::strong};
}

std::vector<std::string> list_certificate_paths(const ClaimResult& result) {
  std::vector<std::string> paths;
  for (const ShowResult& show : result.shows) {
    for (const auto* evidence : {&show.evidence, &show.large_pools.evidence}) {
      if (!*evidence || !(*evidence)->path) continue;
      const std::string path = (*evidence)->path->string();
      if (std::ranges::count(paths, path) == 0) paths.push_back(path);
    }
  }
  return paths;
}

std::string format_command(const char* command, const std::vector<std::string>& words) {
  std::string text = fmt::format("trilemma {}", command);
  for (const std::string& word : words)
    text += " " + (word.empty() ? "''" : quote_shell_argument(word));
  return text;
}

class RefereeReportWriter {
 public:
  RefereeReportWriter(const Outline& outline, const RefereeOptions& options)
      : outline_(outline), options_(options) {}

  [[nodiscard]] std::vector<Block> write_sections() {
    for (const Outline::Section& section : outline_.get_sections()) {
      blocks_.push_back({Block::Kind::section, section.title, section.number});
      for (const CheckedClaim* item : section.items) append_item(*item);
    }
    return std::move(blocks_);
  }

  /// Call these after write_sections.
  [[nodiscard]] const NameSet& get_used_notation() const { return used_notation_; }
  [[nodiscard]] const std::vector<Block>& get_long_proofs() const { return long_proofs_; }

 private:
  void append_paragraph(RichText text) {
    blocks_.push_back({Block::Kind::paragraph, std::move(text)});
  }

  void append_item(const CheckedClaim& item) {
    const auto [label, description] = commands::parse_claim_heading(item.claim);
    blocks_.push_back({Block::Kind::subsection, label, outline_.get_number(item)});
    append_paragraph((description.empty()
                          ? RichText()
                          : RichText("Reading:", Inline::Kind::emphasis) + " " +
                                typeset_prose(finish_sentence(description), item.claim) + " ") +
                     describe_origin(item) + describe_outcome(item));
    const ClaimSyntax syntax(item.claim.source);
    Typesetter typesetter(syntax, used_notation_);
    append_blocks(blocks_, make_statement(item.claim, syntax, typesetter));
    bool has_common_proof = false;
    for (std::size_t i = 0; i < item.result.shows.size(); ++i) {
      const ShowResult& show = item.result.shows[i];
      const bool is_common_proof = show.verdict() == Verdict::proved && !show.is_proved_separately;
      if (!is_common_proof) append_evidence(item, show, get_conclusion_label(item.claim, i));
      if (is_common_proof && !has_common_proof) append_proof(item, *show.evidence, "");
      has_common_proof = has_common_proof || is_common_proof;
    }
  }

  [[nodiscard]] RichText describe_origin(const CheckedClaim& item) const {
    RichText text;
    std::vector<const CheckedClaim*> replaced_items;
    for (const auto& [kind, original, variant, description] : outline_.get_variants()) {
      if (variant != &item) continue;
      if (kind == Variant::Kind::repair) {
        replaced_items.push_back(original);
        continue;
      }
      text += "This is " + outline_.cite_item(*original) +
              (kind == Variant::Kind::reading ? " under the reading that "
                                              : " with the added hypothesis that ") +
              typeset_prose(finish_sentence(description), item.claim) + " ";
    }
    if (replaced_items.empty()) return text;
    return text + "This is a corrected statement for " + outline_.cite_items(replaced_items) + ". ";
  }

  [[nodiscard]] RichText describe_outcome(const CheckedClaim& item) const {
    RichText text = RichText("Finding:", Inline::Kind::emphasis) +
                    fmt::format(" the statement {}.", describe_verdict(item.result.verdict()));
    std::vector<const CheckedClaim*> false_steps;
    for (const std::string& name : item.claim.needs) {
      const CheckedClaim* step = outline_.find_claim(item, name);
      if (step != nullptr && is_false_claim(*step)) false_steps.push_back(step);
    }
    if (!false_steps.empty()) {
      text += (false_steps.size() == 1 ? " A step of its published proof does not hold: "
                                       : " Steps of its published proof do not hold: ") +
              outline_.cite_items(false_steps) + ".";
    }
    return text + describe_variants(item, outline_);
  }

  void append_evidence(const CheckedClaim& item, const ShowResult& show, const std::string& label) {
    if (commands::has_counterexample(show)) {
      return append_blocks(blocks_,
                           make_counterexample(show, make_run_in_heading("Counterexample", label),
                                               used_notation_, options_.limits.compute_deadline()));
    }
    if (show.verdict() == Verdict::proved) return append_proof(item, *show.evidence, label);
    if (show.verdict() != Verdict::passed) {
      return append_paragraph(
          make_run_in_heading("No verdict", label) +
          " Neither a proof nor a counterexample was found: " +
          finish_sentence(truncate_text(show.get_reason(), max_proof_line_length)));
    }
    const TrialStatistics& statistics = show.trial_statistics;
    append_paragraph(
        make_run_in_heading("Test", label) +
        fmt::format(" No counterexample was found in {} instance{} that met the hypotheses{}. This "
                    "is not a proof.",
                    statistics.passed, statistics.passed == 1 ? "" : "s",
                    statistics.horizon > 0
                        ? fmt::format(", in rounds up to at most {}", statistics.horizon)
                        : ""));
  }

  void append_proof(const CheckedClaim& item, const Evidence& evidence, const std::string& label) {
    const ProofText proof = explain_proof(evidence.verified, options_.limits.compute_deadline());
    Block text{.kind = Block::Kind::code, .lines = format_proof_steps(proof)};
    for (const auto& [heading, entries] : {std::pair("Axioms used", &proof.axioms),
                                           std::pair("Hypotheses used", &proof.hypotheses)}) {
      if (!entries->empty()) text.lines.insert(text.lines.end(), {"", heading});
      for (const std::string& line : format_proof_entries(*entries))
        text.lines.push_back("  " + line);
    }
    for (std::string& line : text.lines) line = truncate_text(line, max_proof_line_length);
    const RichText heading = make_run_in_heading("Proof", label);
    if (proof.lines.size() <= max_inline_proof_lines)
      return append_blocks(blocks_, {{Block::Kind::paragraph, heading}, text});
    const std::string number = fmt::format("A.{}", ++long_proof_count_);
    append_paragraph(heading + " See " + RichText(number, Inline::Kind::reference) + ".");
    append_blocks(long_proofs_,
                  {{Block::Kind::subsection,
                    outline_.cite_item(item) + (label.empty() ? "" : ", " + label), number},
                   text});
  }

  const Outline& outline_;
  const RefereeOptions& options_;
  std::vector<Block> blocks_;
  std::vector<Block> long_proofs_;
  std::size_t long_proof_count_ = 0;
  NameSet used_notation_;
};

/// `is_pinned` is false for a repair from another run, to which --game and --set do not apply.
std::string format_check_command(const Claim& claim, const RefereeOptions& options,
                                 bool is_pinned) {
  std::vector<std::string> words{claim.file == "standard input" ? "-" : claim.file, "--claim",
                                 claim.name};
  words.insert(words.end(), options.search_words.begin(), options.search_words.end());
  if (!is_pinned) return format_command("check", words);
  words.insert(words.end(), options.game_words.begin(), options.game_words.end());
  for (const std::string& assignment : options.assignments) {
    const std::string name = assignment.substr(0, assignment.find('='));
    if (claim.find_variable(trim_whitespace(name)) != nullptr)
      words.insert(words.end(), {"--set", assignment});
  }
  return format_command("check", words);
}

std::vector<Block> make_command_appendix(const Outline& outline,
                                         const std::vector<CheckedClaim>& repairs,
                                         const RefereeOptions& options) {
  Block commands{Block::Kind::code};
  for (const Outline::Section& section : outline.get_sections()) {
    for (const CheckedClaim* item : section.items) {
      const bool is_pinned = std::ranges::none_of(
          repairs, [&](const CheckedClaim& repair) { return &repair == item; });
      commands.lines.push_back(fmt::format("# {} {}", outline.get_number(*item),
                                           commands::parse_claim_heading(item->claim).label));
      commands.lines.push_back(format_check_command(item->claim, options, is_pinned));
      const std::vector<std::string> paths = list_certificate_paths(item->result);
      if (!paths.empty()) commands.lines.push_back(format_command("verify", paths));
    }
  }
  const auto make_code = [](const char* text) { return RichText(text, Inline::Kind::code); };
  return {{Block::Kind::paragraph,
           make_code("trilemma check") +
               " repeats the search for one item and writes its certificates. " +
               make_code("trilemma verify") +
               " checks a certificate, which contains the statement, without any search."},
          commands};
}

std::string describe_subject(const commands::ClaimResults& results) {
  std::vector<std::string> files;
  for (const CheckedClaim& item : results.checked) {
    const std::string file = std::filesystem::path(item.claim.file).filename().string();
    if (std::ranges::count(files, file) == 0) files.push_back(file);
  }
  return fmt::format("{} statement{} from {}, checked with trilemma {}", results.checked.size(),
                     results.checked.size() == 1 ? "" : "s", fmt::join(files, ", "),
                     TRILEMMA_VERSION);
}

}  // namespace

Document make_referee_report(const commands::ClaimResults& results,
                             const std::vector<CheckedClaim>& repairs,
                             const RefereeOptions& options) {
  std::vector<const CheckedClaim*> claims;
  for (const auto* group : {&results.checked, &repairs}) {
    for (const CheckedClaim& item : *group) claims.push_back(&item);
  }
  const Outline outline(std::move(claims));
  RefereeReportWriter writer(outline, options);
  const std::vector<Block> sections = writer.write_sections();
  std::vector<Block> blocks{{Block::Kind::section, "Summary", "1"},
                            {Block::Kind::paragraph,
                             "Each finding is about the statement as it is written in the numbered "
                             "item, which fixes one reading of the text, and in "
                             "which any state space is finite. A statement is called false or "
                             "proved only if a certificate was accepted by a checker "
                             "that uses exact and interval arithmetic. A statement that was only "
                             "tested has neither a proof nor a known counterexample."}};
  if (results.is_interrupted)
    blocks.push_back(
        {Block::Kind::paragraph,
         RichText("The run was interrupted, so this report is incomplete.", Inline::Kind::strong)});
  append_blocks(blocks, make_summary(results.checked, outline));
  if (const std::vector<Block> notation = make_notation_list(writer.get_used_notation());
      !notation.empty()) {
    blocks.push_back({Block::Kind::subsection, "Notation"});
    append_blocks(blocks, notation);
  }
  append_blocks(blocks, sections);
  const bool has_long_proofs = !writer.get_long_proofs().empty();
  if (has_long_proofs) blocks.push_back({Block::Kind::section, "Appendix: longer proofs", "A"});
  append_blocks(blocks, writer.get_long_proofs());
  blocks.push_back({Block::Kind::section, "Appendix: commands that check each item again",
                    has_long_proofs ? "B" : "A"});
  append_blocks(blocks, make_command_appendix(outline, repairs, options));
  return {"Referee's report on the mathematical statements", describe_subject(results),
          std::move(blocks)};
}

}  // namespace trilemma::reports
