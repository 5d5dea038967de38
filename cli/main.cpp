#include <malloc.h>

#include <CLI/CLI.hpp>
#include <cfenv>
#include <cstdio>
#include <filesystem>
#include <iostream>

#include "certificates/check/checker.hpp"
#include "cli/command_list.hpp"
#include "cli/output_options.hpp"
#include "cli/resource_failure.hpp"
#include "cli/signals.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/language/input_error.hpp"

namespace trilemma::cli {
namespace {

void declare_option(CLI::App& parser, const Option& option) {
  if (option.value_name.empty()) {
    parser.add_flag(option.name)->description(option.help);
    return;
  }
  CLI::Option* declared = parser.add_option(option.name)->description(option.help);
  declared->type_name(option.value_name)->required(option.is_required);
  if (!option.is_repeatable) return;
  declared->take_all();
  if (!option.name.starts_with('-')) declared->expected(1, -1)->allow_extra_args();
}

std::map<std::string, std::vector<std::string>> get_option_values(const Command& command,
                                                                  const CLI::App& parser) {
  std::map<std::string, std::vector<std::string>> values;
  for (const Option& option : command.options) {
    const CLI::Option* parsed = parser.get_option(option.name);
    if (parsed->count() > 0) values[option.name] = parsed->results();
  }
  return values;
}

/// After a syntax error the list of inputs may be incomplete, so --force does not apply.
void discard_previous_outputs(const CLI::App& parser) {
  const Command& command = get_commands().at(parser.get_name());
  auto values = get_option_values(command, parser);
  values.erase("--force");
  prepare_outputs(command, Arguments(std::move(values)));
}

ExitStatus run_command(const Command& command, const CLI::App& parser) {
  const Arguments arguments(get_option_values(command, parser));
  prepare_outputs(command, arguments);
  // Also rejects an invalid value for the commands that start no threads.
  static_cast<void>(arguments.get_integer(commands::jobs_option));
  const ExitStatus status = command.run(arguments);
  if (!std::cout.flush() || std::fflush(stdout) != 0) throw InputError("cannot write the output");
  return status;
}

ExitStatus parse_and_run(int argc, char** argv) {
  CLI::App program("Checks the mathematics of self-consuming generative models.", "trilemma");
  program.set_version_flag("--version", "trilemma " TRILEMMA_VERSION);
  program.require_subcommand(0, 1);
  // Declaring the options of every command would take a noticeable part of a short run.
  const bool starts_with_command = argc > 1 && get_commands().contains(argv[1]);
  for (const auto& [name, command] : get_commands()) {
    if (starts_with_command && name != argv[1]) continue;
    CLI::App* parser = program.add_subcommand(name, command.help);
    for (const Option& option : command.options) declare_option(*parser, option);
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (program.exit(error) == 0) return ExitStatus::success;
    for (const CLI::App* parser : program.get_subcommands()) discard_previous_outputs(*parser);
    return ExitStatus::bad_input;
  }
  if (program.get_subcommands().empty()) {
    std::cerr << program.help();
    return ExitStatus::bad_input;
  }
  const CLI::App& subcommand = *program.get_subcommands().front();
  return run_command(get_commands().at(subcommand.get_name()), subcommand);
}

ExitStatus report_error(const char* prefix, const std::exception& error, ExitStatus status) {
  std::cerr << prefix << error.what() << '\n';
  return status;
}

}  // namespace
}  // namespace trilemma::cli

int main(int argc, char** argv) {
  using namespace trilemma;
  using namespace trilemma::cli;
  install_signal_handlers();
  // Each work unit frees what the next allocates. Returning that memory to the system in between
  // would cost as much in page faults as the search does.
  mallopt(M_TRIM_THRESHOLD, 32 << 20);
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  install_resource_failure_handlers();
  // A preloaded library may have changed the floating-point state, which callbacks would run in.
  std::fesetenv(FE_DFL_ENV);
  const NumericEnvironment environment;
  ExitStatus status{};
  try {
    status = parse_and_run(argc, argv);
  } catch (const InputError& error) {
    status = report_error("error: ", error, ExitStatus::bad_input);
  } catch (const Rejected& error) {
    status = report_error("the certificate is rejected: ", error, ExitStatus::contradicted);
  } catch (const OutOfBudget& error) {
    status = report_error("undecided: ", error, ExitStatus::undecided);
  } catch (const std::filesystem::filesystem_error& error) {
    status = report_error("error: ", error, ExitStatus::bad_input);
  } catch (const std::exception& error) {
    exit_if_resource_failure(error);
    // fmt::print throws when a write fails.
    status = std::ferror(stdout) != 0 || std::ferror(stderr) != 0
                 ? report_error("error: cannot write the output: ", error, ExitStatus::bad_input)
                 : report_error("internal error: ", error, ExitStatus::internal_error);
  }
  return static_cast<int>(status);
}
