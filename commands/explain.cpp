#include "commands/explain.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "core/language/input_error.hpp"
#include "properties/proof_text/certificate_text.hpp"

namespace trilemma::commands {

ExplainResult run_explain(const ExplainOptions& options, const Context& context) {
  const CommandScope scope(options.limits, context);
  const std::string& path = options.certificate_path;
  std::error_code error;
  if (!std::filesystem::exists(path, error))
    throw InputError(fmt::format("{}: no such file or directory", path));
  if (std::filesystem::is_directory(path, error))
    throw InputError(
        fmt::format("{}: this is a directory, and explain takes one certificate", path));
  ExplainResult result;
  result.file =
      verify_file({path}, options.limits, [&](const Verified& verified, const Budget& budget) {
        const auto& strategy = verified.certificate().strategy;
        if (verified.finding() == Finding::proved || (strategy && strategy->has_dual_proof()))
          result.proof = explain_proof(verified, budget.get_deadline());
      });
  if (!result.file.accepted) {
    result.proof.reset();
    result.status = ExitStatus::contradicted;
  }
  return result;
}

}  // namespace trilemma::commands
