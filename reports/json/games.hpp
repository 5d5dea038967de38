#pragma once

#include <iosfwd>
#include <string>

#include "commands/audit.hpp"
#include "commands/continuous.hpp"
#include "commands/run.hpp"
#include "commands/simulate.hpp"
#include "commands/weights.hpp"

namespace trilemma::reports {

// The --json output of the commands on games.

/// These stream the list of states, which may have millions of entries. They stop if `out` fails.
void write_json(std::ostream& out, const commands::WeightsResult& result);
void write_json(std::ostream& out, const commands::RunCommandResult& result);
/// The same without the field "states".
[[nodiscard]] std::string format_summary_json(const commands::RunCommandResult& result);

[[nodiscard]] std::string format_json(const commands::AuditResult& result);
[[nodiscard]] std::string format_json(const commands::SimulateResult& result);
[[nodiscard]] std::string format_json(const commands::ContinuousWeightsResult& result);
[[nodiscard]] std::string format_json(const commands::ContinuousRunResult& result);
[[nodiscard]] std::string format_json(const commands::ContinuousAuditResult& result);

}  // namespace trilemma::reports
