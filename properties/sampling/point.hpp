#pragma once

#include <numeric>
#include <vector>

#include "core/batch/placement.hpp"
#include "core/language/graph.hpp"

namespace trilemma::search {

using batch::Placement;

struct Coordinates {
  Placement placement = Placement::value;
  /// One for each entry of the variable's value.
  std::vector<double> entries;

  bool operator==(const Coordinates&) const = default;
};

/// The encoding of an instance that the sampler, the optimiser and the shrinker share. It decodes
/// to doubles (BatchEvaluator) and to exact values (make_exact_instance), and equal coordinates
/// give equal values in both.
struct Point {
  int states = 1;
  std::vector<Coordinates> variables;
  IndexSizes index_sizes;

  /// The number of states and of elements of the index sets.
  [[nodiscard]] int count_all_elements() const {
    return std::accumulate(index_sizes.begin(), index_sizes.end(), states);
  }
  bool operator==(const Point&) const = default;
};

}  // namespace trilemma::search
