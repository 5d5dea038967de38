#pragma once

#include <memory>

#include "core/exact/budget.hpp"
#include "core/fast/enclosures.hpp"
#include "core/game/game.hpp"
#include "core/game/pools.hpp"

namespace trilemma {

class Orbit;

/// The certified trajectory of the two-stage loop p -> curate(curate(p, r_O, K), r_P, M):
///
///   Trajectory trajectory(game, {PoolSize(8), PoolSize::infinite()}, Bits{40});
///   for (long t = 0; t <= 100; ++t) print(trajectory.at(t, budget)[state]);
///
/// Every mass has a relative width of at most 2^-bits, however small it is, and a mass that starts
/// at 0 is exactly 0. The working precision increases with the orbit's sensitivity. Up to about 24
/// bits it computes in doubles, which is many times faster. One thread may use it at a time.
class Trajectory {
 public:
  /// Throws InputError if the game lacks the Public's reward.
  Trajectory(Game game, Pools pools, Bits bits);
  Trajectory(Trajectory&&) noexcept;
  Trajectory& operator=(Trajectory&&) noexcept;
  ~Trajectory();

  /// The distribution after `round` rounds. Calls with increasing `round` take total time linear in
  /// the last; a smaller `round` restarts from p0. Throws OutOfBudget, also if 65,536 bits are too
  /// few, and InputError if a mass falls below exp(-7e8), the lower limit of Interval.
  [[nodiscard]] Enclosures at(long round, Budget& budget);

  /// The precision of each step so far: 53 for doubles.
  [[nodiscard]] Bits get_working_bits() const;

 private:
  void restart_orbit(Budget& budget);

  Game game_;
  Pools pools_;
  Bits bits_;
  std::shared_ptr<const StateList> support_;
  /// Attempts 0 and 1 are in doubles, and later ones in balls of increasing precision.
  int attempt_ = 0;
  std::unique_ptr<Orbit> orbit_;
  long round_ = 0;
};

}  // namespace trilemma
