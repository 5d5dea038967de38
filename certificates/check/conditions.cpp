#include "certificates/check/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/exact/instance.hpp"

namespace trilemma {

void require_valid_ranges(const InstanceProof& proof) {
  const auto require_range = [](const char* field, long value, long min_value) {
    require_condition(
        value >= min_value && value <= 1L << 30,
        fmt::format("{} is {}, and must be from {} to 2^30", field, value, min_value));
  };
  require_range("bits", proof.bits.count, 2);
  require_range("horizon", proof.horizon, 0);
  for (const LoopFact& fact : proof.facts) {
    require_range("round", fact.round, 0);
    require_range("parameter", fact.parameter, fact.has_parameter() ? 1 : 0);
  }
}

void require_allowed_sizes(const Claim& claim, const InstanceProof& proof) {
  require_condition(claim.states.contains_count(proof.states),
                    "the claim does not allow this number of states");
  require_condition(std::ranges::equal(claim.index_sets, proof.index_sizes,
                                       [](const IndexSet& index_set, int size) {
                                         return index_set.sizes.contains_count(size);
                                       }),
                    "the claim does not allow these sizes of its index sets");
}

void require_declared_kind(Interpreter& interpreter, const Variable& variable) {
  require_condition(
      is_valid_for_kind(interpreter, variable).is_true(),
      fmt::format("the value of {} is not certainly a {}", variable.name, name_of(variable.kind)));
}

Real make_unbounded_pool(const Variable& variable, const Real& threshold) {
  require_condition(threshold.is_integer() && less_equal(2, threshold).is_true(),
                    fmt::format("{} needs an integer threshold of at least 2", variable.name));
  return Real::make_unbounded_integer(static_cast<int>(variable.slot), threshold);
}

}  // namespace trilemma
