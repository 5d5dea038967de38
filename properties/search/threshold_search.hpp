#pragma once

#include <functional>
#include <vector>

#include "properties/search/local_search.hpp"

namespace trilemma::search {

/// Finds, in doubles, how far a constant can move before an instance stops failing. That value is
/// the instance's threshold, and the sharp constant is the supremum of the thresholds.
///
/// Every value is signed so that it increases towards the side on which the claim holds.
class ThresholdSearch {
 public:
  /// Maps the optimiser's point to the one that is evaluated.
  using PointMap = std::function<Point(const Point&)>;

  struct Witness {
    Point point;
    /// Infinite if the instance fails at every value, and minus infinity if at none.
    double threshold = -HUGE_VAL;
  };

  /// `constant` is the index of a pinned variable, whose value is `direction` times a signed value.
  /// The references must outlive this object.
  ThresholdSearch(const Space& space, NodeId goal, std::size_t constant, double direction,
                  Budget& budget);

  /// The threshold nearest to `reference`, to about 8 digits.
  double find_threshold(const Point& point, double reference);
  /// Alternately optimises the margin just beyond the threshold, and finds the threshold of the
  /// result (Dinkelbach's method).
  Witness raise_threshold(Witness witness, int max_rounds, Random& random,
                          const PointMap& map = {});
  /// The optimiser's objective at the signed `value`.
  BatchObjective make_objective(double value, PointMap map);
  TrialResult evaluate_point(const Point& point, double value);

  [[nodiscard]] const Space& get_space() const { return space_; }
  [[nodiscard]] Budget& get_budget() const { return budget_; }

  long horizon = 4;

 private:
  void set_constant(Point& point, double value) const;

  const Space& space_;
  std::size_t constant_;
  double direction_;
  Budget& budget_;
  BatchEvaluator evaluator_;
};

}  // namespace trilemma::search
