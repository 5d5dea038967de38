#pragma once

#include <string>

#include "certificates/check/checker.hpp"

namespace trilemma::coq {

/// Writes the negation of a claim, from a witness that is the root of one equation.
/// The text follows RealTermWriter::write_imports. Throws NotExportable.
[[nodiscard]] std::string write_root_refutation(const Verified& refutation,
                                                const std::string& theorem);

}  // namespace trilemma::coq
