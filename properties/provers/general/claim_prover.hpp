#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "certificates/rules/general/claim_goals.hpp"
#include "properties/provers/general/general_prover.hpp"
#include "properties/provers/general/lemma_library.hpp"
#include "properties/provers/general/sample_drawing.hpp"
#include "properties/provers/general/search.hpp"

namespace trilemma {
struct ProofStep;
}

namespace trilemma::general {

/// The search with the library gets the steps of a goal divided by this, in addition to them. So it
/// takes no step from a proof that needs no library.
inline constexpr std::int64_t library_step_divisor = 3;

/// What the proofs of a claim and of its lemmas share.
struct ProofSession {
  ProverOptions options;
  StateCountRange states;
  /// By file and source text, since each import has its own copy of a claim.
  std::map<std::pair<std::string, std::string>, LemmaTheorem> lemmas;
  /// Hypotheses that are not assumed.
  std::vector<const Statement*> dropped_hypotheses;
  /// Of ProverOptions::load_lemmas. Null until the library is first needed.
  std::shared_ptr<const std::vector<LemmaPattern>> patterns;
  /// The steps of searches with the library, which do not count against ProverOptions::max_steps.
  std::int64_t library_steps = 0;
};

/// Whether `hypothesis` gives a variable its sign, on which every term with that variable may rest.
[[nodiscard]] bool states_a_sign(const Claim& claim, const Statement& hypothesis);

/// Proves the goals of one claim in order, with its steps and the facts about its loops.
class ClaimProver {
 public:
  /// The names of the variables get `prefix`. Throws UnsupportedClaim.
  ClaimProver(const Claim& claim, ProofSession& session, const ChooseValue& choose_value,
              const std::string& prefix = "");

  /// Returns whether every goal was proved.
  bool prove_claim();

  [[nodiscard]] const Proofs& get_roots() const { return roots_; }
  [[nodiscard]] const std::vector<Ref>& get_choices() const { return choices_; }
  [[nodiscard]] const std::vector<bool>& get_proved_steps() const { return is_step_proved_; }
  [[nodiscard]] const std::optional<OpenGoal>& get_open_goal() const { return open_goal_; }
  [[nodiscard]] std::vector<std::size_t> list_needed_hypotheses() const;

 private:
  // claim_prover.cpp
  void select_hypotheses(const ChooseValue& choose_value, const std::string& prefix);
  void declare_variables();
  /// Makes context_ hold `facts_`, with samples that meet them. Returns false if there are none.
  bool build_context();
  void add_hypothesis_consequences(Ref hypothesis);
  void add_hint_conditions();
  Proof prove_despite_rounding(Ref goal, double budget_share);
  /// Proves the conjuncts of `goal` in order, and adds each to the context.
  Proof establish_goal(Ref goal, const std::string& statement, double budget_share,
                       Ref stated = nullptr);
  [[nodiscard]] std::int64_t get_remaining_steps(double share) const;

  // claim_library.cpp
  /// Deepens the plain search, and between its rounds a second search that applies the library.
  Proof search_goal(Context& context, Ref goal, std::int64_t max_steps);
  /// Whether there is a library, and a sum in `goal` or the hypotheses to match.
  [[nodiscard]] bool can_use_library(Ref goal) const;
  void prepare_library();
  const LemmaTheorem& prove_library_lemma(const Claim& lemma);

  // open_goal.cpp
  void record_open_goal(OpenGoal::Reason reason, const std::string& statement, Ref formula);

  // claim_choices.cpp
  /// Takes a hint, a lemma's choice or a witness state, and otherwise calls `guess_value`.
  ChooseValue make_chooser(ChooseValue guess_value);
  /// The value that a lemma gives to its `exists` variable of the same name and kind, or null.
  Ref find_lemma_choice(const Variable& variable, const Bindings& bindings);

  // claim_loops.cpp
  void unfold_loops(Ref formula);
  void find_limits(Ref formula, double budget_share);
  bool find_limit(Ref loop, const std::vector<Ref>& loops, double budget_share);
  void add_limit_facts(Ref loop, Ref formula);
  /// Adds `formula` to the context if it is an `eventually` that follows from the decay of a set,
  /// or that holds from a small constant on.
  void prove_eventual_bound(Ref formula, double budget_share);
  /// Adds the bounds on sequences among the conjuncts of `goal` to the context, if one induction
  /// proves them all.
  void prove_joint_invariant(Ref goal, std::int64_t max_steps);
  std::vector<Ref> propose_limit_sets(Ref loop);

  // claim_steps.cpp
  void apply_steps();
  bool apply_have(const ProofStep& step);
  /// The rules for limits need facts on every distribution, so this tries to extend to them what
  /// `formula` states for every round.
  void generalize_rounds(Ref formula);
  bool apply_lemma(const ProofStep& step);
  const LemmaTheorem& prove_lemma(const Claim& lemma);
  /// The lemma's conclusion at `values`, for all values of the variable that `scope` introduces if
  /// the step has a free round.
  Proof instantiate_lemma(const LemmaTheorem& lemma, const ProofStep& step, Context& scope,
                          const std::vector<Ref>& values);
  [[nodiscard]] bool has_long_run_goal() const;
  /// The sums of the pointwise inequalities in `fact`. `differences` are their sides as written,
  /// before normalisation removed positive factors.
  Proofs derive_sums(Context& context, Proof fact, const std::vector<Ref>& differences);
  std::vector<Ref> list_differences(NodeId formula);

  const Claim& claim_;
  /// The claim with the terms of its steps.
  const Claim& extended_claim_;
  ProofSession& session_;
  std::vector<bool> is_assumed_;
  ClaimGoals goals_;
  std::optional<Elaborator> elaborator_;
  std::vector<Ref> choices_;
  /// If so, the steps also serve the goals that restrict a choice.
  bool has_lemma_choice_ = false;
  std::vector<Declaration> declarations_;
  /// For each variable of the claim; null for a pinned or chosen one.
  std::vector<Ref> symbols_;
  /// The assumptions and the goals so far.
  Proofs facts_;
  std::vector<std::unique_ptr<Samples>> samples_;
  std::vector<std::unique_ptr<Context>> root_contexts_;
  Context* context_ = nullptr;
  std::vector<Ref> unfolded_loops_;
  std::vector<Ref> described_limits_;
  Search search_;
  std::optional<LemmaLibrary> library_;
  /// Separate from search_, whose cached failures do not hold with the library.
  Search library_search_;
  /// The steps in proofs of the library's lemmas, which no limit of library_search_ counts.
  std::int64_t lemma_proof_steps_ = 0;
  Proofs roots_;
  bool has_unmet_hypothesis_ = false;
  std::vector<bool> is_step_proved_;
  std::optional<OpenGoal> open_goal_;
};

}  // namespace trilemma::general
