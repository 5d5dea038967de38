#include "core/runtime/parallel.hpp"

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/runtime/thread_limit.hpp"

#ifdef TRILEMMA_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace trilemma {
namespace {

/// Evaluating a claim of depth limits::graph_depth takes up to 6 MB of stack. Every thread steals
/// tasks only while half of this size is free on its own stack, so that half must be below the
/// usual 8 MB of a main thread. oneTBB reads this setting when it creates its thread pool.
tbb::global_control request_worker_stack_size() {
  return {tbb::global_control::thread_stack_size, std::size_t{14} << 20};
}

/// ThreadSanitizer cannot see the synchronisation inside a packaged oneTBB. So this file is built
/// without it, and annotates only two happens-before relations: a loop's start before each call,
/// and each call before the loop's end.
struct Ordering {
#ifdef TRILEMMA_THREAD_SANITIZER
  void before() { __tsan_release(this); }
  void after() { __tsan_acquire(this); }
#else
  void before() {}
  void after() {}
#endif
};

template <void (Ordering::*side)()>
struct AtScopeExit {
  Ordering& ordering;
  ~AtScopeExit() { (ordering.*side)(); }
};

}  // namespace

void for_each_index(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (ThreadLimit::is_single_threaded()) {
    const NumericEnvironment environment;
    for (std::size_t index = 0; index < count; ++index) body(index);
    return;
  }
  const auto stack_size = request_worker_stack_size();
  Ordering start;
  Ordering end;
  std::atomic<std::size_t> next{0};
  // oneTBB copies the floating-point state between threads, and a waiting thread may run the host
  // program's tasks. So the scheduler runs in the host's state, and each task installs its own.
  const NumericEnvironment::Suspension suspension;
  const CancellationToken* const token = CancellationScope::get_current_token();
  const CancellationScope scheduler_scope(nullptr);
  start.before();
  const AtScopeExit<&Ordering::after> joined{end};
  tbb::parallel_for(
      tbb::blocked_range<std::size_t>(0, count, 1),
      [&](const auto& /*one*/) {
        start.after();
        const AtScopeExit<&Ordering::before> done{end};
        const NumericEnvironment environment;
        const CancellationScope task_scope(token);
        body(next++);
      },
      tbb::simple_partitioner());
  if (tbb::is_current_task_group_canceling()) throw OutOfBudget();
}

std::size_t find_first_index(std::size_t count, const std::function<bool(std::size_t)>& predicate) {
  struct Call {
    CancellationToken token{CancellationScope::get_current_token()};
    std::atomic<bool> is_obsolete{false};
    bool is_match = false;
    std::exception_ptr error;
  };
  std::vector<Call> calls(count);
  for_each_index(count, [&](std::size_t index) {
    Call& call = calls[index];
    if (call.is_obsolete) return;
    const CancellationScope scope(&call.token);
    try {
      call.is_match = predicate(index);
    } catch (...) {
      // The exception counts only if no earlier call matches.
      call.error = std::current_exception();
    }
    for (std::size_t later = index + 1; (call.is_match || call.error) && later < count; ++later) {
      calls[later].is_obsolete = true;
      calls[later].token.cancel();
    }
  });
  for (std::size_t index = 0; index < count; ++index) {
    if (calls[index].error) std::rethrow_exception(calls[index].error);
    if (calls[index].is_match) return index;
  }
  return count;
}

void run_isolated(const std::function<void()>& job) {
  if (ThreadLimit::is_single_threaded()) {
    const NumericEnvironment environment;
    job();
    return;
  }
  const auto stack_size = request_worker_stack_size();
  // The first call creates the thread's arena, which captures the floating-point state for the host
  // program's tasks too.
  const NumericEnvironment::Suspension suspension;
  tbb::this_task_arena::isolate([&] {
    const NumericEnvironment environment;
    job();
  });
}

}  // namespace trilemma
