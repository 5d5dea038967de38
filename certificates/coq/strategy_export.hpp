#pragma once

#include <string>

#include "certificates/check/checker.hpp"

namespace trilemma::coq {

/// Writes the negation of a claim with `exists` variables, from a counter-strategy.
/// The text follows RealTermWriter::write_imports. Throws NotExportable.
[[nodiscard]] std::string write_strategy_refutation(const Verified& refutation,
                                                    const std::string& theorem, Budget& budget);

}  // namespace trilemma::coq
