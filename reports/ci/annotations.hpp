#pragma once

#include <filesystem>
#include <string>

#include "commands/claim_results.hpp"

namespace trilemma::reports {

/// A GitHub Actions workflow command for each claim that did not meet its `expect`. Paths are
/// relative to `workspace`, the root of the checkout.
[[nodiscard]] std::string format_annotations(const commands::ClaimResults& results,
                                             const std::filesystem::path& workspace);

}  // namespace trilemma::reports
