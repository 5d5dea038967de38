#include <algorithm>
#include <cctype>

#include "reports/typesetting/names.hpp"
#include "reports/typesetting/typesetter.hpp"

namespace trilemma::reports {

RichText typeset_prose(const std::string& text, const Claim& claim) {
  const auto is_in_word = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c >= 0x80;
  };
  RichText prose;
  auto unwritten = text.begin();
  for (auto begin = text.begin(), end = begin;
       (begin = std::find_if(end, text.end(), is_in_word)) != text.end();) {
    end = std::find_if_not(begin, text.end(), is_in_word);
    const std::string word(begin, end);
    const Math symbol = typeset_name(word);
    // A name such as `rate`, `a` or `I` is also a word of the text.
    const bool is_english =
        symbol.text == word &&
        (word.size() > 1 ? std::isalpha(static_cast<unsigned char>(word[0])) != 0
                         : word.find_first_of("aAIis") == 0);
    if (is_english || (claim.find_variable(word) == nullptr &&
                       std::ranges::count(claim.definitions, word, &NamedNode::name) == 0))
      continue;
    prose += std::string(unwritten, begin) + RichText(symbol);
    unwritten = end;
  }
  return prose + std::string(unwritten, text.end());
}

RichText typeset_sentence(const std::string& sentence, Typesetter& typesetter) {
  RichText text;
  bool is_formula = false;
  for (std::size_t begin = 0; begin < sentence.size(); is_formula = !is_formula) {
    const std::size_t end = std::min(sentence.find('$', begin), sentence.size());
    const std::string part = sentence.substr(begin, end - begin);
    text += is_formula ? RichText(typesetter.typeset_text(part)) : RichText(part);
    begin = end + 1;
  }
  return text;
}

}  // namespace trilemma::reports
