#include "reports/typesetting/names.hpp"

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <map>

#include "core/input/text_input.hpp"

namespace trilemma::reports {
namespace {

/// A longer literal would not fit on a line.
constexpr std::size_t max_typeset_digits = 70;

std::string spell_greek(const std::string& word) {
  static const std::map<std::string_view, std::string_view> letters{
      {"alpha", "α"}, {"beta", "β"},    {"gamma", "γ"},  {"delta", "δ"}, {"epsilon", "ε"},
      {"eps", "ε"},   {"zeta", "ζ"},    {"eta", "η"},    {"theta", "θ"}, {"iota", "ι"},
      {"kappa", "κ"}, {"lambda", "λ"},  {"mu", "μ"},     {"nu", "ν"},    {"xi", "ξ"},
      {"pi", "π"},    {"rho", "ρ"},     {"sigma", "σ"},  {"tau", "τ"},   {"upsilon", "υ"},
      {"phi", "φ"},   {"chi", "χ"},     {"psi", "ψ"},    {"omega", "ω"}, {"Gamma", "Γ"},
      {"Delta", "Δ"}, {"Theta", "Θ"},   {"Lambda", "Λ"}, {"Xi", "Ξ"},    {"Pi", "Π"},
      {"Sigma", "Σ"}, {"Upsilon", "Υ"}, {"Phi", "Φ"},    {"Psi", "Ψ"},   {"Omega", "Ω"}};
  const auto match = letters.find(word);
  return match == letters.end() ? word : std::string(match->second);
}

/// The plain letter for one of U+1D400 to U+1D7CB, whose alphabets differ only in their font.
char32_t remove_math_font(char32_t letter) {
  constexpr std::u32string_view greek =
      U"ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΘΣΤΥΦΧΨΩ∇αβγδεζηθικλμνξοπρςστυφχψω∂ϵϑκϕϱϖ";
  constexpr char32_t first_latin = 0x1D400;
  constexpr char32_t first_greek = 0x1D6A8;
  if (letter >= first_greek && letter < first_greek + 5 * greek.size())
    return greek[(letter - first_greek) % greek.size()];
  if (letter < first_latin || letter >= first_latin + 13 * 52) return letter;
  const char32_t index = (letter - first_latin) % 52;
  return index < 26 ? U'A' + index : U'a' + index - 26;
}

/// `name` with plain letters and digits, and without its primes, which it counts.
std::string simplify_spelling(const std::string& name, std::size_t& prime_count) {
  std::u32string letters;
  for (const char32_t c : boost::locale::conv::utf_to_utf<char32_t>(name)) {
    if (c == U'\'' || c == U'’' || c == U'′') {
      ++prime_count;
    } else {
      letters += c >= U'₀' && c <= U'₉' ? U'0' + (c - U'₀') : remove_math_font(c);
    }
  }
  return boost::locale::conv::utf_to_utf<char>(letters);
}

std::vector<std::string> split_name(const std::string& name) {
  std::vector<std::string> words{""};
  for (const char c : name) {
    if (c == '_') {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  const std::size_t digits = words[0].find_last_not_of("0123456789") + 1;
  if (digits > 0 && digits < words[0].size()) {
    words.insert(words.begin() + 1, words[0].substr(digits));
    words[0].resize(digits);
  }
  return words;
}

Math typeset_subscript_word(const std::string& word) {
  if (word.find_first_not_of("0123456789") == std::string::npos) return {Math::Kind::number, word};
  const std::string letter = spell_greek(word);
  const bool is_letter = word.size() == 1 || letter != word;
  return {is_letter ? Math::Kind::variable : Math::Kind::upright, letter};
}

}  // namespace

Math typeset_name(std::string_view name) {
  std::size_t prime_count = 0;
  const std::vector<std::string> words =
      split_name(simplify_spelling(truncate_text(name), prime_count));
  if (std::ranges::count(words, "") > 0) return {Math::Kind::verbatim, truncate_text(name)};
  Math math = make_variable(spell_greek(words[0]));
  for (std::size_t i = 1; i < words.size(); ++i) {
    const std::string& word = words[i];
    if (i == 1 && (word == "hat" || word == "tilde" || word == "bar")) {
      math = {Math::Kind::accent, word, {math}};
    } else if (word == "star") {
      math = add_superscript(math, make_symbol("⋆"));
    } else {
      math = add_subscript(math, typeset_subscript_word(word));
    }
  }
  return prime_count == 0
             ? math
             : add_superscript(math,
                               make_row(std::vector(prime_count, Math{Math::Kind::upright, "′"})));
}

Math typeset_number(std::string_view literal) {
  const std::size_t separator = literal.find_first_of("eE");
  const std::string_view digits = literal.substr(0, separator);
  Math mantissa{Math::Kind::number, std::string(digits.substr(0, max_typeset_digits))};
  if (digits.size() > max_typeset_digits) mantissa = make_row({mantissa, make_symbol("…")});
  if (separator == std::string_view::npos) return mantissa;
  const std::string_view exponent = literal.substr(separator + 1);
  const std::size_t first_digit = std::min(exponent.find_first_not_of("+-0"), exponent.size() - 1);
  Math power{Math::Kind::number, std::string(exponent.substr(first_digit))};
  if (exponent.starts_with('-')) power = make_row({make_symbol("−"), power});
  const Math scale = add_superscript({Math::Kind::number, "10"}, power);
  return digits == "1" ? scale : make_row({mantissa, make_symbol("×"), scale});
}

}  // namespace trilemma::reports
