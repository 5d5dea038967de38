#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace trilemma {

/// Replaces the file at `path` atomically, creating its directory if necessary. A concurrent read,
/// a crash or a full disk observes the old content or the new, never a partial write. Throws
/// InputError if the write fails. `before_rename` is called after `content` is synced to disk,
/// immediately before the rename.
void write_file(
    const std::filesystem::path& path, std::string_view content,
    const std::function<void()>& before_rename = [] {});

/// Whether `path` is a device, a pipe, an open descriptor such as /dev/fd/3, or the file behind
/// standard output or error. `write_file` appends to a stream and never replaces it.
[[nodiscard]] bool is_stream(const std::filesystem::path& path);

[[nodiscard]] bool is_open_on(int descriptor, const std::filesystem::path& path);

/// Follows symbolic links up to a stream or a path that is no link, which need not exist.
[[nodiscard]] std::filesystem::path resolve_symlinks(std::filesystem::path path);

/// The content of `path`, or nullopt if it is not a readable regular file.
[[nodiscard]] std::optional<std::string> read_regular_file(const std::filesystem::path& path);

/// Moves `path`, if it exists, to the subdirectory `stale` beside it, under a name that includes a
/// digest of its content. A move needs no disk space. Throws InputError.
void archive_file(const std::filesystem::path& path);

}  // namespace trilemma
