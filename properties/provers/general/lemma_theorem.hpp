#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "properties/provers/general/general_prover.hpp"
#include "properties/provers/general/workspace.hpp"

namespace trilemma::general {

/// A proved lemma: `theorem` has the free eigenvariables `variables`, and no assumptions.
struct LemmaTheorem {
  /// For each variable of the lemma; null for a pinned or chosen one.
  std::vector<Ref> variables;
  /// The values of its `exists` variables, in order.
  std::vector<Ref> choices;
  /// Proves that `premises` imply `conclusion`. Null if the lemma is open.
  Proof theorem = nullptr;
  std::vector<Ref> premises;
  Ref conclusion = nullptr;
  std::optional<OpenGoal> open_goal;
};

/// Proves the conclusion of `lemma` at `values`, or returns null. `prove_obligation` is called for
/// the range condition of each value, and for each premise.
[[nodiscard]] Proof instantiate_lemma_theorem(const LemmaTheorem& lemma,
                                              const std::vector<Ref>& values,
                                              const std::function<Proof(Ref)>& prove_obligation);

}  // namespace trilemma::general
