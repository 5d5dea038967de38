#include "reports/output_files.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>

#include "core/language/input_error.hpp"
#include "reports/ci/junit.hpp"
#include "reports/referee/latex.hpp"
#include "reports/referee/markdown.hpp"
#include "reports/referee/note.hpp"
#include "reports/typesetting/document.hpp"

namespace trilemma::reports {

using commands::CommentSyntax;

ReportFormat get_report_format(const std::string& path) {
  if (path.ends_with(".tex")) return ReportFormat::latex;
  return path.ends_with(".md") ? ReportFormat::markdown : ReportFormat::html;
}

std::string render_referee_notes(const commands::ClaimResults& results, ReportFormat format) {
  const auto render_note = format == ReportFormat::latex ? render_latex : render_markdown;
  std::vector<std::string> notes;
  for (const CheckedClaim& entry : results.checked) {
    for (const ShowResult& show : entry.result.shows) {
      if (commands::has_counterexample(show))
        notes.push_back(render_note(make_referee_note(entry.claim, show)));
    }
  }
  if (notes.empty()) notes.emplace_back("No claim was refuted.\n");
  for (const CheckedClaim& entry : results.checked) {
    for (const StepResult& step : entry.result.steps) {
      if (step.evidence) notes.push_back(render_note(make_referee_note(entry.claim, step)));
    }
  }
  for (const CheckedClaim& entry : results.checked) {
    for (const RefereeNote& note : make_proof_notes(entry)) notes.push_back(render_note(note));
  }
  if (results.is_interrupted)
    notes.emplace_back("The run was interrupted, so the search is incomplete.\n");
  return fmt::format("{}", fmt::join(notes, "\n"));
}

std::string render_document(const Document& document, ReportFormat format) {
  if (format == ReportFormat::latex) return render_latex_document(document);
  return format == ReportFormat::markdown ? render_markdown_document(document)
                                          : render_html_document(document);
}

void prepare_report_file(const std::string& path, const std::vector<std::string>& extensions,
                         const commands::OverwritePolicy& policy, std::string_view option) {
  // This also keeps a mistake such as `--report scores.csv` from replacing the user's data.
  const auto has_extension = [&path](const std::string& extension) {
    return path.ends_with(extension);
  };
  if (std::ranges::none_of(extensions, has_extension)) {
    throw InputError(fmt::format("{}: the file's name must end in {}, which {} does not", option,
                                 fmt::join(extensions, " or "), path));
  }
  commands::remove_previous_output(path, policy);
}

void prepare_junit_file(const std::string& path, const commands::OverwritePolicy& policy) {
  if (std::filesystem::path(path).extension() == ".claims")
    throw InputError(fmt::format("--junit needs an XML file to write, not '{}'", path));
  commands::remove_previous_output(path, policy);
}

void write_report_file(const std::string& path, const std::string& content) {
  const bool is_latex = get_report_format(path) == ReportFormat::latex;
  commands::write_output(path, content, is_latex ? CommentSyntax::latex : CommentSyntax::xml);
}

void write_junit_file(const std::string& path, const commands::ClaimResults& results) {
  commands::write_output(path, render_junit(results), CommentSyntax::xml);
}

}  // namespace trilemma::reports
