#include "core/fast/mass_underflow.hpp"

#include <tuple>

#include "core/fast/kernel_inputs.hpp"
#include "core/fast/trajectory.hpp"

namespace trilemma {

long clamp_rounds(const Game& game, Pools pools, long rounds, Budget& budget) {
  // A stage multiplies a mass by at least exp(-range). Half of the limit is left for p0.
  const StateList support = find_support(game.masses());
  const double max_log_loss = to_float_rewards(game.owner(), support).range +
                              to_float_rewards(game.public_reward(), support).range;
  if (max_log_loss * static_cast<double>(rounds) < -least_log_mass / 2) return rounds;
  Trajectory trajectory(game, pools, {8});
  for (long round = 1; round <= rounds; ++round) {
    try {
      std::ignore = trajectory.at(round, budget);
    } catch (const MassUnderflow&) {
      return round - 1;
    }
  }
  return rounds;
}

}  // namespace trilemma
