#include "core/input/table_numbers.hpp"

#include <fmt/format.h>

#include "core/exact/numeric_environment.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

class LiteralNumbers : public Column::Source {
 public:
  explicit LiteralNumbers(TextList literals) : literals_(std::move(literals)) {}

  [[nodiscard]] Real get_value(std::size_t state, Bits bits) const override {
    const NumericEnvironment environment;
    return evaluate_literal(literals_[state], bits);
  }
  [[nodiscard]] std::string to_literal(std::size_t state) const override {
    return std::string(literals_[state]);
  }
  [[nodiscard]] bool has_same_representation(std::size_t x, std::size_t y) const override {
    return literals_[x] == literals_[y];
  }
  [[nodiscard]] std::optional<ShortDecimal> find_decimal(std::size_t state) const override {
    return parse_short_decimal(literals_[state]);
  }

 private:
  TextList literals_;
};

/// Which decimal marks the cells of one column use.
struct DecimalMarkUsage {
  /// The first record that can be read with a point only, and with a comma only.
  std::optional<std::size_t> point;
  std::optional<std::size_t> comma;
  /// Whether such a cell has a thousands separator.
  bool has_digit_grouping = false;
  /// Whether there are ambiguous cells, such as 1,234 and 1.234.
  bool ambiguous_with_comma = false;
  bool ambiguous_with_point = false;
};

DecimalMarkUsage scan_decimal_marks(const TextList& cells) {
  DecimalMarkUsage usage;
  CellNumber with_point;
  CellNumber with_comma;
  for (std::size_t record = 0; record < cells.size(); ++record) {
    const std::string_view cell = cells[record];
    const bool has_comma = cell.find(',') != std::string_view::npos;
    const bool has_point = cell.find('.') != std::string_view::npos;
    if (!has_comma && (usage.point || !has_point)) continue;
    const bool point = parse_cell(cell, DecimalMark::point, with_point);
    const bool comma = parse_cell(cell, DecimalMark::comma, with_comma);
    if (point && comma) {
      (has_comma ? usage.ambiguous_with_comma : usage.ambiguous_with_point) = true;
    } else if (point || comma) {
      auto& first = point ? usage.point : usage.comma;
      first = first.value_or(record);
      usage.has_digit_grouping =
          usage.has_digit_grouping || (point ? with_point : with_comma).has_digit_grouping;
    }
  }
  return usage;
}

[[noreturn]] void throw_ambiguous_number(const Table& table, std::size_t column, char separator) {
  const TextList& cells = *table.cells[column];
  CellNumber with_point;
  CellNumber with_comma;
  std::size_t record = 0;
  while (cells[record].find(separator) == std::string_view::npos ||
         !parse_cell(cells[record], DecimalMark::point, with_point) ||
         !parse_cell(cells[record], DecimalMark::comma, with_comma)) {
    ++record;
  }
  table.throw_cell_error(
      record, column,
      fmt::format("{} is ambiguous: it is {} with --decimal point and {} with --decimal "
                  "comma",
                  truncate_text(cells[record]), with_point.literal, with_comma.literal));
}

/// A lone separator before three digits means thousands only if the column groups them elsewhere.
/// It is a decimal mark only if nothing in the table contradicts that.
DecimalMark infer_decimal_mark(const Table& table, std::size_t column,
                               const DecimalMarkUsage& column_usage, bool table_has_point,
                               bool table_has_comma) {
  const TextList& cells = *table.cells[column];
  if (column_usage.point && column_usage.comma) {
    const auto [first, second] = std::minmax(*column_usage.point, *column_usage.comma);
    table.throw_cell_error(
        second, column,
        fmt::format("{} is ambiguous: row {} has {}, with the other decimal mark",
                    truncate_text(cells[second]), table.rows[first], truncate_text(cells[first])));
  }
  const bool point = column_usage.point || (!column_usage.comma && !table_has_comma &&
                                            (table_has_point || !table.uses_semicolons));
  const bool comma = column_usage.comma || (!column_usage.point && !table_has_point &&
                                            (table_has_comma || table.uses_semicolons));
  if (!column_usage.has_digit_grouping && column_usage.ambiguous_with_comma && !comma)
    throw_ambiguous_number(table, column, ',');
  if (!column_usage.has_digit_grouping && column_usage.ambiguous_with_point && !point)
    throw_ambiguous_number(table, column, '.');
  return comma ? DecimalMark::comma : DecimalMark::point;
}

Column read_column(const Table& table, std::size_t column, DecimalMark mark, Budget& budget) {
  const TextList& cells = *table.cells[column];
  TextList literals;
  std::vector<DoubleBounds> bounds;
  bounds.reserve(cells.size());
  CellNumber number;
  for (std::size_t record = 0; record < cells.size(); ++record) {
    budget.charge_steps(100);
    const std::string_view cell = cells[record];
    if (cell.empty())
      table.throw_cell_error(record, column, "the cell is empty, but a number is needed");
    if (!parse_cell(cell, mark, number)) {
      table.throw_cell_error(
          record, column,
          fmt::format(
              "\"{}\" is not a {}", truncate_text(cell),
              may_be_number(cell) ? "number with the decimal mark of --decimal" : "number"));
    }
    try {
      bounds.push_back(get_literal_bounds(number.literal));
    } catch (const InputError& error) {
      table.throw_cell_error(record, column, error.what());
    }
    literals.push_back(number.literal);
  }
  return {std::make_shared<LiteralNumbers>(std::move(literals)), std::move(bounds)};
}

}  // namespace

DecimalMarks infer_decimal_marks(const Table& table, const std::set<std::size_t>& columns,
                                 std::optional<DecimalMark> mark) {
  std::map<std::size_t, DecimalMarkUsage> usage_by_column;
  bool point = false;
  bool comma = false;
  for (const std::size_t column : columns) {
    if (!mark) usage_by_column[column] = scan_decimal_marks(*table.cells[column]);
    point = point || usage_by_column[column].point;
    comma = comma || usage_by_column[column].comma;
  }
  DecimalMarks marks;
  for (const std::size_t column : columns) {
    marks[column] =
        mark ? *mark : infer_decimal_mark(table, column, usage_by_column[column], point, comma);
  }
  return marks;
}

std::map<std::size_t, Column> read_numbers(const Table& table, const DecimalMarks& marks,
                                           Budget& budget) {
  std::map<std::size_t, Column> numbers;
  for (const auto& [column, mark] : marks)
    numbers.emplace(column, read_column(table, column, mark, budget));
  return numbers;
}

}  // namespace trilemma
