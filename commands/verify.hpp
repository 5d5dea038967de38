#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "commands/context.hpp"
#include "commands/coq_replay.hpp"
#include "commands/input_file.hpp"
#include "properties/results/result.hpp"

namespace trilemma::commands {

struct VerifyOptions {
  /// Certificates, or directories of them.
  std::vector<std::string> paths;
  /// `seconds` applies to each certificate.
  ResourceLimits limits;
  /// Whether each accepted certificate is also replayed in Coq.
  bool uses_coq = false;
};

/// The statement that an accepted certificate establishes, without its proof, which may be large.
struct AcceptedCertificate {
  Claim claim;
  std::string source;
  Finding finding;
  /// The index of the failing conclusion, unless `finding` is `proved`.
  std::size_t show_index = 0;
  Explanation explanation;
  /// See list_unused_hypotheses.
  std::vector<std::string> unused_hypotheses;
};

struct FileVerification {
  std::filesystem::path path;
  std::optional<AcceptedCertificate> accepted;
  std::string rejection_reason;
  /// With `uses_coq`, for an accepted certificate.
  std::optional<CoqReplay> coq;
};

struct VerifyResult {
  std::vector<FileVerification> files;
  ExitStatus status = ExitStatus::success;
};

using OnAccepted = std::function<void(const Verified&, const Budget&)>;

/// Checks one certificate inside a CommandScope. `on_accepted` can read its proof.
[[nodiscard]] FileVerification verify_file(const InputFile& file, const ResourceLimits& limits,
                                           const OnAccepted& on_accepted = {});

/// Checks certificates again, and passes each outcome to `on_file`. Throws InputError for a path
/// that contains no certificate, and with `uses_coq` if coqc cannot compile the theory.
[[nodiscard]] VerifyResult run_verify(
    const VerifyOptions& options, const Context& context = {},
    const std::function<void(const FileVerification&)>& on_file = {});

}  // namespace trilemma::commands
