#pragma once

#include <functional>

#include "core/batch/executor.hpp"
#include "core/exact/interpreter.hpp"

namespace trilemma::search {

/// Evaluates conditions and enumerates the cases of binders, for one instance in each lane.
class CaseEvaluator {
 public:
  /// Receives the lanes whose domain has the bound case. Returns false to stop the enumeration.
  using CaseVisitor = std::function<bool(const batch::LaneMask&)>;

  virtual ~CaseEvaluator() = default;
  /// The lanes, among `lanes`, in which `formula` has the truth value `expected`.
  virtual batch::LaneMask select_lanes(NodeId formula, bool expected,
                                       const batch::LaneMask& lanes) = 0;
  /// `binder` is a quantifier, a filter, a tabulation, a fold or a loop. Of a loop, only the round
  /// is bound.
  virtual void for_each_case(const Node& binder, const CaseVisitor& visit) = 0;
};

/// The current batch of an executor, in doubles.
class BatchCases final : public CaseEvaluator {
 public:
  BatchCases(const Graph& graph, batch::Executor& executor, long horizon)
      : graph_(graph), executor_(executor), horizon_(horizon) {}

  batch::LaneMask select_lanes(NodeId formula, bool expected,
                               const batch::LaneMask& lanes) override;
  void for_each_case(const Node& binder, const CaseVisitor& visit) override;

  /// The lanes that select_lanes() selected although doubles could not decide the formula.
  [[nodiscard]] const batch::LaneMask& get_uncertain_lanes() const { return uncertain_lanes_; }

 private:
  const Graph& graph_;
  batch::Executor& executor_;
  long horizon_;
  batch::LaneMask uncertain_lanes_;
};

/// The instance that is bound in the reference interpreter, as lane 0.
class ReferenceCases final : public CaseEvaluator {
 public:
  explicit ReferenceCases(Interpreter& interpreter) : interpreter_(interpreter) {}

  batch::LaneMask select_lanes(NodeId formula, bool expected,
                               const batch::LaneMask& lanes) override;
  void for_each_case(const Node& binder, const CaseVisitor& visit) override;

 private:
  Interpreter& interpreter_;
};

/// The slot that CaseEvaluator::for_each_case() binds.
[[nodiscard]] inline Slot get_case_slot(const Node& binder) {
  return binder.op == Op::loop ? binder.slot + 1 : binder.slot;
}

}  // namespace trilemma::search
