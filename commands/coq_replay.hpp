#pragma once

#include <cstdint>
#include <filesystem>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "commands/context.hpp"

namespace trilemma::coq {
struct Export;
}  // namespace trilemma::coq

namespace trilemma::commands {

/// What Coq says about one certificate.
struct CoqReplay {
  /// `refused` means that there is no export, and `timeout` that coqc was stopped.
  enum class Status : std::uint8_t { accepted, rejected, refused, timeout };

  Status status = Status::rejected;
  /// Unless `status` is `accepted`.
  std::string reason;
  std::string theorem;
  /// The axioms and primitives on which the accepted theorems of the same run of coqc depend.
  std::vector<std::string> assumptions;
  /// The wall time of that run for each of its theorems, without the compilation of the theory.
  double seconds = 0;
};
[[nodiscard]] std::string_view name_of(CoqReplay::Status status);

/// The outcome for a run of coqc that succeeded, and whose `output` is that of `Print Assumptions`.
/// Only the standard library's axioms for real numbers and machine integers are accepted.
[[nodiscard]] CoqReplay check_assumptions(const std::string& output);

/// The compiled Coq theory, in the user's cache directory. Each file is compiled when a proof first
/// needs it.
class CoqLibrary {
 public:
  /// `context` must outlive this. Throws InputError if coqc cannot be run.
  explicit CoqLibrary(const Context& context);

  /// Checks `exports` in one run of coqc, and one at a time unless that accepts all. May be called
  /// from several threads. Throws InputError if the theory does not compile, and OutOfBudget on
  /// cancellation.
  [[nodiscard]] std::vector<CoqReplay> replay_exports(std::span<const coq::Export> exports,
                                                      const ResourceLimits& limits);

 private:
  [[nodiscard]] CoqReplay run_together(std::span<const coq::Export> exports,
                                       const ResourceLimits& limits);
  void compile_modules(const std::set<std::string>& roots);

  const Context& context_;
  std::filesystem::path directory_;
  std::mutex mutex_;
};

}  // namespace trilemma::commands
