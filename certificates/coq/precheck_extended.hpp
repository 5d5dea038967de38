#pragma once

#include <vector>

#include "certificates/coq/expanded_limits.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

/// Predicts what the theory calculates of the forms of theory/Extended.v.
namespace trilemma::coq {

/// A copy of a claim in which each `lim`, `liminf` and `limsup` is its operand at the limits of the
/// loops and sequences, as in theory/Limits.v. Any call may throw NotExportable.
class LimitPrecheck {
 public:
  /// Replaces the limits that `roots` reach.
  LimitPrecheck(const Claim& claim, const InstanceProof& proof, const std::vector<NodeId>& roots,
                Budget& budget);

  [[nodiscard]] const Claim& get_claim() const { return claim_; }
  [[nodiscard]] const std::vector<ExpandedLimit>& get_expanded_limits() const {
    return expanded_limits_;
  }
  /// Binds the variables that stand for limits.
  void bind_limits(Interpreter& interpreter) const {
    for (const ExpandedLimit& limit : expanded_limits_)
      interpreter.bind_slot(claim_.graph[limit.id].slot, limit.value);
    bind_sequence_limits(interpreter);
    bind_absorbed_means(interpreter);
  }
  /// Throws if an expectation under a round has an operand without a value at the limit,
  /// or if an `eventually` compares two terms with the same limit.
  void reject_singular_limits(Interpreter& interpreter) const;

 private:
  struct SequenceLimit {
    Slot slot = 0;
    NodeId system = 0;
    /// For a difference of two terms: the difference of their rounds.
    std::optional<Real> lag;
  };

  struct AbsorbedMean {
    Slot slot = 0;
    /// Its operand reads the limit from its slot.
    Node mean;
    NodeId system = 0;
  };

  /// Makes the node `id` a new variable.
  Slot replace_by_variable(NodeId id);
  void replace_limit(const Graph& original, NodeId limit);
  void replace_mean(const Graph& original, NodeId mean);
  void bind_absorbed_means(Interpreter& interpreter) const;
  void bind_sequence_limits(Interpreter& interpreter) const;

  Claim claim_;
  std::vector<ExpandedLimit> expanded_limits_;
  std::vector<SequenceLimit> sequence_limits_;
  std::vector<AbsorbedMean> absorbed_means_;
  std::vector<NodeId> integrands_;
  std::vector<NodeId> comparisons_;
};

/// Throws NotExportable if `id` is a fold or a mean with too many terms for Coq, at the values that
/// `interpreter` last gave to its variables.
void reject_long_enumeration(Interpreter& interpreter, NodeId id);

}  // namespace trilemma::coq
