#pragma once

#include "certificates/terms/expr.hpp"
#include "core/language/claim.hpp"

/// Terms have one set of states. For a claim with several domains, which are X and its index sets,
/// that set is their Cartesian product, and a function on one domain ignores the other coordinates.
namespace trilemma::general {

[[nodiscard]] inline bool has_several_domains(const Claim& claim) {
  return claim.index_sets.size() + (claim.uses_states ? 1 : 0) > 1;
}

/// The possible numbers of states of the terms of `claim`.
[[nodiscard]] inline StateCountRange get_space_sizes(const Claim& claim) {
  return claim.index_sets.empty() ? claim.states : StateCountRange{claim.states.min_count};
}

/// The constant that counts the states of the product with one given coordinate in `domain`.
[[nodiscard]] Ref make_multiplicity_constant(Domain domain);
/// That constant, or 1 if `claim` has only one domain.
[[nodiscard]] Polynomial get_multiplicity(const Claim& claim, Domain domain);

/// Each entry of the function or family `value` times `factor`.
[[nodiscard]] Ref scale_entries(Ref value, const Polynomial& factor);

}  // namespace trilemma::general
