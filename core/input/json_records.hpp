#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/input/json_scanner.hpp"
#include "core/input/table.hpp"

namespace trilemma {

/// Builds a table from JSON values, one record at a time. The keys of the first record are the
/// header, and those of nested objects are joined with dots.
class JsonRecordBuilder {
 public:
  JsonRecordBuilder(Table& table, const ColumnFilter& column_filter)
      : table_(table), column_filter_(column_filter) {}

  /// `row` is the record's number in messages.
  void start_record(std::size_t row) { row_ = row; }
  /// Reads one value as the cell `key`, or an object as the cells key.member. A list of one value
  /// stands for that value.
  void read_cell(std::string_view key, JsonScanner& scanner);
  /// Reads an object, whose keys name the cells.
  void read_cells(JsonScanner& scanner);
  void add_cell(std::string_view key, std::string_view text);
  void finish_record();

 private:
  void read_value(JsonScanner& scanner);
  void read_members(JsonScanner& scanner);
  void store_cell(std::string_view text);
  std::optional<std::size_t> find_key_column();

  Table& table_;
  const ColumnFilter& column_filter_;
  std::size_t row_ = 0;
  /// The key of the value being read.
  std::string key_;
  std::map<std::string, std::optional<std::size_t>> columns_;
  std::vector<std::string> record_;
  std::vector<bool> is_assigned_;
  std::size_t next_column_ = 0;
};

}  // namespace trilemma
