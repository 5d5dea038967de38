#pragma once

#include <string>
#include <vector>

#include "properties/results/explanation.hpp"

/// The display of a witness that is a root within a box.
namespace trilemma {

/// Appends a bound on the distance to the root, such as "+/- 1e-09", to each value that has one.
void mark_approximate_values(const RootProof& root, std::vector<Assignment>& witness);

/// The distinct terms of the equations, in order.
[[nodiscard]] std::vector<std::string> list_root_terms(const RootProof& root);

/// A line that names the equations.
[[nodiscard]] std::string describe_root(const RootProof& root);

}  // namespace trilemma
