#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "certificates/format/certificate.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

namespace trilemma::coq {

/// The untrusted hints with which theory/Traps.v or theory/Contractions.v derives a loop's limit.
struct LoopPlan {
  bool is_trap = false;
  /// The leader of a trap, or the state whose mass is not a coordinate of a contraction.
  std::size_t pivot = 0;
  /// The limit according to the checker, or a closer approximation of it.
  Function limit{};
  /// The rounds at which Coq tries the rule, in ascending order.
  std::vector<long> rounds{};
  /// The round by which the rule is expected to apply.
  long expected_round = 0;
  /// For a contraction: the number of rounds that contract the ball, whose radius is at least
  /// 2^-radius_bits.
  long power = 1;
  long radius_bits = 0;

  [[nodiscard]] bool has_rational_limit() const;
};

/// `checked` is the result of load_instance for `instance`. Empty unless `instance` has a fact
/// about `loop` that one of the two rules is expected to reproduce.
[[nodiscard]] std::optional<LoopPlan> plan_loop(const Claim& claim, const InstanceProof& instance,
                                                Interpreter& checked, NodeId loop);

/// The plan of the loop of each `round` node in `reads`. Empty unless each has one.
[[nodiscard]] std::map<NodeId, LoopPlan> plan_read_loops(const Claim& claim,
                                                         const InstanceProof& instance,
                                                         Interpreter& checked,
                                                         const std::set<NodeId>& reads);

/// Rounds from `first_round` with growing gaps, up to about twice `expected_round`.
[[nodiscard]] std::vector<long> list_rounds(long first_round, long expected_round);

}  // namespace trilemma::coq
