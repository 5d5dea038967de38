#include "certificates/coq/late_rounds.hpp"

#include <algorithm>

namespace trilemma::coq {
namespace {

class RoundReadCollector {
 public:
  RoundReadCollector(const Claim& claim, Slot round_slot)
      : claim_(claim), round_slot_(round_slot) {}

  /// False if the term uses the round in an unsupported way.
  bool visit_node(NodeId id) {
    const Node& node = claim_.graph[id];
    if (!node.depends_on(round_slot_) || !visited_.insert(id).second) return true;
    if (node.op == Op::round && claim_.graph[node.args[1]].depends_on(round_slot_)) {
      reads_.insert(id);
      return is_closed(claim_, claim_.graph[node.args[0]]) && is_supported_index(node.args[1]);
    }
    if (is_comparison(node.op) && (is_round_and_constant(node.args[0], node.args[1]) ||
                                   is_round_and_constant(node.args[1], node.args[0])))
      return true;
    return node.op != Op::variable &&
           std::ranges::all_of(node.args, [this](NodeId operand) { return visit_node(operand); });
  }

  [[nodiscard]] const std::set<NodeId>& get_reads() const { return reads_; }

 private:
  [[nodiscard]] bool is_round(NodeId id) const {
    return claim_.graph[id].op == Op::variable && claim_.graph[id].slot == round_slot_;
  }

  [[nodiscard]] bool is_round_and_constant(NodeId first, NodeId second) const {
    return is_round(first) && is_closed(claim_, claim_.graph[second]);
  }

  [[nodiscard]] bool is_supported_index(NodeId id) const {
    const Node& node = claim_.graph[id];
    return is_round(id) || (node.op == Op::add && is_round(node.args[0]) &&
                            claim_.graph[node.args[1]].op == Op::literal);
  }

  const Claim& claim_;
  Slot round_slot_;
  std::set<NodeId> visited_;
  std::set<NodeId> reads_;
};

}  // namespace

bool is_closed(const Claim& claim, const Node& node) {
  return std::ranges::all_of(node.free_slots, [&](Slot slot) {
    return std::ranges::count(claim.variables, slot, &Variable::slot) > 0;
  });
}

std::set<NodeId> list_round_reads(const Claim& claim, const Node& quantifier) {
  RoundReadCollector collector(claim, quantifier.slot);
  return collector.visit_node(quantifier.args[0]) ? collector.get_reads() : std::set<NodeId>{};
}

}  // namespace trilemma::coq
