#pragma once

#include <string>

#include "commands/claim_results.hpp"

namespace trilemma::reports {

[[nodiscard]] std::string render_junit(const commands::ClaimResults& results);

}  // namespace trilemma::reports
