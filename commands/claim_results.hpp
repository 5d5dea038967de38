#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "commands/context.hpp"
#include "core/input/table_summary.hpp"
#include "properties/check/check_claims.hpp"

namespace trilemma::commands {

/// The part of a result that `check` and `merge` share.
struct ClaimResults {
  std::uint64_t seed = 1;
  /// After reporting them, call require_saved, which throws if a certificate could not be written.
  std::vector<CheckedClaim> checked;
  /// Of the table to which the claims were pinned.
  std::optional<TableSummary> table;
  bool is_interrupted = false;
  /// False if `merge` lacks a complete result of some shard.
  bool has_all_shards = true;
};

[[nodiscard]] ExitStatus compute_exit_status(const ClaimResults& results);

/// For one of several shards. It decides nothing without a certificate, and a launcher may
/// terminate the other shards if it fails.
[[nodiscard]] ExitStatus compute_shard_exit_status(const ClaimResults& results);

/// Whether the verdict is `refuted` or `undefined`.
[[nodiscard]] bool has_counterexample(const ShowResult& show);

}  // namespace trilemma::commands
