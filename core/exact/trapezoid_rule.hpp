#pragma once

#include <vector>

#include "core/exact/budget.hpp"
#include "core/exact/interval.hpp"

namespace trilemma {

/// Encloses E[K / (a + S)] by the trapezoid rule in log t for 1/z = integral of exp(-t z) dt. S is
/// the sum of `draws` strengths, which are in (0, 1], and each offset a is a sum of K - draws of
/// them. docs/internals/error-bounds.md derives the error.
class TrapezoidRule {
 public:
  TrapezoidRule(const std::vector<Interval>& strengths, const std::vector<Interval>& offsets,
                unsigned long pool, unsigned long draws, Bits bits, Budget& budget);

  /// One enclosure for each offset.
  [[nodiscard]] std::vector<Interval> operator()(const std::vector<Interval>& masses,
                                                 Budget& budget) const;

  /// The approximate node count when the minimum strength is exp(-range).
  static double estimate_node_count(double range, Bits bits);

 private:
  struct Node {
    /// exp(-s w) and 1 - exp(-s w) for each strength w, where s = t / K.
    std::vector<Interval> exponentials;
    std::vector<Interval> complements;
    /// h t exp(-s a) for each offset a.
    std::vector<Interval> terms;
  };

  unsigned long draws_;
  Bits working_bits_;
  std::vector<Node> nodes_;
  /// The sum over the nodes is the true value times a member of this.
  Interval error_factor_;
};

}  // namespace trilemma
