#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "certificates/check/leaf_evaluator.hpp"
#include "properties/search/strategy_task.hpp"

namespace trilemma::search {

/// Samples and splits the boxes of choices. It varies only the relevant `exists` variables that
/// precede every later universal variable.
class ChoiceSpace {
 public:
  /// `outer` must have the outer variables of `task` bound. Both must outlive this object.
  ChoiceSpace(const StrategyTask& task, LeafEvaluator& outer);

  /// Boxes of one point each: corners of `box`, or points near them, and its centre.
  [[nodiscard]] std::vector<ChoiceBox> list_probes(const ChoiceBox& box) const;
  /// The value of each `exists` variable at `probe`, or nullopt if one is not determined.
  [[nodiscard]] std::optional<Witness> describe_probe(const ChoiceBox& probe) const;

  /// A split of `box` that decides a comparison of a choice with the outer variables.
  [[nodiscard]] std::optional<ChoiceSplit> find_guard_split(const ChoiceBox& box) const;
  /// Halves a coordinate that has several values: a discrete one, or else the next in turn.
  [[nodiscard]] std::optional<ChoiceSplit> find_bisection(const ChoiceBox& box, int depth) const;

 private:
  [[nodiscard]] ChoiceRange get_range(const ChoiceBox& box, ChoiceBox::key_type coordinate) const;
  [[nodiscard]] bool is_integer(ChoiceBox::key_type coordinate) const;
  [[nodiscard]] bool has_two_sides(const ChoiceBox& box, const ChoiceSplit& split) const;

  const StrategyTask& task_;
  LeafEvaluator& outer_;
  std::vector<ChoiceBox::key_type> coordinates_;
  std::vector<ChoiceSplit> guard_splits_;
};

}  // namespace trilemma::search
