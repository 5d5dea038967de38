#pragma once

#include <atomic>
#include <cstdint>

#include "core/exact/budget.hpp"

namespace trilemma::proof {

/// The limits of a Budget, in a form that can be divided among tasks.
struct BudgetLimits {
  std::int64_t steps = Budget::unlimited;
  Budget::Clock::time_point deadline = Budget::Clock::time_point::max();

  [[nodiscard]] Budget make_budget() const { return Budget(steps, deadline); }
};

/// A step budget shared by the threads of one proof. Exhaustion depends only on the total spent.
class SharedBudget {
 public:
  explicit SharedBudget(BudgetLimits budget_limits)
      : remaining_steps_(budget_limits.steps), deadline_(budget_limits.deadline) {}

  /// Runs `task` with its own Budget, and charges the steps that it spent. Throws OutOfBudget.
  template <typename Callable>
  auto run_task(const Callable& task) {
    struct ChargeGuard {
      Budget budget;
      std::atomic<std::int64_t>& remaining_steps;
      ~ChargeGuard() { remaining_steps -= budget.get_charged_steps(); }
    } charge_guard{Budget(remaining_steps_, deadline_), remaining_steps_};
    return task(charge_guard.budget);
  }

  [[nodiscard]] bool is_exhausted() const { return remaining_steps_ < 0; }

 private:
  std::atomic<std::int64_t> remaining_steps_;
  Budget::Clock::time_point deadline_;
};

}  // namespace trilemma::proof
