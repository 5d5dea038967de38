#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/exact/kernel.hpp"
#include "core/exact/random_chain.hpp"
#include "core/exact/value.hpp"
#include "core/language/graph.hpp"
#include "core/language/slot_versions.hpp"

namespace trilemma {

/// The verified asymptotic behaviour of one state's mass.
struct StateAsymptotics {
  /// The lim sup of p[t](x)^(1/t), or indeterminate if the loop fact does not determine it.
  Real rate = Real::make_indeterminate();
  /// Whether p[t](x) <= C rho^t for some C and some rho < 1.
  Truth decays = Truth::make_true_or_false();

  /// In round LongRun::first_round + k, the mass lies between lower_scale * lower_ratio^k and
  /// upper_scale * upper_ratio^k.
  Interval lower_scale = Interval();
  Interval lower_ratio = Interval(1, {});
  Interval upper_scale = Interval(1, {});
  Interval upper_ratio = Interval(1, {});
};

class Interpreter;

/// The value of a loop in a round that is an integer germ and tends to infinity.
using LateRoundFunction = std::function<Function(Interpreter&, const Real&)>;

/// The verified asymptotic behaviour of a loop at one instance. It implies that every round is
/// defined.
struct LoopAsymptotics {
  /// Indeterminate where the loop fact does not determine it.
  Function limit;
  std::vector<StateAsymptotics> asymptotics;
  long first_round = 0;
  LateRoundFunction compute_late_round{};
  /// The late rounds are known better on each residue class of this modulus.
  long period = 1;
};

/// The reference interpreter, which defines the semantics of the language. It evaluates lazily at
/// one precision and does no search. Undecided results are unknown. Any call may throw OutOfBudget,
/// after which the interpreter remains usable.
class Interpreter {
 public:
  struct Settings {
    int states = 1;
    Bits bits{64};
    /// `forall t` evaluates rounds 0 to `horizon`, and decides later rounds only from facts passed
    /// to add_loop_fact().
    long horizon = 0;
    WeightMethod weight_method = prepare_trapezoid_rule;
    IndexSizes index_sizes;
  };

  /// Both references must outlive it.
  Interpreter(const Graph& graph, Settings settings, Budget& budget);

  /// Binds `slot` to `value`. Rebinding a declared variable does not remove loop facts.
  void bind_slot(Slot slot, Value value);
  /// Null if `slot` is not bound.
  [[nodiscard]] const Value* find_slot_value(Slot slot) const {
    return slots_.at(slot) ? &*slots_[slot] : nullptr;
  }
  /// Records a verified fact about a loop, for `limit`, `decays`, `rate` and `forall t`.
  void add_loop_fact(NodeId loop, LoopAsymptotics fact);
  [[nodiscard]] const LoopAsymptotics* find_loop_fact(NodeId loop) const;
  void set_horizon(long horizon);
  /// Replaces the cached value of a node by another verified enclosure of it. It has no effect on a
  /// variable.
  void refine_value(NodeId id, Value value) {
    evaluate_node(id);
    values_[id].content = std::move(value);
  }

  /// A result stays valid until a slot on which its node depends is bound again.
  const Value& evaluate_node(NodeId id);
  const Real& evaluate_number(NodeId id) { return std::get<Real>(evaluate_node(id)); }
  const Function& evaluate_function(NodeId id) { return std::get<Function>(evaluate_node(id)); }
  const StateSet& evaluate_set(NodeId id) { return std::get<StateSet>(evaluate_node(id)); }
  Truth evaluate_formula(NodeId id) { return std::get<Truth>(evaluate_node(id)); }
  /// A function's value at a state, or a number.
  const Real& evaluate_entry(NodeId id, std::size_t state);

