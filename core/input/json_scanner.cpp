#include "core/input/json_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "core/input/text_input.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

/// The length of the JSON number at the start of `text`, or 0.
std::size_t measure_json_number(std::string_view text) {
  std::size_t length = 0;
  const auto skip_one_of = [&](char first, char second) {
    const bool matches = length < text.size() && (text[length] == first || text[length] == second);
    length += matches ? 1 : 0;
    return matches;
  };
  const auto skip_digits = [&] {
    const std::size_t start = length;
    while (length < text.size() && text[length] >= '0' && text[length] <= '9') ++length;
    return length > start;
  };
  skip_one_of('-', '-');
  if (!skip_digits() || (skip_one_of('.', '.') && !skip_digits())) return 0;
  if (!skip_one_of('e', 'E')) return length;
  skip_one_of('+', '-');
  return skip_digits() ? length : 0;
}

void append_utf8(char32_t code_point, std::string& text) {
  if (code_point < 0x80) {
    text += static_cast<char>(code_point);
    return;
  }
  const int continuation_count =
      1 + (code_point >= 0x800 ? 1 : 0) + (code_point >= 0x10000 ? 1 : 0);
  text += static_cast<char>(0xFF80 >> continuation_count | code_point >> 6 * continuation_count);
  for (int i = continuation_count - 1; i >= 0; --i)
    text += static_cast<char>(0x80 | (code_point >> 6 * i & 0x3F));
}

}  // namespace

char JsonScanner::peek_character() {
  for (; !rest_.empty(); rest_.remove_prefix(1)) {
    const char c = rest_.front();
    if (c != ' ' && c != '\n' && c != '\r' && c != '\t') return c;
  }
  return 0;
}

void JsonScanner::throw_syntax_error(std::string_view expected) const {
  const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
  throw JsonSyntaxError(
      fmt::format("not valid JSON: expected {} {}", expected,
                  line.empty() ? "before the end of the line" : "at: " + truncate_text(line, 40)),
      get_position());
}

void JsonScanner::consume_character(char expected) {
  if (peek_character() != expected) throw_syntax_error(fmt::format("'{}'", expected));
  rest_.remove_prefix(1);
}

void JsonScanner::enter_container(char opening) {
  consume_character(opening);
  if (++depth_ <= limits::max_nesting_depth) return;
  throw JsonSyntaxError(
      fmt::format("values are nested past the limit of {} levels", limits::max_nesting_depth),
      get_position());
}

std::string_view JsonScanner::read_scalar() {
  if (peek_character() == '"') return read_string();
  constexpr std::array<std::string_view, 6> keywords{"null", "true",     "false",
                                                     "NaN",  "Infinity", "-Infinity"};
  std::size_t length = measure_json_number(rest_);
  for (std::size_t i = 0; length == 0 && i < keywords.size(); ++i)
    length = rest_.starts_with(keywords[i]) ? keywords[i].size() : 0;
  if (length == 0) throw_syntax_error("a value");
  const std::string_view token = rest_.substr(0, length);
  rest_.remove_prefix(length);
  return token;
}

std::string_view JsonScanner::skip_value() {
  const char first = peek_character();
  const char* start = get_position();
  if (first == '{') {
    read_object([this](std::string_view /*key*/) { skip_value(); });
  } else if (first == '[') {
    read_array([this] { skip_value(); });
  } else {
    read_scalar();
  }
  return {start, get_position()};
}

std::string_view JsonScanner::read_string() {
  rest_.remove_prefix(1);
  decoded_.clear();
  const auto is_special = [](char c) { return c == '"' || c == '\\' || c == '\n'; };
  while (true) {
    const std::string_view run(rest_.begin(), std::ranges::find_if(rest_, is_special));
    rest_.remove_prefix(run.size());
    if (rest_.empty() || rest_.front() == '\n') throw_syntax_error("a closing quotation mark");
    const bool is_closed = rest_.front() == '"';
    rest_.remove_prefix(1);
    if (is_closed && decoded_.empty()) return run;
    decoded_ += run;
    if (is_closed) return decoded_;
    append_escape();
  }
}

char32_t JsonScanner::read_code_unit() {
  const std::string_view digits = rest_.substr(0, 4);
  std::uint16_t unit = 0;
  if (std::from_chars(digits.begin(), digits.end(), unit, 16).ptr - digits.begin() != 4)
    throw_syntax_error("four hexadecimal digits");
  rest_.remove_prefix(4);
  return unit;
}

void JsonScanner::append_escape() {
  constexpr std::string_view letters = "\"\\/bfnrtu";
  constexpr std::string_view characters = "\"\\/\b\f\n\r\t";
  const std::size_t index = rest_.empty() ? letters.size() : letters.find(rest_.front());
  if (index >= letters.size()) throw_syntax_error("an escape sequence");
  rest_.remove_prefix(1);
  if (index < characters.size()) {
    decoded_ += characters[index];
    return;
  }
  char32_t code_point = read_code_unit();
  if ((code_point & 0xFC00) == 0xD800 && rest_.starts_with("\\u")) {
    const std::string_view before_second_unit = rest_;
    rest_.remove_prefix(2);
    if (const char32_t low = read_code_unit(); (low & 0xFC00) == 0xDC00) {
      code_point = 0x10000 + ((code_point & 0x3FF) << 10 | (low & 0x3FF));
    } else {
      rest_ = before_second_unit;
    }
  }
  const bool is_unpaired_surrogate = code_point >= 0xD800 && code_point < 0xE000;
  append_utf8(is_unpaired_surrogate ? 0xFFFD : code_point, decoded_);
}

}  // namespace trilemma
