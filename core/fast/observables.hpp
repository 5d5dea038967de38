#pragma once

#include "core/fast/enclosures.hpp"
#include "core/game/game.hpp"

namespace trilemma {

/// Summary statistics of one distribution of a game.
struct Observables {
  /// The masses of argmax r_O, of argmax r_P, and of the states in both.
  Interval owner_optimal;
  Interval public_optimal;
  Interval shared_optimal;
  /// In nats.
  Interval entropy;
  Interval owner_mean;
  Interval public_mean;
};

/// Caches the data that does not depend on the distribution. It takes a few microseconds per state.
class Observer {
 public:
  Observer(const Game& game, Bits bits);

  [[nodiscard]] Observables operator()(const Enclosures& masses) const;

 private:
  Bits bits_;
  std::vector<std::size_t> owner_optimal_;
  std::vector<std::size_t> public_optimal_;
  std::vector<std::size_t> shared_optimal_;
  std::vector<Interval> owner_rewards_;
  std::vector<Interval> public_rewards_;
};

}  // namespace trilemma
