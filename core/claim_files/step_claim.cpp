#include "core/claim_files/step_claim.hpp"

#include <fmt/format.h>

#include <map>
#include <utility>

#include "core/language/reader.hpp"
#include "core/language/syntax.hpp"

namespace trilemma {
namespace {

std::string format_hinted_declaration(const syntax::Line& line) {
  std::string text;
  for (const Span& name : line.names) {
    text +=
        fmt::format("{}{} {}", text.empty() ? "" : "\n  ", name_of(line.kind), name.get_raw_text());
    if (line.domain)
      text += fmt::format(" {} {}", line.is_family ? "per" : "on", line.domain->get_raw_text());
    if (line.range) text += " in " + line.range->span.get_normalized_text();
    if (line.value) {
      text += fmt::format("\n  fix {} = {}", name.get_raw_text(),
                          line.value->span.get_normalized_text());
    }
  }
  return text;
}

}  // namespace

Claim make_step_claim(const Claim& claim, const std::string& formula) {
  // One whole expression on one line cannot contain a statement.
  const Source formula_source{"step", formula};
  const std::string conclusion =
      syntax::parse_standalone_expression(formula_source)->span.get_normalized_text();

  const Source source{claim.file, claim.source};
  const syntax::File file = syntax::parse_single_claim(source);
  // By the offset at which the replaced text begins: the offset of its end, and the new text.
  std::map<std::size_t, std::pair<std::size_t, std::string>> replacements;
  const Span& name = file.claims[0].name;
  replacements[name.begin] = {name.end, fmt::format("{:.100}.step", name.get_raw_text())};
  for (const auto* blocks : {&file.models, &file.claims}) {
    for (const syntax::Block& block : *blocks) {
      for (const syntax::Line& line : block.lines) {
        if (line.keyword == "exists")
          replacements[line.span.begin] = {line.span.end, format_hinted_declaration(line)};
      }
    }
  }
  std::string text;
  std::size_t offset = 0;
  for (const auto& [begin, replacement] : replacements) {
    text += source.text.substr(offset, begin - offset) + replacement.second;
    offset = replacement.first;
  }
  text += fmt::format("{}  show   {}\n", source.text.substr(offset), conclusion);
  return read_claim({claim.file, text});
}

}  // namespace trilemma
