#include "properties/provers/general/sample_weights.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "properties/provers/general/workspace.hpp"

namespace trilemma::general {
namespace {

using StateArray = std::array<double, max_sample_states>;

/// Larger pools have more multisets of rivals than the quadrature has work.
constexpr double max_enumerated_pool = 8;

struct Game {
  std::size_t state_count;
  StateArray masses;
  StateArray strengths;
  /// E[1 / (w(x) + S)], as accumulated so far.
  StateArray means{};

  /// Adds the multisets that put `rival_count` more rivals on the states from `state` on.
  void enumerate_rivals(std::size_t state, int rival_count, double probability, double total) {
    for (int count = 0; count <= rival_count && probability > 0; ++count) {
      if (count == rival_count) {
        for (std::size_t x = 0; x < state_count; ++x)
          means[x] += probability / (strengths[x] + total);
      } else if (state + 1 < state_count) {
        enumerate_rivals(state + 1, rival_count - count, probability, total);
      }
      probability *= masses[state] * (rival_count - count) / (count + 1);
      total += strengths[state];
    }
  }

  /// The mean is the integral of exp(-s w(x)) E(p, exp(-s w))^(K - 1), here by the trapezoid rule
  /// after s = exp(u - exp(-u)) / K.
  void integrate_rivals(double pool) {
    constexpr double step = 0.25;
    const double last =
        4 - std::log(*std::min_element(strengths.begin(), strengths.begin() + state_count));
    for (int node = -15; node * step < last; ++node) {
      const double decay = std::exp(-node * step);
      const double s = std::exp(node * step - decay) / pool;
      StateArray changes;
      double transform = 0;
      for (std::size_t x = 0; x < state_count; ++x) {
        changes[x] = std::expm1(-s * strengths[x]);
        transform += masses[x] * changes[x];
      }
      const double kernel =
          step * s * (1 + decay) * std::exp((pool - 1) * std::log1p(std::max(transform, -1.0)));
      for (std::size_t x = 0; x < state_count; ++x) means[x] += kernel * (1 + changes[x]);
      charge_steps(20 * (state_count + 3));
    }
  }
};

double compute_best_weight(const Game& game, std::span<const double> rewards, double pool,
                           double own) {
  double below = 0;
  double tied = 0;
  for (std::size_t y = 0; y < game.state_count; ++y) {
    if (rewards[y] <= own) (rewards[y] < own ? below : tied) += game.masses[y];
  }
  return tied > 0 ? (compute_sample_power(below + tied, pool) - std::pow(below, pool)) / tied
                  : pool * compute_sample_power(below, pool - 1);
}

}  // namespace

void compute_sample_weights(std::span<const double> masses, std::span<const double> rewards,
                            double pool, bool is_best_of, std::span<double> weights) {
  const double total = std::accumulate(masses.begin(), masses.end(), 0.0);
  if (!std::isfinite(total + pool + std::accumulate(rewards.begin(), rewards.end(), 0.0)))
    return void(std::ranges::fill(weights, NAN));
  if (total <= 0 || std::ranges::min(masses) < 0 || pool < 2)
    return void(std::ranges::fill(weights, 1));
  Game game{masses.size()};
  const double best = std::ranges::max(rewards);
  for (std::size_t x = 0; x < masses.size(); ++x) {
    game.masses[x] = masses[x] / total;
    game.strengths[x] = std::exp(std::max(rewards[x] - best, -40.0));
  }
  charge_steps(300);
  if (is_best_of) {
    for (std::size_t x = 0; x < masses.size(); ++x)
      weights[x] = compute_best_weight(game, rewards, pool, rewards[x]);
    return;
  }
  if (pool <= max_enumerated_pool) {
    game.enumerate_rivals(0, static_cast<int>(pool) - 1, 1, 0);
  } else {
    game.integrate_rivals(pool);
  }
  for (std::size_t x = 0; x < masses.size(); ++x)
    weights[x] = pool * game.strengths[x] * game.means[x];
}

double compute_sample_power(double base, double exponent) {
  // A product of two powers must not underflow either.
  constexpr double min_magnitude = 1e-150;
  const double power = std::pow(base, exponent);
  return base != 0 && std::abs(power) < min_magnitude ? NAN : power;
}

double compute_sample_cdf(double trials, double probability, double max_successes) {
  constexpr double max_terms = 2000;
  if (trials < 0 || probability < 0 || probability > 1 || max_successes < 0) return 0;
  if (max_successes >= trials || probability == 0) return 1;
  if (probability == 1) return 0;
  if (!(max_successes < max_terms)) return NAN;
  charge_steps(30 * static_cast<std::size_t>(max_successes + 1));
  double logarithm = trials * std::log1p(-probability);
  double total = 0;
  for (int k = 0; k <= max_successes; ++k) {
    total += std::exp(logarithm);
    logarithm += std::log((trials - k) / (k + 1) * probability / (1 - probability));
  }
  return total;
}

}  // namespace trilemma::general