  const Function& evaluate_round(NodeId loop, long t);
  /// All entries of a system without a sample in round t. ExactSystem::get_component selects one.
  const Function& evaluate_system(NodeId system, long t);
  /// Counts stored entries towards the limit on the memory of rounds.
  void reserve_round_entries(std::size_t count);
  /// The curator of a `weight`, `curate` or `best_of` node.
  Curator& get_curator(NodeId id);
  [[nodiscard]] const Graph& get_graph() const { return graph_; }
  [[nodiscard]] const Settings& get_settings() const { return settings_; }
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
  [[nodiscard]] std::size_t get_entry_count(NodeId id) const { return get_entry_count(graph_[id]); }
  [[nodiscard]] Budget& get_budget() const { return budget_; }

 private:
  using Timestamp = SlotVersions::Version;
  template <typename T>
  struct Cached {
    std::optional<T> content;
    Timestamp time = 0;
  };

  [[nodiscard]] bool is_cache_valid(NodeId id, Timestamp time) const;
  Value compute_node(NodeId id);
  Value compute_choice(const Node& node);
  Function compute_list(const Node& node);
  Function compute_tabulation(const Node& node);
  Function compute_indicator(const Node& node);
  Real compute_entry(const Node& node);
  Real compute_nth_state(const Node& node);
  /// Folds `combine` over a function on a set, starting from `identity` if there is one.
  Real compute_reduction(const Node& node, Real (*combine)(const Real&, const Real&),
                         std::optional<long> identity);
  Real compute_expectation(const Node& node);
  Function compute_curation(NodeId id);
  Function compute_round(const Node& node);
  Function compute_limit(const Node& node);
  Real compute_rate(const Node& node);

  // interpreter_systems.cpp
  Value compute_fold(const Node& node);
  Function compute_stack(const Node& node);
  Function compute_family_member(const Node& node);
  RandomChain<Real>& get_chain(NodeId system);
  /// For Op::term and Op::absorption.
  Value compute_term(const Node& node);
  Value compute_mean(const Node& node);

  // interpreter_logic.cpp
  StateSet compute_argmax(const Node& node);
  StateSet compute_singleton(const Node& node);
  StateSet compute_support(const Node& node);
  StateSet compute_filter(const Node& node);
  StateSet combine_sets(const Node& node, bool (*is_member)(bool, bool));
  Truth compare_sets(const Node& node);
  Truth compute_comparison(const Node& node, Truth (*relation)(const Real&, const Real&));
  Truth compute_membership(const Node& node);
  Truth compute_conjunction(const Node& node);
  Truth compute_disjunction(const Node& node);
  Truth quantify_states(const Node& node, bool universal);
  Truth quantify_integers(const Node& node, bool universal, long first, long last);
  Truth quantify_range(const Node& node, bool universal);
  Truth quantify_rounds(NodeId id);
  Truth compute_decays(const Node& node);

  // core/heuristics
  void charge_node(const Node& node) const;
  void charge_result(const Node& node, const Value& result) const;
  [[nodiscard]] double estimate_value_bytes(const Node& node) const;

  const Graph& graph_;
  Settings settings_;
  Budget& budget_;
  SlotVersions versions_;
  /// When a fact or the horizon last changed, which can decide what was unknown.
  Timestamp revision_time_ = 0;
  /// Estimates of the memory that the values, and the rounds of all loops, take.
  double value_bytes_ = 0;
  double round_bytes_ = 0;
  std::vector<bool> reads_facts_;
  std::vector<std::optional<Value>> slots_;
  std::vector<Cached<Value>> values_;
  std::map<NodeId, Cached<std::deque<Function>>> trajectories_;
  std::map<std::pair<NodeId, NodeId>, Cached<Curator>> curators_;
  std::map<NodeId, LoopAsymptotics> facts_;
  std::map<NodeId, Cached<RandomChain<Real>>> chains_;
  /// By the slot of each Op::mean that is being evaluated.
  std::map<Slot, DrawPath> paths_;
};

/// Decides `forall t` for t >= first, using the interpreter's loop facts. Only a true result is
/// meaningful; it is unknown otherwise.
Truth verify_from_round(Interpreter& interpreter, NodeId quantifier, long first);

}  // namespace trilemma
