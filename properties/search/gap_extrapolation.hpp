#pragma once

#include <vector>

#include "core/batch/executor.hpp"
#include "core/language/claim.hpp"

namespace trilemma::search {

/// The factor by which the round must grow for a gap to reach 0, or infinity if it does not. The
/// gap is `first`, `second` and `third` at a quarter, a half and all of the current round. It is
/// modelled as a power of the round plus a constant, or as an exponential if it decreases faster
/// than linearly.
[[nodiscard]] double extrapolate_gap(double first, double second, double third);

/// Predicts the rounds at which the comparisons of a conclusion change their truth values.
class CrossingPredictor {
 public:
  /// `claim` must outlive this object.
  CrossingPredictor(const Claim& claim, const std::vector<NodeId>& goals);

  /// For each lane of the executor's batch, the earliest such round after `horizon`, or infinity.
  [[nodiscard]] batch::Doubles predict_rounds(batch::Executor& executor, long horizon) const;

 private:
  /// Two terms that depend on a round. Without `right`, the gap is that between a mass and 1.
  struct Series {
    NodeId left = 0;
    std::optional<NodeId> right;
    /// The variable nodes of the enclosing binders.
    std::vector<NodeId> round_variables;
    std::vector<NodeId> state_variables;
  };

  void add_series(NodeId id, Series series);
  void predict_series(const Series& series, std::size_t state, batch::Executor& executor,
                      long horizon, batch::Doubles& rounds) const;

  const Claim& claim_;
  std::vector<Series> series_;
};

}  // namespace trilemma::search
