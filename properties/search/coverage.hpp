#pragma once

#include <bitset>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/language/claim.hpp"
#include "properties/sampling/trial_statistics.hpp"
#include "properties/search/cases.hpp"

namespace trilemma::search {

/// A set of guards, by index.
using GuardMask = std::bitset<256>;

/// The branch coverage of a conclusion. A guard is a condition that an instance must meet to reach
/// a part that can fail: the left side of `implies`, the negated left side of `or`, the condition
/// of an `if`, a domain that is not empty, or a nonlinear equation among the hypotheses.
class Coverage {
 public:
  /// Receives a comparison, the truth value that the conclusion asks of it, and the lanes that
  /// reach it in the bound case.
  using ComparisonVisitor = std::function<void(NodeId, bool, const batch::LaneMask&)>;

  struct Trace {
    /// For each guard, the lanes that meet it together with all that enclose it.
    std::vector<batch::LaneMask> guard_lanes;
    /// The lanes that reach some comparison.
    batch::LaneMask nontrivial_lanes;

    [[nodiscard]] GuardMask get_guards(std::size_t lane) const;
  };

  /// The claim must outlive it.
  Coverage(const Claim& claim, const std::vector<NodeId>& goals);

  /// With counts of 0. An enclosing guard precedes those inside it.
  [[nodiscard]] const std::vector<GuardCount>& get_guards() const { return guards_; }
  /// The free variables of the guards that require several distinct instances, by index.
  [[nodiscard]] const std::set<std::size_t>& get_equation_variables() const {
    return equation_variables_;
  }
  /// Whether a goal asserts `exists t` over all rounds.
  [[nodiscard]] bool has_exists_round() const { return has_exists_round_; }

  /// Follows the instances in `lanes`, which must meet the hypotheses. Without `visit`, it
  /// evaluates only guards, and only until each lane has met them.
  [[nodiscard]] Trace trace_lanes(CaseEvaluator& evaluator, const batch::LaneMask& lanes,
                                  const ComparisonVisitor& visit = {}) const;

 private:
  /// The part of a goal that lies under one condition or binder.
  struct Branch {
    enum class Kind : std::uint8_t { root, condition, binder };

    Kind kind = Kind::root;
    NodeId node = 0;
    /// The truth value with which a condition enters the branch.
    bool expected = true;
    std::optional<std::size_t> guard;
    std::vector<std::pair<NodeId, bool>> comparisons;
    std::vector<Branch> children;
  };
  class Builder;
  class Tracer;

  const Claim& claim_;
  Branch root_;
  std::vector<GuardCount> guards_;
  std::set<std::size_t> equation_variables_;
  bool has_exists_round_ = false;
};

}  // namespace trilemma::search
