#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "commands/claim_results.hpp"
#include "commands/output_file.hpp"

namespace trilemma::reports {

struct Document;

enum class ReportFormat : std::uint8_t { html, markdown, latex };

inline const std::vector<std::string> page_extensions{".html"};
inline const std::vector<std::string> check_report_extensions{".html", ".md", ".tex"};

[[nodiscard]] ReportFormat get_report_format(const std::string& path);

/// The refutations alone. `format` is `markdown` or `latex`.
[[nodiscard]] std::string render_referee_notes(const commands::ClaimResults& results,
                                               ReportFormat format);

[[nodiscard]] std::string render_document(const Document& document, ReportFormat format);

/// Call these before the command, so that a run that fails leaves no previous result at `path`.
/// They throw InputError if `path` has the wrong extension or `policy` protects it.
void prepare_report_file(const std::string& path, const std::vector<std::string>& extensions,
                         const commands::OverwritePolicy& policy,
                         std::string_view option = "--report");
void prepare_junit_file(const std::string& path, const commands::OverwritePolicy& policy);

/// These write the file atomically, with a checksum. They throw InputError.
void write_report_file(const std::string& path, const std::string& content);
void write_junit_file(const std::string& path, const commands::ClaimResults& results);

}  // namespace trilemma::reports
