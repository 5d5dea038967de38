#pragma once

#include <optional>
#include <vector>

#include "core/language/graph.hpp"

namespace trilemma::coq {

/// What the operand of an Op::mean reads of its random system.
struct RandomReads {
  NodeId system = 0;
  /// One of the components that it reads.
  NodeId component = 0;
  /// Empty if and only if it reads `limit`, which is a node of Op::absorption.
  std::vector<NodeId> rounds;
  std::optional<NodeId> limit;
};

/// The number of rounds by which Coq encloses a mean at the limit.
inline constexpr int absorption_depth = 3;

/// Throws NotExportable if theory/Extended.v has no definition for this use of `mean`.
[[nodiscard]] RandomReads analyse_mean(const Graph& graph, const Node& mean);

}  // namespace trilemma::coq
