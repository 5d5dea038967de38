#include "core/language/graph_builder.hpp"

#include <algorithm>

#include "core/language/limits.hpp"
#include "core/messages/claim_messages.hpp"

namespace trilemma {
namespace {

/// The number of slots that the node binds, starting at Node::slot.
Slot count_bound_slots(const Node& node) {
  switch (get_operation(node.op).bound_slots) {
    case BoundSlots::none: break;
    case BoundSlots::one_state:
    case BoundSlots::one_value:
    case BoundSlots::one_integer: return 1;
    case BoundSlots::system_variables: return static_cast<Slot>(2 * node.args.size() + 1);
    case BoundSlots::loop_variables: return 2;
  }
  return 0;
}

bool has_domain(Type type) { return type != Type::number && type != Type::formula; }

}  // namespace

bool GraphBuilder::is_distribution(NodeId id) const {
  const Node& node = graph_[id];
  const bool is_part = is_one_of(node.op, {Op::family_member, Op::term, Op::absorption});
  return get_operation(node.op).result == TypePattern::distribution ||
         distributions_.contains(is_part ? node.args[0] : id);
}

bool GraphBuilder::is_domain_generic(NodeId id) const {
  const Node& node = graph_[id];
  if (is_one_of(node.op, {Op::normalize, Op::singleton})) return is_domain_generic(node.args[0]);
  return is_one_of(node.op, {Op::constant, Op::no_states, Op::nth_state});
}

NodeId GraphBuilder::convert_domain(NodeId id, Domain domain, const Span& location) {
  Node node = graph_[id];
  if (!has_domain(node.type) || node.domain == domain) return id;
  if (!is_domain_generic(id)) {
    location.throw_error(
        describe_domain_mismatch(graph_.domain_names[domain], graph_.domain_names[node.domain]));
  }
  for (NodeId& arg : node.args) arg = convert_domain(arg, domain, location);
  return add_node(node.op, node.type, node.args, location, 0, "", domain);
}

Domain GraphBuilder::unify_domains(std::vector<NodeId>& args, const Span& location) {
  if (graph_.domain_names.size() == 1) return 0;
  const auto first = std::ranges::find_if(args, [this](NodeId arg) {
    return has_domain(graph_[arg].type) && (graph_[arg].domain != 0 || !is_domain_generic(arg));
  });
  const Domain domain = first == args.end() ? 0 : graph_[*first].domain;
  for (NodeId& arg : args) arg = convert_domain(arg, domain, location);
  return domain;
}

NodeId GraphBuilder::substitute_variable(NodeId root, Slot slot, NodeId replacement,
                                         const Span& location, std::map<NodeId, NodeId>& copies) {
  if (!graph_[root].depends_on(slot)) return root;
  if (graph_[root].op == Op::variable) return replacement;
  if (const auto copy = copies.find(root); copy != copies.end()) return copy->second;
  Node node = graph_[root];
  for (NodeId& arg : node.args) arg = substitute_variable(arg, slot, replacement, location, copies);
  const NodeId copy =
      add_node(node.op, node.type, node.args, location, node.slot, node.text, node.domain);
  if (distributions_.contains(root)) mark_distribution(copy);
  return copies[root] = copy;
}

NodeId GraphBuilder::add_node(Op op, Type type, std::vector<NodeId> args, const Span& location,
                              Slot slot, const std::string& text, std::optional<Domain> domain) {
  if (!domain) domain = unify_domains(args, location);
  assert_signature(op, type, args);
  const auto [entry, inserted] = node_ids_.try_emplace({op, type, *domain, args, slot, text},
                                                       static_cast<NodeId>(graph_.nodes.size()));
  if (!inserted) return entry->second;

  Node node{op, type, std::move(args), slot, text};
  node.domain = *domain;
  if (op == Op::variable) node.free_slots.push_back(slot);
  for (const NodeId arg : node.args) {
    node.depth = std::max(node.depth, graph_[arg].depth + 1);
    for (const Slot free_slot : graph_[arg].free_slots) {
      if (free_slot < slot || free_slot >= slot + count_bound_slots(node))
        node.free_slots.push_back(free_slot);
    }
  }
  std::sort(node.free_slots.begin(), node.free_slots.end());
  node.free_slots.erase(std::unique(node.free_slots.begin(), node.free_slots.end()),
                        node.free_slots.end());
  if (node.depth > limits::max_graph_depth || graph_.nodes.size() >= limits::max_graph_nodes)
    location.throw_error(describe_limit(InputLimit::graph_size));
  graph_.nodes.push_back(std::move(node));
  return entry->second;
}

NodeId GraphBuilder::add_variable(const std::string& name, Type type, const Span& location,
                                  Domain domain) {
  graph_.slot_names.push_back(name);
  return add_node(Op::variable, type, {}, location, static_cast<Slot>(graph_.slot_names.size() - 1),
                  "", domain);
}

NodeId GraphBuilder::add_normalization(NodeId f, const Span& location) {
  return is_distribution(f) ? f : add_node(Op::normalize, Type::function, {f}, location);
}

}  // namespace trilemma
