#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.hpp"

namespace trilemma::cli {

/// The variant of a command that takes --space instead of a table.
struct SpaceVariant {
  /// The options of the table variant that this one requires, and those that it accepts.
  std::vector<std::string> required_names;
  std::vector<std::string> optional_names;
  /// Options that are valid only with --space.
  std::vector<Option> options;
  std::function<ExitStatus(const Arguments&)> run;
};

/// Adds --space to `command`. Each variant rejects the options that only the other accepts.
[[nodiscard]] Command add_space_variant(Command command, const SpaceVariant& variant);

[[nodiscard]] SpaceVariant declare_continuous_weights();
[[nodiscard]] SpaceVariant declare_continuous_run();
[[nodiscard]] SpaceVariant declare_continuous_audit();

}  // namespace trilemma::cli
