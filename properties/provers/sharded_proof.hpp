#pragma once

#include "properties/provers/portfolio.hpp"

/// A proof found by several shards. Each writes a tree for the entire domain in which the cases of
/// other shards are open boxes, so a shard's tree is a proof only if it covers the entire domain.
namespace trilemma::proof {

/// Whether shards partition the boxes of a proof instead of its cases.
[[nodiscard]] bool is_sharded_by_boxes(const Claim& claim);

/// The partition depends only on `claim` and `shard.count`.
[[nodiscard]] ProverResult find_shard_proof(const Claim& claim, Shard shard,
                                            const BudgetLimits& budget_limits);

/// Closes the leaves of `tree` that `other` closes, wherever their ancestors have the same rules.
void merge_proof_trees(Tree& tree, const Tree& other);

[[nodiscard]] bool has_open_leaves(const Tree& tree);

}  // namespace trilemma::proof
