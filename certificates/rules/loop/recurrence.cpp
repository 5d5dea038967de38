#include "certificates/rules/loop/recurrence.hpp"

#include <algorithm>

#include "core/language/system.hpp"

namespace trilemma {

std::vector<NamedNode> list_recurrences(const Claim& claim) {
  std::vector<NamedNode> recurrences = claim.loops;
  recurrences.insert(recurrences.end(), claim.sequences.begin(), claim.sequences.end());
  std::ranges::stable_sort(recurrences, {}, &NamedNode::node);
  return recurrences;
}

Recurrence::Recurrence(Interpreter& interpreter, NodeId node)
    : interpreter_(interpreter), graph_(interpreter.get_graph()), node_(node) {
  if (is_loop()) {
    steps_.push_back(graph_[node].args[1]);
    return;
  }
  const SystemView system(graph_, node);
  for (std::size_t i = 0; i < system.get_size(); ++i) steps_.push_back(system.get_step(i));
}

std::optional<Recurrence> Recurrence::from_node(Interpreter& interpreter, NodeId node) {
  const Graph& graph = interpreter.get_graph();
  if (graph[node].op == Op::loop) return Recurrence(interpreter, node);
  const NodeId system = graph[node].args[0];
  if (SystemView(graph, system).find_sample_space()) return std::nullopt;
  return Recurrence(interpreter, system);
}

bool Recurrence::is_autonomous() const {
  return std::ranges::none_of(
      steps_, [this](NodeId step) { return graph_[step].depends_on(get_round_slot()); });
}

const Function& Recurrence::evaluate_round(long t) const {
  return is_loop() ? interpreter_.evaluate_round(node_, t) : interpreter_.evaluate_system(node_, t);
}

double Recurrence::measure_distance(long first_round, long second_round) const {
  const Function first = evaluate_round(first_round);
  const Function& second = evaluate_round(second_round);
  Interval distance;
  for (std::size_t x = 0; x < first.size(); ++x)
    distance = max(distance, abs(second[x].get_enclosure() - first[x].get_enclosure()));
  return distance.hi_double();
}

std::vector<Function> Recurrence::split_entries(const Function& entries) const {
  std::vector<Function> parts;
  auto begin = entries.begin();
  for (const NodeId step : steps_) {
    const auto end = begin + static_cast<long>(interpreter_.get_entry_count(step));
    parts.emplace_back(begin, end);
    begin = end;
  }
  return parts;
}

Function Recurrence::apply_step(const Function& entries) const {
  const std::vector<Function> parts = split_entries(entries);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    interpreter_.bind_slot(get_first_slot() + static_cast<Slot>(i),
                           graph_[steps_[i]].type == Type::number ? Value(parts[i][0]) : parts[i]);
  }
  Function next;
  for (const NodeId step : steps_) {
    for (std::size_t x = 0; x < interpreter_.get_entry_count(step); ++x) {
      const Real& entry = interpreter_.evaluate_entry(step, x);
      next.push_back(propagate_missing_value(entry).value_or(entry));
    }
  }
  return next;
}

}  // namespace trilemma
