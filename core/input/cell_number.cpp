#include "core/input/cell_number.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "core/input/text_input.hpp"

namespace trilemma {
namespace {

constexpr std::string_view log_prefix = "log(";

bool consume_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view consume_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

/// Consumes a leading sign, and returns true if it is a minus.
bool consume_sign(std::string_view& text) {
  return !consume_prefix(text, "+") &&
         (consume_prefix(text, "-") || consume_prefix(text, "\u2212"));
}

/// Appends the groups of three digits that follow the first group of an integer.
void consume_digit_groups(std::string_view& text, DecimalMark mark, CellNumber& number) {
  const std::string_view other_mark = mark == DecimalMark::point ? "," : ".";
  for (const std::string_view separator :
       std::array<std::string_view, 5>{other_mark, " ", "\u00A0", "\u202F", "'"}) {
    for (std::string_view rest = text; consume_prefix(rest, separator); text = rest) {
      const std::string_view group = consume_digits(rest);
      if (group.size() != 3) return;
      number.literal += group;
      number.has_digit_grouping = number.has_digit_grouping || separator == other_mark;
    }
  }
}

bool append_decimal(std::string_view text, DecimalMark mark, CellNumber& number) {
  std::string& out = number.literal;
  const std::size_t start = out.size();
  const bool percent = text.ends_with('%');
  if (percent) text = trim_whitespace(text.substr(0, text.size() - 1));
  if (consume_sign(text)) out += '-';

  const std::string_view integer_part = consume_digits(text);
  const std::size_t first_nonzero = integer_part.find_first_not_of('0');
  out += first_nonzero == std::string_view::npos ? "0" : integer_part.substr(first_nonzero);
  const std::string_view point = mark == DecimalMark::point ? "." : ",";
  if (first_nonzero == 0 && integer_part.size() <= 3 && !text.empty() && !text.starts_with(point)) {
    consume_digit_groups(text, mark, number);
  }

  std::string_view fraction = consume_prefix(text, point) ? consume_digits(text) : "";
  if (integer_part.empty() && fraction.empty()) return false;
  while (fraction.ends_with('0')) fraction.remove_suffix(1);
  if (!fraction.empty()) out.append(".").append(fraction);

  long exponent = 0;
  if (consume_prefix(text, "e") || consume_prefix(text, "E")) {
    const bool negative = consume_sign(text);
    const std::string_view digits = consume_digits(text);
    int size = 0;
    if (std::from_chars(digits.begin(), digits.end(), size).ec != std::errc()) return false;
    exponent = negative ? -size : size;
  }
  if (percent) exponent -= 2;
  if (exponent != 0) out.append("e").append(std::to_string(exponent));
  if (first_nonzero == std::string_view::npos && fraction.empty()) {
    out.resize(start);
    out += '0';
  }
  return text.empty();
}

bool append_fraction(std::string_view text, DecimalMark mark, CellNumber& number) {
  const std::size_t slash_index = text.find('/');
  if (slash_index == std::string_view::npos) return append_decimal(text, mark, number);
  // "1 100/200" may be a mixed number.
  const std::string_view numerator = trim_whitespace(text.substr(0, slash_index));
  if (numerator.find(' ') != std::string_view::npos || text.ends_with('%')) return false;
  if (!append_decimal(numerator, mark, number)) return false;
  number.literal += '/';
  return append_decimal(trim_whitespace(text.substr(slash_index + 1)), mark, number) &&
         !number.literal.ends_with("/0") && number.literal.find("/-") == std::string::npos;
}

}  // namespace

bool parse_cell(std::string_view cell, DecimalMark mark, CellNumber& number) {
  number.literal.clear();
  number.has_digit_grouping = false;
  if (!cell.ends_with(')')) return append_fraction(cell, mark, number);
  if (consume_sign(cell)) number.literal += '-';
  if (!consume_prefix(cell, log_prefix)) return false;
  number.literal += log_prefix;
  const std::size_t start = number.literal.size();
  if (!append_fraction(trim_whitespace(cell.substr(0, cell.size() - 1)), mark, number))
    return false;
  const std::string_view argument = std::string_view(number.literal).substr(start);
  if (argument == "0" || argument.starts_with("0/") || argument.starts_with('-')) return false;
  number.literal += ')';
  return true;
}

bool may_be_number(std::string_view cell) {
  CellNumber number;
  return parse_cell(cell, DecimalMark::point, number) ||
         parse_cell(cell, DecimalMark::comma, number);
}

Real evaluate_literal(std::string_view literal, Bits bits) {
  if (literal.ends_with(')')) {
    const bool negative = consume_sign(literal);
    literal.remove_prefix(log_prefix.size());
    literal.remove_suffix(1);
    const Real value = log(evaluate_literal(literal, bits));
    return negative ? -value : value;
  }
  const std::size_t slash_index = literal.find('/');
  Real value = Real::from_decimal(literal.substr(0, slash_index), bits);
  if (slash_index == std::string_view::npos) return value;
  return value / Real::from_decimal(literal.substr(slash_index + 1), bits);
}

std::optional<ShortDecimal> parse_short_decimal(std::string_view literal) {
  ShortDecimal decimal{.is_negative = consume_sign(literal)};
  const std::string_view integer_part = consume_digits(literal);
  const std::string_view fraction = consume_prefix(literal, ".") ? consume_digits(literal) : "";
  for (const std::string_view digits : {integer_part, fraction}) {
    for (const char digit : digits) {
      if (decimal.mantissa >= 1'000'000'000'000'000'000) return std::nullopt;
      decimal.mantissa = 10 * decimal.mantissa + (digit - '0');
    }
  }
  std::int16_t exponent = 0;
  if (consume_prefix(literal, "e")) {
    const auto [end, error] = std::from_chars(literal.begin(), literal.end(), exponent);
    if (error != std::errc()) return std::nullopt;
    literal = {end, literal.end()};
  }
  decimal.exponent = exponent - static_cast<int>(fraction.size());
  return literal.empty() ? std::optional(decimal) : std::nullopt;
}

DoubleBounds get_literal_bounds(std::string_view literal) {
  double nearest = 0;
  const auto [end, error] = std::from_chars(literal.begin(), literal.end(), nearest);
  if (error != std::errc() || end != literal.end()) {
    return compute_double_bounds(evaluate_literal(literal, {}));
  }
  // Integers of up to 15 digits are exact in doubles.
  if (literal.size() <= 15 && literal.find_first_of(".e") == std::string_view::npos) {
    return {nearest, nearest};
  }
  // from_chars gives one of the two doubles closest to the number.
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return {std::nextafter(nearest, -infinity), std::nextafter(nearest, infinity)};
}

}  // namespace trilemma
