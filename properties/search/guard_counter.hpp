#pragma once

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "properties/search/coverage.hpp"

namespace trilemma::search {

/// Counts the passed trials that met each guard of a Coverage.
class GuardCounter {
 public:
  explicit GuardCounter(std::vector<GuardCount> guards = {})
      : guards_(std::move(guards)), solutions_(guards_.size()) {}

  void add_trial(const GuardMask& guards, std::uint64_t solution_hash);
  void add_counts(const GuardCounter& other);
  /// Whether such a trial would raise a count that is below the required one.
  [[nodiscard]] bool needs_trial(const GuardMask& guards, std::uint64_t solution_hash) const;
  [[nodiscard]] const std::vector<GuardCount>& get_counts() const { return guards_; }

 private:
  void add_solution(std::size_t index, std::uint64_t solution_hash);

  std::vector<GuardCount> guards_;
  std::vector<std::set<std::uint64_t>> solutions_;
};

}  // namespace trilemma::search
