#pragma once

#include <optional>
#include <vector>

#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

namespace trilemma {

/// The loops and sequences of `claim`, each after those that it reads.
[[nodiscard]] std::vector<NamedNode> list_recurrences(const Claim& claim);

/// A loop, or a system without a sample, as a map from the entries of one round to those of the
/// next. The entries of a system are those of its recurrences, one after another.
class Recurrence {
 public:
  /// `node` has Op::loop or Op::component. Empty if it is random.
  static std::optional<Recurrence> from_node(Interpreter& interpreter, NodeId node);

  /// The node of Op::loop or Op::system.
  [[nodiscard]] NodeId get_node() const { return node_; }
  [[nodiscard]] Interpreter& get_interpreter() const { return interpreter_; }
  [[nodiscard]] bool is_loop() const { return graph_[node_].op == Op::loop; }
  /// Whether no step reads the round index.
  [[nodiscard]] bool is_autonomous() const;
  [[nodiscard]] const std::vector<NodeId>& get_steps() const { return steps_; }
  /// The slot of the first recurrence. The others follow it, and then the round index.
  [[nodiscard]] Slot get_first_slot() const { return graph_[node_].slot; }
  [[nodiscard]] Slot get_round_slot() const {
    return get_first_slot() + static_cast<Slot>(steps_.size());
  }

  [[nodiscard]] const Function& evaluate_round(long t) const;
  /// An estimate of the largest difference between the entries of two rounds, for heuristics.
  [[nodiscard]] double measure_distance(long first_round, long second_round) const;
  /// The entries of each recurrence.
  [[nodiscard]] std::vector<Function> split_entries(const Function& entries) const;
  /// Binds the slots of the recurrences to `entries`, and evaluates the steps. A step that reads
  /// the round index needs that slot to be bound.
  [[nodiscard]] Function apply_step(const Function& entries) const;

 private:
  Recurrence(Interpreter& interpreter, NodeId node);

  Interpreter& interpreter_;
  const Graph& graph_;
  NodeId node_;
  std::vector<NodeId> steps_;
};

}  // namespace trilemma
