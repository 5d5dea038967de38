#pragma once

#include <optional>
#include <vector>

#include "certificates/format/certificate.hpp"
#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

namespace trilemma::coq {

/// A loop's step, or a subterm of it, to which theory/Ratios.v applies: a product of the masses, of
/// weights and of constant functions.
struct StepShape {
  NodeId node = 0;
  /// It depends on neither the distribution nor the round.
  bool is_constant = false;
  /// The masses are one of its factors.
  bool has_mass_factor = false;
  /// Both factors of a product, or the input of a normalisation, a weight or a curation.
  std::vector<StepShape> children;
};

[[nodiscard]] std::optional<StepShape> analyse_step_shape(const Claim& claim, const Node& loop);

/// The limit of `loop`, if theory/Ratios.v derives it.
[[nodiscard]] std::optional<Function> derive_limit_by_ratios(const Claim& claim,
                                                             Interpreter& interpreter, NodeId loop);

/// Null if `instance` has no fact about `loop`.
[[nodiscard]] const LoopFact* find_fact(const Claim& claim, const InstanceProof& instance,
                                        NodeId loop);

/// The rule of a fact of `instance` about `loop`, if the theory applies it without hints:
/// `accumulation`, or a `cycle` in which the start is a fixed point of a step that ignores the
/// round.
[[nodiscard]] std::optional<LoopFact::Rule> find_supported_fact(const Claim& claim,
                                                                const InstanceProof& instance,
                                                                NodeId loop);

}  // namespace trilemma::coq
