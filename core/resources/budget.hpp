#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <limits>
#include <utility>

namespace trilemma {

class OutOfBudget : public std::exception {
 public:
  [[nodiscard]] const char* what() const noexcept override { return "the budget ran out"; }
};

/// A request to stop one computation. `cancel` may be called from any thread or a signal handler.
class CancellationToken {
 public:
  CancellationToken() = default;
  /// This token is also cancelled whenever `parent` is. `parent` may be null.
  explicit CancellationToken(const CancellationToken* parent) : parent_(parent) {}

  void cancel() { is_cancelled_ = true; }
  [[nodiscard]] bool is_cancelled() const {
    return is_cancelled_ || (parent_ != nullptr && parent_->is_cancelled());
  }

 private:
  const CancellationToken* parent_ = nullptr;
  std::atomic<bool> is_cancelled_{false};
};

/// For its lifetime, makes `token` the calling thread's current token. A Budget captures the token
/// that is current at its construction, and for_each_index installs the caller's token in each
/// task.
class CancellationScope {
 public:
  /// `token` may be null. It must outlive every Budget that is constructed in the scope.
  explicit CancellationScope(const CancellationToken* token)
      : previous_token_(std::exchange(current_token_, token)) {}
  ~CancellationScope() { current_token_ = previous_token_; }
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;

  [[nodiscard]] static const CancellationToken* get_current_token() { return current_token_; }
  [[nodiscard]] static bool is_cancelled() {
    return current_token_ != nullptr && current_token_->is_cancelled();
  }

 private:
  static inline thread_local const CancellationToken* current_token_ = nullptr;
  const CancellationToken* previous_token_;
};

/// Limits the work of one thread. A step is about a nanosecond of work, but is counted and not
/// timed, so a limit on steps gives the same result on every machine.
class Budget {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max() / 2;

  /// `ignored` is for work that saves partial results, which must continue after an interrupt.
  enum class Interrupts : std::uint8_t { enabled, ignored };

  explicit Budget(std::int64_t steps = unlimited,
                  Clock::time_point deadline = Clock::time_point::max(),
                  Interrupts interrupts = Interrupts::enabled)
      : max_steps_(steps),
        deadline_(deadline),
        token_(interrupts == Interrupts::ignored ? nullptr
                                                 : CancellationScope::get_current_token()) {}

  static Clock::time_point after(double seconds) {
    return Clock::now() +
           std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  }

  /// Call before doing the work. Throws OutOfBudget if `steps` exceeds the remaining budget.
  void charge_steps(double steps) {
    if (!(steps <= static_cast<double>(max_steps_ - charged_steps_))) throw OutOfBudget();
    charged_steps_ += static_cast<std::int64_t>(steps);
    if (charged_steps_ < next_clock_check_) return;
    // Work charged in one call cannot be interrupted, so reject it if it would end long after the
    // deadline.
    if (is_expired() || steps > 4 * (get_remaining_nanoseconds() + 1e8)) throw OutOfBudget();
    next_clock_check_ = charged_steps_ + clock_check_interval;
  }

  [[nodiscard]] bool is_expired() const {
    return (token_ != nullptr && token_->is_cancelled()) || Clock::now() >= deadline_;
  }
  [[nodiscard]] std::int64_t get_charged_steps() const { return charged_steps_; }
  [[nodiscard]] Clock::time_point get_deadline() const { return deadline_; }

 private:
  [[nodiscard]] double get_remaining_nanoseconds() const {
    return std::chrono::duration<double, std::nano>(deadline_ - Clock::now()).count();
  }

  /// Reading the clock costs about 30 steps.
  static constexpr std::int64_t clock_check_interval = 100'000;

  std::int64_t max_steps_;
  Clock::time_point deadline_;
  const CancellationToken* token_;
  std::int64_t charged_steps_ = 0;
  std::int64_t next_clock_check_ = 0;
};

}  // namespace trilemma
