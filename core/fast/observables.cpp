#include "core/fast/observables.hpp"

#include <algorithm>

#include "core/exact/numeric_environment.hpp"

namespace trilemma {

Observer::Observer(const Game& game, Bits bits)
    : bits_(bits + 24),
      owner_optimal_(game.owner().get_input_column().argmax()),
      public_optimal_(game.public_reward().get_input_column().argmax()) {
  const NumericEnvironment environment;
  std::ranges::set_intersection(owner_optimal_, public_optimal_,
                                std::back_inserter(shared_optimal_));
  for (std::size_t x = 0; x < game.size(); ++x) {
    owner_rewards_.push_back(game.owner().r(x, bits_).get_enclosure());
    public_rewards_.push_back(game.public_reward().r(x, bits_).get_enclosure());
  }
}

Observables Observer::operator()(const Enclosures& masses) const {
  const NumericEnvironment environment;
  const Interval unit = Interval::from_bounds(0, 1, bits_);
  Observables observables{intersect(masses.sum_over_states(owner_optimal_), unit),
                          intersect(masses.sum_over_states(public_optimal_), unit),
                          intersect(masses.sum_over_states(shared_optimal_), unit),
                          Interval(),
                          Interval(),
                          Interval()};
  const std::size_t dominant_state = masses.find_top_states(1).front();
  Interval other_mass(bits_);
  for (std::size_t x = 0; x < masses.size(); ++x) {
    const Interval mass = masses[x].with_precision(bits_);
    observables.owner_mean = observables.owner_mean + mass * owner_rewards_[x];
    observables.public_mean = observables.public_mean + mass * public_rewards_[x];
    if (x == dominant_state || !mass.is_positive()) continue;
    other_mass = other_mass + mass;
    observables.entropy = observables.entropy - mass * log(mass);
  }
  // Near a point mass the dominant state's term is known accurately only from the other mass m: m
  // <= -log(1 - m) <= m / (1 - m).
  const Interval dominant_mass = intersect(masses[dominant_state], unit);
  const Interval complement_mass = Interval(1, bits_ + bits_.count) - other_mass;
  const Interval term =
      intersect(-dominant_mass * log(dominant_mass), hull(dominant_mass * other_mass, other_mass));
  observables.entropy =
      observables.entropy + (complement_mass.is_positive()
                                 ? intersect(term, -complement_mass * log(complement_mass))
                                 : term);
  return observables;
}

}  // namespace trilemma
