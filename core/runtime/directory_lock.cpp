#include "core/runtime/directory_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/runtime/atomic_write.hpp"

namespace trilemma {

DirectoryLock::DirectoryLock(const std::filesystem::path& directory)
    : lock_file_(directory / ".trilemma.lock") {
  while (true) {
    descriptor_ = ::open(lock_file_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (descriptor_ < 0 || ::flock(descriptor_, LOCK_EX) != 0) return;
    // The previous holder unlinks the file, and a lock on an unlinked file excludes nobody.
    if (is_open_on(descriptor_, lock_file_)) return;
    ::close(descriptor_);
  }
}

DirectoryLock::~DirectoryLock() {
  if (descriptor_ < 0) return;
  ::unlink(lock_file_.c_str());
  ::close(descriptor_);
}

}  // namespace trilemma
