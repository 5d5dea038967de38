#pragma once

#include <memory>
#include <vector>

#include "core/exact/budget.hpp"
#include "core/exact/real.hpp"

namespace trilemma {

/// Encloses Bradley-Terry weights for one reward, one pool size and one precision, and caches the
/// data that does not depend on the masses between calls.
class PreparedWeights {
 public:
  virtual ~PreparedWeights() = default;
  /// H at each state, for every distribution whose masses lie in the given intervals. Some such
  /// distribution must exist.
  virtual std::vector<Interval> operator()(const std::vector<Interval>& masses, Budget& budget) = 0;
};

/// Prepares the exponential sum for rewards that are at most 0 and a pool size from 2 to 2^62. The
/// checker always uses `prepare_trapezoid_rule`; other callers may pass a faster method.
using WeightMethod = std::unique_ptr<PreparedWeights> (*)(const std::vector<Interval>& rewards,
                                                          unsigned long pool, Bits bits,
                                                          Budget& budget);

std::unique_ptr<PreparedWeights> prepare_trapezoid_rule(const std::vector<Interval>& rewards,
                                                        unsigned long pool, Bits bits,
                                                        Budget& budget);

/// E[1 / (a + S)] for each offset a > 0, where S is the sum of `draws` strengths drawn by `masses`.
/// It enumerates every multiset of draws, and is exact if all inputs are rational and small.
Function enumerate_reciprocals(const Function& masses, const Function& strengths,
                               const Function& offsets, unsigned long draws, Bits bits,
                               Budget& budget);

/// The number of those multisets.
double count_multisets(const Function& masses, unsigned long draws);
/// The approximate size of the exact result, for rational `masses` and `strengths`.
double estimate_enumeration_bits(const Function& masses, const Function& strengths,
                                 unsigned long draws);

/// One curator: a reward and a pool size. The pool size is an integer of at least 1, a range of
/// such integers, or `inf`; for any other pool size, or an undefined reward, results are undefined.
/// Distributions passed in must be normalised.
class Curator {
 public:
  Curator(const Function& reward, const Real& pool, Bits bits,
          WeightMethod weight_method = prepare_trapezoid_rule);

  /// H(p, r, K) at each state: in closed form for `inf` and for ranges of pools, by enumeration
  /// (exact where p and exp(r) are rational) while that is cheaper, else by the exponential sum.
  [[nodiscard]] Function compute_weights(const Function& p, Budget& budget);

  /// H(p, r, K) by enumeration, regardless of cost. Requires a single finite pool size.
  [[nodiscard]] Function compute_weights_by_enumeration(const Function& p, Budget& budget) const;

  /// Entry [j][x] is the derivative of H(x) by p(j), up to a term that does not depend on j and so
  /// cancels when mass moves between states.
  [[nodiscard]] std::vector<Function> compute_weight_gradient(const Function& p,
                                                              Budget& budget) const;

  /// Encloses H(x) / H(y) for every distribution at once.
  [[nodiscard]] Real enclose_weight_ratio(std::size_t x, std::size_t y) const;

  /// best_of(p, r, K) / p at each state, continued to states of zero mass.
  [[nodiscard]] Function compute_best_of_weights(const Function& p, Budget& budget) const;

  /// Whether the two states certainly have the same reward.
  [[nodiscard]] bool has_equal_rewards(std::size_t x, std::size_t y) const;

 private:
  [[nodiscard]] std::optional<Real> find_missing_value(const Function& p) const;
  [[nodiscard]] Function sum_masses_by_level(const Function& p) const;
  [[nodiscard]] Function expand_levels_to_states(const Function& by_level) const;
  [[nodiscard]] Function compute_weights_at_point(const Function& masses, Budget& budget);
  [[nodiscard]] Function compute_large_pool_weights(const Function& masses) const;
  [[nodiscard]] std::optional<unsigned long> get_finite_pool_size() const;
  [[nodiscard]] bool prefers_enumeration(const Function& masses, unsigned long draws) const;
  [[nodiscard]] Function enumerate_weights(const Function& masses, Budget& budget) const;

  Real pool_;
  Bits bits_;
  WeightMethod weight_method_;
  /// Set if the reward or the pool size is not certainly valid.
  std::optional<Real> invalid_;
  /// States of equal reward form one level. Levels are in increasing order, which is certain only
  /// if `ordered_`.
  std::vector<std::size_t> level_by_state_;
  bool ordered_ = true;
  /// By level: r - max r, and its exponential.
  Function rewards_;
  Function strengths_;
  std::unique_ptr<PreparedWeights> prepared_;
};

}  // namespace trilemma
