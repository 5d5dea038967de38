#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "properties/provers/general/ref_map.hpp"
#include "properties/provers/general/samples.hpp"
#include "properties/provers/general/workspace.hpp"

namespace trilemma::general {

/// That `table` equals the function `value`.
struct TableEquation {
  Ref table = nullptr;
  Ref value = nullptr;
  Proof proof = nullptr;
};

/// An application of the axiom `equality` that turns a formula into `result`.
struct Rewrite {
  Arguments arguments;
  Proof equation = nullptr;
  Ref result = nullptr;
};

/// The facts at one node of the search, closed under instantiation, unit propagation and
/// transitivity. Each has a proof. A context owns those that are derived from it.
class Context {
 public:
  /// `variables` are those of the claim.
  Context(Samples& samples, std::vector<Ref> variables);

  Context& assume_formula(Ref formula, bool is_preferred = false);
  /// The conclusions of `theorems` exclude no sample. The search tries preferred facts first.
  Context& add_theorems(const Proofs& theorems, bool is_preferred = false);
  Context& add_equation(const TableEquation& equation);
  /// `start` proves the equation for round 0 of `loop`, and `step` for all successors. Either may
  /// be null.
  Context& add_unfolding(Ref loop, Proof start, Proof step);
  /// The same facts, with only the samples that meet `formula`.
  Context& restrict_samples(Ref formula) { return add_child(samples_->select_rows(formula)); }
  Context& include_states(const std::vector<Ref>& states);
  /// A context with a fresh eigenvariable, which is its get_entry().
  Context& introduce_variable(Sort sort, Sign sign = Sign::unknown);
  /// As introduce_variable, for a real whose samples lie strictly between two numbers. The context
  /// does not assume these bounds.
  Context& introduce_real(Sign sign, Ref lower, Ref upper);
  void prefer_formula(Ref formula);

  /// The truth value of `formula`, if the facts settle it without arithmetic.
  [[nodiscard]] std::optional<bool> decide_formula(Ref formula) const;
  /// For a formula that is decided as true, or any formula if the facts are contradictory.
  [[nodiscard]] Proof justify_formula(Ref formula) const;
  /// Removes a round that unfolds, or a limit whose value is known.
  [[nodiscard]] std::optional<Rewrite> find_table_rewrite(Ref formula) const;

  [[nodiscard]] bool is_contradictory() const { return facts_.contradiction != nullptr; }
  [[nodiscard]] bool is_preferred(Ref formula) const;
  [[nodiscard]] bool has_equation(Ref table) const;
  [[nodiscard]] bool has_fact(Ref formula) const { return facts_.truths.find(formula) != nullptr; }
  [[nodiscard]] Samples& get_samples() const { return *samples_; }
  [[nodiscard]] const Context* get_parent() const { return parent_; }
  /// The formula that this assumes or the variable that it introduces, if any.
  [[nodiscard]] Ref get_entry() const { return entry_; }
  [[nodiscard]] const Proofs& get_inequalities() const { return facts_.inequalities; }
  [[nodiscard]] const Proofs& get_clauses() const { return facts_.clauses; }
  [[nodiscard]] const Proofs& get_round_facts() const { return facts_.round_facts; }
  [[nodiscard]] const std::vector<Ref>& get_states() const { return facts_.states; }
  [[nodiscard]] const std::vector<Ref>& get_rounds() const { return facts_.rounds; }

 private:
  /// greater >= lesser, for monomials of which null is 0.
  struct OrderEdge {
    const Monomial* greater;
    const Monomial* lesser;
    Proof proof;
  };
  struct Unfolding {
    Ref loop;
    Proof start;
    Proof step;
  };
  struct Facts {
    std::vector<Ref> variables;
    RefMap<Proof> truths;
    Proof contradiction = nullptr;
    Proofs inequalities, clauses, state_facts, round_facts, state_equalities, table_facts,
        distribution_facts;
    std::vector<OrderEdge> edges;
    std::vector<Ref> states, rounds, preferred;
    /// Choice states that are built from others, at which only a goal instantiates the facts.
    std::vector<Ref> ignored_states;
    std::vector<TableEquation> equations;
    std::vector<Unfolding> unfoldings;
    int variable_count = 0;
  };

  Context(Context& parent, Samples& samples, Ref entry);
  Context& add_child(Samples& samples, Ref entry = nullptr);
  void propagate_facts(Proofs queue);
  void add_fact(Proof proof, Proofs& queue);
  void add_inequality(Proof proof, Proofs& queue);
  void add_state_equality(Proof proof, Proofs& queue);
  void add_state(Ref state, Proofs& queue);
  void add_round(const Polynomial& round, Proofs& queue);
  void reduce_clauses(Proofs& queue);
  /// The facts along a path that shows `inequality` by transitivity.
  [[nodiscard]] std::optional<Proofs> find_order_path(Ref inequality) const;
  void collect_reasons(Ref formula, Proofs& reasons) const;
  [[nodiscard]] std::optional<TableEquation> find_equation(Ref table) const;

  Context* parent_ = nullptr;
  Samples* samples_;
  Ref entry_ = nullptr;
  Facts facts_;
  std::map<std::vector<Ref>, Context*> children_by_key_;
  std::vector<std::unique_ptr<Context>> children_;
};

/// Whether `inequality` compares two monomials, or one with 0.
[[nodiscard]] bool is_order_literal(Ref inequality);

}  // namespace trilemma::general
