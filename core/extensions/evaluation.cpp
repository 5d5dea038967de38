// The evaluations of core/exact that only the search, the reports and the tests call.

#include <fmt/format.h>

#include "core/exact/instance.hpp"
#include "core/extensions/evaluation.hpp"

namespace trilemma {

void bind_instance(Interpreter& interpreter, const Claim& claim, const Instance& instance) {
  bind_free_variables(interpreter, claim, instance);
  bind_pinned_variables(interpreter, claim);
}

HypothesisCheck check_hypotheses(Interpreter& interpreter, const Claim& claim) {
  HypothesisCheck hypothesis_check;
  const auto record_failure = [&hypothesis_check](Truth truth, const auto& describe,
                                                  std::optional<std::size_t> index) {
    if (truth.is_true()) return false;
    if (hypothesis_check.truth.is_true() || !truth.may_be_true) {
      hypothesis_check = {truth.may_be_true ? Truth::make_true_or_false() : Truth::from_bool(false),
                          describe(), index};
    }
    return !truth.may_be_true;
  };
  for (const Variable& variable : claim.variables) {
    const auto describe = [&] {
      return fmt::format("{} {}", name_of(variable.kind), variable.name);
    };
    // Later formulas may assume that each value has the right shape.
    record_failure(is_valid_for_kind(interpreter, variable), describe, std::nullopt);
  }
  if (!hypothesis_check.truth.is_true()) return hypothesis_check;
  for (std::size_t i = 0; i < claim.hypotheses.size(); ++i) {
    const Statement& hypothesis = claim.hypotheses[i];
    if (record_failure(
            interpreter.evaluate_formula(hypothesis.formula), [&] { return hypothesis.text; }, i))
      break;
  }
  return hypothesis_check;
}

void Interpreter::set_horizon(long horizon) {
  settings_.horizon = horizon;
  revision_time_ = versions_.increment_version();
}

Function Curator::compute_weights_by_enumeration(const Function& p, Budget& budget) const {
  if (auto missing_result = find_missing_value(p)) return Function(p.size(), *missing_result);
  return expand_levels_to_states(enumerate_weights(sum_masses_by_level(p), budget));
}

}  // namespace trilemma
