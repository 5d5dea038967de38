#include "core/input/row_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

[[noreturn]] void throw_unmatched_value(const Table& table, std::size_t column,
                                        const std::string& value) {
  constexpr std::size_t max_listed_values = 10;
  const std::vector<RecordGroup> groups = group_records(table, column);
  std::string value_list;
  for (std::size_t i = 0; i < std::min(groups.size(), max_listed_values); ++i)
    value_list += "\n  " + truncate_text(groups[i].value);
  if (groups.size() > max_listed_values)
    value_list += fmt::format("\n  and {} more", groups.size() - max_listed_values);
  throw InputError(fmt::format("{}: --where: no row has \"{}\" in the column {}. Its values are:{}",
                               table.source, truncate_text(value),
                               truncate_text(table.header[column]), value_list));
}

}  // namespace

RowCondition RowCondition::parse(const std::string& text) {
  const std::size_t separator = text.find('=');
  const std::string_view column = trim_whitespace(std::string_view(text).substr(0, separator));
  if (separator == std::string::npos || column.empty())
    throw InputError(fmt::format("--where must be COLUMN=VALUE, not {}", truncate_text(text)));
  return {std::string(column), std::string(trim_whitespace(text.substr(separator + 1)))};
}

Table extract_records(const Table& table, std::span<const std::size_t> records) {
  Table result{.source = table.source,
               .header = table.header,
               .text_columns = table.text_columns,
               .first_record = table.first_record,
               .uses_semicolons = table.uses_semicolons};
  for (const std::optional<TextList>& cells : table.cells) {
    std::optional<TextList>& selected_cells = result.cells.emplace_back();
    if (!cells) continue;
    selected_cells.emplace();
    for (const std::size_t record : records) selected_cells->push_back((*cells)[record]);
  }
  for (const std::size_t record : records) {
    if (const auto match = table.short_records.find(record); match != table.short_records.end())
      result.short_records.emplace(result.size(), match->second);
    result.rows.push_back(table.rows[record]);
  }
  return result;
}

void apply_row_conditions(Table& table, const std::vector<RowCondition>& conditions) {
  if (conditions.empty()) return;
  std::map<std::size_t, std::vector<bool>> matches_by_column;
  for (const RowCondition& condition : conditions) {
    const std::optional<std::size_t> column = find_column(table, condition.column);
    if (!column) table.throw_missing_column("--where", condition.column);
    std::vector<bool>& matches = matches_by_column.try_emplace(*column, table.size()).first->second;
    bool has_match = false;
    for (std::size_t record = 0; record < table.size(); ++record) {
      if (table.cells[*column].value()[record] == condition.value)
        matches[record] = has_match = true;
    }
    if (!has_match) throw_unmatched_value(table, *column, condition.value);
  }
  std::vector<std::size_t> records;
  for (std::size_t record = 0; record < table.size(); ++record) {
    const auto is_match = [record](const auto& entry) -> bool { return entry.second[record]; };
    if (std::ranges::all_of(matches_by_column, is_match)) records.push_back(record);
  }
  if (records.empty())
    throw InputError(fmt::format("{}: no row meets every --where at once", table.source));
  Table selection = extract_records(table, records);
  selection.notes = std::move(table.notes);
  table = std::move(selection);
}

std::vector<RecordGroup> group_records(const Table& table, std::size_t column) {
  const TextList& cells = table.cells[column].value();
  std::unordered_map<std::string_view, std::size_t> group_by_value;
  std::vector<RecordGroup> groups;
  for (std::size_t record = 0; record < cells.size(); ++record) {
    const auto [entry, is_new] = group_by_value.try_emplace(cells[record], groups.size());
    if (is_new) groups.push_back({std::string(cells[record])});
    groups[entry->second].records.push_back(record);
  }
  return groups;
}

}  // namespace trilemma
