#pragma once

#include <optional>
#include <vector>

#include "core/exact/interpreter.hpp"
#include "core/language/claim.hpp"

namespace trilemma::coq {

/// A loop's step, or a subterm of it, as a `step_term` of theory/Steps.v.
struct StepTerm {
  NodeId node = 0;
  /// It does not depend on the distribution.
  bool is_fixed = false;
  /// The leading operands, which may depend on the distribution.
  std::vector<StepTerm> children{};
  /// The remaining operands, such as a reward and a pool size.
  std::vector<NodeId> parameters{};
};

/// Empty if the step depends on the round, or has a form that theory/Steps.v does not have.
[[nodiscard]] std::optional<StepTerm> analyse_step_term(const Claim& claim, const Node& loop);

/// Whether theory/Factors.v finds that `step` multiplies each mass by a positive factor, and that
/// the factors of `tied_states` are equal.
[[nodiscard]] bool has_positive_factors(Interpreter& interpreter, const StepTerm& step,
                                        const std::vector<std::size_t>& tied_states);

/// Whether theory/StepJets.v evaluates `term` near the distribution that is bound in `interpreter`.
/// Unless `is_interior`, a mass may be 0 there, and the sign of `term` must follow from its form.
[[nodiscard]] bool has_slopes(Interpreter& interpreter, const StepTerm& term, bool is_interior);

}  // namespace trilemma::coq
