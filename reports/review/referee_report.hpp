#pragma once

#include <string>
#include <vector>

#include "commands/claim_results.hpp"
#include "reports/typesetting/document.hpp"

namespace trilemma::reports {

/// The options of the run, which the commands of the appendix repeat.
struct RefereeOptions {
  /// The words of options such as --seed, and of --game with its columns.
  std::vector<std::string> search_words;
  std::vector<std::string> game_words;
  /// The values of --set.
  std::vector<std::string> assignments;
  /// Each calculation and each explanation of a proof gets `limits.seconds`.
  commands::ResourceLimits limits;
};

/// A standalone report on `results`, and on the `repairs` that were checked in addition.
[[nodiscard]] Document make_referee_report(const commands::ClaimResults& results,
                                           const std::vector<CheckedClaim>& repairs,
                                           const RefereeOptions& options = {});

}  // namespace trilemma::reports
