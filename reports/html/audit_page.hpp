#pragma once

#include <string>

#include "commands/audit.hpp"
#include "commands/plot_data.hpp"
#include "reports/html/html.hpp"

namespace trilemma::reports {

/// The page on the first audit of `result`, with a table of the sweep if there is one.
[[nodiscard]] std::string render_audit_page(const commands::AuditResult& result,
                                            const commands::GamePlotData& data,
                                            const GameLabels& labels);

}  // namespace trilemma::reports
