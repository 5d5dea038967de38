#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "certificates/format/certificate.hpp"
#include "core/language/claim.hpp"

namespace trilemma::search {

/// The threshold of a large pool that is listed as unbounded.
inline constexpr std::string_view large_pool_threshold = "1000000000";

/// A formula for each of some variables.
using Witness = std::vector<WitnessValue>;

/// The conclusions of a claim with `exists` variables that a counter-strategy must defeat, at one
/// value of the outer variables. The claim must outlive this object.
struct StrategyTask {
  const Claim& claim;
  std::vector<std::size_t> conclusions;
  InstanceProof instance;
  /// A name that the claim does not use, or empty if `instance` has unbounded pools.
  std::string index;

  [[nodiscard]] std::vector<NodeId> list_goals() const;
  /// Whether one of the conclusions, or a hypothesis other than its range, depends on the variable.
  [[nodiscard]] bool is_relevant(std::size_t variable_index) const;
  /// The universal variables after the first `exists` variable, by index.
  [[nodiscard]] std::vector<std::size_t> list_later_universals() const;
};

/// A term that the claim compares with a variable.
struct Threshold {
  NodeId node = 0;
  /// As StrategyCase::is_strict, for the split that decides the comparison.
  bool is_strict = false;
};

/// The numbers with which the hypotheses and the conclusions of `task` compare `variable`.
[[nodiscard]] std::vector<Threshold> list_thresholds(const StrategyTask& task,
                                                     const Variable& variable);

/// The total length of the formulas, by which witnesses are ordered from simple to complex.
[[nodiscard]] std::size_t measure_witness(const Witness& witness);

/// A text that is equal for equal witnesses.
[[nodiscard]] std::string make_witness_key(const Witness& witness);

}  // namespace trilemma::search
