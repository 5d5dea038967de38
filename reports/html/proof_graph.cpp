#include "reports/html/proof_graph.hpp"

#include <algorithm>
#include <map>

#include "core/input/text_input.hpp"
#include "reports/html/graph_layout.hpp"

namespace trilemma::reports {
namespace {

constexpr double box_height = 20;
constexpr double row_height = 46;
constexpr double box_gap = 8;
constexpr double page_width = 960;
/// Of the graph's fixed-width font.
constexpr double character_width = 7.3;
constexpr std::size_t max_name_length = 28;

const char* get_verdict_symbol(Verdict verdict) {
  switch (verdict) {
    case Verdict::refuted: return "✗";
    case Verdict::proved: return "✓";
    case Verdict::passed: return "○";
    case Verdict::vacuous: return "∅";
    case Verdict::undefined: return "!";
    default: return "?";
  }
}

struct DependencyGraph {
  std::vector<std::string> names;
  /// Absent for a claim that is needed but was not checked.
  std::vector<std::optional<std::size_t>> claims;
  Edges needs;
};

DependencyGraph build_dependency_graph(const std::vector<CheckedClaim>& checked) {
  DependencyGraph graph;
  std::map<std::string, std::size_t> index;
  const auto get_node_index = [&](const std::string& name) {
    const auto [entry, is_new] = index.try_emplace(name, graph.names.size());
    if (is_new) graph.names.push_back(name);
    return entry->second;
  };
  for (const CheckedClaim& entry : checked) {
    for (const std::string& name : entry.claim.needs) {
      const std::size_t dependent = get_node_index(entry.claim.name);
      graph.needs.emplace_back(dependent, get_node_index(name));
    }
  }
  graph.claims.resize(graph.names.size());
  for (std::size_t k = 0; k < checked.size(); ++k) {
    const auto entry = index.find(checked[k].claim.name);
    if (entry != index.end()) graph.claims[entry->second] = k;
  }
  return graph;
}

}  // namespace

Html render_verdict_badge(Verdict verdict) {
  return Html("<span class='verdict {0}'>{1} {0}</span>", name_of(verdict),
              get_verdict_symbol(verdict));
}

Html render_proof_graph(const std::vector<CheckedClaim>& checked) {
  const DependencyGraph graph = build_dependency_graph(checked);
  if (graph.names.empty()) return {};
  std::vector<double> widths;
  widths.reserve(graph.names.size());
  for (const std::string& name : graph.names) {
    widths.push_back(character_width *
                         static_cast<double>(truncate_text(name, max_name_length).size() + 4) +
                     box_gap);
  }
  const GraphLayout layout = compute_graph_layout(widths, graph.needs, page_width);
  const std::vector<GraphLayout::Vertex>& vertices = layout.vertices;
  const auto get_top = [&](std::size_t k) {
    return 1 + static_cast<double>(vertices[k].row) * row_height;
  };
  const auto get_verdict_class = [&](std::size_t k) {
    return graph.claims[k] ? name_of(checked[*graph.claims[k]].result.verdict()) : "unchecked";
  };

  Html markup;
  double height = 0;
  for (const auto& [from, to] : layout.links) {
    // A line that reaches a waypoint continues through its row.
    const double start = get_top(from) + box_height;
    markup += Html(
        "<path class='edge {0}' d='M{1:.0f} {2:.0f}C{1:.0f} {3:.0f} {4:.0f} {3:.0f} {4:.0f} "
        "{5:.0f}v{6}'/>\n",
        get_verdict_class(vertices[to].target), vertices[from].centre, start,
        (start + get_top(to)) / 2, vertices[to].centre, get_top(to),
        vertices[to].target == to ? 0 : box_height);
    height = std::max({height, get_top(from), get_top(to)});
  }
  for (std::size_t k = 0; k < graph.names.size(); ++k) {
    const auto claim = graph.claims[k];
    const Html box(
        "<g class='{0}' transform='translate({1:.0f} {2:.0f})'><title>{3}: {0}</title>"
        "<rect width='{4:.0f}' height='{5}' rx='4'/><text x='7' y='14'>{6} {7}</text></g>\n",
        get_verdict_class(k), vertices[k].centre - (widths[k] - box_gap) / 2, get_top(k),
        graph.names[k], widths[k] - box_gap, box_height,
        claim ? get_verdict_symbol(checked[*claim].result.verdict()) : "·",
        truncate_text(graph.names[k], max_name_length));
    markup += claim ? Html("<a href='#claim-{}'>{}</a>", *claim, box) : box;
  }
  return Html(
      "<div class='scroll'><svg class='graph' width='{0:.0f}' viewBox='0 0 {0:.0f} {1:.0f}' "
      "role='img' aria-label='What each proof rests on'>\n{2}</svg></div>\n",
      layout.width, height + box_height + 1, markup);
}

}  // namespace trilemma::reports
