#pragma once

#include <filesystem>
#include <optional>

namespace trilemma {

/// The smallest CPU quota of this process's cgroup (v1 or v2) and its ancestors, rounded up to
/// an integer; nullopt if there is none. /proc and the cgroup mounts are read below `root`.
[[nodiscard]] std::optional<long> read_cpu_quota(const std::filesystem::path& root = "/");

}  // namespace trilemma
