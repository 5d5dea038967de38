#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "certificates/check/checker.hpp"
#include "properties/results/explanation.hpp"

namespace trilemma {

/// One term of a chain such as a = b ≈ 0.5, with its relation to the first term.
struct ChainTerm {
  enum class Relation : std::uint8_t { equal, approximate, at_most, within };

  Relation relation = Relation::equal;
  /// An expression of the claim language. For `within`, the list of the interval's two ends.
  std::string text;
};

/// A sentence, or a chain of terms.
struct CalculationStep {
  /// The text between two `$` is an expression of the claim language.
  std::string sentence;
  /// The relation of the first term has no meaning.
  std::vector<ChainTerm> chain;
};

/// How the sentence that applies the ratio bound starts.
inline constexpr const char* ratio_bound_name = "The ratio bound";

using Calculation = std::vector<CalculationStep>;

/// Derives the failure of a refuted or undefined conclusion from the witness, in steps that can be
/// followed by hand. Every number is evaluated by the reference interpreter. Returns nullopt if the
/// witness is too large for that or is not one instance, or after `deadline`.
[[nodiscard]] std::optional<Calculation> derive_calculation(const Verified& verified,
                                                            const Explanation& explanation,
                                                            Budget::Clock::time_point deadline);

}  // namespace trilemma
