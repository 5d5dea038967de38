#pragma once

#include <span>

#include "core/batch/lane_sum.hpp"
#include "core/exact/budget.hpp"

namespace trilemma::batch {

/// A reward and a pool size in each lane. The tables of the exponential sum are built lazily, and
/// cached between rounds.
class LaneCurator {
 public:
  /// Lanes that are not `active` get no meaningful results.
  void prepare_tables(std::span<const Lanes> reward, const Lanes& pool, const LaneMask& active,
                      Budget& budget);
  /// H(p, r, K). Lanes whose reward range exceeds that of doubles are set to NaN.
  void compute_weights(std::span<const Lanes> p, std::span<Lanes> out, const LaneMask& active,
                       Budget& budget);
  /// best_of(p, r, K) / p, for the reward of prepare_tables().
  void compute_best_of_weights(std::span<const Lanes> p, std::span<const Lanes> reward,
                               std::span<Lanes> out, Budget& budget) const;

 private:
  LaneStrengths inputs_;
  LaneTables tables_;
  /// The input pool size, NaN where it is not valid.
  Doubles input_pool_{};
};

}  // namespace trilemma::batch
