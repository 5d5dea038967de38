#pragma once

#include <map>
#include <vector>

#include "certificates/rules/loop/recurrence.hpp"

namespace trilemma {

/// Encloses derivatives of the steps of a recurrence, over the box that is bound to its
/// slots. A result is indeterminate unless the term is differentiable on the entire box, assuming
/// that it is defined there.
class DerivativeEvaluator {
 public:
  explicit DerivativeEvaluator(const Recurrence& recurrence)
      : recurrence_(recurrence),
        interpreter_(recurrence.get_interpreter()),
        graph_(interpreter_.get_graph()) {}

  /// The derivative of each entry of the next round in `direction`, whose entries add up to 0 on
  /// each distribution.
  Function differentiate_along(const Function& direction);

 private:
  [[nodiscard]] bool is_varying(NodeId id) const;
  /// A number's derivative has one entry.
  const Function& get_derivative(NodeId id);
  void bind_element(const Node& binder, std::size_t element);
  Function compute_derivative(NodeId id);
  Real differentiate_pointwise(const Node& node, std::size_t x);
  Real differentiate_reduction(const Node& node);
  Function differentiate_weights(NodeId id);
  Function differentiate_best_of(NodeId id);
  Function differentiate_tabulation(const Node& node);
  Function differentiate_sum(const Node& node);

  const Recurrence& recurrence_;
  Interpreter& interpreter_;
  const Graph& graph_;
  /// By recurrence.
  std::vector<Function> directions_;
  std::map<NodeId, Function> cache_;
  std::map<NodeId, std::vector<Function>> gradients_;
};

}  // namespace trilemma
