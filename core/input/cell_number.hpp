#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/input/column.hpp"

namespace trilemma {

enum class DecimalMark : std::uint8_t { point, comma };

/// A number from a cell: a decimal, a percentage, a fraction a/b, or log(...) of one of these.
struct CellNumber {
  /// A literal of the claim language, without redundant signs and zeros.
  std::string literal;
  /// Whether thousands were separated by the other mark, as in 1,234.5.
  bool has_digit_grouping = false;
};

/// Returns false unless the entire cell parses as a finite number with `mark`.
[[nodiscard]] bool parse_cell(std::string_view cell, DecimalMark mark, CellNumber& number);
/// Whether `cell` parses as a number with either decimal mark.
[[nodiscard]] bool may_be_number(std::string_view cell);

/// The exact value of a CellNumber::literal, and the doubles that enclose it.
[[nodiscard]] Real evaluate_literal(std::string_view literal, Bits bits);
[[nodiscard]] DoubleBounds get_literal_bounds(std::string_view literal);
/// Absent unless the literal is a decimal of at most 19 significant digits.
[[nodiscard]] std::optional<ShortDecimal> parse_short_decimal(std::string_view literal);

}  // namespace trilemma
