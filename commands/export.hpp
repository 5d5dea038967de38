#pragma once

#include <string>

#include "commands/context.hpp"
#include "commands/input_file.hpp"

namespace trilemma::commands {

struct ExportOptions {
  InputFile certificate;
  ResourceLimits limits;
};

struct ExportResult {
  std::string claim_name;
  std::string theorem_name;
  /// A self-contained file for coqc.
  std::string coq_source;
};

/// Translates a certificate to Coq. Throws InputError, Rejected and OutOfBudget.
[[nodiscard]] ExportResult run_export(const ExportOptions& options, const Context& context = {});

}  // namespace trilemma::commands
