#include <set>
#include <string_view>

#include "reports/typesetting/math.hpp"

namespace trilemma::reports {
namespace {

Html render_element(const Math& math);

Html render_children(const Math& math) {
  Html children;
  for (const Math& part : math.parts) {
    children += render_element(part);
  }
  return children;
}

Html render_script_element(const Math& math) {
  const Html base = render_element(math.parts[0]);
  const Html lower = render_element(math.parts[1]);
  const Html upper = render_element(math.parts[2]);
  const bool has_limits = math.kind == Math::Kind::limits;
  if (math.parts[2].is_empty())
    return Html("<{0}>{1}{2}</{0}>", has_limits ? "munder" : "msub", base, lower);
  if (math.parts[1].is_empty())
    return Html("<{0}>{1}{2}</{0}>", has_limits ? "mover" : "msup", base, upper);
  return Html("<{0}>{1}{2}{3}</{0}>", has_limits ? "munderover" : "msubsup", base, lower, upper);
}

Html render_symbol(const std::string& text) {
  if (text == invisible_times || text == function_application)
    return Html("<mo lspace='0' rspace='0.17em'>{}</mo>", text);
  if (text == "∑" || text == "∏") return Html("<mo>{}</mo>", text);
  if (text == "/") return Html("<mo lspace='0' rspace='0'>/</mo>");
  if (text == ":") return Html("<mo lspace='0.1em' rspace='0.4em'>:</mo>");
  return Html("<mo stretchy='false'>{}</mo>", text);
}

Html render_words(const std::string& text) {
  // A browser removes ordinary spaces at the ends of an element.
  std::string spaced;
  for (const char c : text) spaced += c == ' ' ? std::string("\u00A0") : std::string(1, c);
  return Html("<mtext>{}</mtext>", spaced);
}

Html render_bracket_element(const Math& math) {
  const char* stretchy = is_tall(math.parts[1]) ? "true" : "false";
  return Html(
      "<mrow><mo stretchy='{0}' lspace='0' rspace='0'>{1}</mo>{2}"
      "<mo stretchy='{0}' lspace='0' rspace='0'>{3}</mo></mrow>",
      stretchy, math.parts[0].text, render_element(math.parts[1]), math.parts[2].text);
}

Html render_element(const Math& math) {
  switch (math.kind) {
    case Math::Kind::row: return Html("<mrow>{}</mrow>", render_children(math));
    case Math::Kind::variable: return Html("<mi>{}</mi>", math.text);
    case Math::Kind::upright:
    case Math::Kind::function: return Html("<mi mathvariant='normal'>{}</mi>", math.text);
    case Math::Kind::number: return Html("<mn>{}</mn>", math.text);
    case Math::Kind::symbol: return render_symbol(math.text);
    case Math::Kind::space: return Html("<mspace width='2em'></mspace>");
    case Math::Kind::words: return render_words(math.text);
    case Math::Kind::verbatim: return Html("<mtext class='verbatim'>{}</mtext>", math.text);
    case Math::Kind::fraction: return Html("<mfrac>{}</mfrac>", render_children(math));
    case Math::Kind::root: return Html("<msqrt>{}</msqrt>", render_children(math));
    case Math::Kind::scripts:
    case Math::Kind::limits: return render_script_element(math);
    case Math::Kind::accent:
      return Html("<mover accent='true'>{}<mo stretchy='false'>{}</mo></mover>",
                  render_children(math),
                  math.text == "hat" ? "ˆ" : (math.text == "tilde" ? "˜" : "¯"));
    case Math::Kind::brackets: break;
  }
  return render_bracket_element(math);
}

bool allows_line_break(const Math& math) {
  static const std::set<std::string_view> relations{"=", "≈", "≤", "≥", "<", ">", "⟹", "⟺", ":"};
  return math.kind == Math::Kind::words || math.kind == Math::Kind::space ||
         (math.kind == Math::Kind::symbol && relations.contains(math.text));
}

}  // namespace

Html render_mathml(const Math& math, MathStyle style) {
  const std::vector<Math> parts = math.kind == Math::Kind::row ? math.parts : std::vector{math};
  Html elements;
  Html segment;
  for (const Math& part : parts) {
    segment += render_element(part);
    if (&part != &parts.back() && !allows_line_break(part)) continue;
    elements += Html("<math displaystyle='{}'>{}</math>",
                     style == MathStyle::display ? "true" : "false", segment);
    segment = Html();
  }
  return elements;
}

}  // namespace trilemma::reports
