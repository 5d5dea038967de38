#pragma once

#include <optional>
#include <string>

#include "properties/calculation/claim_syntax.hpp"
#include "properties/calculation/witness_evaluator.hpp"

/// The steps of a calculation that are about curation and loops.
namespace trilemma {

/// The arguments of `H` or `curate`, as text.
struct CurationTexts {
  std::string distribution;
  std::string reward;
  std::string pool;
};

/// The weight at `state` as a sum of numbers, with one term for each multiset of competitors.
/// Nullopt if the sum has too many terms, or numbers that are too long, for a calculation by hand.
[[nodiscard]] std::optional<std::string> expand_weight(WitnessEvaluator& evaluator,
                                                       const CurationTexts& arguments,
                                                       std::size_t state);

/// Shows that each state without mass in the limit of `loop` loses a constant factor in each round
/// against one with mass. Empty unless the step of `loop` is a chain of curations for which the
/// ratio bound of docs/internals/proof-rules.md gives factors below 1.
[[nodiscard]] Calculation derive_ratio_bounds(WitnessEvaluator& evaluator, const ClaimSyntax& claim,
                                              const syntax::Line& loop);

/// States what the certificate's rule for the loop `loop_name` gives. Empty if it has none.
[[nodiscard]] Calculation describe_loop_rule(WitnessEvaluator& evaluator,
                                             const std::string& loop_name);

}  // namespace trilemma
