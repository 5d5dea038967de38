#pragma once

#include <string>

#include "commands/list.hpp"

namespace trilemma::reports {

/// For each claim, its source if `includes_source`, and otherwise one line.
[[nodiscard]] std::string format_list(const commands::ListResult& result, bool includes_source);

}  // namespace trilemma::reports
