#pragma once

#include "cli/command.hpp"
#include "commands/check.hpp"

namespace trilemma::cli {

[[nodiscard]] Option declare_referee_option();

/// Writes the file that --referee names, and prints its path to the standard error.
void save_referee_report(const Arguments& arguments, const commands::CheckCommandOptions& options,
                         const commands::ClaimResults& results, const commands::Context& context);

}  // namespace trilemma::cli
