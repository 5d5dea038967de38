#pragma once

#include <optional>
#include <string>

#include "commands/verify.hpp"
#include "properties/proof_text/proof_text.hpp"

namespace trilemma::commands {

struct ExplainOptions {
  std::string certificate_path;
  ResourceLimits limits;
};

struct ExplainResult {
  /// Has the witness and the failure of a refuted or undefined claim.
  FileVerification file;
  /// Only for an accepted proof, which may be that of the dual claim of a refuted one.
  std::optional<ProofText> proof;
  ExitStatus status = ExitStatus::success;
};

/// Verifies a certificate as run_verify does, and explains it. Throws InputError unless the path is
/// a file.
[[nodiscard]] ExplainResult run_explain(const ExplainOptions& options, const Context& context = {});

}  // namespace trilemma::commands
