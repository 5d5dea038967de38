#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "reports/typesetting/math.hpp"

namespace trilemma::reports {

/// A part of a paragraph. No character of `text` is markup.
struct Inline {
  enum class Kind : std::uint8_t {
    plain,
    strong,
    emphasis,
    code,
    math,
    reference,  // `text` is the number of a heading
  };

  Kind kind = Kind::plain;
  std::string text;
  Math math;
};

/// The content of a paragraph.
struct RichText {
  RichText() = default;
  RichText(const char* text) : RichText(std::string(text)) {}
  RichText(std::string text, Inline::Kind kind = Inline::Kind::plain)
      : parts{{kind, std::move(text)}} {}
  RichText(Math math) : parts{{Inline::Kind::math, "", std::move(math)}} {}

  RichText& operator+=(const RichText& other) {
    parts.insert(parts.end(), other.parts.begin(), other.parts.end());
    return *this;
  }

  std::vector<Inline> parts;
};

[[nodiscard]] inline RichText operator+(RichText left, const RichText& right) {
  return left += right;
}

[[nodiscard]] inline RichText join_text(const std::vector<RichText>& texts, const char* separator) {
  RichText joined;
  for (const RichText& text : texts) joined += &text == texts.data() ? text : separator + text;
  return joined;
}

struct Block {
  enum class Kind : std::uint8_t {
    section,
    subsection,
    paragraph,
    list_item,  // consecutive items form a list
    display,    // an indented line, whose formulas have the display style
    code,       // `lines`, in a monospace font
  };

  Kind kind = Kind::paragraph;
  RichText content;
  /// The number of a heading, by which references cite it. It may be empty.
  std::string number;
  std::vector<std::string> lines;
};

/// The column at which the text of a line of code starts, after spaces and a number such as (12).
[[nodiscard]] inline std::size_t find_text_column(const std::string& line) {
  const std::size_t start = std::min(line.find_first_not_of(' '), line.size());
  const std::size_t number_end = line.find(") ", start);
  if (line[start] != '(' || number_end == std::string::npos) return start;
  return std::min(line.find_first_not_of(' ', number_end + 1), line.size());
}

struct Document {
  std::string title;
  std::string subtitle;
  std::vector<Block> blocks;
};

/// A complete document for pdflatex, with the packages amsmath, amssymb and geometry.
[[nodiscard]] std::string render_latex_document(const Document& document);
/// Formulas are LaTeX between dollar signs.
[[nodiscard]] std::string render_markdown_document(const Document& document);
/// Formulas are MathML. The page has no scripts and loads nothing.
[[nodiscard]] std::string render_html_document(const Document& document);

}  // namespace trilemma::reports
