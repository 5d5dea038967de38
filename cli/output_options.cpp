#include "cli/output_options.hpp"

#include <fmt/format.h>

#include <exception>

#include "core/language/input_error.hpp"
#include "reports/output_files.hpp"

namespace trilemma::cli {

commands::OverwritePolicy get_overwrite_policy(const Arguments& arguments) {
  return commands::make_overwrite_policy(
      arguments.has_option("--force"),
      {.claim_files = arguments.get_values(claims_argument),
       .tables = arguments.get_values(arguments.has_option("GAME") ? "GAME" : "--game"),
       .shards = arguments.get_values("SHARDS")});
}

void prepare_outputs(const Command& command, const Arguments& arguments) {
  std::exception_ptr first_error;
  for (const Option& option : command.options) {
    if (option.prepare_output == nullptr || !arguments.has_option(option.name)) continue;
    try {
      option.prepare_output(arguments);
    } catch (const InputError&) {
      if (!first_error) first_error = std::current_exception();
    }
  }
  if (first_error) std::rethrow_exception(first_error);
  std::vector<commands::NamedOutput> outputs;
  for (const char* option : {"--junit", "--report", "--referee"}) {
    const auto path = arguments.get_text(option);
    if (!path) continue;
    for (const commands::NamedOutput& output : outputs)
      commands::require_distinct_outputs(output, {option, *path});
    outputs.push_back({option, *path});
  }
}

void save_report(const Arguments& arguments, const std::string& content) {
  const std::string path = arguments.get_text("--report").value();
  reports::write_report_file(path, content);
  fmt::print(stderr, "report {}\n", path);
}

}  // namespace trilemma::cli
