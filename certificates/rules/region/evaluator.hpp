#pragma once

#include <functional>
#include <map>
#include <optional>
#include <variant>
#include <vector>

#include "certificates/rules/region/number_domain.hpp"
#include "core/language/slot_versions.hpp"

namespace trilemma::proof {

/// Thrown if a term is undefined at the points of the path.
struct UndefinedValue {};

/// Evaluates a claim on one path through a region, as the reference interpreter does at each point
/// of it. Any call may throw UndefinedValue, CaseSplitRequired, InfeasiblePath, UnsupportedClaim or
/// OutOfBudget.
class RegionEvaluator {
 public:
  RegionEvaluator(const Claim& claim, const Region& region, Method method,
                  NumberDomain& number_domain, Budget& budget);

  /// A number, or a function's value at a state.
  Number evaluate_number(NodeId id, std::size_t x = 0);
  Numbers evaluate_function(NodeId id);
  std::size_t evaluate_state(NodeId id);
  StateMask evaluate_set(NodeId id);
  bool evaluate_formula(NodeId id);
  /// If this returns true on every path, the formula is true. False means only that it was not
  /// proved.
  bool prove_formula(NodeId id);

 private:
  using Version = SlotVersions::Version;
  enum class StateIndex : std::size_t {};
  /// A number or one entry of a function, a state, a set, or the value of a formula.
  using NodeValue = std::variant<Number, StateIndex, StateMask, bool>;
  template <typename T>
  struct Versioned {
    T content{};
    Version version = 0;
  };
  struct Binding {
    Numbers entries;
    std::size_t state = 0;
  };
  /// The values that a quantifier binds. A range may be long, so each is constructed lazily.
  struct Bindings {
    std::size_t count = 0;
    std::function<Binding(std::size_t)> at;
  };
  /// A pool size; none for `inf`.
  using OptionalPoolSize = std::optional<long>;

  void bind_slot(Slot slot, Binding binding);
  [[nodiscard]] std::optional<std::size_t> find_variable_index(const Node& node) const;
  /// The node that results from substituting pinned variables and hints, and evaluating `if`.
  NodeId resolve_node(NodeId id);
  const VariableCase& get_case(std::size_t variable_index) const;
  void require_sign(const Number& x, Signs required_signs);
  /// Throws UndefinedValue for a non-integer, and UnsupportedClaim unless `x` is a constant with
  /// magnitude at most `max_integer`.
  long require_integer(const Number& x);
  Number sum_terms(const Numbers& terms);

  /// Entry `x` of a function, or the value of any other node. `id` must be resolved.
  NodeValue compute_node(NodeId id, std::size_t x);
  NodeValue compute_variable(const Node& node, std::size_t x);
  StateIndex compute_nth_state(const Node& node);
  Number evaluate_power(const Number& base, const Number& exponent);
  Number evaluate_binomial_cdf(const Number& n, const Number& v, const Number& k);
  /// The entries of a reduction's function on its set.
  Numbers collect_terms(const Node& reduction);
  Number compute_extremum(const Node& node,
                          Number (NumberDomain::*select)(const Number&, const Number&));
  Number compute_expectation(const Node& node);
  Numbers normalize_masses(const Numbers& masses);
  /// Caches all `entries` of a function that is computed in one step, and returns entry `x`.
  Number cache_entries(NodeId id, const Numbers& entries, std::size_t x);

  // evaluator_logic.cpp
  StateMask compute_filter(const Node& node);
  StateMask combine_sets(const Node& node, StateMask (*combine)(StateMask, StateMask));
  StateMask evaluate_argmax(const Node& node);
  StateMask evaluate_support(NodeId id);
  Number compute_difference(const Node& comparison, std::size_t x);
  [[nodiscard]] std::size_t count_compared_entries(const Node& comparison) const;
  bool evaluate_comparison(const Node& node);
  bool compute_membership(const Node& node);
  Bindings enumerate_bindings(const Node& quantifier);
  /// Whether the body of `quantifier` evaluates to `outcome` for some value of its variable.
  bool has_case_with_outcome(const Node& quantifier, bool outcome);

  // evaluator_curation.cpp
  OptionalPoolSize evaluate_pool_size(const Node& curator);
  Number compute_weight(const Node& curator, std::size_t x);
  Number compute_best_of_weight(const Node& curator, std::size_t x);
  Number compute_curate(NodeId id, std::size_t x);
  /// The mass of state `x` in the input of `curator`, times `factor`.
  Number scale_mass(const Node& curator, std::size_t x, const Number& factor);
  Numbers evaluate_round(NodeId loop, const Number& index);
  Numbers make_arbitrary_distribution(StateMask support);
  bool prove_all_rounds(const Node& node);
  bool prove_late_rounds(const Node& node);

  const Claim& claim_;
  const Graph& graph_;
  const Region& region_;
  Method method_;
  NumberDomain& domain_;
  Budget& budget_;
  std::size_t states_;
  SlotVersions versions_;
  std::vector<Binding> slots_;
  /// At id * states + x.
  std::vector<Versioned<Number>> numbers_;
  std::vector<Versioned<StateMask>> sets_;
  /// The rounds of each loop from round 0, and from `late_round_index_`.
  std::map<NodeId, std::vector<Numbers>> early_rounds_;
  std::map<NodeId, std::vector<Numbers>> late_rounds_;
  /// Inside `forall t`: a symbolic index for any round that is not checked individually.
  Number late_round_index_;
};

}  // namespace trilemma::proof
