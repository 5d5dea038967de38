#pragma once

#include <optional>
#include <set>

#include "certificates/check/checker.hpp"
#include "core/exact/interpreter.hpp"

namespace trilemma::coq {

/// Predicts what the theory derives about the limits of loops. Any call may throw NotExportable.
class LoopPrecheck {
 public:
  /// Both references must outlive it.
  LoopPrecheck(const Claim& claim, const InstanceProof& proof) : claim_(claim), proof_(proof) {}

  /// Records a node of the calculation. `is_under_limit` is whether it is reached through `limit`
  /// or `decays`.
  void add_node(NodeId id, bool is_under_limit);
  void add_facts(Interpreter& interpreter, Budget& budget) const;
  /// Whether theory/LateRounds.v derives `quantifier`, a `forall t` that is true by the added
  /// facts.
  [[nodiscard]] bool has_late_rule(const Interpreter& interpreter, NodeId quantifier) const;
  /// Throws if the certificate uses a loop rule, after the theory's rules proved insufficient.
  void reject_missing_rules() const;

 private:
  /// Whether each large pool size of `loop` has the raised threshold in `interpreter`, so that
  /// Coq's enclosures of the weights are narrow.
  [[nodiscard]] bool has_narrow_weights(const Interpreter& interpreter, NodeId loop) const;
  /// `checked` is the checker's interpreter, with the certificate's facts.
  std::optional<LoopAsymptotics> derive_fact(Interpreter& interpreter, Interpreter& checked,
                                             NodeId loop) const;
  void add_late_facts(Interpreter& interpreter, Interpreter& checked, NodeId quantifier) const;

  const Claim& claim_;
  const InstanceProof& proof_;
  std::set<NodeId> nodes_under_limit_;
  std::set<NodeId> loops_with_rate_;
  std::set<NodeId> round_quantifiers_;
};

}  // namespace trilemma::coq
