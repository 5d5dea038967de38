#pragma once

#include <cstddef>
#include <vector>

#include "certificates/rules/general/elaborator.hpp"

namespace trilemma::general {

/// The terms that are tried as the values of a lemma's variables.
struct LemmaCandidates {
  std::vector<Ref> distributions, functions, numbers, sets, families;

  [[nodiscard]] const std::vector<Ref>& get_values(Sort sort) const;
};

/// The terms among the first `node_count` nodes of `claim` that its operations use as
/// distributions, integrands, mixing weights, thresholds or events. They may have a bound round.
[[nodiscard]] LemmaCandidates collect_claim_candidates(const Claim& claim, std::size_t node_count,
                                                       Elaborator& elaborator);

/// The `claim_candidates` that have only `variables`, at each round among those, and the
/// distributions and sets that occur in `sums`.
[[nodiscard]] LemmaCandidates select_goal_candidates(const LemmaCandidates& claim_candidates,
                                                     const std::vector<Ref>& sums,
                                                     const VariableSet& variables);

/// The values of the function `variable` for which the single sum in `pattern` may equal one of
/// `sums`, up to a factor. Inverts one factor f^k, exp(f), log(f) or sqrt(f) of its body.
[[nodiscard]] std::vector<Ref> solve_sum_pattern(Ref pattern, Ref variable,
                                                 const std::vector<Ref>& sums);

}  // namespace trilemma::general
