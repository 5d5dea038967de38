#pragma once

#include <cstddef>
#include <vector>

#include "certificates/format/certificate.hpp"
#include "core/language/claim.hpp"

namespace trilemma {

/// The index of the first `exists` variable, or the variable count. The variables before it are
/// the outer variables.
[[nodiscard]] std::size_t find_first_existential(const Claim& claim);

/// The number of values that `variable` has at the sizes of `instance`: 1 for a number or a state.
[[nodiscard]] std::size_t count_variable_entries(const Claim& claim, const Variable& variable,
                                                 const InstanceProof& instance);

/// Likewise for one member, if `variable` is a family.
[[nodiscard]] std::size_t count_member_entries(const Claim& claim, const Variable& variable,
                                               const InstanceProof& instance);

/// Restricts X and the index sets of `claim` to their sizes in `instance`.
void pin_sizes(const InstanceProof& instance, Claim& claim);

/// Adds the formulas of `witness` to the graph of `claim`, and returns the node of each variable
/// that has one. A formula may name only `extra_names` and the earlier variables that are not
/// pinned. That of a distribution is normalised. Throws Rejected.
[[nodiscard]] std::vector<std::optional<NodeId>> lower_witness_formulas(
    Claim& claim, const InstanceProof& instance, const std::vector<WitnessValue>& witness,
    std::vector<NamedNode> extra_names = {});

}  // namespace trilemma
