#include "core/language/spellings.hpp"

#include <algorithm>
#include <array>
#include <initializer_list>
#include <utility>

namespace trilemma {
namespace {

/// Inclusive ranges of characters. UTF-8 sorts in code point order.
std::size_t match_ranges(
    std::string_view text,
    std::initializer_list<std::pair<std::string_view, std::string_view>> ranges) {
  const auto is_continuation = [](unsigned char byte) { return (byte & 0xC0) == 0x80; };
  for (const auto& [first, last] : ranges) {
    const std::string_view prefix = text.substr(0, first.size());
    if (prefix.size() == first.size() && first <= prefix && prefix <= last &&
        std::all_of(prefix.begin() + 1, prefix.end(), is_continuation))
      return prefix.size();
  }
  return 0;
}

}  // namespace

std::size_t match_letter(std::string_view text) {
  return match_ranges(text, {{"Α", "Ω"},
                             {"α", "ω"},
                             {"ϑ", "ϑ"},
                             {"ϕ", "ϖ"},
                             {"ϱ", "ϱ"},
                             {"ϵ", "ϵ"},
                             {"µ", "µ"},
                             {"ℓ", "ℓ"},
                             {"\U0001D400", "\U0001D7CB"}});
}

std::size_t match_name_suffix(std::string_view text) {
  return match_ranges(text, {{"₀", "₉"}, {"’", "’"}, {"′", "′"}});
}

std::size_t match_space(std::string_view text) {
  return match_ranges(text, {{"\u00A0", "\u00A0"}, {"\u2002", "\u200A"}, {"\u202F", "\u202F"}});
}

std::optional<Synonym> match_synonym(std::string_view text) {
  // clang-format off
  static constexpr auto synonyms = std::to_array<Synonym>({
      {"**", "^"}, {"≤", "<="}, {"⩽", "<="}, {"≥", ">="}, {"⩾", ">="}, {"≠", "!="}, {"−", "-"},
      {"×", "*"}, {"·", "*"}, {"⋅", "*"}, {"∈", "in"}, {"∀", "forall"}, {"∃", "exists"},
      {"∞", "inf"}, {"→", "->"}, {"∩", "&"}, {"∪", "|"}, {"∖", "-"}, {"∅", "empty"}, {"⊆", "<="},
      {"⊇", ">="}, {"¬", "not"}, {"∧", "and"}, {"∨", "or"}, {"⇒", "implies"}, {"⟹", "implies"},
      {"⇔", "iff"}, {"⟺", "iff"}, {"∑", "sum"}, {"∏", "product"}});
  // clang-format on
  if (text.empty() || (text[0] != '*' && static_cast<unsigned char>(text[0]) < 0x80))
    return std::nullopt;
  for (const Synonym& synonym : synonyms) {
    if (text.starts_with(synonym.spelling)) return synonym;
  }
  return std::nullopt;
}

}  // namespace trilemma
