#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "reports/html/html.hpp"

namespace trilemma::reports {

/// The layout of a formula, from which both LaTeX and MathML are written. Texts are plain Unicode.
struct Math {
  enum class Kind : std::uint8_t {
    row,       // parts, side by side
    variable,  // in italics
    upright,   // a word in a subscript, or a constant such as ∞
    function,  // the name of an operator, such as max
    number,
    symbol,    // an operator, a relation or punctuation
    space,     // between two formulas
    words,     // text, with its own spaces
    verbatim,  // in a monospace font
    fraction,  // numerator, denominator
    root,      // radicand
    scripts,   // base, subscript, superscript; an empty row is omitted
    limits,    // likewise, below and above the base
    accent,    // base; `text` is "hat", "tilde" or "bar"
    brackets,  // opening symbol, content, closing symbol
  };

  Kind kind = Kind::row;
  std::string text;
  std::vector<Math> parts;

  [[nodiscard]] bool is_empty() const { return kind == Kind::row && parts.empty(); }
};

/// The symbols between two factors, and between a function and an argument without parentheses.
inline constexpr const char* invisible_times = "\u2062";
inline constexpr const char* function_application = "\u2061";

[[nodiscard]] Math make_symbol(std::string text);
[[nodiscard]] Math make_variable(std::string text);
[[nodiscard]] Math make_words(std::string text);
/// The parts of each row in `parts` become parts of the result.
[[nodiscard]] Math make_row(std::vector<Math> parts);
[[nodiscard]] Math join_math(const std::vector<Math>& parts,
                             const Math& separator = {Math::Kind::symbol, ","});
[[nodiscard]] Math make_brackets(Math content, std::string open = "(", std::string close = ")");
/// Extends the subscript of `base` if it has one.
[[nodiscard]] Math add_subscript(Math base, Math subscript);
[[nodiscard]] Math add_superscript(Math base, Math superscript);
/// Whether a fraction or a large operator makes `math` taller than a line of text.
[[nodiscard]] bool is_tall(const Math& math);

/// Roughly, in characters.
[[nodiscard]] std::size_t estimate_width(const Math& math);

enum class MathStyle : std::uint8_t { text, display };

/// Without the enclosing dollar signs. It needs amsmath and amssymb, and has no backslash before
/// punctuation that Markdown would remove.
[[nodiscard]] std::string render_latex_math(const Math& math, MathStyle style);
/// A sequence of `math` elements, between which a line may break.
[[nodiscard]] Html render_mathml(const Math& math, MathStyle style);

}  // namespace trilemma::reports
