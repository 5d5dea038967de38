#pragma once

#include <optional>
#include <string>

#include "core/input/table.hpp"

namespace trilemma {

/// The column that names the states: `option_value`, else `state`, else the first column of text
/// that is not mostly repeats.
[[nodiscard]] std::optional<std::size_t> find_name_column(
    const Table& table, const std::optional<std::string>& option_value);

/// The column's cells, with the row number appended to each duplicate name.
[[nodiscard]] TextList extract_state_names(Table& table, std::size_t column);

}  // namespace trilemma
