#include "reports/text/columns.hpp"

#include <algorithm>
#include <string_view>

namespace trilemma::reports {
namespace {

std::size_t count_code_points(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

}  // namespace

std::string format_columns(const Rows& rows) {
  // A cell wider than this does not widen its column in the other rows.
  constexpr std::size_t max_width = 48;
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], std::min(max_width, count_code_points(row[i])));
    }
  }
  std::string text;
  for (const auto& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text += "  " + row[i];
      if (i + 1 < row.size())
        text.append(widths[i] - std::min(widths[i], count_code_points(row[i])), ' ');
    }
    text += '\n';
  }
  return text;
}

}  // namespace trilemma::reports
