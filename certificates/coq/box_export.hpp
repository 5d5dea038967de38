#pragma once

#include <string>

#include "certificates/check/checker.hpp"

namespace trilemma::coq {

/// Writes the proof of a claim over a domain, by the rule `boxes`.
/// The text follows RealTermWriter::write_imports. Throws NotExportable.
[[nodiscard]] std::string write_box_proof(const Verified& verified, const std::string& theorem);

}  // namespace trilemma::coq
