#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "commands/claim_selection.hpp"
#include "commands/context.hpp"
#include "properties/check/tighten.hpp"

namespace trilemma::commands {

struct TightenOptions {
  /// Must select exactly one claim.
  SearchOptions search;
  /// A variable that the claim declares with `real`.
  std::string constant;
  /// Raises the limits of the search and of the proof on the side that holds.
  bool prove = false;
};

struct TightenResult {
  std::string constant;
  ConstantBracket bracket;
  std::optional<TableSummary> table;
  std::uint64_t seed = 1;
  double seconds = 0;
  /// The error message if the certificates could not be written. The result is still valid.
  std::optional<std::string> save_error;
  ExitStatus status = ExitStatus::success;
};

/// Brackets the sharpest value of a constant, and saves the certificates. Throws InputError.
[[nodiscard]] TightenResult run_tighten(const TightenOptions& options, const Context& context = {});

}  // namespace trilemma::commands
