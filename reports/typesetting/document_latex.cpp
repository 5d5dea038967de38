#include <fmt/format.h>

#include <algorithm>

#include "reports/referee/latex.hpp"
#include "reports/typesetting/document.hpp"

namespace trilemma::reports {
namespace {

/// The typewriter font has every ASCII character, so a command can be copied from the PDF.
constexpr std::string_view latex_preamble = R"(\documentclass[10pt,a4paper]{article}
\usepackage[margin=25mm]{geometry}
\usepackage{amsmath,amssymb}
\setlength{\parindent}{0pt}
\setlength{\parskip}{4pt plus 1pt}
\setlength{\lineskip}{3pt}
\setlength{\lineskiplimit}{2pt}
\raggedright
\raggedbottom
\binoppenalty=300
\relpenalty=100
\newcommand{\codefont}{\ttfamily\frenchspacing
  \def\_{\char95 }\def\{{\char123 }\def\}{\char125 }\def\${\char36 }%
  \def\textless{\char60 }\def\textgreater{\char62 }\def\textbar{\char124 }%
  \def\textbackslash{\char92 }\def\textasciicircum{\char94 }\def\textasciitilde{\char126 }}
\newcommand{\code}[1]{{\codefont #1}}
\newcommand{\codeline}[3]{{\codefont\footnotesize\parskip=0pt\noindent
  \hangindent=\dimexpr#2\fontdimen2\font+1em\relax\hspace*{#1\fontdimen2\font}#3\par}}
\renewcommand{\labelitemi}{\(\bullet\)}
\newcommand{\displayline}[1]{{\leftskip=2em\noindent\hangindent=2em #1\par}}
)";

/// A longer run without a space may be broken anywhere.
constexpr std::size_t max_unbroken_bytes = 40;

/// With `keeps_spaces`, consecutive spaces do not collapse.
std::string escape_breakable_text(std::string_view text, bool keeps_spaces = false) {
  std::string escaped;
  for (std::size_t begin = 0; begin < text.size();) {
    const std::size_t space = std::min(text.find(' ', begin), text.size());
    std::size_t end = std::min(space, begin + max_unbroken_bytes);
    while (end < space && (text[end] & 0xC0) == 0x80) ++end;
    escaped += escape_latex(text.substr(begin, end - begin));
    if (end < space) escaped += "\\allowbreak{}";
    if (end == space && end < text.size()) escaped += keeps_spaces && end == begin ? "\\ " : " ";
    begin = end == space ? end + 1 : end;
  }
  return escaped;
}

std::string render_latex_inline(const Inline& part, MathStyle style) {
  std::string text = escape_breakable_text(part.text);
  switch (part.kind) {
    case Inline::Kind::strong: return fmt::format("\\textbf{{{}}}", text);
    case Inline::Kind::emphasis: return fmt::format("\\emph{{{}}}", text);
    case Inline::Kind::code: return fmt::format("\\code{{{}}}", text);
    case Inline::Kind::math:
      return fmt::format("\\({}{}\\)", style == MathStyle::display ? "\\displaystyle " : "",
                         render_latex_math(part.math, style));
    case Inline::Kind::plain:
    case Inline::Kind::reference: break;
  }
  return text;
}

std::string render_latex_code(const std::vector<std::string>& lines) {
  std::string text = "\\smallskip\n";
  for (const std::string& line : lines) {
    const std::size_t indentation = std::min(line.find_first_not_of(' '), line.size());
    text += fmt::format("\\codeline{{{}}}{{{}}}{{{}}}\n", indentation, find_text_column(line),
                        escape_breakable_text(line.substr(indentation), true));
  }
  return text;
}

std::string render_latex_block(const Block& block) {
  std::string text = block.number.empty() ? "" : block.number + "\\quad ";
  for (const Inline& part : block.content.parts) {
    // TeX limits the length of an input line.
    if (part.kind == Inline::Kind::math) text += "%\n";
    text += render_latex_inline(
        part, block.kind == Block::Kind::display ? MathStyle::display : MathStyle::text);
  }
  switch (block.kind) {
    case Block::Kind::section: return fmt::format("\\section*{{{}}}\n", text);
    case Block::Kind::subsection: return fmt::format("\\subsubsection*{{{}}}\n", text);
    case Block::Kind::list_item: return fmt::format("\\item{{}}{}\n", text);
    case Block::Kind::display: return fmt::format("\\displayline{{{}}}\n", text);
    case Block::Kind::code: return render_latex_code(block.lines);
    case Block::Kind::paragraph: break;
  }
  return text + "\n";
}

}  // namespace

std::string render_latex_document(const Document& document) {
  std::string text = fmt::format(
      "{}\\begin{{document}}\n\\begin{{center}}\n{{\\LARGE "
      "{}\\par}}\\medskip\n{{}}{}\n\\end{{center}}\n",
      latex_preamble, escape_breakable_text(document.title),
      escape_breakable_text(document.subtitle));
  bool is_in_list = false;
  for (const Block& block : document.blocks) {
    if ((block.kind == Block::Kind::list_item) != is_in_list)
      text += is_in_list ? "\\end{itemize}\n" : "\\begin{itemize}\\itemsep=0pt\n";
    is_in_list = block.kind == Block::Kind::list_item;
    text += render_latex_block(block) + "\n";
  }
  return text + (is_in_list ? "\\end{itemize}\n" : "") + "\\end{document}\n";
}

}  // namespace trilemma::reports
