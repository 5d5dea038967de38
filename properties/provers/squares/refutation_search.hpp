#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "properties/provers/squares/identity_search.hpp"

namespace trilemma::squares {

/// Searches for a refutation of a system, directly and under case splits. A call with a greater
/// limit continues the earlier ones. All work is charged to the current term store.
class RefutationSearch {
 public:
  explicit RefutationSearch(System system);
  ~RefutationSearch();
  RefutationSearch(const RefutationSearch&) = delete;
  RefutationSearch& operator=(const RefutationSearch&) = delete;

  [[nodiscard]] const std::optional<Refutation>& find_refutation(WorkLimit limit);
  /// Whether a point satisfies the system, so that no refutation exists.
  [[nodiscard]] bool is_satisfiable() const { return is_satisfiable_; }

  /// Whether there is no equation, and constants bound each variable on both sides.
  [[nodiscard]] bool is_box_bounded() const;

 private:
  class CaseTree;

  void add_case_trees();
  void run_round(WorkLimit limit);

  System system_;
  bool is_satisfiable_;
  double completed_steps_ = 0;
  /// The first has no split.
  std::vector<std::unique_ptr<CaseTree>> trees_;
  std::optional<Refutation> refutation_;
};

}  // namespace trilemma::squares
