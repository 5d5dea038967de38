#pragma once

#include <set>
#include <string>

#include "certificates/check/checker.hpp"

namespace trilemma::coq {

/// A certificate in Coq. docs/guide/coq.md describes it.
struct Export {
  /// The name of the final theorem, which is the claim or its negation.
  std::string theorem;
  /// The file's header comment.
  std::string heading;
  /// The final theorem and what it needs from the certificate, which follow the theory.
  std::string proof;
  /// The files of the theory that `proof` uses directly.
  std::set<std::string> modules;

  /// A self-contained source file for coqc.
  [[nodiscard]] std::string render_file() const;
};

/// For a certificate with any verdict. Throws NotExportable, which is an InputError, or
/// OutOfBudget.
[[nodiscard]] Export export_certificate(const Verified& verified, Budget& budget);
/// The same, but also throws NotExportable for the verdict `proved`.
[[nodiscard]] Export export_refutation(const Verified& refutation, Budget& budget);

}  // namespace trilemma::coq
