#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

/// The files that a shard read, recorded so that `merge` can detect later edits.
namespace trilemma::commands {

struct CampaignInput {
  std::filesystem::path absolute_path;
  /// Relative to the directory of the shard file, for a project that was moved or copied.
  std::filesystem::path relative_path;
  /// The values of --claim for a claim file, and nullopt for a table.
  std::optional<std::vector<std::string>> claim_patterns;
  /// Of the text of the selected claims, with the models that they use, or of a table's bytes.
  std::string checksum;

  bool operator==(const CampaignInput&) const = default;
};

/// Skips the names that are not regular files, such as libraries and pipes.
[[nodiscard]] std::vector<CampaignInput> record_inputs(
    const std::vector<std::string>& claim_files, const std::vector<std::string>& claim_patterns,
    const std::vector<std::string>& table_files, const std::filesystem::path& shard_directory);

/// The path of `input` if its checksum has changed. A file that is absent, as on another machine,
/// has not changed.
[[nodiscard]] std::optional<std::filesystem::path> find_changed_file(
    const CampaignInput& input, const std::filesystem::path& shard_directory);

}  // namespace trilemma::commands
