#pragma once

#include "properties/results/result.hpp"
#include "properties/sampling/space.hpp"
#include "properties/search/exact_evaluator.hpp"

/// Claims that are decided by evaluation, because their `fix` lines leave no free variable.
namespace trilemma {

/// A large pool counts as one value, "all sizes from a threshold on", and an `exists` variable with
/// a hint has the hint's value.
[[nodiscard]] bool has_single_instance(const Claim& claim);

class SingleInstance {
 public:
  /// Evaluates the conjunction of all conclusions. `space` must outlive this object.
  SingleInstance(const search::Space& space, Budget::Clock::time_point deadline);

  [[nodiscard]] const std::optional<Verified>& get_proof() const { return proof_; }

  /// For a closed claim without a proof, writes the result of conclusion `index` to `show`.
  void decide_conclusion(std::size_t index, Budget::Clock::time_point deadline,
                         ShowResult& show) const;

 private:
  [[nodiscard]] search::ExactResult evaluate_goals(const std::vector<NodeId>& goals,
                                                   Budget& budget) const;

  const search::Space& space_;
  const Claim& claim_;
  search::ExactResult combined_result_;
  std::optional<Verified> proof_;
};

/// Returns a hypothesis that is false for all values of the free variables, as when a pinned game
/// is of another regime, or nullptr.
[[nodiscard]] const Statement* find_unsatisfiable_hypothesis(const Claim& claim,
                                                             Budget::Clock::time_point deadline);

}  // namespace trilemma
