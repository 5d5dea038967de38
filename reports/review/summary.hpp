#pragma once

#include <vector>

#include "reports/review/outline.hpp"

namespace trilemma::reports {

/// The results of `checked` by status, under their labels, and then the false steps and the steps
/// that are not stated.
[[nodiscard]] std::vector<Block> make_summary(const std::vector<CheckedClaim>& checked,
                                              const Outline& outline);

/// One sentence for each variant of `item`, with its verdict and its number.
[[nodiscard]] RichText describe_variants(const CheckedClaim& item, const Outline& outline);

}  // namespace trilemma::reports
