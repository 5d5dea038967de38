#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace trilemma {

/// How many passed trials met one condition on the way to a part of the conclusion.
struct GuardCount {
  /// Completes "an instance with ...".
  std::string text;
  long count = 0;
  /// Above 1 for a nonlinear equation, whose `count` is of distinct, non-degenerate solutions and
  /// stops at this.
  long required_count = 1;

  [[nodiscard]] bool is_equation() const { return required_count > 1; }
};

struct ComparisonSide {
  std::string text;
  double value = 0;
};

/// What a search tried. Every trial is in exactly one of passed, unconfirmed, undecided and
/// rejected, but for those that failed.
struct TrialStatistics {
  long trials = 0;
  /// Met the hypotheses and did not fail, and of those, the ones that reach no comparison.
  long passed = 0;
  long trivial = 0;
  /// Undecided in doubles, mostly at a tie, and not evaluated exactly within the budget.
  long unconfirmed = 0;
  /// Undecided by the reference interpreter too.
  long undecided = 0;
  long rejected = 0;

  /// The least margin of a passed trial that was not a tie: |a - b| / (|a| + |b|) for sides a, b.
  double closest_margin = INFINITY;
  /// The last round that `forall t` reached in some trials, or 0 if the claim has none.
  long horizon = 0;
  /// The hypothesis that rejected the most trials.
  std::string most_rejecting_hypothesis;
  /// The length of the completed prefix of the work units.
  long unit_count = 0;
  std::vector<GuardCount> guards;
  /// The two sides that give `closest_margin`, if they are known.
  std::vector<ComparisonSide> closest_sides;

  /// The first guard below its required count, or null.
  [[nodiscard]] const GuardCount* find_unmet_guard() const {
    for (const GuardCount& guard : guards) {
      if (guard.count < guard.required_count) return &guard;
    }
    return nullptr;
  }
};

}  // namespace trilemma
