#pragma once

#include <cstddef>
#include <utility>
#include <vector>

namespace trilemma::reports {

using Edges = std::vector<std::pair<std::size_t, std::size_t>>;

/// A directed graph in rows, with edges running downwards (Sugiyama's method).
struct GraphLayout {
  struct Vertex {
    std::size_t row = 0;
    /// Including the margins.
    double width = 0;
    double centre = 0;
    /// The node's own index, or that of the node to which a waypoint leads.
    std::size_t target = 0;
  };

  /// The input nodes, then the waypoints at which longer edges pass between the nodes of a row.
  /// Edges into one node share their waypoints.
  std::vector<Vertex> vertices;
  /// From one row to the next, unless the graph has a cycle.
  Edges links;
  double width = 0;
};

/// Adds rows to keep the width within about `max_width`.
[[nodiscard]] GraphLayout compute_graph_layout(const std::vector<double>& widths,
                                               const Edges& edges, double max_width);

}  // namespace trilemma::reports
