#pragma once

#include <optional>
#include <string>

#include "core/input/table_summary.hpp"

namespace trilemma::reports {

/// One line, without a line end: the number of states, and the column or formula for each role.
[[nodiscard]] std::string format_table_summary(const TableSummary& table);

/// That line and an empty line, which start a text result. Empty without a `table`.
[[nodiscard]] std::string format_table_heading(const std::optional<TableSummary>& table);

}  // namespace trilemma::reports
