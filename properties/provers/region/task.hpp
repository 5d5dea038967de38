#pragma once

#include <optional>
#include <string>
#include <vector>

#include "certificates/rules/region/region.hpp"
#include "core/exact/instance.hpp"
#include "core/runtime/shard.hpp"
#include "properties/provers/region/shared_budget.hpp"

namespace trilemma::proof {

/// The statement to prove. Only the boxes that belong to `shard` are proved.
struct ProofTask {
  Scope scope;
  Region region;
  Shard shard;
};

/// The unverified output of a prover.
struct ProverResult {
  std::optional<Tree> tree;
  /// The only open leaves of the tree belong to other shards.
  bool is_complete = false;
  std::string failure_reason;
  /// The centres of open boxes. They do not necessarily meet the hypotheses.
  std::vector<Instance> candidate_instances;
};

}  // namespace trilemma::proof
