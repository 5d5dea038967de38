#pragma once

#include <optional>
#include <string>

namespace trilemma::commands {

struct InitOptions {
  /// The default is paper.claims.
  std::optional<std::string> path;
};

struct InitResult {
  std::string path;
};

/// Writes a starter claim file. Throws InputError if the path exists.
InitResult run_init(const InitOptions& options);

}  // namespace trilemma::commands
