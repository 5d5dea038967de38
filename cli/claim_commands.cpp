#include <fmt/format.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

#include "cli/command_list.hpp"
#include "cli/game_options.hpp"
#include "cli/output_options.hpp"
#include "cli/referee_option.hpp"
#include "cli/terminal.hpp"
#include "commands/check.hpp"
#include "commands/init.hpp"
#include "commands/launcher.hpp"
#include "commands/list.hpp"
#include "commands/merge.hpp"
#include "commands/plot_data.hpp"
#include "commands/shard_directory.hpp"
#include "commands/tighten.hpp"
#include "core/language/input_error.hpp"
#include "reports/ci/annotations.hpp"
#include "reports/html/check_page.hpp"
#include "reports/json/claims.hpp"
#include "reports/json/values.hpp"
#include "reports/output_files.hpp"
#include "reports/text/check.hpp"
#include "reports/text/list.hpp"
#include "reports/text/table_summary.hpp"

namespace trilemma::cli {
namespace {

Option declare_out_option() {
  return {"--out", "DIR", "Directory for certificates (default trilemma-out)"};
}

std::string get_output_directory(const Arguments& arguments) {
  return arguments.get_text("--out").value_or(commands::default_output_directory);
}

std::vector<Option> declare_search_options(const std::vector<Option>& command_options) {
  const std::vector<Option> search_options{
      {"--seed", "N", "Seed of the search (default 1)"},
      {"--trials", "N", "Trials for each claim (default: a fixed amount of work); 0 only proves"},
      {"--no-prove", "", "Search for counterexamples only"},
      declare_out_option(),
      {"--game", "FILE", "Pin r_O, r_P and p0 to a table's columns"},
      {"--set", "NAME=VALUE", "Pin a variable", false, true}};
  return join_options(join_options(command_options, search_options), declare_column_options());
}

commands::SearchOptions parse_search_options(const Arguments& arguments) {
  commands::SearchOptions options = commands::parse_search_arguments(arguments);
  options.claim_sources = arguments.get_values(claims_argument);
  options.output_directory = get_output_directory(arguments);
  if (arguments.has_option("--game")) options.game = parse_table_file(arguments, "--game");
  return options;
}

std::optional<Shard> parse_shard_option(const Arguments& arguments) {
  const auto text = arguments.get_text("--shard");
  if (!text) return std::nullopt;
  return *text == "auto" ? commands::get_launcher_shard() : commands::parse_shard(*text);
}

void prepare_shard(const Arguments& arguments) {
  const std::string directory = get_output_directory(arguments);
  Shard shard;
  try {
    shard = *parse_shard_option(arguments);
  } catch (const InputError&) {
    commands::invalidate_campaign(directory);
    throw;
  }
  if (!directory.empty()) commands::start_shard(directory, shard, get_overwrite_policy(arguments));
}

void prepare_check_report(const Arguments& arguments) {
  reports::prepare_report_file(*arguments.get_text("--report"), reports::check_report_extensions,
                               get_overwrite_policy(arguments));
}

Option declare_junit_option() {
  return {.name = "--junit",
          .value_name = "FILE",
          .help = "Also write the results as JUnit XML",
          .prepare_output = [](const Arguments& arguments) {
            reports::prepare_junit_file(*arguments.get_text("--junit"),
                                        get_overwrite_policy(arguments));
          }};
}

/// For messages that accompany the result, and that must not be mixed with JSON.
std::ostream& get_log_stream(const Arguments& arguments) {
  return arguments.requests_json() ? std::cerr : std::cout;
}

/// Prints annotations if run by GitHub Actions, and writes the file of --junit.
void write_ci_output(const Arguments& arguments, const commands::ClaimResults& results) {
  const char* actions = std::getenv("GITHUB_ACTIONS");
  if (actions != nullptr && std::string_view(actions) == "true") {
    const char* workspace = std::getenv("GITHUB_WORKSPACE");
    get_log_stream(arguments) << reports::format_annotations(
        results, workspace != nullptr ? workspace : ".");
  }
  if (const auto path = arguments.get_text("--junit")) reports::write_junit_file(*path, results);
}

std::string render_check_report(const Arguments& arguments, const commands::ClaimResults& results,
                                const commands::Context& context) {
  const auto format = reports::get_report_format(*arguments.get_text("--report"));
  if (format != reports::ReportFormat::html) return reports::render_referee_notes(results, format);
  return reports::render_check_page(
      results, commands::compute_check_plot_data(results, arguments.get_limits(), context),
      {arguments.get_text("--game"), arguments.get_values("--set")});
}

ExitStatus execute_check(const Arguments& arguments) {
  const bool is_json = arguments.requests_json();
  Terminal terminal;
  const commands::Context context = terminal.make_context();
  commands::CheckCallbacks callbacks;
  if (!is_json) {
    callbacks.on_table = [&](const TableSummary& table) {
      terminal.print_text(reports::format_table_heading(table));
    };
    callbacks.on_result = [&](const CheckedClaim& checked) {
      terminal.print_text(reports::format_checked_claim(checked, detect_colour()));
    };
  }
  const commands::CheckCommandOptions options{parse_search_options(arguments),
                                              arguments.has_option("--prove"),
                                              parse_shard_option(arguments)};
  const auto result = commands::run_check(options, context, callbacks);
  terminal.print_text(is_json ? "" : reports::format_check_summary(result.claims.checked));
  const std::string json = is_json || result.shard ? reports::format_json(result) : "";
  if (result.shard) commands::save_shard(*result.shard, json);
  if (is_json) {
    std::cout << json;
  } else if (result.shard) {
    terminal.print_text(
        fmt::format("This is shard {}; 'trilemma merge' gives the verdicts of the campaign.\n",
                    result.shard->shard.format_name()));
  }
  write_ci_output(arguments, result.claims);
  if (arguments.has_option("--report"))
    save_report(arguments, render_check_report(arguments, result.claims, context));
  if (arguments.has_option("--referee"))
    save_referee_report(arguments, options, result.claims, context);
  if (result.claims.is_interrupted)
    fmt::print(stderr, "interrupted: this is what was known so far\n");
  require_saved(result.claims.checked);
  return result.status;
}

ExitStatus execute_merge(const Arguments& arguments) {
  Terminal terminal;
  const auto result = commands::run_merge({.shard_paths = arguments.get_values("SHARDS"),
                                           .output_directory = get_output_directory(arguments),
                                           .allow_stale = arguments.has_option("--allow-stale"),
                                           .force = arguments.has_option("--force"),
                                           .limits = arguments.get_limits()},
                                          terminal.make_context());
  std::cout << (arguments.requests_json()
                    ? reports::format_json(result)
                    : reports::format_claim_results(result.claims, detect_colour()));
  get_log_stream(arguments) << reports::format_shard_warnings(result);
  write_ci_output(arguments, result.claims);
  require_saved(result.claims.checked);
  return result.status;
}

ExitStatus execute_tighten(const Arguments& arguments) {
  Terminal terminal;
  const auto result =
      commands::run_tighten({parse_search_options(arguments), *arguments.get_text("--constant"),
                             arguments.has_option("--prove")},
                            terminal.make_context());
  terminal.print_text(arguments.requests_json() ? reports::format_json(result)
                                                : reports::format_tighten(result, detect_colour()));
  if (result.save_error) throw InputError(*result.save_error);
  return result.status;
}

ExitStatus execute_list(const Arguments& arguments) {
  const auto result = commands::run_list({arguments.get_values(claims_argument)});
  std::cout << (arguments.requests_json()
                    ? reports::format_json(result)
                    : reports::format_list(result, arguments.has_option("--source")));
  return ExitStatus::success;
}

ExitStatus execute_init(const Arguments& arguments) {
  const std::string path = commands::run_init({arguments.get_text("FILE")}).path;
  std::cout << (arguments.requests_json()
                    ? reports::format_field_json("file", path)
                    : fmt::format("Wrote {0}. Next: trilemma check {0}\n", path));
  return ExitStatus::success;
}

}  // namespace

Command declare_check_command() {
  return {
      "check", "Refute or prove claims",
      declare_search_options(
          {{claims_argument, "FILE|LIBRARY", "Claim files or libraries (default alignment-game)",
            false, true},
           {"--prove", "", "Raise the budget of the search for proofs"},
           {"--claim", "GLOB", "Check only the claims with such a name", false, true},
           declare_junit_option(),
           {.name = "--shard",
            .value_name = "I/N",
            .help = "Do one share of the trials and proof cases; auto asks mpirun or Slurm which",
            .prepare_output = prepare_shard},
           {.name = "--report",
            .value_name = "FILE",
            .help = "Also write a page (.html), or the refutations and proofs as .md or .tex",
            .prepare_output = prepare_check_report},
           declare_referee_option()}),
      execute_check};
}

Command declare_merge_command() {
  return {"merge",
          "Join the results of check --shard",
          {{"SHARDS", "PATH", "Results of shards, or directories of .shard files", true, true},
           declare_out_option(),
           {"--allow-stale", "",
            "Merge even if the claims have changed or a later campaign has started"},
           declare_junit_option()},
          execute_merge};
}

Command declare_tighten_command() {
  return {"tighten", "Bracket the sharpest value of a constant",
          declare_search_options(
              {{claims_argument, "FILE|LIBRARY", "A claim file or library", true},
               {"--claim", "NAME", "The claim, if there are several"},
               {"--constant", "NAME", "A variable that it declares with 'real'", true},
               {"--prove", "", "Raise the budgets on the side that holds"}}),
          execute_tighten};
}

Command declare_list_command() {
  return {"list",
          "Show libraries and their claims",
          {{claims_argument, "FILE|LIBRARY", "Claim files or libraries (default: all libraries)",
            false, true},
           {"--source", "", "Print each claim's text, with the models that it uses"}},
          execute_list};
}

Command declare_init_command() {
  return {"init",
          "Write a starter claim file",
          {{"FILE", "FILE", "The new file (default paper.claims)"}},
          execute_init};
}

}  // namespace trilemma::cli
