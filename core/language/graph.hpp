#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/language/operations.hpp"

namespace trilemma {

using NodeId = std::uint32_t;
/// Index of the storage for one variable's value. No two binders share a slot.
using Slot = std::uint32_t;
/// A finite set: 0 is X, and k > 0 is the k-th index set of the claim.
using Domain = std::uint8_t;
/// The number of elements of each index set of a claim.
using IndexSizes = std::vector<int>;

struct Node {
  Op op = Op::literal;
  Type type = Type::number;
  std::vector<NodeId> args;
  Slot slot = 0;
  std::string text;
  /// The slots on which the value depends, sorted.
  std::vector<Slot> free_slots;
  int depth = 1;
  /// The set to which the value belongs, or for a number or a formula, that of its operands.
  Domain domain = 0;

  [[nodiscard]] bool depends_on(Slot other) const;
};

[[nodiscard]] inline std::size_t count_elements(Domain domain, int states,
                                                const IndexSizes& index_sizes) {
  return static_cast<std::size_t>(domain == 0 ? states : index_sizes.at(domain - 1U));
}

/// The number of scalars in the value of `node`. A family has its members one after another.
[[nodiscard]] inline std::size_t count_entries(const Node& node, int states,
                                               const IndexSizes& index_sizes) {
  if (node.type != Type::function && node.type != Type::set && node.type != Type::family) return 1;
  return count_elements(node.domain, states, index_sizes) *
         static_cast<std::size_t>(node.type == Type::family ? states : 1);
}

/// Op::add, Op::multiply, Op::min or Op::max, for a node of the category `fold`.
[[nodiscard]] Op get_fold_operation(const Node& fold);

/// Nodes in topological order, arguments first. Equal terms share one node.
struct Graph {
  std::vector<Node> nodes;
  /// The source name of each slot.
  std::vector<std::string> slot_names;
  std::vector<std::string> domain_names{"X"};

  const Node& operator[](NodeId id) const { return nodes[id]; }
};

/// For each node of `graph`, whether it is one of `roots` or a subterm of one.
[[nodiscard]] std::vector<bool> find_reachable_nodes(const Graph& graph,
                                                     const std::vector<NodeId>& roots);

}  // namespace trilemma
