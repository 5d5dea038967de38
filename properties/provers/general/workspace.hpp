#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "certificates/rules/general/axioms.hpp"
#include "certificates/terms/term_store.hpp"

namespace trilemma::general {

/// A node of a proof under construction; see GeneralProof::Node.
struct ProofNode {
  std::string_view rule;
  Ref conclusion = nullptr;
  Arguments arguments;
  std::vector<const ProofNode*> children;
  std::string label;
};
/// Null stands for a goal that was not proved.
using Proof = const ProofNode*;
using Proofs = std::vector<Proof>;

/// What the search needs to know about an expression, computed once.
struct ExprSummary {
  /// Rises with the nesting of atoms. Division eliminates the atoms of highest rank first.
  int rank = 0;
  /// The states, and the rounds and limits of loops, that occur without a bound variable.
  std::vector<Ref> states;
  std::vector<Ref> tables;
  /// Likewise for the terms of sequences.
  std::vector<Ref> recurrences;
};

/// The term store of one proof search, with the search's nodes and caches.
struct Workspace {
  Workspace(int min_state_count, Budget& budget);
  ~Workspace();
  Workspace(const Workspace&) = delete;
  Workspace& operator=(const Workspace&) = delete;
  [[nodiscard]] static Workspace& get_current() { return *current_; }

  TermStore store;
  /// 0 unless the claim fixes the number of states.
  int fixed_state_count = 0;
  /// For check_step_limit.
  std::int64_t step_limit = Budget::unlimited;
  std::deque<ProofNode> nodes;
  /// Indexed by Expr::id.
  std::deque<std::optional<ExprSummary>> summaries;
  std::map<std::pair<std::string_view, Arguments>, Clauses> clauses;
  /// By the ids of a monomial and an atom, the monomial without that atom.
  std::unordered_map<std::uint64_t, const Monomial*> cofactors;

 private:
  static inline thread_local Workspace* current_ = nullptr;
  Workspace* previous_;
};

inline void charge_steps(std::size_t steps) { TermStore::get_current().charge_steps(steps); }

[[nodiscard]] inline std::int64_t get_charged_steps() {
  return TermStore::get_current().get_budget().get_charged_steps();
}

/// Thrown when a goal has used its share of the budget.
struct StepLimitReached {};

inline void check_step_limit() {
  Workspace& workspace = Workspace::get_current();
  if (workspace.store.get_budget().get_charged_steps() > workspace.step_limit)
    throw StepLimitReached();
}

/// The clauses of an axiom, or none if `arguments` do not meet its side conditions.
const Clauses& get_clauses(std::string_view axiom, const Arguments& arguments);

/// Adds a node that is valid by construction. Returns null if a child is null.
Proof infer(std::string_view rule, Arguments arguments, const Proofs& children, Ref conclusion);
/// As infer, for an axiom or "logic", but returns null if the checker would reject the node.
Proof try_infer(std::string_view rule, Arguments arguments, const Proofs& children, Ref conclusion);
/// A proof of exactly `conclusion`, which must follow from `proof` by propagation.
Proof restate(Proof proof, Ref conclusion);
/// Proves that `assumption` implies the conclusion of `proof`.
Proof discharge(Ref assumption, Proof proof);
/// Proves `predicate` for all values, from `proof` of it at the eigenvariable `variable`.
Proof generalize(Ref predicate, Ref variable, Proof proof);
Proof add_label(Proof proof, std::string label);

}  // namespace trilemma::general
