#include "certificates/coq/random_reads.hpp"

#include <algorithm>

#include "certificates/coq/syntax.hpp"
#include "core/language/system.hpp"

namespace trilemma::coq {
namespace {

void require_finite_chain(const Graph& graph, NodeId system) {
  const SystemView view(graph, system);
  const Node& step = graph[view.get_step(0)];
  const Slot value_slot = view.get_value_slot(0);
  if (view.get_size() != 1 || step.type != Type::function || step.domain != 0 ||
      !view.is_autonomous() || step.depends_on(value_slot) ||
      graph[view.get_sample_size(0)].depends_on(value_slot) ||
      graph[view.get_sample_source(0)].domain != 0) {
    throw NotExportable(
        "the theory has no limit of a random loop, unless it is on X and its next value is a fixed "
        "function of a sample of fixed size");
  }
}

}  // namespace

RandomReads analyse_mean(const Graph& graph, const Node& mean) {
  const std::vector<bool> is_reachable = find_reachable_nodes(graph, {mean.args[0]});
  const auto is_outer_slot = [&mean](Slot slot) { return mean.depends_on(slot); };
  std::optional<RandomReads> reads;
  for (NodeId id = 0; id <= mean.args[0]; ++id) {
    const Node& node = graph[id];
    if (!is_reachable[id] || !is_one_of(node.op, {Op::term, Op::absorption})) continue;
    const Node& component = graph[node.args[0]];
    if (!component.depends_on(mean.slot)) continue;
    if (!reads) reads = {component.args[0], node.args[0]};
    if (reads->system != component.args[0])
      throw NotExportable("the theory has no mean(...) over two independent random loops");
    if (node.op == Op::absorption) {
      require_finite_chain(graph, reads->system);
      reads->limit = id;
      continue;
    }
    if (!std::ranges::all_of(graph[node.args[1]].free_slots, is_outer_slot))
      throw NotExportable(
          "the theory has no mean(...) in which a round depends on an inner variable");
    if (std::ranges::count(reads->rounds, node.args[1]) == 0) reads->rounds.push_back(node.args[1]);
  }
  if (reads.value().limit && !reads->rounds.empty())
    throw NotExportable("the theory has no mean(...) of both a round and the limit");
  return *reads;
}

}  // namespace trilemma::coq
