#include "core/continuous/extrema.hpp"

#include <cmath>
#include <queue>

#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

/// A few seconds of work. A curve of equal values needs one box for each segment.
constexpr int max_splits = 40'000;
constexpr int max_splits_to_locate = 4000;

/// Branch and bound for the supremum of a formula, or of its negative, over part of a space.
class SupremumSearch {
 public:
  struct Subregion {
    EuclideanBall ball;
    Side side;
  };
  struct Candidate {
    Box box;
    Interval range;

    bool operator<(const Candidate& other) const {
      return mpfr_less_p(range.hi(), other.range.hi()) != 0;
    }
  };

  SupremumSearch(const Space& space, const Formula& formula, bool negated,
                 std::optional<Subregion> subregion, Budget& budget)
      : space_(space),
        formula_(formula),
        negated_(negated),
        subregion_(std::move(subregion)),
        budget_(budget) {
    std::vector<Box> cover;
    space.build_cover(formula, {}, cover, budget);
    for (const Box& box : cover) add_box(box);
  }

  /// Splits the box with the largest upper bound. Returns false if the queue is empty.
  bool split_best_box() {
    if (queue_.empty()) return false;
    const Candidate best_candidate = queue_.top();
    queue_.pop();
    if (is_dominated(best_candidate)) return true;
    const auto axis = space_.find_longest_axis(best_candidate.box);
    if (!axis || (get_relative_width(best_candidate.range) < 0x1p-52 &&
                  is_midpoint_in_subregion(best_candidate.box))) {
      finalise_candidate(best_candidate);
    } else {
      for (const Box& half : best_candidate.box.bisect_axis(*axis)) add_box(half);
    }
    return true;
  }

  /// Whether the subregion is certainly empty; whether it is certainly nonempty.
  [[nodiscard]] bool is_empty() const { return queue_.empty() && finalised_.empty() && !attained_; }
  [[nodiscard]] bool has_point() const { return attained_.has_value(); }

  /// Unbounded below until a point is found. The subregion must not be certainly empty.
  [[nodiscard]] Interval get_supremum() const {
    Interval maximum_value =
        attained_ ? *attained_ : (queue_.empty() ? *finalised_max_ : queue_.top().range);
    if (!queue_.empty()) maximum_value = max(maximum_value, queue_.top().range);
    if (finalised_max_) maximum_value = max(maximum_value, *finalised_max_);
    return attained_ ? hull(*attained_, maximum_value.get_upper_endpoint())
                     : maximum_value + Interval::from_bounds(-HUGE_VAL, 0);
  }

  /// The bounding box of all candidates that may contain the supremum.
  [[nodiscard]] Box compute_candidate_hull() {
    for (; !queue_.empty(); queue_.pop()) finalise_candidate(queue_.top());
    Box hull_box{{1, 1}, {0, 0}};
    for (const Candidate& candidate : finalised_) {
      for (std::size_t axis = 0; axis < Box::max_axes && !is_dominated(candidate); ++axis) {
        hull_box.lo[axis] = std::min(hull_box.lo[axis], candidate.box.lo[axis]);
        hull_box.hi[axis] = std::max(hull_box.hi[axis], candidate.box.hi[axis]);
      }
    }
    return hull_box;
  }

 private:
  [[nodiscard]] Side classify_box(const Box& box) const {
    return subregion_->ball.classify_region(space_.get_region(box));
  }
  [[nodiscard]] bool is_within_subregion(const Box& box) const {
    return !subregion_ || classify_box(box) == subregion_->side;
  }
  [[nodiscard]] bool is_midpoint_in_subregion(const Box& box) const {
    return is_within_subregion(box.get_midpoint());
  }
  [[nodiscard]] bool is_dominated(const Candidate& candidate) const {
    return attained_ && mpfr_less_p(candidate.range.hi(), attained_->lo()) != 0;
  }
  [[nodiscard]] Interval apply_sign(const Interval& x) const { return negated_ ? -x : x; }

  void finalise_candidate(const Candidate& candidate) {
    finalised_max_ = max(finalised_max_.value_or(candidate.range), candidate.range);
    finalised_.push_back(candidate);
  }

  void add_box(Box box) {
    const bool is_contained = is_within_subregion(box);
    if (!is_contained && classify_box(box) != Side::undecided) return;
    const FormulaEnclosure enclosure = space_.enclose_formula(formula_, box, budget_);
    // Where the formula strictly rises along an axis, only the far face can hold the supremum.
    for (std::size_t axis = 0; is_contained && axis < space_.get_axes().size(); ++axis) {
      const Interval change = apply_sign(enclosure.change[axis]);
      if (change.contains_zero()) continue;
      box.lo[axis] = box.hi[axis] = change.is_positive() ? box.hi[axis] : box.lo[axis];
      return add_box(box);
    }
    if (is_contained || is_midpoint_in_subregion(box)) {
      const Interval value = apply_sign(enclosure.at_midpoint).get_lower_endpoint();
      attained_ = max(attained_.value_or(value), value);
    }
    queue_.push({box, apply_sign(enclosure.range)});
  }

  const Space& space_;
  const Formula& formula_;
  bool negated_;
  std::optional<Subregion> subregion_;
  Budget& budget_;
  std::priority_queue<Candidate> queue_;
  std::vector<Candidate> finalised_;
  std::optional<Interval> finalised_max_;
  /// The formula is at least this at some point of the subregion.
  std::optional<Interval> attained_;
};

/// The optimum minus the supremum outside the ball, or minus the infimum inside it.
std::optional<Interval> compute_distance_from_optimum(const Space& space, const Formula& formula,
                                                      const Optimum& optimum,
                                                      const SupremumSearch::Subregion& subregion,
                                                      double width, Budget& budget) {
  const bool negated = subregion.side == Side::inside;
  SupremumSearch search(space, formula, negated, subregion, budget);
  const auto get_current_enclosure = [&] {
    const Interval supremum = search.get_supremum();
    return max(optimum.value + (negated ? supremum : -supremum), Interval());
  };
  for (int splits = 0; splits < max_splits && search.split_best_box(); ++splits) {
    if (search.has_point() && get_relative_width(get_current_enclosure()) <= width) break;
  }
  if (search.is_empty()) return std::nullopt;
  if (negated && !search.has_point()) throw InputError("the radius is too small for this space");
  return get_current_enclosure();
}

}  // namespace

Optimum find_optimum(const Space& space, const Formula& formula, Budget& budget) {
  SupremumSearch search(space, formula, false, std::nullopt, budget);
  for (int splits = 0; splits < max_splits_to_locate && search.split_best_box();) ++splits;
  Optimum optimum{.value = search.get_supremum(), .is_localised = true};
  const Box maximiser_box = search.compute_candidate_hull();
  optimum.maximiser = space.get_region(maximiser_box);
  for (std::size_t axis = 0; axis < space.get_axes().size(); ++axis) {
    optimum.is_localised = optimum.is_localised && maximiser_box.get_side_length(axis) < 1e-6;
  }
  return optimum;
}

std::optional<Interval> compute_gap_outside(const Space& space, const Formula& formula,
                                            const Optimum& optimum, const EuclideanBall& ball,
                                            double width, Budget& budget) {
  return compute_distance_from_optimum(space, formula, optimum, {ball, Side::outside}, width,
                                       budget);
}

Interval compute_drop_inside(const Space& space, const Formula& formula, const Optimum& optimum,
                             const EuclideanBall& ball, double width, Budget& budget) {
  return compute_distance_from_optimum(space, formula, optimum, {ball, Side::inside}, width, budget)
      .value();
}

}  // namespace trilemma
