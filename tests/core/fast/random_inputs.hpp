#pragma once

#include <array>
#include <cmath>
#include <random>
#include <vector>

#include "core/exact/kernel.hpp"
#include "core/game/game.hpp"

namespace trilemma::testing {

/// Seeded rewards and masses, exact as doubles, with ties, zeros and masses of every scale.
class RandomInputs {
 public:
  explicit RandomInputs(unsigned seed) : engine_(seed) {}

  double draw_uniform() { return std::ldexp(static_cast<double>(engine_() >> 11), -53); }
  std::size_t draw_index(std::size_t bound) { return engine_() % bound; }

  /// The largest is 0, and with two or more the smallest is -range.
  Function draw_rewards(std::size_t states, double range) {
    Function values{Real(0)};
    while (values.size() < states) {
      const double share = values.size() == 1 ? 1 : draw_uniform();
      values.push_back(values.size() > 2 && draw_index(8) == 0 ? values[draw_index(values.size())]
                                                               : Real::from_double(-range * share));
    }
    std::swap(values.front(), values[draw_index(states)]);
    return values;
  }

  /// Not normalised. At least one is positive.
  Function draw_masses(std::size_t states) {
    const double depth = std::array{1.0, 30.0, 600.0}[draw_index(3)];
    Function values;
    while (values.size() < states) {
      const bool empty = !values.empty() && draw_index(6) == 0;
      values.push_back(Real::from_double(empty ? 0 : std::exp(-depth * draw_uniform())));
    }
    return values;
  }

 private:
  std::mt19937_64 engine_;
};

inline Game make_game_from_strengths(Function owner, Function public_strengths, Function masses) {
  return Game(Reward::from_w(Column(std::move(owner))),
              Reward::from_w(Column(std::move(public_strengths))), Column(std::move(masses)));
}

inline std::vector<Interval> to_enclosures(const Function& values, Bits bits) {
  std::vector<Interval> result;
  for (const Real& value : values) result.push_back(value.with_precision(bits).get_enclosure());
  return result;
}

/// Normalised in intervals, since exact fractions of such masses are slow.
inline Function normalise_in_intervals(const Function& masses, Bits bits) {
  Interval total(bits);
  for (const Interval& mass : to_enclosures(masses, bits)) total = total + mass;
  Function p;
  for (const Interval& mass : to_enclosures(masses, bits)) p.emplace_back(mass / total);
  return p;
}

}  // namespace trilemma::testing
