#pragma once

#include <string>
#include <vector>

#include "commands/continuous.hpp"
#include "reports/text/columns.hpp"

namespace trilemma::reports {

/// The sentences and the table of a result, which the text and the page share.
struct ContinuousSummary {
  std::vector<std::string> lines;
  Rows rows;
};

[[nodiscard]] ContinuousSummary summarise_continuous_run(
    const commands::ContinuousRunResult& result);
[[nodiscard]] ContinuousSummary summarise_continuous_audit(
    const commands::ContinuousAuditResult& result);

[[nodiscard]] std::string format_continuous_run(const commands::ContinuousRunResult& result);
[[nodiscard]] std::string format_continuous_audit(const commands::ContinuousAuditResult& result);
[[nodiscard]] std::string format_continuous_weights(
    const commands::ContinuousWeightsResult& result);

/// Whether `ball` meets Eq. 12 and Eq. 13.
[[nodiscard]] std::string format_buffer_outcome(const commands::AuditedBall& ball);
/// One line if the requested width was not reached, and otherwise empty.
[[nodiscard]] std::string format_width_warning(commands::EnclosureWidth width);

}  // namespace trilemma::reports
