#pragma once

#include <string>

#include "core/language/graph.hpp"

namespace trilemma {

/// The parts of a node of Op::system. In each round, every random recurrence draws a sample, and
/// then all steps are evaluated. Both see the values of that round, in the slots below.
class SystemView {
 public:
  SystemView(const Graph& graph, NodeId system) : graph_(graph), node_(graph[system]) {}

  [[nodiscard]] std::size_t get_size() const { return node_.args.size(); }
  [[nodiscard]] NodeId get_start(std::size_t i) const { return get_recurrence(i).args[0]; }
  [[nodiscard]] NodeId get_step(std::size_t i) const { return get_recurrence(i).args[1]; }
  [[nodiscard]] bool has_sample(std::size_t i) const {
    return get_recurrence(i).op == Op::random_recurrence;
  }
  /// d and N of sample(d, N). Requires has_sample(i).
  [[nodiscard]] NodeId get_sample_source(std::size_t i) const { return get_recurrence(i).args[2]; }
  [[nodiscard]] NodeId get_sample_size(std::size_t i) const { return get_recurrence(i).args[3]; }

  [[nodiscard]] Slot get_value_slot(std::size_t i) const {
    return node_.slot + static_cast<Slot>(i);
  }
  [[nodiscard]] Slot get_round_slot() const { return get_value_slot(get_size()); }
  [[nodiscard]] Slot get_sample_slot(std::size_t i) const {
    return get_value_slot(get_size() + 1 + i);
  }

  /// The slot that the enclosing Op::mean binds, if the system is random.
  [[nodiscard]] std::optional<Slot> find_sample_space() const {
    for (std::size_t i = 0; i < get_size(); ++i) {
      if (has_sample(i)) return graph_[get_recurrence(i).args[4]].slot;
    }
    return std::nullopt;
  }

  [[nodiscard]] bool is_autonomous() const {
    return std::ranges::none_of(
        node_.args, [this](NodeId arg) { return graph_[arg].depends_on(get_round_slot()); });
  }

 private:
  [[nodiscard]] const Node& get_recurrence(std::size_t i) const { return graph_[node_.args[i]]; }

  const Graph& graph_;
  const Node& node_;
};

/// The index in its system of a node of Op::component.
[[nodiscard]] inline std::size_t get_component_index(const Node& component) {
  return std::stoul(component.text);
}

}  // namespace trilemma
