#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <vector>

#include "properties/check/check_claim.hpp"

namespace trilemma {

struct RunOptions {
  CheckOptions check;
  /// The directory in which certificates are saved, and from which those of earlier runs are
  /// loaded.
  std::optional<std::filesystem::path> output_directory;
  /// Called in the order of the claims, one at a time.
  std::function<void(const CheckedClaim&)> on_result;
  /// Called from any thread.
  std::function<void(const Claim&, const TrialStatistics&)> on_progress;
};

/// Checks `claims`: sequentially, each on all threads, if there is a time limit; otherwise in
/// parallel.
std::vector<CheckedClaim> check_claims(std::vector<Claim> claims, const RunOptions& options);

/// Saves the certificates of results computed elsewhere, as `check_claims` does.
void save_certificates(std::vector<CheckedClaim>& checked,
                       const std::filesystem::path& output_directory);

/// The files in `directory` that are not certificates, but have the name of one for `claims`.
[[nodiscard]] std::vector<std::filesystem::path> list_foreign_files(
    const std::vector<Claim>& claims, const std::filesystem::path& directory);
[[nodiscard]] std::vector<std::filesystem::path> list_foreign_files(
    const std::vector<CheckedClaim>& checked, const std::filesystem::path& directory);

/// Throws the first folder error as an InputError. Call it once the results have been shown.
void require_saved(const std::vector<CheckedClaim>& checked);

}  // namespace trilemma
