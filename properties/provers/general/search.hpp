#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <unordered_map>

#include "properties/provers/general/context.hpp"
#include "properties/provers/general/facts.hpp"

namespace trilemma::general {

/// How many departures from the most promising option a branch of the search may still make.
using Slack = int;
inline constexpr Slack max_slack = 9;

/// A subgoal that is true in all samples, and for which no proof was found.
struct OpenSubgoal {
  const Context* context = nullptr;
  Ref formula = nullptr;
};

class LemmaLibrary;
class ScalarProver;
struct SquaresCache;

/// Backward proof search. Samples select what is tried, and each `prove` method returns a proof
/// from the facts of its context, or null.
class Search {
 public:
  /// Deepens the search until it has charged `max_steps` steps.
  Proof prove_goal(Context& context, Ref goal, std::int64_t max_steps,
                   Slack last_slack = max_slack);
  /// As prove_goal, for any attempt that takes a slack.
  Proof deepen_attempt(const std::function<Proof(Slack)>& attempt, std::int64_t max_steps,
                       Slack last_slack = max_slack);
  Proof prove(Context& context, Ref goal, Slack slack);
  /// Proves `goal` from clause `index` of an axiom, after its premise.
  Proof apply_axiom(Context& context, std::string_view axiom, const Arguments& arguments,
                    std::size_t index, Ref goal, Slack slack);

  /// Whether the rule `large` is tried.
  bool uses_large_pools = true;
  /// The lemmas that are applied without a step, if any.
  LemmaLibrary* library = nullptr;
  /// From the latest call of prove_goal.
  std::vector<OpenSubgoal> open_subgoals;

 private:
  using Option = std::function<Proof(Slack)>;
  using Options = std::deque<Option>;
  using Branch = std::function<Proof(Context&)>;

  /// A proof by `combine` that eliminates one atom with one fact.
  struct Division {
    /// Lower is tried first.
    std::tuple<bool, bool, int, std::size_t, std::size_t, std::size_t> score;
    Fact fact;
    /// Removes the fact's denominators and indicators: the rule, arguments, premise and result.
    std::vector<std::tuple<std::string_view, Arguments, Ref, Ref>> clearings;
    Arguments arguments;
    /// The last is the sign of the remainder.
    std::vector<Ref> premises;
  };
  struct Stage {
    Options options;
    std::size_t proposer_count = 0;
  };
  struct GoalState {
    Proof proof = nullptr;
    Slack failed_slack = -1;
    Slack failed_induction_slack = -1;
    bool has_tried_linear = false;
    bool is_expanded = false;
    std::optional<std::vector<Division>> divisions;
    std::vector<Stage> stages;
  };
  struct ContextState {
    std::unordered_map<Ref, GoalState> goals;
    std::optional<HypothesisIndex> index;
  };

  GoalState& get_state(const Context& context, Ref goal) { return states_[&context].goals[goal]; }
  const HypothesisIndex& get_index(const Context& context);

  // search_logic.cpp
  Proof prove_by_form(Context& context, Ref goal, Slack slack);
  /// Proves each of `premises`, and then `goal` by `rule`, with the further children `known`.
  Proof apply_rule(Context& context, std::string_view rule, const Arguments& arguments,
                   const std::vector<Ref>& premises, Ref goal, Slack slack, Proofs known = {});
  Proof refute_context(Context& context, int depth);
  Proof prove_by_contradiction(Context& context, Ref goal, int depth);
  Proof prove_disjunction(Context& context, Ref goal, Slack slack);
  Proof prove_universal(Context& context, Ref goal, Slack slack);
  /// Proves `predicate` at the state that `context` introduces, if the facts list all states.
  Proof prove_by_enumeration(Context& context, Ref predicate, Slack slack);
  Proof prove_existential(Context& context, Ref goal, Slack slack);
  Proof prove_literal(Context& context, Ref goal, Slack slack);
  Proof prove_by_cases(Context& context, Ref goal, Ref test, const Branch& if_true,
                       const Branch& if_false, Slack slack);
  Proof prove_by_cases(Context& context, Ref goal, Ref test, Slack slack);
  /// `arguments` are those of `equality`, and `equation` proves that their two values are equal.
  Proof prove_by_rewriting(Context& context, Ref goal, const Arguments& arguments, Proof equation,
                           Slack slack);

