#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/language/graph.hpp"
#include "core/language/source.hpp"

namespace trilemma {

/// Adds nodes to a graph, deduplicating equal nodes and recording the free slots of each.
class GraphBuilder {
 public:
  explicit GraphBuilder(Graph& graph) : graph_(graph) {}

  /// Reports the error at `location` if the graph exceeds a limit. Throws std::logic_error if
  /// `type` or `args` do not match the row of `op` in `operation_table`.
  /// Without `domain`, the arguments must have a common domain, which the node takes.
  NodeId add_node(Op op, Type type, std::vector<NodeId> args, const Span& location, Slot slot = 0,
                  const std::string& text = "", std::optional<Domain> domain = std::nullopt);
  /// Adds a variable node with a new slot.
  NodeId add_variable(const std::string& name, Type type, const Span& location, Domain domain = 0);
  /// Records that a function, or each member of a family or term of a component, is normalised.
  void mark_distribution(NodeId node) { distributions_.insert(node); }
  [[nodiscard]] bool is_distribution(NodeId id) const;
  /// Returns normalize(f), or f if it is already a distribution.
  NodeId add_normalization(NodeId f, const Span& location);
  /// Constants, `empty` and `state(k)` have a meaning on every domain.
  [[nodiscard]] bool is_domain_generic(NodeId id) const;
  /// Returns `id` on `domain`. Reports an error if it has another domain and is not generic.
  NodeId convert_domain(NodeId id, Domain domain, const Span& location);
  /// Returns `root` with the variable node `replacement` for the variable in `slot`. `copies` maps
  /// each changed node to its copy.
  NodeId substitute_variable(NodeId root, Slot slot, NodeId replacement, const Span& location,
                             std::map<NodeId, NodeId>& copies);

 private:
  Domain unify_domains(std::vector<NodeId>& args, const Span& location);
  // core/diagnostics
  void assert_signature(Op op, Type type, const std::vector<NodeId>& args) const;
  [[nodiscard]] bool matches_signature(const Operation& operation, Type type,
                                       const std::vector<NodeId>& args) const;

  Graph& graph_;
  std::map<std::tuple<Op, Type, Domain, std::vector<NodeId>, Slot, std::string>, NodeId> node_ids_;
  std::set<NodeId> distributions_;
};

}  // namespace trilemma
