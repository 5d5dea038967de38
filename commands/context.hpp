#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "core/exact/budget.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/extensions/host_call.hpp"
#include "core/runtime/thread_limit.hpp"

namespace trilemma::commands {

/// The values are the program's exit codes. Commands throw instead of returning `bad_input` or
/// `internal_error`.
enum class ExitStatus : std::uint8_t {
  success = 0,
  contradicted = 1,
  bad_input = 2,
  undecided = 3,
  internal_error = 4,
};

/// The options --jobs and --time.
struct ResourceLimits {
  std::optional<long> jobs;
  std::optional<double> seconds;

  /// `seconds` from now, or the largest time point without `seconds`.
  [[nodiscard]] Budget::Clock::time_point compute_deadline() const;
  /// A budget of `seconds` from now, or of `default_steps` without `seconds`.
  [[nodiscard]] Budget make_budget(std::int64_t default_steps = Budget::unlimited) const;
  /// `default_steps`, or no limit on steps if `seconds` is set.
  [[nodiscard]] std::int64_t get_step_limit(std::int64_t default_steps) const;
};

/// The caller's side of one command call. Every member is optional. Messages have no line end.
struct Context {
  using MessageCallback = std::function<void(const std::string&)>;

  /// Once it is cancelled, the command returns a partial result or throws OutOfBudget.
  const CancellationToken* cancellation = nullptr;
  /// Receives a status that replaces the previous one. May be called from several threads at once.
  MessageCallback on_progress;
  /// Receives remarks on how the input was interpreted.
  MessageCallback on_note;
  /// Receives the reason why a result is incomplete.
  MessageCallback on_warning;
};

/// Calls `callback`, unless it is empty, in the host program's numeric state.
template <class Callback, class... Arguments>
void invoke_callback(const Callback& callback, const Arguments&... arguments) {
  if (callback) call_host(callback, arguments...);
}

/// Every command declares one first. Validates `limits`, and for its lifetime installs the numeric
/// environment, the cancellation token and the thread limit.
class CommandScope {
 public:
  CommandScope(const ResourceLimits& limits, const Context& context);

 private:
  NumericEnvironment environment_;
  CancellationScope cancellation_;
  ThreadLimit thread_limit_;
};

}  // namespace trilemma::commands