  // search_loops.cpp
  Proof prove_by_induction(Context& context, Ref goal, Ref round, Slack slack);
  /// Proves `predicate` for all natural numbers.
  Proof prove_all_rounds(Context& context, Ref predicate, Slack slack);
  /// As prove_by_induction, with the base case `first`, which is a lower bound on `round`.
  Proof prove_by_shifted_induction(Context& context, Ref goal, Ref round, const Polynomial& first,
                                   Slack slack);
  Proof prove_invariant(Context& context, Ref goal, Slack slack);
  Proof prove_decay(Context& context, Ref goal, Slack slack);
  Proof prove_persistence(Context& context, Ref goal, Slack slack);

  // search_stages.cpp
  Proof try_options(Context& context, Ref goal, Slack slack);
  Proof try_option(const Option& option, Slack slack);

  // The scalar prover proves its subgoals with this search.
  friend class ScalarProver;

  // search_lemmas.cpp
  void propose_lemmas(Context& context, Ref goal, Options& options);

  // search_squares.cpp
  void propose_squares(Context& context, Ref goal, Options& options);

  // search_inequality.cpp
  Proof prove_inequality(Context& context, Ref goal, Slack slack);
  std::optional<Proof> try_lossless_step(Context& context, Ref goal, Slack slack);

  Proof split_on_indicator(Context& context, Ref goal, Ref atom, bool is_deep, Slack slack);
  Proof split_on_max(Context& context, Ref goal, Ref atom, Slack slack);
  Proof clear_denominator(Context& context, Ref goal, Ref atom, Slack slack);
  Proof prove_product(Context& context, Ref goal, const Polynomial& left, const Polynomial& right,
                      Slack slack);
  void add_axiom_option(Context& context, Ref goal, Options& options, std::string_view axiom,
                        const Arguments& arguments, std::size_t index);
  void add_quadratic_option(Context& context, Ref goal, Options& options, Ref atom,
                            bool is_immediate);
  void propose_large_pools(Context& context, Ref goal, Options& options);
  void propose_step_cases(Context& context, Ref goal, Options& options);
  void propose_structure(Context& context, Ref goal, Options& options);
  void propose_splits(Context& context, Ref goal, Options& options);
  void propose_quadratics(Context& context, Ref goal, Options& options);
  void propose_induction(Context& context, Ref goal, Options& options);

  // search_sums.cpp
  friend class SumProver;
  void add_sum_options(Context& context, Ref goal, Options& options,
                       const std::vector<Polynomial>& bodies, bool is_partial);
  template <bool is_partial>
  void propose_single_sums(Context& context, Ref goal, Options& options);
  template <bool is_partial>
  void propose_double_sums(Context& context, Ref goal, Options& options);
  template <bool is_partial>
  void propose_shifted_sums(Context& context, Ref goal, Options& options);
  void propose_tangent_sums(Context& context, Ref goal, Options& options);

  // search_division.cpp
  const std::vector<Division>& list_divisions(Context& context, Ref goal);
  static std::optional<Division> find_division(Samples& samples, Ref goal, Ref atom,
                                               const Fact& fact);
  Proof prove_division(Context& context, Ref goal, const Division& division, Slack slack);
  template <bool is_closing>
  void propose_divisions(Context& context, Ref goal, Options& options);

  std::shared_ptr<ScalarProver> scalar_prover_;
  std::shared_ptr<SquaresCache> squares_cache_;
  std::unordered_map<const Context*, ContextState> states_;
  /// The inequalities that are being proved, outermost first; null for one that is split into
  /// cases.
  std::vector<Ref> active_goals_;
  std::vector<Ref> active_invariants_;
  int recursion_depth_ = 0;
  /// The number of goals whose options were listed, and its limit in the current branch.
  double work_ = 0;
  double work_limit_ = 0;
};

/// F with step(d) = d F(d), as a transform, or null.
[[nodiscard]] Ref find_growth_factor(Ref loop);

/// Sets a variable for its lifetime.
template <typename Value>
class ScopedValue {
 public:
  ScopedValue(Value& variable, std::type_identity_t<Value> value)
      : variable_(variable), previous_(std::exchange(variable, std::move(value))) {}
  ~ScopedValue() { variable_ = std::move(previous_); }
  ScopedValue(const ScopedValue&) = delete;
  ScopedValue& operator=(const ScopedValue&) = delete;

 private:
  Value& variable_;
  Value previous_;
};

/// `items` with `item` appended.
[[nodiscard]] inline std::vector<Ref> with_item(std::vector<Ref> items, Ref item) {
  items.push_back(item);
  return items;
}

}  // namespace trilemma::general
