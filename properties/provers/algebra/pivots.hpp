#pragma once

#include <vector>

#include "certificates/rules/algebra/algebra.hpp"

/// Heuristics for splitting a region in which the rule `algebra` failed.
namespace trilemma::proof {

/// Returns pivots on each side of which the sign of `expression` is decided, or closer to decided.
/// With `prefer_linear`, pivots that keep linear terms linear come first, as exponentials require.
[[nodiscard]] std::vector<Pivot> find_pivots(const RationalFunction& expression,
                                             const Region& region, bool prefer_linear);

/// Returns pivots that compare two generators, or one generator with 1.
[[nodiscard]] std::vector<Pivot> find_ordering_pivots(const Claim& claim, const Region& region);

/// Whether all undecided signs occur together at some sampled values of the generators. If so, no
/// ordering pivot can complete the proof.
[[nodiscard]] bool has_numeric_counterexample(const AlgebraOutcome& outcome, Budget& budget);

/// Returns a score in [0, 1]: how far the decisive undecided expression is from having terms of one
/// sign.
[[nodiscard]] double compute_sign_mixture(const AlgebraOutcome& outcome);

}  // namespace trilemma::proof
