#pragma once

#include <string>

#include "commands/continuous.hpp"
#include "reports/html/html.hpp"

namespace trilemma::reports {

[[nodiscard]] std::string render_continuous_run_page(const commands::ContinuousRunResult& result,
                                                     const GameLabels& labels);
[[nodiscard]] std::string render_continuous_audit_page(
    const commands::ContinuousAuditResult& result, const GameLabels& labels);

}  // namespace trilemma::reports
