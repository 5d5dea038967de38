#pragma once

#include "core/exact/budget.hpp"
#include "core/exact/real.hpp"

namespace trilemma {

/// The undefined or indeterminate result of an operation on `f`, if an entry is not certainly
/// finite.
std::optional<Real> propagate_missing_value(const Function& f);

Real sum(const Function& f);

/// weight * term for a nonnegative weight. It is 0 if the weight is 0, even if the term is
/// undefined.
Real weigh_term(const Real& weight, const Real& term);

/// f divided by its sum. Every entry is undefined unless all entries of f are defined and
/// nonnegative, and one is nonzero.
Function normalize(const Function& f);

/// The normalised product of a distribution and nonnegative weights.
Function reweight(const Function& p, const Function& weights);

/// The probability of at most k successes in n trials with success probability v.
Real binomial_cdf(const Real& n, const Real& v, const Real& k, Budget& budget);

}  // namespace trilemma
