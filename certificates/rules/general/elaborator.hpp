#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "certificates/terms/expr.hpp"
#include "core/language/claim.hpp"

namespace trilemma::general {

/// The translation of a node of a claim's graph. `item` is its value wherever it has one (in a
/// goal, wherever `defined` holds).
/// For a function both fields, and for a set `item`, have the free variable get_state(). A family
/// also has get_member_index().
struct Elaborated {
  Ref item = nullptr;
  Ref defined = nullptr;
};

/// Whether Elaborated::defined must imply that the node has a value, or follow from it.
enum class Polarity : std::uint8_t { goal, hypothesis };

/// The values of a claim's variables that are not pinned, by slot.
using Bindings = std::map<Slot, Ref>;

/// The constant whose value is pi.
[[nodiscard]] Ref make_pi_constant();

/// Translates the graph of a claim to terms. Throws UnsupportedClaim for a node that has no
/// translation, or that reads a variable without a binding.
class Elaborator {
 public:
  /// `claim` and `bindings` must outlive this. Bindings may be added, but not changed.
  Elaborator(const Claim& claim, const Bindings& bindings, Polarity polarity);

  const Elaborated& elaborate_node(NodeId id);
  /// As a goal this implies that the formula `id` is true. As a hypothesis it follows from that.
  Ref elaborate_formula(NodeId id);
  /// The node as the value of a variable, and the condition that it has a value at every state.
  Elaborated elaborate_value(NodeId id);

 private:
  Elaborated compute_node(const Node& node);
  Elaborated compute_variable(const Node& node);
  Elaborated compute_power(const Node& node);
  Elaborated compute_choice(const Node& node);
  Elaborated compute_list(const Node& node);
  Elaborated compute_reduction(const Node& node);
  Elaborated compute_expectation(const Node& node);
  Elaborated compute_curation(const Node& node);
  Elaborated compute_comparison(const Node& node);
  Elaborated compute_state_binder(const Node& node);
  Elaborated compute_integer_binder(const Node& node);
  std::optional<Elaborated> compute_size_comparison(const Node& node);

  // elaborator_sequences.cpp
  /// `node` has the start and the step, which reads the masses in `slot` and the round in the next.
  Elaborated compute_loop(const Node& node, Slot slot);
  /// A loop, or the `recurrence` atom at index 0.
  Elaborated compute_component(const Node& node);
  Elaborated compute_round(const Node& node);
  Elaborated compute_set_fold(const Node& node);
  Elaborated compute_range_fold(const Node& node);
  /// The nodes below `root`, and `root` itself, that depend on `slot`.
  [[nodiscard]] std::vector<NodeId> list_dependent_nodes(NodeId root, Slot slot) const;

  // elaborator_limits.cpp
  /// The limit of the loop in the first argument of `node`.
  Elaborated compute_loop_limit(const Node& node);
  Elaborated compute_continuous_limit(const Node& node);
  Elaborated compute_eventually(const Node& node);

  // elaborator_means.cpp
  Elaborated compute_mean(const Node& node);

  /// For an operation whose term is its value only where Elaborated::defined holds.
  void require_goal(const std::string& operation) const;
  /// For an operation that distinguishes states with the same coordinate in its domain.
  void require_single_domain() const;
  /// The sum of `function` over the domain of the node `operand`.
  [[nodiscard]] Polynomial sum_over_domain(Ref function, NodeId operand) const;
  Ref bind_slot(Slot slot, Sort sort, Sign sign = Sign::unknown);
  [[nodiscard]] const Node& resolve_pinned(NodeId id) const;
  /// For a condition that is sufficient for a value, but not necessary.
  [[nodiscard]] Ref keep_in_goal(Ref condition) const;

  const Claim& claim_;
  const Bindings& bindings_;
  Polarity polarity_;
  Bindings bound_values_;
  std::map<Slot, NodeId> pinned_nodes_;
  /// The slots of the integers that tend to infinity in a `lim`.
  std::vector<Slot> limit_slots_;
  std::vector<std::optional<Elaborated>> results_;
  int depth_ = 0;
};

}  // namespace trilemma::general
