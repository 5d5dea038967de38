#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/input/formula.hpp"
#include "core/input/table.hpp"

namespace trilemma {

/// A formula over a table's columns. A column is referenced by its name, which may contain any
/// characters; the longest match is used. Backticks or double quotation marks may delimit a name.
class ColumnFormula {
 public:
  /// `option` is the command-line option that supplied `text`. Throws InputError.
  ColumnFormula(std::string text, std::string option, const Table& table);

  [[nodiscard]] const std::vector<std::size_t>& get_columns() const { return columns_; }
  /// Throws an InputError that names a row where the formula is undefined.
  [[nodiscard]] Column evaluate_column(const Table& table,
                                       const std::map<std::size_t, Column>& numbers,
                                       Budget& budget) const;
  [[noreturn]] void throw_row_error(const Table& table, std::size_t record,
                                    std::string_view cause) const;

 private:
  [[nodiscard]] Formula parse_formula(const Table& table);

  std::string text_;
  std::string option_;
  std::vector<std::size_t> columns_;
  /// The text is segments_[0], a column reference, segments_[1], ...; `reference_indices_` holds
  /// the index of each reference in `columns_`.
  std::vector<std::string> segments_;
  std::vector<std::size_t> reference_indices_;
  Formula formula_;
};

[[nodiscard]] bool references_column(std::string_view formula, std::string_view name);

}  // namespace trilemma
