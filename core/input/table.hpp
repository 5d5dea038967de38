#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/input/text_list.hpp"

namespace trilemma {

/// The cells of a file as text, with surrounding whitespace removed.
struct Table {
  /// The file's name, for messages.
  std::string source;
  std::vector<std::string> header;
  /// By column. Only the requested columns, the first column and `text_columns` are kept.
  std::vector<std::optional<TextList>> cells;
  /// The first few columns of text that were not requested, which may name the states.
  std::vector<std::size_t> text_columns;
  /// Every cell of the first record, as a sample of the columns that are not kept.
  std::vector<std::string> first_record;
  /// For each record, its row as a spreadsheet or an editor counts them.
  std::vector<std::uint32_t> rows;
  /// The records with fewer cells than the header, and their cell counts. The missing cells are
  /// stored as empty.
  std::map<std::size_t, std::size_t> short_records;
  /// Spreadsheets separate by semicolons where the decimal mark is a comma.
  bool uses_semicolons = false;
  /// Diagnostics for the user about how the file was parsed.
  std::vector<std::string> notes;

  [[nodiscard]] std::size_t size() const { return rows.size(); }
  /// Throws InputError at the first short record.
  void require_complete_records() const;
  /// Throws an InputError that names the file, the row and the column.
  [[noreturn]] void throw_cell_error(std::size_t record, std::size_t column,
                                     std::string_view cause) const;
  [[noreturn]] void throw_row_error(std::size_t row, std::string_view cause) const;
  /// Throws an InputError that reports the missing column `name` and lists the available ones.
  /// `detail` ends the first sentence.
  [[noreturn]] void throw_missing_column(std::string_view option, std::string_view name,
                                         std::string_view detail = "") const;
};

/// Whether the caller may use a column of this name.
using ColumnFilter = std::function<bool(std::string_view)>;

/// Reads JSON, JSON Lines, or CSV with commas, semicolons, tabs or spaces, whose header is the row
/// with the most names that pass `column_filter`. There is at least one record. Throws InputError.
[[nodiscard]] Table read_table(std::string_view text, std::string source,
                               const ColumnFilter& column_filter, Budget& budget);

/// A column's name without letter case, spaces and underscores.
[[nodiscard]] std::string normalise_column_name(std::string_view name);
/// The column of exactly this name, else the one with the same normalised name. Throws InputError
/// if two match.
[[nodiscard]] std::optional<std::size_t> find_column(const Table& table, std::string_view name);

/// For the readers of each format: initialises the stored columns, once the header is known.
void select_columns(Table& table, std::span<const std::string> first_record,
                    const ColumnFilter& column_filter);
void read_delimited(std::string_view text, const ColumnFilter& column_filter, Table& table,
                    Budget& budget);
void read_json(std::string_view text, const ColumnFilter& column_filter, Table& table,
               Budget& budget);

}  // namespace trilemma
