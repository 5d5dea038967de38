#include "properties/search/guard_counter.hpp"

namespace trilemma::search {

void GuardCounter::add_solution(std::size_t index, std::uint64_t solution_hash) {
  GuardCount& guard = guards_[index];
  if (solution_hash != 0 && guard.count < guard.required_count &&
      solutions_[index].insert(solution_hash).second)
    ++guard.count;
}

void GuardCounter::add_trial(const GuardMask& guards, std::uint64_t solution_hash) {
  for (std::size_t i = 0; i < guards_.size(); ++i) {
    if (!guards[i]) continue;
    if (guards_[i].is_equation()) {
      add_solution(i, solution_hash);
    } else {
      ++guards_[i].count;
    }
  }
}

void GuardCounter::add_counts(const GuardCounter& other) {
  for (std::size_t i = 0; i < other.guards_.size(); ++i) {
    if (!guards_[i].is_equation()) guards_[i].count += other.guards_[i].count;
    for (const std::uint64_t solution_hash : other.solutions_[i]) add_solution(i, solution_hash);
  }
}

bool GuardCounter::needs_trial(const GuardMask& guards, std::uint64_t solution_hash) const {
  for (std::size_t i = 0; i < guards_.size(); ++i) {
    if (!guards[i] || guards_[i].count >= guards_[i].required_count) continue;
    if (!guards_[i].is_equation() || (solution_hash != 0 && !solutions_[i].contains(solution_hash)))
      return true;
  }
  return false;
}

}  // namespace trilemma::search
