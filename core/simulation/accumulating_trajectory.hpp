#pragma once

#include <optional>

#include "core/exact/kernel.hpp"
#include "core/fast/enclosures.hpp"
#include "core/game/game.hpp"
#include "core/game/pools.hpp"

namespace trilemma {

/// The certified shares of a dataset that accumulates, in the limit of large batches. With T for
/// one round of curation, a dataset q of size N becomes (N q + n T(q)) / (N + n).
class AccumulatingTrajectory {
 public:
  /// Only the ratio `initial_size` / `batch_size` affects the result.
  AccumulatingTrajectory(Game game, Pools pools, long initial_size, long batch_size, Bits bits);

  /// Each share to a relative width of 2^-bits. A `round` below that of the previous call restarts
  /// from round 0.
  [[nodiscard]] Enclosures at(long round, Budget& budget);

 private:
  void reset_state();
  void advance_round(Budget& budget);

  Game game_;
  Pools pools_;
  long initial_size_;
  long batch_size_;
  Bits bits_;
  Bits working_bits_;
  std::optional<Curator> owner_;
  std::optional<Curator> public_;
  long round_ = 0;
  Function shares_;
};

}  // namespace trilemma
