#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/diagnostics/display_text.hpp"
#include "reports/referee/markdown.hpp"
#include "reports/typesetting/document.hpp"

namespace trilemma::reports {
namespace {

std::string escape_markdown_line(std::string_view text) {
  return escape_markdown(replace_control_characters(text, ""));
}

std::string render_markdown_inline(const Inline& part, MathStyle style) {
  std::string text = escape_markdown_line(part.text);
  switch (part.kind) {
    case Inline::Kind::strong: return fmt::format("**{}**", text);
    case Inline::Kind::emphasis: return fmt::format("*{}*", text);
    case Inline::Kind::code:
      // A backtick would end the span.
      return part.text.find('`') != std::string::npos
                 ? text
                 : fmt::format("`{}`", replace_control_characters(part.text, ""));
    case Inline::Kind::math: {
      std::string latex = render_latex_math(part.math, style);
      // A dollar sign after a space does not end a formula.
      while (latex.ends_with(' ')) latex.pop_back();
      return fmt::format("${}{}$", style == MathStyle::display ? "\\displaystyle " : "", latex);
    }
    case Inline::Kind::plain:
    case Inline::Kind::reference: break;
  }
  return text;
}

std::string render_markdown_block(const Block& block) {
  std::string text = block.number.empty() ? "" : block.number + " ";
  for (const Inline& part : block.content.parts) {
    // Two dollar signs would start a displayed formula.
    if (part.kind == Inline::Kind::math && text.ends_with('$')) text += ' ';
    text += render_markdown_inline(
        part, block.kind == Block::Kind::display ? MathStyle::display : MathStyle::text);
  }
  switch (block.kind) {
    case Block::Kind::section: return fmt::format("## {}\n", text);
    case Block::Kind::subsection: return fmt::format("### {}\n", text);
    case Block::Kind::list_item: return fmt::format("- {}\n", text);
    case Block::Kind::display: return fmt::format("> {}\n", text);
    case Block::Kind::code:
      return format_code_block(
          replace_control_characters(fmt::format("{}", fmt::join(block.lines, "\n"))));
    case Block::Kind::paragraph: break;
  }
  return text + "\n";
}

}  // namespace

std::string render_markdown_document(const Document& document) {
  std::string text = fmt::format("# {}\n\n{}\n", escape_markdown_line(document.title),
                                 escape_markdown_line(document.subtitle));
  Block::Kind previous_kind = Block::Kind::paragraph;
  for (const Block& block : document.blocks) {
    const bool is_continued = block.kind == previous_kind;
    if (is_continued && block.kind == Block::Kind::display) text += ">";
    if (!is_continued || block.kind != Block::Kind::list_item) text += "\n";
    text += render_markdown_block(block);
    previous_kind = block.kind;
  }
  return text + "\n";
}

}  // namespace trilemma::reports
