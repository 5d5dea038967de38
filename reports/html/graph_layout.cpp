#include "reports/html/graph_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace trilemma::reports {
namespace {

using Vertices = std::vector<GraphLayout::Vertex>;
using Neighbours = std::vector<std::vector<std::size_t>>;

constexpr double waypoint_width = 8;
/// The rest of a row is left for waypoints.
constexpr double node_width_fraction = 0.8;
constexpr int sweep_count = 12;

/// Assigns a node to the first row with free width below its predecessors. Then moves it down as
/// far as its successors allow, if that shortens more edges than it lengthens.
Vertices assign_rows(const std::vector<double>& widths, const Edges& edges, double max_width) {
  Neighbours successors(widths.size());
  std::vector<std::size_t> in_degrees(widths.size());
  for (const auto& [from, to] : edges) {
    successors[from].push_back(to);
    ++in_degrees[to];
  }
  Vertices vertices;
  std::vector<std::size_t> order;
  for (std::size_t node = 0; node < widths.size(); ++node) {
    vertices.push_back({.width = widths[node], .target = node});
    if (in_degrees[node] == 0) order.push_back(node);
  }
  std::map<std::size_t, double> used_width;
  const auto fits_in_row = [&](std::size_t node, std::size_t row) {
    return used_width[row] == 0 || used_width[row] + widths[node] <= max_width;
  };
  std::vector<std::size_t> pending_counts = in_degrees;
  for (std::size_t next = 0; next < order.size(); ++next) {
    const std::size_t node = order[next];
    while (!fits_in_row(node, vertices[node].row)) ++vertices[node].row;
    used_width[vertices[node].row] += widths[node];
    for (const std::size_t to : successors[node]) {
      vertices[to].row = std::max(vertices[to].row, vertices[node].row + 1);
      if (--pending_counts[to] == 0) order.push_back(to);
    }
  }
  const auto get_row = [&vertices](std::size_t node) { return vertices[node].row; };
  for (auto node = order.rbegin(); node != order.rend(); ++node) {
    if (successors[*node].size() <= in_degrees[*node]) continue;
    std::size_t row = get_row(std::ranges::min(successors[*node], {}, get_row)) - 1;
    while (row > get_row(*node) && !fits_in_row(*node, row)) --row;
    used_width[get_row(*node)] -= widths[*node];
    used_width[vertices[*node].row = row] += widths[*node];
  }
  return vertices;
}

GraphLayout add_waypoints(Vertices vertices, const Edges& edges) {
  std::map<std::pair<std::size_t, std::size_t>, std::size_t> waypoints;
  std::set<std::pair<std::size_t, std::size_t>> links;
  for (const auto& [from, to] : edges) {
    std::size_t last = from;
    for (std::size_t row = vertices[from].row + 1; row < vertices[to].row; ++row) {
      const auto [waypoint, is_new] = waypoints.try_emplace({to, row}, vertices.size());
      if (is_new) vertices.push_back({.row = row, .width = waypoint_width, .target = to});
      links.emplace(last, waypoint->second);
      last = waypoint->second;
    }
    links.emplace(last, to);
  }
  return {std::move(vertices), {links.begin(), links.end()}};
}

/// Moves the members to the mean of their neighbours. Those that would then overlap are packed
/// around their common mean.
void position_row(GraphLayout& layout, std::vector<std::size_t>& members,
                  const Neighbours& neighbours) {
  Vertices& vertices = layout.vertices;
  for (const std::size_t k : members) {
    double sum = 0;
    for (const std::size_t other : neighbours[k]) sum += vertices[other].centre;
    if (!neighbours[k].empty())
      vertices[k].centre = sum / static_cast<double>(neighbours[k].size());
  }
  std::ranges::stable_sort(members, {}, [&vertices](std::size_t k) { return vertices[k].centre; });

  struct Cluster {
    double shift_sum;
    std::size_t count;
    [[nodiscard]] double get_mean_shift() const { return shift_sum / static_cast<double>(count); }
  };
  std::vector<Cluster> clusters;
  std::vector<double> leftmost;
  double used_width = 0;
  for (const std::size_t k : members) {
    leftmost.push_back(used_width + vertices[k].width / 2);
    used_width += vertices[k].width;
    Cluster last{vertices[k].centre - leftmost.back(), 1};
    for (; !clusters.empty() && clusters.back().get_mean_shift() > last.get_mean_shift();
         clusters.pop_back()) {
      last = {last.shift_sum + clusters.back().shift_sum, last.count + clusters.back().count};
    }
    clusters.push_back(last);
  }
  std::size_t next = 0;
  for (const Cluster& cluster : clusters) {
    const double shift =
        std::max(0.0, std::min(cluster.get_mean_shift(), layout.width - used_width));
    for (const std::size_t end = next + cluster.count; next < end; ++next) {
      vertices[members[next]].centre = leftmost[next] + shift;
    }
  }
}

}  // namespace

GraphLayout compute_graph_layout(const std::vector<double>& widths, const Edges& edges,
                                 double max_width) {
  GraphLayout layout =
      add_waypoints(assign_rows(widths, edges, node_width_fraction * max_width), edges);
  Neighbours upper_neighbours(layout.vertices.size());
  Neighbours lower_neighbours(layout.vertices.size());
  for (const auto& [from, to] : layout.links) {
    lower_neighbours[from].push_back(to);
    upper_neighbours[to].push_back(from);
  }
  std::map<std::size_t, std::vector<std::size_t>> rows;
  std::map<std::size_t, double> used_width;
  for (std::size_t k = 0; k < layout.vertices.size(); ++k) {
    const GraphLayout::Vertex& vertex = layout.vertices[k];
    rows[vertex.row].push_back(k);
    layout.width = std::max(layout.width, used_width[vertex.row] += vertex.width);
  }
  for (auto& [row, members] : rows) position_row(layout, members, upper_neighbours);
  for (int sweep = 0; sweep < sweep_count; ++sweep) {
    for (auto row = rows.rbegin(); row != rows.rend(); ++row)
      position_row(layout, row->second, lower_neighbours);
    for (auto& [row, members] : rows) position_row(layout, members, upper_neighbours);
  }
  return layout;
}

}  // namespace trilemma::reports
