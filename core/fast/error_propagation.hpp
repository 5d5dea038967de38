#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/fast/dominant_state_bound.hpp"
#include "core/fast/error_box.hpp"
#include "core/fast/stored_values.hpp"
#include "core/kernels/float_kernel.hpp"

namespace trilemma {

/// Propagates an ErrorBox through one curation stage. Direct interval arithmetic would lose bits in
/// every round; this loses little more than the orbit's own sensitivity. It is a mean-value form
/// that runs over the nodes of the quadrature, so its cost is linear in the states. See
/// docs/internals/fast-kernels.md.
class ErrorPropagator {
 public:
  /// While the radii are at most `spare_radius`, a large game uses a cheaper and looser bound.
  /// If it is positive, so does a wide range in the first rounds.
  ErrorPropagator(FloatRewards rewards, PoolSize pool, double spare_radius = 0);
  ErrorPropagator(ErrorPropagator&&) noexcept;
  ~ErrorPropagator();

  /// Maps the box around `point` to a box around point * H(point). The point sums to about 1, its
  /// mantissas are from 1/2 to 2 and may be rounded, and the box's radii are finalised before and
  /// after. Radii become infinite if the box was wider than about 2^-12.
  void propagate_error(const ScaledDoubles& point, ErrorBox& box, Budget& budget);

  class NodePropagatorBase;

 private:
  [[nodiscard]] bool is_near_vertex(const ScaledDoubles& point) const;

  [[nodiscard]] std::vector<double> compute_cheap_increments(const ScaledDoubles& point,
                                                             const ErrorBox& box);
  void propagate_over_nodes(const ScaledDoubles& point, ErrorBox& box);

  FloatRewards rewards_;
  PoolSize pool_;
  double spare_radius_;
  long round_count_ = 0;
  /// Both are constructed lazily.
  std::optional<DominantStateBound> dominant_state_bound_;
  std::unique_ptr<NodePropagatorBase> node_propagator_;
};

}  // namespace trilemma
