#pragma once

#include <string>

#include "cli/command.hpp"
#include "commands/output_file.hpp"

namespace trilemma::cli {

/// The positional argument that names claim files or libraries.
inline constexpr const char* claims_argument = "CLAIMS";

/// Reads --force and the names of the command's input files.
[[nodiscard]] commands::OverwritePolicy get_overwrite_policy(const Arguments& arguments);

/// Calls `prepare_output` of each option in `arguments`. An InputError from one does not stop the
/// others, whose old results must go too; the first is thrown at the end.
void prepare_outputs(const Command& command, const Arguments& arguments);

/// Writes the file that --report names. Prints its path to the standard error, so that the standard
/// output remains valid JSON.
void save_report(const Arguments& arguments, const std::string& content);

}  // namespace trilemma::cli
