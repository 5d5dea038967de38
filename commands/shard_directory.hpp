#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "commands/output_file.hpp"
#include "core/runtime/shard.hpp"

/// The files of a campaign's output directory. Shard I/N has the empty file I-of-N.pending from its
/// start until it has written I-of-N.shard.
namespace trilemma::commands {

inline constexpr const char* shard_extension = ".shard";

/// "I-of-N", the name of the shard's certificate directory and the stem of its files.
[[nodiscard]] std::string get_shard_stem(Shard shard);

/// Empty if `directory` is not a directory.
[[nodiscard]] std::vector<std::filesystem::path> list_shard_files(
    const std::filesystem::path& directory);

/// Archives the shard's previous results and marks it as pending. Throws InputError if `policy`
/// does not allow it.
void start_shard(const std::filesystem::path& directory, Shard shard,
                 const OverwritePolicy& policy);

/// Records that a shard with an unknown index failed to start, so that the results in `directory`
/// count as stale until a shard starts successfully.
void invalidate_campaign(const std::filesystem::path& directory);

/// Writes the shard's results, and removes its pending marker.
void finish_shard(const std::filesystem::path& directory, Shard shard, const std::string& content);

/// The pending markers whose N is not `shard_count`. They show that a campaign was started after
/// the last shard with that count was.
[[nodiscard]] std::vector<std::filesystem::path> list_other_pending_shards(
    const std::filesystem::path& directory, long shard_count);

}  // namespace trilemma::commands
