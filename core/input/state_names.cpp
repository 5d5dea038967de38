#include "core/input/state_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/input/text_input.hpp"

namespace trilemma {
namespace {

std::optional<std::size_t> find_first_empty_cell(const TextList& cells) {
  for (std::size_t record = 0; record < cells.size(); ++record) {
    if (cells[record].empty()) return record;
  }
  return std::nullopt;
}

/// The records whose name duplicates an earlier one. Open addressing is five times faster here than
/// std::unordered_set, which allocates for each name.
std::vector<std::size_t> find_duplicate_names(const TextList& names) {
  constexpr std::uint32_t empty_slot = ~std::uint32_t{0};
  std::vector<std::uint32_t> slots(std::bit_ceil(3 * names.size()), empty_slot);
  std::vector<std::size_t> duplicates;
  for (std::uint32_t record = 0; record < names.size(); ++record) {
    std::size_t slot = std::hash<std::string_view>()(names[record]);
    for (;; ++slot) {
      slot &= slots.size() - 1;
      if (slots[slot] == empty_slot || names[slots[slot]] == names[record]) break;
    }
    if (slots[slot] != empty_slot) duplicates.push_back(record);
    slots[slot] = record;
  }
  return duplicates;
}

/// The first complete column of text that tells most states apart, else the one that tells most.
std::optional<std::size_t> choose_text_column(const Table& table) {
  std::optional<std::size_t> best_column;
  std::size_t min_duplicate_count = table.size();
  for (const std::size_t column : table.text_columns) {
    const TextList& cells = *table.cells[column];
    if (find_first_empty_cell(cells)) continue;
    const std::size_t duplicate_count =
        table.text_columns.size() > 1 ? find_duplicate_names(cells).size() : 0;
    if (4 * duplicate_count <= table.size()) return column;
    if (duplicate_count < min_duplicate_count) best_column = column;
    min_duplicate_count = std::min(min_duplicate_count, duplicate_count);
  }
  return best_column;
}

}  // namespace

std::optional<std::size_t> find_name_column(const Table& table,
                                            const std::optional<std::string>& option_value) {
  const std::optional<std::size_t> column = find_column(table, option_value.value_or("state"));
  if (!column && option_value) table.throw_missing_column("--name", *option_value);
  if (!column) return choose_text_column(table);
  if (const auto record = find_first_empty_cell(*table.cells[*column])) {
    table.throw_cell_error(*record, *column, "the cell is empty, but the state needs a name");
  }
  return column;
}

TextList extract_state_names(Table& table, std::size_t column) {
  TextList names = std::move(*table.cells[column]);
  const std::vector<std::size_t> repeated = find_duplicate_names(names);
  if (repeated.empty()) return names;
  table.notes.push_back(fmt::format(
      "{}: row {} repeats the name \"{}\"; repeated names ({} in all) get their row added",
      table.source, table.rows[repeated.front()], truncate_text(names[repeated.front()]),
      repeated.size()));
  TextList distinct;
  auto next = repeated.begin();
  for (std::size_t record = 0; record < names.size(); ++record) {
    if (next != repeated.end() && *next == record) {
      distinct.push_back(fmt::format("{} (row {})", names[record], table.rows[*next++]));
    } else {
      distinct.push_back(names[record]);
    }
  }
  return distinct;
}

}  // namespace trilemma
