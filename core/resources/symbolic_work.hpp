#pragma once

#include <utility>

#include "core/resources/budget.hpp"

namespace trilemma {

/// For its lifetime, the calling thread's work on expansions and origins ends when `budget`
/// expires. Their cost is unknown in advance, so charge_steps cannot reject it.
class SymbolicWorkScope {
 public:
  explicit SymbolicWorkScope(const Budget& budget)
      : previous_budget_(std::exchange(current_budget_, &budget)) {}
  ~SymbolicWorkScope() { current_budget_ = previous_budget_; }
  SymbolicWorkScope(const SymbolicWorkScope&) = delete;
  SymbolicWorkScope& operator=(const SymbolicWorkScope&) = delete;

  static void throw_if_expired() {
    if (current_budget_ != nullptr && current_budget_->is_expired()) throw OutOfBudget();
  }

 private:
  static inline thread_local const Budget* current_budget_ = nullptr;
  const Budget* previous_budget_;
};

}  // namespace trilemma
