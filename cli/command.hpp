#pragma once

#include <functional>
#include <string>
#include <vector>

#include "commands/arguments.hpp"
#include "commands/context.hpp"
#include "commands/option_values.hpp"

namespace trilemma::cli {

using commands::Arguments;
using commands::ExitStatus;

/// One row of a command's table of options.
struct Option {
  /// "--seed", "-K", or a name without dashes for a positional argument.
  std::string name;
  /// The value's placeholder in the help; empty for a flag.
  std::string value_name;
  std::string help;
  bool is_required = false;
  bool is_repeatable = false;
  /// For an option that names an output: discards the previous output, or throws InputError if it
  /// must not be replaced. It runs before any other value is validated.
  void (*prepare_output)(const Arguments&) = nullptr;
};

struct Command {
  std::string name;
  std::string help;
  std::vector<Option> options;
  std::function<ExitStatus(const Arguments&)> run;
};

[[nodiscard]] std::vector<Option> join_options(std::vector<Option> first,
                                               const std::vector<Option>& second);

}  // namespace trilemma::cli
