#pragma once

#include <map>
#include <optional>
#include <set>

#include "core/input/cell_number.hpp"
#include "core/input/table.hpp"

namespace trilemma {

/// By column.
using DecimalMarks = std::map<std::size_t, DecimalMark>;

/// If `mark` is absent, the decimal mark of a cell such as 1,234 is inferred from the other cells
/// of `columns`. Throws InputError if it is ambiguous.
[[nodiscard]] DecimalMarks infer_decimal_marks(const Table& table,
                                               const std::set<std::size_t>& columns,
                                               std::optional<DecimalMark> mark);

/// Parses the columns of `marks` exactly. Throws an InputError that names the first invalid cell.
[[nodiscard]] std::map<std::size_t, Column> read_numbers(const Table& table,
                                                         const DecimalMarks& marks, Budget& budget);

}  // namespace trilemma
