#include "core/runtime/thread_limit.hpp"

#include <tbb/global_control.h>
#include <tbb/info.h>

#include <atomic>

#include "core/runtime/cpu_quota.hpp"

namespace trilemma {
namespace {

std::atomic<int>& get_one_thread_limit_count() {
  static std::atomic<int> count{0};
  return count;
}

}  // namespace

struct ThreadLimit::Control : tbb::global_control {
  explicit Control(long thread_count) : global_control(max_allowed_parallelism, thread_count) {}
};

ThreadLimit::ThreadLimit(std::optional<long> thread_count) {
  if (!thread_count) {
    static const std::optional<long> quota = read_cpu_quota();
    if (quota && *quota < tbb::info::default_concurrency()) thread_count = quota;
  }
  is_one_thread_ = thread_count == 1;
  if (is_one_thread_) {
    ++get_one_thread_limit_count();
  } else if (thread_count) {
    control_ = std::make_unique<Control>(*thread_count);
  }
}

ThreadLimit::~ThreadLimit() {
  if (is_one_thread_) --get_one_thread_limit_count();
}

bool ThreadLimit::is_single_threaded() { return get_one_thread_limit_count() > 0; }

}  // namespace trilemma
