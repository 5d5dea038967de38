#include "reports/referee/markdown.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string_view>

namespace trilemma::reports {

std::string escape_markdown(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (std::string_view("\\`*_[]<>&#|~$@!").find(c) != std::string_view::npos) escaped += '\\';
    escaped += c;
  }
  return escaped;
}

std::string format_code_block(const std::string& lines) {
  // A fence is closed only by a run of backticks that is as long.
  std::string fence = "```";
  while (lines.find(fence) != std::string::npos) fence += '`';
  return fmt::format("{0}text\n{1}\n{0}\n", fence, lines);
}

std::string render_markdown(const RefereeNote& note) {
  std::string text = fmt::format("### {}\n", escape_markdown(note.heading));
  for (const RefereeNote::Part& part : note.parts) {
    const std::string lines = fmt::format("{}", fmt::join(part.lines, "\n"));
    text += fmt::format("\n**{}:**", escape_markdown(part.heading));
    text += part.is_code ? "\n\n" + format_code_block(lines)
                         : fmt::format(" {}\n", escape_markdown(lines));
  }
  return text;
}

}  // namespace trilemma::reports
