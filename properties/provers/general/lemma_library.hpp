#pragma once

#include <functional>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "properties/provers/general/lemma_matching.hpp"
#include "properties/provers/general/lemma_theorem.hpp"

namespace trilemma::general {

/// A conclusion of a lemma at terms of a goal. Neither the lemma nor its hypotheses are proved yet.
struct LemmaInstance {
  const LemmaPattern* pattern = nullptr;
  std::vector<Ref> values;
  Ref conclusion = nullptr;
  /// The number of its sums that the goal has, minus the number of the others.
  int overlap = 0;

  /// The range conditions of the values, and the lemma's hypotheses at them.
  [[nodiscard]] std::vector<Ref> list_conditions() const;
};

/// The lemmas that the search for one claim may apply without a step.
class LemmaLibrary {
 public:
  using ProveLemma = std::function<const LemmaTheorem&(const Claim&)>;

  /// `lemmas` and `patterns` must outlive this. Patterns with a `lemma_index` past the end of
  /// `lemmas` are not used.
  LemmaLibrary(std::span<const Claim> lemmas, std::span<const LemmaPattern> patterns,
               LemmaCandidates candidates, ProveLemma prove_lemma)
      : lemmas_(lemmas),
        patterns_(patterns),
        candidates_(std::move(candidates)),
        prove_lemma_(std::move(prove_lemma)) {}

  /// The instances that share sums with the inequality `goal`, by falling overlap.
  const std::vector<LemmaInstance>& find_instances(Ref goal);
  /// Proves the lemma, if this is its first use, and then `instance.conclusion`. Null on failure.
  Proof prove_instance(const LemmaInstance& instance,
                       const std::function<Proof(Ref)>& prove_obligation);

  /// The number of instances that the current branch of the search applies.
  int chain_length = 0;

 private:
  std::span<const Claim> lemmas_;
  std::span<const LemmaPattern> patterns_;
  LemmaCandidates candidates_;
  ProveLemma prove_lemma_;
  /// By the sums of a goal, followed by its variables.
  std::map<std::vector<Ref>, std::vector<LemmaInstance>> instances_;
};

}  // namespace trilemma::general
