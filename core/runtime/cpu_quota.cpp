#include "core/runtime/cpu_quota.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

namespace trilemma {
namespace {

namespace fs = std::filesystem;

bool has_cpu_controller(const std::string& comma_separated) {
  return ("," + comma_separated + ",").find(",cpu,") != std::string::npos;
}

/// The lines of /proc/self/cgroup are ID:CONTROLLERS:PATH, with no controllers for v2.
std::optional<fs::path> read_cgroup_path(const fs::path& root, bool is_v2) {
  std::ifstream file(root / "proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(file, id, ':') &&
                                          std::getline(file, controllers, ':') &&
                                          std::getline(file, path);) {
    if (is_v2 ? controllers.empty() : has_cpu_controller(controllers)) return path;
  }
  return std::nullopt;
}

/// No limit is "max" in v2, which reads as 0, and -1 in v1.
std::optional<long> read_directory_quota(const fs::path& directory, bool is_v2) {
  long quota = 0;
  long period = 0;
  if (is_v2) {
    std::ifstream(directory / "cpu.max") >> quota >> period;
  } else {
    std::ifstream(directory / "cpu.cfs_quota_us") >> quota;
    std::ifstream(directory / "cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return (quota - 1) / period + 1;
}

}  // namespace

std::optional<long> read_cpu_quota(const fs::path& root) {
  std::optional<long> min_quota;
  std::ifstream mounts(root / "proc/self/mountinfo");
  for (std::string line; std::getline(mounts, line);) {
    // ID PARENT DEVICE ROOT MOUNT_POINT OPTIONS [TAG...] - TYPE SOURCE SUPER_OPTIONS
    std::istringstream fields(line);
    std::string skipped, mount_root, mount_point, type, options;
    fields >> skipped >> skipped >> skipped >> mount_root >> mount_point;
    while (fields && skipped != "-") fields >> skipped;
    fields >> type >> skipped >> options;
    const bool is_v2 = type == "cgroup2";
    if (!is_v2 && !(type == "cgroup" && has_cpu_controller(options))) continue;
    const auto cgroup = read_cgroup_path(root, is_v2);
    if (!cgroup) continue;

    // A container's mount shows only the subtree below `mount_root`.
    fs::path directory = root / fs::path(mount_point).relative_path();
    for (const fs::path& component : "." / cgroup->lexically_relative(mount_root)) {
      if (component == "..") break;
      directory /= component;
      if (const auto quota = read_directory_quota(directory, is_v2))
        min_quota = std::min(*quota, min_quota.value_or(*quota));
    }
  }
  return min_quota;
}

}  // namespace trilemma
