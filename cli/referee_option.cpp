#include "cli/referee_option.hpp"

#include <fmt/format.h>

#include "cli/game_options.hpp"
#include "cli/output_options.hpp"
#include "commands/repairs.hpp"
#include "core/language/input_error.hpp"
#include "reports/output_files.hpp"
#include "reports/review/referee_report.hpp"

namespace trilemma::cli {
namespace {

void prepare_referee_report(const Arguments& arguments) {
  reports::prepare_report_file(*arguments.get_text("--referee"), reports::check_report_extensions,
                               get_overwrite_policy(arguments), "--referee");
  if (arguments.has_option("--shard"))
    throw InputError("--referee needs the verdicts of a whole run, so it excludes --shard");
}

/// The words of the command line for those of `options` that it has.
std::vector<std::string> list_option_words(const Arguments& arguments,
                                           const std::vector<Option>& options) {
  std::vector<std::string> words;
  for (const Option& option : options) {
    if (!arguments.has_option(option.name)) continue;
    words.push_back(option.name);
    if (!option.value_name.empty()) words.push_back(*arguments.get_text(option.name));
  }
  return words;
}

}  // namespace

Option declare_referee_option() {
  return {.name = "--referee",
          .value_name = "FILE",
          .help = "Also write a referee's report, as .tex, .md or .html",
          .prepare_output = prepare_referee_report};
}

void save_referee_report(const Arguments& arguments, const commands::CheckCommandOptions& options,
                         const commands::ClaimResults& results, const commands::Context& context) {
  const std::vector<Option> search_options{{"--seed", "N"},       {"--trials", "N"},
                                           {"--time", "SECONDS"}, {"--prove"},
                                           {"--no-prove"},        {"--out", "DIR"}};
  const reports::RefereeOptions referee_options{
      .search_words = list_option_words(arguments, search_options),
      .game_words = list_option_words(arguments,
                                      join_options({{"--game", "FILE"}}, declare_column_options())),
      .assignments = options.search.assignments,
      .limits = options.search.limits};
  const std::vector<CheckedClaim> repairs =
      commands::check_library_repairs(results, options, context);
  const std::string path = *arguments.get_text("--referee");
  reports::write_report_file(path, reports::render_document(reports::make_referee_report(
                                                                results, repairs, referee_options),
                                                            reports::get_report_format(path)));
  fmt::print(stderr, "referee {}\n", path);
}

}  // namespace trilemma::cli
