#include "core/input/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "core/input/cell_number.hpp"
#include "core/input/label_words.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

/// Columns of text may hold entire prompts and responses, so only a few are stored.
constexpr std::size_t max_text_columns = 4;

bool may_be_name(std::string_view cell) {
  return !cell.empty() && !may_be_number(cell) &&
         !contains_word(" null NaN Infinity -Infinity [...] ", cell);
}

}  // namespace

void Table::throw_cell_error(std::size_t record, std::size_t column, std::string_view cause) const {
  const std::string name =
      header[column].empty() ? std::to_string(column + 1) : truncate_text(header[column]);
  throw InputError(fmt::format("{}: row {}, column {}: {}", source, rows[record], name, cause));
}

void Table::require_complete_records() const {
  if (short_records.empty()) return;
  const auto [record, cell_count] = *short_records.begin();
  const auto last_named = std::find_if(header.rbegin(), header.rend(),
                                       [](const std::string& name) { return !name.empty(); });
  throw_cell_error(record, cell_count,
                   fmt::format("the cell is missing: the row has {} of the header's {} cells",
                               cell_count, header.rend() - last_named));
}

void Table::throw_row_error(std::size_t row, std::string_view cause) const {
  throw InputError(fmt::format("{}: row {}: {}", source, row, cause));
}

void Table::throw_missing_column(std::string_view option, std::string_view name,
                                 std::string_view detail) const {
  constexpr std::size_t max_listed_columns = 40;
  std::string column_list;
  for (std::size_t column = 0; column < std::min(header.size(), max_listed_columns); ++column) {
    if (!header[column].empty()) column_list += "\n  " + truncate_text(header[column]);
  }
  if (header.size() > max_listed_columns) {
    column_list += fmt::format("\n  and {} more", header.size() - max_listed_columns);
  }
  throw InputError(fmt::format("{}: there is no column {}{}\nPick one of these with {}:{}", source,
                               truncate_text(name, 200), detail, option, column_list));
}

Table read_table(std::string_view text, std::string source, const ColumnFilter& column_filter,
                 Budget& budget) {
  Table table{.source = std::move(source)};
  std::string_view start = trim_whitespace(text);
  if (start.empty()) throw InputError(fmt::format("{} is empty", table.source));
  // A code fence or a comment is skipped, so that the error message is that of the format after it.
  if (start.starts_with("```") || start.starts_with("//")) {
    start = trim_whitespace(start.substr(std::min(start.find('\n'), start.size())));
  }
  const bool is_list = start.starts_with('[');
  if (is_list) start = trim_whitespace(start.substr(1));
  const bool is_json = start.starts_with('{') || (is_list && start.starts_with('['));
  (is_json ? read_json : read_delimited)(text, column_filter, table, budget);
  if (table.size() == 0) {
    throw InputError(fmt::format("{} has a header but no rows below it", table.source));
  }
  return table;
}

std::string normalise_column_name(std::string_view name) {
  std::string result;
  // The formula "a - b" must not be taken for a column "a-b".
  const bool keeps_spaces = name.find_first_of("+-*/^") != std::string_view::npos;
  for (const unsigned char c : trim_whitespace(name)) {
    if (c != '_' && (keeps_spaces || std::isspace(c) == 0))
      result += static_cast<char>(std::tolower(c));
  }
  return result;
}

std::optional<std::size_t> find_column(const Table& table, std::string_view name) {
  for (const bool exact_match : {true, false}) {
    std::optional<std::size_t> match;
    for (std::size_t column = 0; column < table.header.size(); ++column) {
      const std::string& candidate = table.header[column];
      if (exact_match ? candidate != trim_whitespace(name)
                      : normalise_column_name(candidate) != normalise_column_name(name))
        continue;
      if (match) {
        throw InputError(fmt::format("{}: columns {} and {} are both called {}; rename one",
                                     table.source, *match + 1, column + 1, truncate_text(name)));
      }
      match = column;
    }
    if (match) return match;
  }
  return std::nullopt;
}

void select_columns(Table& table, std::span<const std::string> first_record,
                    const ColumnFilter& column_filter) {
  table.cells.resize(table.header.size());
  table.first_record.assign(first_record.begin(), first_record.end());
  // The label of a summary row may stand below numeric identifiers.
  if (!table.cells.empty()) table.cells.front().emplace();
  for (std::size_t column = 0; column < table.header.size(); ++column) {
    if (column_filter(table.header[column])) {
      table.cells[column].emplace();
    } else if (table.text_columns.size() < max_text_columns && column < first_record.size() &&
               may_be_name(first_record[column])) {
      table.cells[column].emplace();
      table.text_columns.push_back(column);
    }
  }
}

}  // namespace trilemma
