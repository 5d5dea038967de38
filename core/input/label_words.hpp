#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace trilemma {

/// The words of a header or a row label in lower case. Punctuation and camelCase separate words,
/// and text in brackets after the first word is dropped: "initialMass (%)" gives initial, mass.
[[nodiscard]] std::vector<std::string> split_label(std::string_view label);

/// Whether `word` is an entry of `word_list`, which has a space before and after each entry.
[[nodiscard]] bool contains_word(std::string_view word_list, std::string_view word);

/// Whether the label has a word of `keywords`, and otherwise only `qualifiers` and years. Two
/// adjacent words also count as their concatenation, so that "p_0" matches the keyword p0.
[[nodiscard]] bool matches_keywords(std::string_view label, std::string_view keywords,
                                    std::string_view qualifiers);

}  // namespace trilemma
