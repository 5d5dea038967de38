#pragma once

#include <string>
#include <vector>

#include "commands/claim_results.hpp"
#include "commands/context.hpp"
#include "commands/input_file.hpp"
#include "commands/output_file.hpp"

namespace trilemma::commands {

struct MergeOptions {
  /// Shard files, or directories of them.
  std::vector<std::string> shard_paths;
  /// For certificates. If it is empty, no file is written.
  std::string output_directory = default_output_directory;
  bool allow_stale = false;
  bool force = false;
  ResourceLimits limits;
  /// If it is not empty, it replaces `shard_paths`.
  std::vector<InputFile> shards;
};

struct MergeResult {
  ClaimResults claims;
  long shard_count = 1;
  /// As I/N. An interrupted shard counts as missing.
  std::vector<std::string> missing_shards;
  std::vector<std::string> repeated_shards;
  ExitStatus status = ExitStatus::success;
};

/// Merges the results of a campaign's shards, and verifies their certificates again. Throws
/// InputError, Rejected and OutOfBudget.
[[nodiscard]] MergeResult run_merge(const MergeOptions& options, const Context& context = {});

}  // namespace trilemma::commands
