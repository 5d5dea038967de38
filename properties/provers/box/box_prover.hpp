#pragma once

#include <vector>

#include "certificates/rules/region/obligations.hpp"
#include "properties/provers/region/task.hpp"

namespace trilemma::proof {

struct BoxProof {
  /// It has open boxes where the budget was exhausted, or the claim is tight or false.
  Tree tree;
  bool is_complete = false;
  /// If true, no larger budget would complete the tree.
  bool has_unsplittable_box = false;
  /// The centres of the open boxes with the lowest margins.
  std::vector<Instance> candidate_instances;
};

/// Returns a variable whose unbounded range prevents a box proof, or nullptr.
[[nodiscard]] const Variable* find_unbounded_variable(const Claim& claim);

/// Branch and bound, widest boxes first. Throws UnsupportedClaim if the box rule does not apply to
/// the claim, and OutOfBudget if `budget` is exhausted before the first box.
[[nodiscard]] BoxProof find_box_proof(const Obligations& obligations, const ProofTask& task,
                                      Budget& budget);

}  // namespace trilemma::proof
