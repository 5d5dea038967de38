#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "core/batch/executor.hpp"
#include "properties/sampling/point.hpp"
#include "properties/sampling/space.hpp"

namespace trilemma::search {

using batch::lane_count;

/// The double-precision result of one trial.
struct TrialResult {
  enum class Kind : std::uint8_t {
    /// The conclusion is false in doubles, by far more than the rounding error.
    fails,
    /// It is a tie or nearly one, and would fail at a tie.
    may_fail,
    /// Some subterm is not finite in doubles.
    not_finite,
    /// It is a tie or nearly one, and would hold at a tie.
    may_hold,
    holds,
    /// A hypothesis is not met.
    rejected,
  };

  Kind kind = Kind::rejected;
  /// The margin of the conclusion, or of the hypothesis that was not met.
  double margin = 0;
  std::size_t hypothesis = 0;
  /// The hypothesis failed only because of a tie.
  bool is_rejected_by_tie = false;
  /// The first round at which the conclusion seems to fail.
  long round = 0;
  /// Set in relaxed mode: the total violation of the hypotheses, and the objective that the trial
  /// would have if they were met.
  double constraint_violation = 0;
  double unconstrained_objective = 0;

  /// Returns the optimiser's objective: the margin, or a value above 1 if there is no margin.
  [[nodiscard]] double compute_objective() const;
};

/// Decodes points to doubles and evaluates the claim on them, one batch at a time.
class BatchEvaluator {
 public:
  /// `goals` are the conclusions that must all hold. The references must outlive this object.
  BatchEvaluator(const Space& space, std::vector<NodeId> goals, Budget& budget);

  /// Takes from 1 to lane_count points with the same state count and index sizes.
  std::span<const TrialResult> evaluate_batch(std::span<const Point> points, long horizon,
                                              batch::Scale scale = batch::Scale::sides);

  /// The first stage of evaluate_batch(), which only gives the variables their values.
  void decode_batch(std::span<const Point> points, long horizon,
                    batch::Scale scale = batch::Scale::sides);

  /// In relaxed mode, the conclusion is also evaluated where the hypotheses are not met.
  void set_relaxed(bool is_relaxed) { is_relaxed_ = is_relaxed; }

  /// Holds the last batch, with the lanes that met the hypotheses active.
  [[nodiscard]] batch::Executor& get_executor() { return executor_; }

 private:
  void assign_variable(std::size_t variable, std::span<const Point> points);
  void evaluate_bound(const Axis& axis, bool lower, batch::Lanes& bound_lanes);
  void evaluate_hypotheses();
  void evaluate_goals();

  const Space& space_;
  std::vector<NodeId> goals_;
  Budget& budget_;
  batch::Executor executor_;
  std::array<TrialResult, lane_count> trial_results_;
  /// The lanes in which it is uncertain whether the hypotheses are met.
  batch::LaneMask uncertain_lanes_;
  batch::LaneMask rejected_lanes_;
  bool is_relaxed_ = false;
};

}  // namespace trilemma::search
