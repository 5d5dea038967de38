#include "core/input/label_words.hpp"

#include <boost/locale/encoding_utf.hpp>
#include <cstddef>

namespace trilemma {
namespace {

/// Covers the scripts of the keyword lists. std::towlower would depend on the process's locale.
char32_t to_lower_case(char32_t c) {
  const auto in_range = [c](char32_t first, char32_t last) { return first <= c && c <= last; };
  if (in_range(U'A', U'Z') || in_range(U'À', U'Þ') || in_range(U'Α', U'Ω') ||
      in_range(U'А', U'Я')) {
    return c + 32;
  }
  if (c == U'İ') return U'i';
  if (c == U'₀') return U'0';
  // Latin Extended-A alternates upper and lower case.
  if (in_range(U'Ā', U'ķ') || in_range(U'Ŋ', U'ŷ')) return c | 1U;
  if (in_range(U'Ĺ', U'ň') || in_range(U'Ź', U'ž')) return c + (c & 1U);
  return c;
}

bool is_separator(char32_t c) {
  if (c < 0x80) return !((c >= U'0' && c <= U'9') || (c >= U'a' && c <= U'z'));
  // The punctuation of Latin-1, and the general, CJK and full-width punctuation blocks.
  return c < 0xC0 || (c >= 0x2000 && c < 0x2070) || (c >= 0x3000 && c < 0x3004) ||
         (c >= 0xFF00 && c < 0xFF21);
}

bool is_year(std::string_view word) {
  return word.size() == 4 && word.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

std::vector<std::string> split_label(std::string_view label) {
  using boost::locale::conv::utf_to_utf;
  std::vector<std::string> words;
  std::u32string word;
  const auto finish_word = [&] {
    if (!word.empty()) words.push_back(utf_to_utf<char>(word));
    word.clear();
  };
  bool in_brackets = false;
  bool after_lower_case = false;
  for (const char32_t c : utf_to_utf<char32_t>(std::string(label))) {
    const char32_t lower = to_lower_case(c);
    const bool starts_camel_word = after_lower_case && c >= U'A' && c <= U'Z';
    if (is_separator(lower) || starts_camel_word) finish_word();
    if (c == U'(' || c == U'[' || c == U'（') in_brackets = !words.empty();
    if (c == U')' || c == U']' || c == U'）') in_brackets = false;
    if (!in_brackets && !is_separator(lower)) word += lower;
    after_lower_case = c >= U'a' && c <= U'z';
  }
  finish_word();
  return words;
}

bool contains_word(std::string_view word_list, std::string_view word) {
  return word_list.find(std::string(" ").append(word).append(" ")) != std::string_view::npos;
}

bool matches_keywords(std::string_view label, std::string_view keywords,
                      std::string_view qualifiers) {
  const std::vector<std::string> words = split_label(label);
  bool has_keyword = false;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (index + 1 < words.size() && contains_word(keywords, words[index] + words[index + 1])) {
      has_keyword = true;
      ++index;
    } else if (contains_word(keywords, words[index])) {
      has_keyword = true;
    } else if (!contains_word(qualifiers, words[index]) && !is_year(words[index])) {
      return false;
    }
  }
  return has_keyword;
}

}  // namespace trilemma
