#pragma once

#include <memory>
#include <optional>

namespace trilemma {

/// Limits the number of threads for its lifetime. The thread pool is shared by the process, so the
/// smallest of the limits that exist at one time applies.
class ThreadLimit {
 public:
  /// Without `thread_count`, the limit is the number of cores, within the CPU quota.
  explicit ThreadLimit(std::optional<long> thread_count);
  ~ThreadLimit();
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;

  /// Whether a limit of one thread exists. Loops then bypass oneTBB, whose initialisation takes
  /// longer than an easy proof.
  [[nodiscard]] static bool is_single_threaded();

 private:
  struct Control;
  std::unique_ptr<Control> control_;
  bool is_one_thread_ = false;
};

}  // namespace trilemma
