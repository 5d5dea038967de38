#pragma once

#include <functional>

#include "core/exact/instance.hpp"
#include "core/language/claim.hpp"

namespace trilemma::search {

/// Proposes exact instances that meet the hypotheses in doubles, including equations between
/// reals, which sampling misses. It gives small fractions to the real variables, solves each
/// equation for one of them, and keeps a root that recognise_constant() identifies.
/// Stops when `accept_instance` returns true. Throws OutOfBudget.
void solve_equations(const Claim& claim,
                     const std::function<bool(const Instance&)>& accept_instance, Budget& budget);

}  // namespace trilemma::search
