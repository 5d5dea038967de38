#include "reports/text/paper_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <map>

#include "core/diagnostics/display_text.hpp"

namespace trilemma::reports {
namespace {

std::string_view format_large_pool_verdict(Verdict verdict) {
  if (verdict == Verdict::refuted) return "false for all large pools";
  return verdict == Verdict::passed ? "not refuted at large pools" : "undecided at large pools";
}

std::string format_result(const ResultSummary& result) {
  const Claim& claim = result.checked->claim;
  std::string text = claim.title.empty() ? fmt::format("  {}\n", claim.name)
                                         : fmt::format("  {:<13} {}\n", claim.name,
                                                       replace_control_characters(claim.title));
  for (const std::string& remark : list_remarks(result))
    text += fmt::format("  {:<13}   {}\n", "", replace_control_characters(remark));
  return text;
}

}  // namespace

std::vector<std::string> list_claim_names(const std::vector<const CheckedClaim*>& steps) {
  std::vector<std::string> names;
  names.reserve(steps.size());
  for (const CheckedClaim* step : steps) names.push_back(step->claim.name);
  return names;
}

std::string_view get_status_heading(ResultStatus status) {
  constexpr std::array headings{"True (proved)",
                                "True (proved) once a hypothesis is added",
                                "True (proved), but the published proof is broken",
                                "Passed testing, not proved",
                                "Passed testing once a hypothesis is added, not proved",
                                "Passed testing, but the published proof is broken",
                                "False",
                                "Not settled"};
  return headings.at(static_cast<std::size_t>(status));
}

std::vector<std::string> list_remarks(const ResultSummary& result) {
  std::vector<std::string> remarks;
  if (!result.added_hypothesis.empty()) remarks.push_back("add that " + result.added_hypothesis);
  if (result.large_pools) remarks.emplace_back(format_large_pool_verdict(*result.large_pools));
  for (const auto& [label, steps] : {std::pair{"first false step", &result.first_false_steps},
                                     {"unsettled step", &result.open_steps}}) {
    if (steps->empty()) continue;
    remarks.push_back(fmt::format("{}{}: {}", label, steps->size() == 1 ? "" : "s",
                                  fmt::join(list_claim_names(*steps), ", ")));
  }
  for (const auto& [checked, description] : result.readings) {
    remarks.push_back(fmt::format("{} if {} ({})", name_of(checked->result.verdict()), description,
                                  checked->claim.name));
  }
  return remarks;
}

std::string format_paper_summary(const PaperSummary& summary) {
  if (summary.results.empty()) return "";
  std::string text;
  std::map<ResultStatus, std::string> groups;
  for (const ResultSummary& result : summary.results)
    groups[result.result_status] += format_result(result);
  for (const auto& [status, group] : groups)
    text += fmt::format("{}\n{}\n", get_status_heading(status), group);
  if (summary.omitted.empty()) return text;
  text += "Not stated\n";
  for (const OmittedStep& omitted : summary.omitted)
    text += fmt::format("  {}: {}\n", replace_control_characters(omitted.step),
                        replace_control_characters(omitted.reason));
  return text + "\n";
}

}  // namespace trilemma::reports
