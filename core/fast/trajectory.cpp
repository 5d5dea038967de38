#include "core/fast/trajectory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/exact/numeric_environment.hpp"
#include "core/fast/mass_underflow.hpp"
#include "core/fast/orbit.hpp"
#include "core/kernels/grid_kernel.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

constexpr int attempts_in_doubles = 2;
/// Enough for a million rounds of an orbit that is not sensitive.
constexpr long first_guard_bits = 28;

class PrecisionLimitExceeded : public OutOfBudget {
 public:
  [[nodiscard]] const char* what() const noexcept override {
    return "the orbit is too sensitive: the requested round exceeds the maximum working precision";
  }
};

/// Whether an attempt in doubles on a large game is unlikely to last one round. The kernel's own
/// error grows with the range, and first leaves no room for an error box. The second stage
/// amplifies it by up to M, unless M is so large that the best states fill its pools.
bool is_attempt_futile(int attempt, const Game& game, Pools pools, const StateList& support,
                       Bits bits) {
  constexpr std::size_t min_large_size = 2000;
  constexpr Bits min_demanding_bits{40};
  if (support.size() < min_large_size || bits < min_demanding_bits) return false;
  const double range = std::max(to_float_rewards(game.owner(), support).range,
                                to_float_rewards(game.public_reward(), support).range);
  return attempt > 0 ? range > 20 : range > 40 && pools.M >= PoolSize(4) && pools.M <= PoolSize(64);
}

}  // namespace

Trajectory::Trajectory(Game game, Pools pools, Bits bits)
    : game_(std::move(game)),
      pools_(pools),
      bits_(std::max(bits, Bits{8})),
      attempt_(bits > DoubleWeightKernel::max_bits ? attempts_in_doubles : 0) {
  const NumericEnvironment environment;
  support_ = std::make_shared<const StateList>(find_support(game_.masses()));
  static_cast<void>(game_.public_reward());
}

Trajectory::Trajectory(Trajectory&&) noexcept = default;
Trajectory& Trajectory::operator=(Trajectory&&) noexcept = default;
Trajectory::~Trajectory() = default;

Bits Trajectory::get_working_bits() const {
  if (attempt_ < attempts_in_doubles) return {53};
  // The guard bit count doubles, so all earlier attempts together cost less than the last.
  return bits_ + std::min(first_guard_bits << (attempt_ - attempts_in_doubles), limits::max_bits);
}

void Trajectory::restart_orbit(Budget& budget) {
  // Reset first: if constructing the new orbit throws OutOfBudget, the old one must not be used as
  // round 0.
  orbit_.reset();
  round_ = 0;
  for (; attempt_ < attempts_in_doubles; ++attempt_) {
    if (is_attempt_futile(attempt_, game_, pools_, *support_, bits_)) continue;
    orbit_ = make_float_orbit(
        game_, pools_, *support_,
        attempt_ == 0 ? ErrorPropagationMode::uniform_bound : ErrorPropagationMode::mean_value);
    if (orbit_) return;
  }
  if (attempt_ == attempts_in_doubles && bits_ <= GridKernel::max_bits)
    orbit_ = make_grid_orbit(game_, pools_, *support_, get_working_bits(), budget);
  if (!orbit_) orbit_ = make_ball_orbit(game_, pools_, *support_, get_working_bits(), budget);
}

Enclosures Trajectory::at(long round, Budget& budget) {
  const NumericEnvironment environment;
  if (!orbit_ || round < round_) restart_orbit(budget);
  while (round_ < round || !orbit_->is_accurate_to(bits_)) {
    // An exception leaves the orbit within a round, so it is then dropped.
    std::unique_ptr<Orbit> orbit = std::move(orbit_);
    if (orbit->is_accurate_to(bits_)) {
      orbit->advance_round(budget);
      ++round_;
      orbit_ = std::move(orbit);
      continue;
    }
    if (get_working_bits() >= bits_ + limits::max_bits) throw PrecisionLimitExceeded();
    orbit.reset();
    ++attempt_;
    restart_orbit(budget);
  }
  const Enclosures masses = orbit_->get_masses();
  // Doubles lose at most exp(-1000) in a round, and their logarithms are slow to take.
  const bool may_underflow = attempt_ >= attempts_in_doubles || round > 500'000;
  for (std::size_t x = 0; may_underflow && x < masses.size(); ++x) {
    if (masses.get_approximate_log(x) >= least_log_mass) continue;
    throw MassUnderflow(fmt::format(
        "by round {} a mass is below exp(-7e8), the least that can be shown; ask for fewer rounds",
        round));
  }
  return masses.scatter_to_states(support_, game_.size());
}

}  // namespace trilemma
