#pragma once

#include <string>
#include <vector>

namespace trilemma::reports {

using Rows = std::vector<std::vector<std::string>>;

/// One indented line for each row, with aligned columns.
[[nodiscard]] std::string format_columns(const Rows& rows);

}  // namespace trilemma::reports
