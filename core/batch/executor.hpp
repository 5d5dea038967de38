#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <vector>

#include "core/batch/lane_curator.hpp"
#include "core/batch/lanes.hpp"
#include "core/exact/budget.hpp"
#include "core/exact/random_chain.hpp"
#include "core/language/graph.hpp"
#include "core/language/slot_versions.hpp"

namespace trilemma::batch {

/// The scale by which a comparison's difference is divided. No single scale suits every claim.
enum class Scale : std::uint8_t {
  /// The magnitude of the two sides.
  sides,
  /// The smallest term on either side, which still distinguishes trials where a bound is nearly
  /// tight.
  smallest_term,
  /// No scaling: the absolute difference.
  unit,
};

/// The untrusted executor. It evaluates a graph in doubles with one trial in each lane, and returns
/// each formula's margin to failure and the uncertainty of its sign. Any call may throw
/// OutOfBudget.
class Executor {
 public:
  struct Settings {
    int states = 1;
    long horizon = 16;
    Scale scale = Scale::sides;
    IndexSizes index_sizes;
  };

  /// Both references must outlive it.
  Executor(const Graph& graph, Budget& budget);

  [[nodiscard]] Budget& get_budget() const { return budget_; }

  /// Starts a batch: all lanes are active and nothing is computed.
  void start_batch(Settings settings);
  /// Later results are meaningless in the other lanes, and cost nothing there.
  void restrict_to_lanes(const LaneMask& lanes) { active_ &= lanes; }
  /// Storage for a variable's new value, which the caller fills.
  std::span<Lanes> assign_variable(NodeId variable);

  /// One entry for a number or a state, and one for each state for a function or a set.
  std::span<const Lanes> evaluate_values(NodeId id);
  const Lanes& evaluate_number(NodeId id) { return evaluate_values(id)[0]; }
  const Margins& evaluate_formula(NodeId id);

  /// In each lane, the first round at which the last quantifier over integers to finish failed.
  [[nodiscard]] const Doubles& get_first_failure() const { return first_failure_; }
  [[nodiscard]] const LaneMask& get_active_lanes() const { return active_; }
  [[nodiscard]] std::size_t get_state_count() const {
    return static_cast<std::size_t>(settings_.states);
  }
  /// The size of the node's domain, which for most nodes is X.
  [[nodiscard]] std::size_t get_domain_size(const Node& node) const {
    return count_elements(node.domain, settings_.states, settings_.index_sizes);
  }
  [[nodiscard]] std::size_t get_entry_count(const Node& node) const {
    return count_entries(node, settings_.states, settings_.index_sizes);
  }

 private:
  friend class LaneSystem;
  using Timestamp = SlotVersions::Version;
  struct Result {
    /// The node's entries. They are in `values`, unless the node only selects those of another.
    std::span<const Lanes> entries;
    std::vector<Lanes> values;
    std::vector<Margins> formula;
    Timestamp time = 0;
  };
  /// Heuristic estimates of a loop's limit and decay rates.
  struct LimitEstimate {
    std::vector<Lanes> limit;
    std::vector<Lanes> rates;
  };
  struct Trajectory {
    /// Storage outlives a batch; only the first `length` rounds are current.
    std::deque<std::vector<Lanes>> rounds;
    std::size_t length = 0;
    LimitEstimate limit_estimate;
    bool has_limit_estimate = false;
    Timestamp time = 0;
  };
  struct PreparedCurator {
    LaneCurator curator;
    Timestamp time = 0;
  };

