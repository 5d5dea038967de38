#include <fmt/format.h>

#include <map>
#include <set>
#include <string_view>

#include "reports/referee/latex.hpp"
#include "reports/typesetting/math.hpp"

namespace trilemma::reports {
namespace {

/// TeX cannot break a line between \left and \right, so longer content gets brackets of one size.
constexpr std::size_t max_unbreakable_length = 160;

std::string format_latex_characters(const std::string& text) {
  static const std::map<std::string_view, std::string_view> commands{
      {"{", R"(\lbrace )"},
      {"}", R"(\rbrace )"},
      {"|", R"(\vert )"},
      {"‖", R"(\Vert )"},
      {"𝔼", R"(\mathbb{E})"},
      {"ℙ", R"(\mathbb{P})"},
      {"ℝ", R"(\mathbb{R})"},
      {"ℤ", R"(\mathbb{Z})"},
      {"𝟏", R"(\mathbf{1})"},
      {"𝒞", R"(\mathcal{C})"},
      {"𝒫", R"(\mathcal{P})"},
      {"⊊", R"(\subsetneq )"},
      {"⊋", R"(\supsetneq )"},
      {"…", R"(\dots )"},
      {"⟺", R"(\iff )"},
      {"⟹", R"(\implies )"},
      {"′", R"(\prime )"},
      {function_application, ""},
      {invisible_times, R"(\thinspace )"}};
  const auto match = commands.find(text);
  return match != commands.end() ? std::string(match->second) : escape_latex_math(text);
}

std::string format_latex_function(const std::string& name) {
  static const std::set<std::string_view> predefined{"exp", "log", "ln",     "tanh",  "max",
                                                     "min", "lim", "liminf", "limsup"};
  if (predefined.contains(name)) return fmt::format("\\{} ", name);
  return fmt::format(R"(\mathop{{\mathrm{{{}}}}}\nolimits )", escape_latex_math(name));
}

std::string format_latex_scripts(const Math& math, MathStyle style) {
  std::string text = render_latex_math(math.parts[0], style);
  if (math.kind == Math::Kind::limits && style == MathStyle::display &&
      text.ends_with("\\nolimits "))
    text.replace(text.size() - 10, 10, "\\limits");
  const bool is_compound =
      math.parts[0].kind == Math::Kind::row || math.parts[0].kind == Math::Kind::brackets;
  if (is_compound) text = "{" + text + "}";
  if (text.ends_with(' ')) text.pop_back();
  for (const std::size_t index : {1U, 2U}) {
    if (math.parts[index].is_empty()) continue;
    text += fmt::format("{}{{{}}}", index == 1 ? '_' : '^',
                        render_latex_math(math.parts[index], MathStyle::text));
  }
  return text;
}

std::string format_latex_brackets(const Math& math, MathStyle style) {
  const std::string content = render_latex_math(math.parts[1], style);
  std::string open = format_latex_characters(math.parts[0].text);
  std::string close = format_latex_characters(math.parts[2].text);
  if (math.parts[0].text == "|") std::tie(open, close) = std::pair("\\lvert ", "\\rvert ");
  if (!is_tall(math.parts[1])) return open + content + close;
  if (style == MathStyle::text) return fmt::format("\\bigl{}{}\\bigr{}", open, content, close);
  if (content.size() > max_unbreakable_length)
    return fmt::format("\\biggl{}{}\\biggr{}", open, content, close);
  return fmt::format(R"(\mathopen{{}}\left{}{}\right{}\mathclose{{}})", open, content, close);
}

std::string format_latex_row(const Math& row, MathStyle style) {
  std::string text;
  for (const Math& part : row.parts) text += render_latex_math(part, style);
  return text;
}

}  // namespace

std::string render_latex_math(const Math& math, MathStyle style) {
  const auto render_part = [&](std::size_t index, MathStyle part_style) {
    return render_latex_math(math.parts[index], part_style);
  };
  switch (math.kind) {
    case Math::Kind::row: return format_latex_row(math, style);
    case Math::Kind::variable: {
      const std::string name = format_latex_characters(math.text);
      const bool is_word = math.text.size() > 1 && !name.starts_with('\\');
      return is_word ? fmt::format("\\mathit{{{}}}", name) : name;
    }
    case Math::Kind::upright: {
      const std::string name = format_latex_characters(math.text);
      return name.starts_with('\\') ? name : fmt::format("\\mathrm{{{}}}", name);
    }
    case Math::Kind::function: return format_latex_function(math.text);
    case Math::Kind::number:
    case Math::Kind::symbol: return format_latex_characters(math.text);
    case Math::Kind::space: return "\\qquad\\allowbreak ";
    case Math::Kind::words:
      return fmt::format("\\text{{{}}}\\allowbreak ", escape_latex(math.text));
    case Math::Kind::verbatim: return fmt::format("\\mathtt{{{}}}", escape_latex_math(math.text));
    case Math::Kind::fraction:
      return fmt::format("\\frac{{{}}}{{{}}}", render_part(0, MathStyle::text),
                         render_part(1, MathStyle::text));
    case Math::Kind::root: return fmt::format("\\sqrt{{{}}}", render_part(0, style));
    case Math::Kind::scripts:
    case Math::Kind::limits: return format_latex_scripts(math, style);
    case Math::Kind::accent: return fmt::format("\\{}{{{}}}", math.text, render_part(0, style));
    case Math::Kind::brackets: break;
  }
  return format_latex_brackets(math, style);
}

}  // namespace trilemma::reports
