#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/arguments.hpp"
#include "commands/context.hpp"
#include "commands/game_input.hpp"
#include "properties/audit/audit.hpp"

namespace trilemma::commands {

struct AuditOptions {
  GameSource game;
  /// Each is required unless `sweep` varies it.
  std::optional<PoolSize> K;
  std::optional<PoolSize> M;
  std::optional<std::string> delta;
  /// NAME[=LIST], as for --sweep.
  std::optional<std::string> sweep;
  std::optional<long> bits;
  ResourceLimits limits;
};

[[nodiscard]] AuditOptions parse_audit_options(const Arguments& arguments, GameSource game);

struct AuditResult {
  GameFromTable input;
  Bits bits;
  /// "K", "M" or "delta"; empty without a sweep.
  std::string swept_parameter;
  /// One for each value of the sweep, or one without a sweep.
  std::vector<Audit> audits;
  double seconds = 0;
  ExitStatus status = ExitStatus::success;
};

/// Compares the paper's constants with the true ones for a game. Throws InputError and OutOfBudget.
[[nodiscard]] AuditResult run_audit(const AuditOptions& options, const Context& context = {});

}  // namespace trilemma::commands