  // executor.cpp
  const Lanes& evaluate_entry(NodeId id, std::size_t state);
  /// As evaluate_values(), but a constant function has one entry.
  std::span<const Lanes> evaluate_operand(NodeId id);
  std::span<Lanes> assign_slot(Slot slot, std::size_t entries);
  void update_result(const Node& node, Result& result);
  /// The entries of an argument or a round that `node` selects in all lanes, or none. They stay
  /// valid as long as the node's result, which depends on all of their slots.
  std::span<const Lanes> select_entries(const Node& node);
  /// Fills `result.formula` if `node` is a formula, and `result.values` otherwise.
  void compute_node(const Node& node, Result& result);
  void compute_pointwise(const Node& node, PointwiseOp op, std::span<Lanes> out);
  void compute_binomial_cdf(const Node& node, std::span<Lanes> out);
  void compute_choice(const Node& node, std::span<Lanes> out);
  void compute_list(const Node& node, std::span<Lanes> out);
  void copy_entries(NodeId id, std::span<Lanes> out);
  void compute_tabulation(const Node& node, std::span<Lanes> out);
  void compute_entry(const Node& node, Lanes& out);
  void compute_nth_state(const Node& node, Lanes& out);
  void compute_weighted_sum(NodeId weights_id, NodeId function_id, Lanes& out);
  /// `op` is PointwiseOp::min or PointwiseOp::max.
  void compute_extremum(const Node& node, PointwiseOp op, Lanes& out);
  LaneCurator& prepare_curator(const Node& node);
  void compute_weight(const Node& node, std::span<Lanes> out);
  void compute_curate(const Node& node, std::span<Lanes> out);
  void compute_best_of(const Node& node, std::span<Lanes> out);
  void compute_singleton(const Node& node, std::span<Lanes> out);
  void compute_support(const Node& node, std::span<Lanes> out);
  void compute_argmax(const Node& node, std::span<Lanes> out);
  void compute_filter(const Node& node, std::span<Lanes> out);
  template <typename Combine>
  void combine_sets(const Node& node, std::span<Lanes> out, Combine combine);

  // executor_logic.cpp
  void compare_sets(const Node& node, Margins& out);
  void compare_numbers(const Node& node, Relation relation, Margins& out);
  void find_min_term(NodeId id, std::size_t state, int depth, Doubles& minimum);
  void compute_membership(const Node& node, Margins& out);
  void compute_negation(const Node& node, Margins& out);
  void compute_conjunction(const Node& node, Margins& out);
  void compute_disjunction(const Node& node, Margins& out);
  void compute_formula_choice(const Node& node, Margins& out);
  void compute_decays(const Node& node, Margins& out);
  void quantify_states(const Node& node, bool universal, Margins& out);
  void quantify_integers(const Node& node, bool universal, Margins& out);

  // executor_systems.cpp
  void compute_combinatorial(const Node& node, std::span<Lanes> out);
  void compute_fold(const Node& node, std::span<Lanes> out);
  void compute_stack(const Node& node, std::span<Lanes> out);
  void compute_family_member(const Node& node, std::span<Lanes> out);
  /// All entries of a system without a sample in round t.
  std::span<const Lanes> evaluate_system(NodeId system, std::size_t t);
  RandomChain<Lanes>& get_chain(NodeId system);
  /// The entries of a node of Op::component in round t, or at `limit_round`.
  std::span<const Lanes> evaluate_component(NodeId component, long t);
  void compute_mean(const Node& node, std::span<Lanes> out);

  // executor_limits.cpp
  void compute_asymptotic(const Node& node, Result& result);

  // executor_loops.cpp
  std::span<const Lanes> evaluate_round(NodeId loop, std::size_t t);
  std::span<const Lanes> select_round(const Node& node);
  void compute_round(const Node& node, std::span<Lanes> out);
  void compute_limit(const Node& node, std::span<Lanes> out);
  void compute_rate(const Node& node, Lanes& out);
  const LimitEstimate& estimate_limit(NodeId loop);
  /// The number of rounds or cases to evaluate, given the number `requested` by each lane.
  [[nodiscard]] double limit_iteration_count(const Doubles& requested) const;

  const Graph& graph_;
  Budget& budget_;
  Settings settings_;
  LaneMask active_;
  SlotVersions versions_;
  /// By slot. A loop's slot refers to its trajectory, and any other to `slot_storage_`.
  std::vector<std::span<const Lanes>> slots_;
  std::vector<std::vector<Lanes>> slot_storage_;
  std::vector<Result> results_;
  std::map<NodeId, Trajectory> trajectories_;
  std::map<std::pair<NodeId, NodeId>, PreparedCurator> curators_;
  std::map<NodeId, std::pair<RandomChain<Lanes>, Timestamp>> chains_;
  /// By the slot of each Op::mean that is being evaluated.
  std::map<Slot, DrawPath> paths_;
  std::vector<Lanes> weights_;
  Doubles first_failure_{};
};

}  // namespace trilemma::batch
