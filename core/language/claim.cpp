#include "core/language/claim.hpp"

#include <algorithm>
#include <array>

namespace trilemma {

bool Node::depends_on(Slot other) const {
  return std::binary_search(free_slots.begin(), free_slots.end(), other);
}

Op get_fold_operation(const Node& fold) {
  if (fold.text == "sum") return Op::add;
  return fold.text == "product" ? Op::multiply : (fold.text == "min" ? Op::min : Op::max);
}

std::vector<bool> find_reachable_nodes(const Graph& graph, const std::vector<NodeId>& roots) {
  std::vector<bool> is_reachable(graph.nodes.size());
  for (const NodeId root : roots) is_reachable[root] = true;
  for (std::size_t id = is_reachable.size(); id-- > 0;) {
    if (!is_reachable[id]) continue;
    for (const NodeId arg : graph.nodes[id].args) is_reachable[arg] = true;
  }
  return is_reachable;
}

Type get_type(Kind kind) {
  switch (kind) {
    case Kind::reward:
    case Kind::dist: return Type::function;
    case Kind::state: return Type::state;
    case Kind::subset: return Type::set;
    case Kind::pool:
    case Kind::real:
    case Kind::integer: break;
  }
  return Type::number;
}

std::string_view name_of(Kind kind) {
  constexpr std::array names{"reward", "dist", "pool", "real", "int", "state", "subset"};
  return names.at(static_cast<std::size_t>(kind));
}

std::optional<Kind> parse_kind(std::string_view word) {
  for (const Kind kind : {Kind::reward, Kind::dist, Kind::pool, Kind::real, Kind::integer,
                          Kind::state, Kind::subset}) {
    if (name_of(kind) == word) return kind;
  }
  return std::nullopt;
}

bool Claim::depends_on(NodeId node, const Variable& variable) const {
  std::vector<Slot> dependent_slots{variable.slot};
  const auto is_dependent = [&](NodeId id) {
    return std::any_of(dependent_slots.begin(), dependent_slots.end(),
                       [&](Slot slot) { return graph[id].depends_on(slot); });
  };
  for (const std::size_t index : pinned_order) {
    if (is_dependent(*variables[index].pinned)) dependent_slots.push_back(variables[index].slot);
  }
  return is_dependent(node);
}

const Variable* Claim::find_variable(std::string_view variable_name) const {
  const auto match = std::ranges::find(variables, variable_name, &Variable::name);
  return match == variables.end() ? nullptr : &*match;
}

bool Claim::assumes_large_pools() const { return std::ranges::any_of(variables, &Variable::large); }

bool Claim::uses_indices() const {
  return !index_sets.empty() || std::ranges::any_of(variables, [this](const Variable& variable) {
    return graph[variable.node].type == Type::family;
  });
}

bool Claim::has_fixed_sizes() const {
  return states.max_count == states.min_count &&
         std::ranges::all_of(index_sets, [](const IndexSet& index_set) {
           return index_set.sizes.max_count == index_set.sizes.min_count;
         });
}

}  // namespace trilemma
