#pragma once

#include <string>
#include <string_view>

#include "reports/referee/note.hpp"

namespace trilemma::reports {

[[nodiscard]] std::string escape_markdown(std::string_view text);
/// A fenced block that no text of `lines` can close.
[[nodiscard]] std::string format_code_block(const std::string& lines);

/// No character of `note` is interpreted as markup.
[[nodiscard]] std::string render_markdown(const RefereeNote& note);

}  // namespace trilemma::reports
