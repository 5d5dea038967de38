#pragma once

#include <cstddef>
#include <functional>

/// The only interface for running work on other threads. oneTBB's global_control limits their
/// number.
namespace trilemma {

/// Calls the body with each index below the count. Calls start in increasing order, on any thread.
/// An exception cancels the calls that have not started, in nested loops too, and is thrown again
/// here. A loop that is cancelled from outside throws OutOfBudget. Each call runs in a
/// NumericEnvironment, with the caller's CancellationToken.
void for_each_index(std::size_t count, const std::function<void(std::size_t)>& body);

/// The same for two tasks.
inline void run_both(const std::function<void()>& first, const std::function<void()>& second) {
  for_each_index(2, [&](std::size_t index) { (index == 0 ? first : second)(); });
}

/// Returns the first index at which `predicate` is true, or `count`. Free threads start the calls
/// for later indices early. Those beyond the result are skipped or cancelled through their
/// CancellationToken, so the caller must discard whatever they wrote.
std::size_t find_first_index(std::size_t count, const std::function<bool(std::size_t)>& predicate);

/// A thread that waits inside `job` does not steal other tasks, whose time would be attributed to
/// `job`.
void run_isolated(const std::function<void()>& job);

}  // namespace trilemma
