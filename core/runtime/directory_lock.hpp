#pragma once

#include <filesystem>

namespace trilemma {

/// An exclusive lock on a directory, among threads and processes. It locks a temporary file in the
/// directory, because `flock` on NFS needs a descriptor that is open for writing. If that file
/// cannot be created or locked, the constructor returns without the lock.
class DirectoryLock {
 public:
  explicit DirectoryLock(const std::filesystem::path& directory);
  DirectoryLock(const DirectoryLock&) = delete;
  DirectoryLock& operator=(const DirectoryLock&) = delete;
  ~DirectoryLock();

 private:
  std::filesystem::path lock_file_;
  int descriptor_ = -1;
};

}  // namespace trilemma
