#include "reports/referee/latex.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>
#include <cstdint>
#include <map>

namespace trilemma::reports {
namespace {

struct Accent {
  char32_t combining_mark;
  char command;
  std::u32string_view composed_letters;
  std::string_view base_letters;
};

constexpr std::array<Accent, 13> accents{{
    {0x0300, '`', U"ÀÈÌÒÙàèìòù", "AEIOUaeiou"},
    {0x0301, '\'', U"ÁÉÍÓÚÝáéíóúýĆćĹĺŃńŔŕŚśŹź", "AEIOUYaeiouyCcLlNnRrSsZz"},
    {0x0302, '^', U"ÂÊÎÔÛâêîôûĈĉĜĝĤĥĴĵŜŝŴŵŶŷ", "AEIOUaeiouCcGgHhJjSsWwYy"},
    {0x0303, '~', U"ÃÑÕãñõĨĩŨũ", "ANOanoIiUu"},
    {0x0304, '=', U"ĀāĒēĪīŌōŪū", "AaEeIiOoUu"},
    {0x0306, 'u', U"ĂăĔĕĞğĬĭŎŏŬŭ", "AaEeGgIiOoUu"},
    {0x0307, '.', U"ĊċĖėĠġİŻż", "CcEeGgIZz"},
    {0x0308, '"', U"ÄËÏÖÜäëïöüÿŸ", "AEIOUaeiouyY"},
    {0x030A, 'r', U"ÅåŮů", "AaUu"},
    {0x030B, 'H', U"ŐőŰű", "OoUu"},
    {0x030C, 'v', U"ČčĎďĚěĽľŇňŘřŠšŤťŽž", "CcDdEeLlNnRrSsTtZz"},
    {0x0323, 'd', U"ẠạẸẹỊịỌọỤụỴỵ", "AaEeIiOoUuYy"},
    {0x0327, 'c', U"ÇçĢģĶķĻļŅņŖŗŞşŢţ", "CcGgKkLlNnRrSsTt"},
}};

// clang-format off
const std::map<char32_t, std::string_view> math_symbols{
    {U'α', R"(\alpha)"}, {U'β', R"(\beta)"}, {U'γ', R"(\gamma)"}, {U'δ', R"(\delta)"},
    {U'ε', R"(\varepsilon)"}, {U'ζ', R"(\zeta)"}, {U'η', R"(\eta)"}, {U'θ', R"(\theta)"},
    {U'ι', R"(\iota)"}, {U'κ', R"(\kappa)"}, {U'λ', R"(\lambda)"}, {U'μ', R"(\mu)"},
    {U'ν', R"(\nu)"}, {U'ξ', R"(\xi)"}, {U'ο', "o"}, {U'π', R"(\pi)"}, {U'ρ', R"(\rho)"},
    {U'ς', R"(\varsigma)"}, {U'σ', R"(\sigma)"}, {U'τ', R"(\tau)"}, {U'υ', R"(\upsilon)"},
    {U'φ', R"(\varphi)"}, {U'χ', R"(\chi)"}, {U'ψ', R"(\psi)"}, {U'ω', R"(\omega)"},
    {U'ϵ', R"(\epsilon)"}, {U'ϑ', R"(\vartheta)"}, {U'ϕ', R"(\phi)"}, {U'ϖ', R"(\varpi)"},
    {U'ϱ', R"(\varrho)"}, {U'Γ', R"(\Gamma)"}, {U'Δ', R"(\Delta)"}, {U'Θ', R"(\Theta)"},
    {U'Λ', R"(\Lambda)"}, {U'Ξ', R"(\Xi)"}, {U'Π', R"(\Pi)"}, {U'Σ', R"(\Sigma)"},
    {U'Υ', R"(\Upsilon)"}, {U'Φ', R"(\Phi)"}, {U'Ψ', R"(\Psi)"}, {U'Ω', R"(\Omega)"},
    {U'ά', R"(\acute\alpha)"}, {U'έ', R"(\acute\varepsilon)"}, {U'ή', R"(\acute\eta)"},
    {U'ί', R"(\acute\iota)"}, {U'ό', R"(\acute{o})"}, {U'ύ', R"(\acute\upsilon)"},
    {U'ώ', R"(\acute\omega)"}, {U'µ', R"(\mu)"}, {U'∆', R"(\Delta)"}, {U'≤', R"(\leq)"},
    {U'≥', R"(\geq)"}, {U'⩽', R"(\leq)"}, {U'⩾', R"(\geq)"}, {U'≠', R"(\neq)"},
    {U'≈', R"(\approx)"}, {U'≡', R"(\equiv)"}, {U'∼', R"(\sim)"}, {U'≃', R"(\simeq)"},
    {U'≅', R"(\cong)"}, {U'∝', R"(\propto)"}, {U'≪', R"(\ll)"}, {U'≫', R"(\gg)"},
    {U'≺', R"(\prec)"}, {U'≻', R"(\succ)"}, {U'⪯', R"(\preceq)"}, {U'⪰', R"(\succeq)"},
    {U'±', R"(\pm)"}, {U'∓', R"(\mp)"}, {U'×', R"(\times)"}, {U'÷', R"(\div)"},
    {U'·', R"(\cdot)"}, {U'⋅', R"(\cdot)"}, {U'∘', R"(\circ)"}, {U'•', R"(\bullet)"},
    {U'∗', R"(\ast)"}, {U'⋆', R"(\star)"}, {U'−', "-"}, {U'∞', R"(\infty)"},
    {U'∂', R"(\partial)"}, {U'∇', R"(\nabla)"}, {U'√', R"(\surd)"}, {U'∑', R"(\sum)"},
    {U'∏', R"(\prod)"}, {U'∫', R"(\int)"}, {U'∈', R"(\in)"}, {U'∉', R"(\notin)"},
    {U'∋', R"(\ni)"}, {U'⊂', R"(\subset)"}, {U'⊃', R"(\supset)"}, {U'⊆', R"(\subseteq)"},
    {U'⊇', R"(\supseteq)"}, {U'∪', R"(\cup)"}, {U'∩', R"(\cap)"}, {U'∖', R"(\setminus)"},
    {U'∅', R"(\emptyset)"}, {U'∀', R"(\forall)"}, {U'∃', R"(\exists)"}, {U'¬', R"(\neg)"},
    {U'∧', R"(\wedge)"}, {U'∨', R"(\vee)"}, {U'⊕', R"(\oplus)"}, {U'⊗', R"(\otimes)"},
    {U'⊥', R"(\perp)"}, {U'⊤', R"(\top)"}, {U'⊢', R"(\vdash)"}, {U'→', R"(\rightarrow)"},
    {U'←', R"(\leftarrow)"}, {U'↔', R"(\leftrightarrow)"}, {U'↑', R"(\uparrow)"},
    {U'↓', R"(\downarrow)"}, {U'↦', R"(\mapsto)"}, {U'⇒', R"(\Rightarrow)"},
    {U'⇐', R"(\Leftarrow)"}, {U'⇔', R"(\Leftrightarrow)"}, {U'⟹', R"(\Longrightarrow)"},
    {U'⟨', R"(\langle)"}, {U'⟩', R"(\rangle)"}, {U'⌊', R"(\lfloor)"}, {U'⌋', R"(\rfloor)"},
    {U'⌈', R"(\lceil)"}, {U'⌉', R"(\rceil)"}, {U'‖', R"(\|)"}, {U'∣', R"(\mid)"},
    {U'⋯', R"(\cdots)"}, {U'ℓ', R"(\ell)"}, {U'′', "{}'"}, {U'°', R"({}^\circ)"},
    {U'†', R"(\dagger)"}, {U'§', R"(\mathsection)"}, {U'¶', R"(\mathparagraph)"},
    {U'«', R"(\ll)"}, {U'»', R"(\gg)"}, {U'ℝ', R"(\mathbf{R})"}, {U'ℕ', R"(\mathbf{N})"},
    {U'ℤ', R"(\mathbf{Z})"}, {U'ℚ', R"(\mathbf{Q})"}, {U'ℂ', R"(\mathbf{C})"},
    {U'ℙ', R"(\mathbf{P})"}, {U'𝔼', R"(\mathbf{E})"}, {U'½', R"(\frac12)"}, {U'¼', R"(\frac14)"},
    {U'¾', R"(\frac34)"}};

const std::map<char32_t, std::string_view> text_symbols{
    {U'ß', R"(\ss)"}, {U'æ', R"(\ae)"}, {U'Æ', R"(\AE)"}, {U'œ', R"(\oe)"}, {U'Œ', R"(\OE)"},
    {U'ø', R"(\o)"}, {U'Ø', R"(\O)"}, {U'ł', R"(\l)"}, {U'Ł', R"(\L)"}, {U'ı', R"(\i)"},
    {U'¡', R"(\textexclamdown)"}, {U'¿', R"(\textquestiondown)"}, {U'–', R"(\textendash)"},
    {U'—', R"(\textemdash)"}, {U'‘', R"(\textquoteleft)"}, {U'’', R"(\textquoteright)"},
    {U'“', R"(\textquotedblleft)"}, {U'”', R"(\textquotedblright)"}, {U'„', ",,"},
    {U'…', R"(\ldots)"}, {U'‐', "-"}, {U'‑', "-"}, {U'Α', "A"}, {U'Β', "B"}, {U'Ε', "E"},
    {U'Ζ', "Z"}, {U'Η', "H"}, {U'Ι', "I"}, {U'Κ', "K"}, {U'Μ', "M"}, {U'Ν', "N"}, {U'Ο', "O"},
    {U'Ρ', "P"}, {U'Τ', "T"}, {U'Χ', "X"}};
// clang-format on

constexpr std::u32string_view superscripts = U"⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁱʲᵏⁿᵗ";
constexpr std::u32string_view subscripts = U"₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙₜ";
constexpr std::string_view script_bases = "0123456789+-ijknt";

std::u32string decode_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  std::u32string code_points;
  for (auto next = text.begin(); next != text.end();) {
    const auto start = next;
    const utf::code_point decoded = utf::utf_traits<char>::decode(next, text.end());
    const bool is_valid = decoded != utf::illegal && decoded != utf::incomplete;
    code_points += is_valid ? static_cast<char32_t>(decoded) : U'\uFFFD';
    if (!is_valid) next = start + 1;
  }
  return code_points;
}

std::string escape_ascii(char c) {
  switch (c) {
    case '\\': return "\\textbackslash{}";
    case '^': return "\\textasciicircum{}";
    case '~': return "\\textasciitilde{}";
    case '<': return "\\textless{}";
    case '>': return "\\textgreater{}";
    case '|': return "\\textbar{}";
    // These would join into dashes or other ligatures, or are active under babel.
    case '-':
    case '`':
    case '"': return fmt::format("{{}}\\string{}", c);
    case '{':
    case '}':
    case '$':
    case '&':
    case '#':
    case '%':
    case '_': return {'\\', c};
    default: return {c};
  }
}

std::string format_accented_letter(const Accent& accent, char letter) {
  const bool loses_dot = letter == 'i' && accent.command != 'c' && accent.command != 'd';
  return fmt::format("\\{}{{{}{}}}", accent.command, loses_dot ? "\\" : "", letter);
}

std::string escape_code_point(char32_t c) {
  constexpr auto npos = std::u32string_view::npos;
  if (c >= U' ' && c <= U'~') return escape_ascii(static_cast<char>(c));
  if (c == U'\u00A0' || c == U'\u202F') return "~";
  if (c < U' ' || (c >= U'\u2000' && c <= U'\u200A')) return " ";
  if (math_symbols.contains(c)) return fmt::format("\\ensuremath{{{}}}", math_symbols.at(c));
  if (text_symbols.contains(c)) return fmt::format("{{{}}}", text_symbols.at(c));
  if (const std::size_t index = superscripts.find(c); index != npos)
    return fmt::format("\\ensuremath{{{{}}^{}}}", script_bases[index]);
  if (const std::size_t index = subscripts.find(c); index != npos)
    return fmt::format("\\ensuremath{{{{}}_{}}}", script_bases[index]);
  for (const Accent& accent : accents) {
    if (const std::size_t index = accent.composed_letters.find(c); index != npos)
      return format_accented_letter(accent, accent.base_letters[index]);
  }
  return fmt::format("[U+{:04X}]\\allowbreak{{}}", static_cast<std::uint32_t>(c));
}

}  // namespace

