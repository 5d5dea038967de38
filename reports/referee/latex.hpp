#pragma once

#include <string>
#include <string_view>

#include "reports/referee/note.hpp"

namespace trilemma::reports {

/// `text` as ASCII that pdflatex typesets without any package. A character that the base fonts lack
/// becomes its code point, as in [U+4E2D], and a byte that is not UTF-8 becomes [U+FFFD].
[[nodiscard]] std::string escape_latex(std::string_view text);

/// `text` in math mode, where a character without a mathematical command is escaped as text.
[[nodiscard]] std::string escape_latex_math(std::string_view text);

/// No character of `note` is interpreted as markup. The result needs no package.
[[nodiscard]] std::string render_latex(const RefereeNote& note);

}  // namespace trilemma::reports
