#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "properties/provers/general/lemma_candidates.hpp"

namespace trilemma::general {

/// One inequality that a lemma concludes, over variables that occur in no goal.
struct LemmaPattern {
  /// In the library.
  std::size_t lemma_index = 0;
  std::vector<Ref> variables;
  std::vector<Ref> hypotheses;
  Ref conclusion = nullptr;
  /// The sums in `conclusion`, those with few variables first.
  std::vector<Ref> sums;

  /// `term` at `values`, of which a null one leaves its variable in place.
  [[nodiscard]] Ref substitute_values(Ref term, const std::vector<Ref>& values) const;
};

/// The patterns of `lemmas` in which each variable occurs under a sum, in order.
[[nodiscard]] std::vector<LemmaPattern> build_lemma_patterns(std::span<const Claim> lemmas);

/// The sums in `expr`, at any depth, that have no bound variable, in the order of their creation.
[[nodiscard]] std::vector<Ref> list_closed_sums(Ref expr);

/// Values of the variables of `pattern` at which most of its sums expand to some of `goal_sums`.
[[nodiscard]] std::vector<std::vector<Ref>> match_lemma_pattern(const LemmaPattern& pattern,
                                                                const std::vector<Ref>& goal_sums,
                                                                const LemmaCandidates& candidates);

}  // namespace trilemma::general
