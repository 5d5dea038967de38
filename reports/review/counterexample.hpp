#pragma once

#include <vector>

#include "properties/results/result.hpp"
#include "reports/typesetting/document.hpp"
#include "reports/typesetting/typesetter.hpp"

namespace trilemma::reports {

/// The witness of the refuted or undefined `show`, after `heading`; the calculation at it; and what
/// is known about larger pools. It adds the names of the notation that it uses to `used_notation`.
[[nodiscard]] std::vector<Block> make_counterexample(const ShowResult& show,
                                                     const RichText& heading,
                                                     NameSet& used_notation,
                                                     Budget::Clock::time_point deadline);

}  // namespace trilemma::reports
