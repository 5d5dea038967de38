#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/input/table.hpp"

namespace trilemma {

/// One option --where.
struct RowCondition {
  std::string column;
  std::string value;

  /// Parses COLUMN=VALUE. Throws InputError.
  static RowCondition parse(const std::string& text);
};

/// A table with the same columns, only these records and no notes.
[[nodiscard]] Table extract_records(const Table& table, std::span<const std::size_t> records);

/// Keeps the records that, in each column of `conditions`, have one of that column's values. The
/// columns must be stored. Throws InputError if a column is missing, or a value matches no record.
void apply_row_conditions(Table& table, const std::vector<RowCondition>& conditions);

struct RecordGroup {
  std::string value;
  std::vector<std::size_t> records;
};

/// The records by their cell in a stored column, in the order of first appearance.
[[nodiscard]] std::vector<RecordGroup> group_records(const Table& table, std::size_t column);

}  // namespace trilemma
