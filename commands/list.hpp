#pragma once

#include <string>
#include <vector>

#include "core/language/claim.hpp"

namespace trilemma::commands {

struct ListOptions {
  /// Claim files or libraries. The default is all libraries.
  std::vector<std::string> claim_sources;
};

struct ListedLibrary {
  std::string name;
  std::vector<Claim> claims;
};

struct ListResult {
  std::vector<ListedLibrary> libraries;
};

/// Throws InputError.
[[nodiscard]] ListResult run_list(const ListOptions& options);

}  // namespace trilemma::commands
