#pragma once

#include <string>
#include <vector>

#include "commands/check.hpp"

/// A title such as "C4, in place of Theorem 3: the sum wins" marks its claim as a repair.
namespace trilemma::commands {

/// The parts of a title such as "Lemma 1: the weight is small", before and after the colon.
struct ClaimHeading {
  /// The whole title if it has no colon, and the claim's name if it has no title.
  std::string label;
  std::string description;
};
[[nodiscard]] ClaimHeading parse_claim_heading(const Claim& claim);

[[nodiscard]] bool is_marked_as_result(const Claim& claim);

/// Whether the title of `repair` names the label of `original`, or a result of which `original` is
/// a part, and the file of `repair` is or imports that of `original`.
[[nodiscard]] bool is_repair_of(const Claim& repair, const Claim& original);

/// Checks the repairs that the libraries have for the false claims of `results`, except those in
/// `results`. They are not pinned by the options --game and --set.
[[nodiscard]] std::vector<CheckedClaim> check_library_repairs(const ClaimResults& results,
                                                              CheckCommandOptions options,
                                                              const Context& context = {});

}  // namespace trilemma::commands