std::string escape_latex(std::string_view text) {
  const std::u32string code_points = decode_utf8(text);
  std::string escaped;
  for (std::size_t index = 0; index < code_points.size(); ++index) {
    const char32_t c = code_points[index];
    const bool is_letter = (c >= U'a' && c <= U'z') || (c >= U'A' && c <= U'Z');
    // After the last code point comes the string's terminating null.
    const auto accent = std::ranges::find(accents, code_points[index + 1], &Accent::combining_mark);
    if (is_letter && accent != accents.end()) {
      escaped += format_accented_letter(*accent, static_cast<char>(c));
      ++index;
    } else {
      escaped += escape_code_point(c);
    }
  }
  return escaped;
}

std::string escape_latex_math(std::string_view text) {
  std::string escaped;
  for (const char32_t c : decode_utf8(text)) {
    if (c >= U' ' && c <= U'~' &&
        std::u32string_view(U"\\^~`\"{}$&#%_").find(c) == std::u32string_view::npos) {
      escaped += static_cast<char>(c);
    } else if (math_symbols.contains(c)) {
      escaped += fmt::format("{} ", math_symbols.at(c));
    } else {
      escaped += fmt::format("\\text{{{}}}", escape_code_point(c));
    }
  }
  return escaped;
}

std::string render_latex(const RefereeNote& note) {
  std::string text = fmt::format("\\subsection*{{{}}}\n", escape_latex(note.heading));
  for (const RefereeNote::Part& part : note.parts) {
    text += fmt::format("\\par\\noindent\\textbf{{{}:}}\n", escape_latex(part.heading));
    if (part.is_code) text += "\\begin{quote}\\ttfamily\\small\\raggedright\\parskip=0pt\n";
    for (const std::string& line : part.lines) {
      const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
      if (part.is_code) text += fmt::format("\\mbox{{}}{}", std::string(indent, '~'));
      text += escape_latex(line.substr(indent)) + "\\par\n";
    }
    if (part.is_code) text += "\\end{quote}\n";
  }
  return text;
}

}  // namespace trilemma::reports
