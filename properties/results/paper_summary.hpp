#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "properties/results/result.hpp"

namespace trilemma {

/// The status of a published result. Only a proved statement is reported as true.
enum class ResultStatus : std::uint8_t {
  proved,
  proved_if_amended,
  proved_with_broken_proof,
  passed,
  passed_if_amended,
  passed_with_broken_proof,
  fails,
  open,
};
[[nodiscard]] std::string_view name_of(ResultStatus result_status);

/// The same result under another reading.
struct AlternativeReading {
  const CheckedClaim* checked = nullptr;
  std::string description;
};

/// One claim that is marked `note result`.
struct ResultSummary {
  const CheckedClaim* checked = nullptr;
  ResultStatus result_status = ResultStatus::open;
  /// For a result that is proved or passed only as amended.
  std::string added_hypothesis;
  /// For a refuted result with free pools: `refuted` if a conclusion fails for all large pools,
  /// `passed` if the search found no failure there, and otherwise `undecided`.
  std::optional<Verdict> large_pools;
  /// The false claims that it depends on and whose own `needs` are not false, in run order.
  std::vector<const CheckedClaim*> first_false_steps;
  /// The claims that it depends on and that are undecided or vacuous.
  std::vector<const CheckedClaim*> open_steps;
  std::vector<AlternativeReading> readings;
};

/// A step that the language cannot state.
struct OmittedStep {
  const CheckedClaim* parent_claim = nullptr;
  std::string step;
  std::string reason;
};

struct PaperSummary {
  std::vector<ResultSummary> results;
  std::vector<OmittedStep> omitted;
};

/// Propagates the verdicts along `needs` and the notes. A result is omitted unless all of its
/// dependencies were checked too. The summary points into `checked`.
[[nodiscard]] PaperSummary summarise_paper(const std::vector<CheckedClaim>& checked);

}  // namespace trilemma
