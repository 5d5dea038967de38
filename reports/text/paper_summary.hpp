#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "properties/results/paper_summary.hpp"

namespace trilemma::reports {

/// The heading of a group of results.
[[nodiscard]] std::string_view get_status_heading(ResultStatus status);
/// The details of a result other than its status, one line each.
[[nodiscard]] std::vector<std::string> list_remarks(const ResultSummary& result);

/// Empty if the summary has no results.
[[nodiscard]] std::string format_paper_summary(const PaperSummary& summary);

[[nodiscard]] std::vector<std::string> list_claim_names(
    const std::vector<const CheckedClaim*>& steps);

}  // namespace trilemma::reports
