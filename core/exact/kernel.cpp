#include "core/exact/kernel.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/exact/distribution.hpp"
#include "core/exact/expansion.hpp"
#include "core/exact/trapezoid_rule.hpp"

namespace trilemma {
namespace {

/// Clamps a mass or a fraction, whose enclosure may be wider than [0, 1].
Interval clamp_to_unit_interval(const Interval& x) {
  return intersect(x, Interval::from_bounds(0, 1));
}

std::vector<Interval> to_enclosures(const Function& f, Bits bits) {
  std::vector<Interval> result;
  for (const Real& entry : f)
    result.push_back(entry.with_precision(bits).get_enclosure().with_precision(
        std::max(bits, entry.get_bits())));
  return result;
}

Function to_reals(const std::vector<Interval>& enclosures) {
  return Function(enclosures.begin(), enclosures.end());
}

Real dot(const Function& masses, const Function& values) {
  Real total = 0;
  for (std::size_t j = 0; j < masses.size(); ++j) total = total + masses[j] * values[j];
  return total;
}

/// The distribution in the box that has the most mass on the highest levels, or on the lowest.
Function make_extreme_distribution(const Function& masses, bool highest) {
  Interval slack(1, {});
  for (const Real& mass : masses)
    slack = slack - clamp_to_unit_interval(mass.get_enclosure()).get_lower_endpoint();
  Function result = masses;
  for (std::size_t step = 0; step < masses.size(); ++step) {
    const std::size_t j = highest ? masses.size() - 1 - step : step;
    const Interval range = clamp_to_unit_interval(masses[j].get_enclosure());
    const Interval added =
        min(max(slack, Interval()), range.get_upper_endpoint() - range.get_lower_endpoint());
    slack = slack - added;
    result[j] = Real(range.get_lower_endpoint() + added);
  }
  return result;
}

/// The central moments of the strength of one competitor, and a lower bound on that strength.
struct StrengthMoments {
  Real mean;
  Real variance;
  Real third_moment;
  Real minimum;
};

/// H to second order in u = 1 / K, with a remainder of order u^3.
Real expand_weight(const Real& strength, const StrengthMoments& moments, const Real& u) {
  const auto& [mean, variance, third_moment, minimum] = moments;
  const Real expected = mean + u * (strength - mean);
  const Real inverse = 1 / expected;
  const Real remainder(Interval::from_bounds(-16, 16) * variance.get_enclosure() *
                       pow(inverse.get_enclosure(), 5) / minimum.get_enclosure());
  const Real higher_terms = u * inverse * (3 * variance * variance * inverse - third_moment);
  return strength / expected *
         (1 + u * inverse * inverse * ((1 - u) * variance + higher_terms) + remainder * u * u * u);
}

}  // namespace

Curator::Curator(const Function& reward, const Real& pool, Bits bits, WeightMethod weight_method)
    : pool_(pool), bits_(bits), weight_method_(weight_method), level_by_state_(reward.size()) {
  Truth valid = less_equal(1, pool);
  if (!pool.is_infinity() && !pool.is_integer())
    valid = conjoin_unordered(valid, equal(floor(pool), pool));
  invalid_ = propagate_missing_value(reward);
  if (!valid.may_be_true) invalid_ = Real::make_undefined();
  if (!valid.is_true() && !invalid_) invalid_ = Real::make_indeterminate();
  if (invalid_) return;

  std::vector<std::size_t> sorted_states(reward.size());
  std::iota(sorted_states.begin(), sorted_states.end(), 0);
  std::stable_sort(sorted_states.begin(), sorted_states.end(), [&](std::size_t x, std::size_t y) {
    return mpfr_less_p(reward[x].get_enclosure().lo(), reward[y].get_enclosure().lo()) != 0;
  });
  Real maximum_value = reward[sorted_states.back()];
  for (const std::size_t x : sorted_states) {
    if (rewards_.empty() || !equal(rewards_.back(), reward[x]).is_true()) {
      ordered_ = ordered_ && (rewards_.empty() || less(rewards_.back(), reward[x]).is_true());
      rewards_.push_back(reward[x]);
      maximum_value = max(maximum_value, reward[x]);
    }
    level_by_state_[x] = rewards_.size() - 1;
  }
  for (Real& level : rewards_) {
    level = (level.with_precision(bits) - maximum_value)
                .intersect_with(Interval::from_bounds(-HUGE_VAL, 0))
                .with_precision(bits);
    strengths_.push_back(exp(level));
  }
}

bool Curator::has_equal_rewards(std::size_t x, std::size_t y) const {
  return !invalid_ && level_by_state_[x] == level_by_state_[y];
}

std::optional<Real> Curator::find_missing_value(const Function& p) const {
  const auto in_masses = propagate_missing_value(p);
  if (!invalid_ && !in_masses) return std::nullopt;
  return propagate_missing_value(invalid_.value_or(0), in_masses.value_or(0));
}

Function Curator::sum_masses_by_level(const Function& p) const {
  Function masses(strengths_.size());
  for (std::size_t x = 0; x < p.size(); ++x)
    masses[level_by_state_[x]] = masses[level_by_state_[x]] + p[x];
  const auto has_mass = [](const Real& mass) { return !mass.is_zero(); };
  const bool is_single_level = std::count_if(masses.begin(), masses.end(), has_mass) == 1;
  for (Real& mass : masses) {
    mass = is_single_level && has_mass(mass) ? 1 : mass.intersect_with(Interval::from_bounds(0, 1));
  }
  return masses;
}

Function Curator::expand_levels_to_states(const Function& by_level) const {
  Function result;
  for (const std::size_t level : level_by_state_) result.push_back(by_level[level]);
  return result;
}

std::optional<unsigned long> Curator::get_finite_pool_size() const {
  const auto pool = pool_.to_long();
  if (!pool || *pool > (1L << 62)) return std::nullopt;
  return *pool;
}

Function Curator::enumerate_weights(const Function& masses, Budget& budget) const {
  Function weights = enumerate_reciprocals(masses, strengths_, strengths_,
                                           get_finite_pool_size().value() - 1, bits_, budget);
  for (std::size_t x = 0; x < weights.size(); ++x) weights[x] = pool_ * strengths_[x] * weights[x];
  return weights;
}

Function Curator::compute_large_pool_weights(const Function& masses) const {
  // H(x) = w_x E[1/Z], where Z is the mean strength in the pool: E Z = m + (w_x - m) / K and
  // Var Z <= Var w / K. So 1 / E Z <= E[1/Z] <= (1 + Var Z / (E Z min w)) / E Z.
  Real min_strength = 1;
  for (const Real& strength : strengths_) min_strength = min(min_strength, strength);
  const Real mean =
      dot(masses, strengths_).intersect_with(hull(min_strength.get_enclosure(), Interval(1, {})));
  const Real share =
      pool_.is_infinity() ? 0 : Real((1 / pool_.with_precision(bits_)).get_enclosure());
  Real variance = 0;
  for (std::size_t j = 0; j < masses.size() && !share.is_zero(); ++j) {
    variance = variance + masses[j] * pow(strengths_[j] - mean, 2);
  }
  Function weights;
  for (const Real& strength : strengths_) {
    const Real expected = (mean + share * (strength - mean))
                              .intersect_with(make_hull(mean, strength).get_enclosure());
    weights.push_back(strength / expected *
                      make_hull(1, 1 + share * variance / (expected * min_strength)));
  }
  if (find_expansion(pool_) == nullptr) return weights;
  StrengthMoments moments{mean, variance, 0, min_strength};
  for (std::size_t j = 0; j < masses.size(); ++j)
    moments.third_moment = moments.third_moment + masses[j] * pow(strengths_[j] - mean, 3);
  const Real inverse_pool = 1 / pool_;
  for (std::size_t x = 0; x < weights.size(); ++x) {
    const Real weight = expand_weight(strengths_[x], moments, inverse_pool);
    if (weight.has_value()) weights[x] = weight.intersect_with(weights[x].get_enclosure());
  }
  return weights;
}

Function Curator::compute_weights_at_point(const Function& masses, Budget& budget) {
  const auto pool = get_finite_pool_size();
  if (!pool) return compute_large_pool_weights(masses);
  if (prefers_enumeration(masses, *pool - 1)) return enumerate_weights(masses, budget);
  if (!prepared_)
    prepared_ = weight_method_(to_enclosures(rewards_, bits_ + 8), *pool, bits_, budget);
  return to_reals((*prepared_)(to_enclosures(masses, bits_), budget));
}

Function Curator::compute_weights(const Function& p, Budget& budget) {
  if (auto missing_result = find_missing_value(p)) return Function(p.size(), *missing_result);
  if (strengths_.size() == 1 || pool_.to_long() == 1) return Function(p.size(), 1);
  budget.charge_steps(20 * static_cast<double>(p.size()) * bits_.get_multiplication_steps());
  const Function masses = sum_masses_by_level(p);
  const auto is_narrow = [](const Real& mass) {
    return mass.is_exact() || mass.get_enclosure().is_accurate_to({16});
  };
  if (!ordered_ || std::all_of(masses.begin(), masses.end(), is_narrow)) {
    return expand_levels_to_states(compute_weights_at_point(masses, budget));
  }
  // Every weight decreases as mass moves to a higher level, so two distributions bound the entire
  // box.
  Function weights = compute_weights_at_point(make_extreme_distribution(masses, true), budget);
  const Function upper_weights =
      compute_weights_at_point(make_extreme_distribution(masses, false), budget);
  for (std::size_t x = 0; x < weights.size(); ++x)
    weights[x] = make_hull(weights[x], upper_weights[x]);
  return expand_levels_to_states(weights);
}

std::vector<Function> Curator::compute_weight_gradient(const Function& p, Budget& budget) const {
  const auto pool = get_finite_pool_size();
  const auto missing_result =
      pool || pool_.is_infinity() ? find_missing_value(p) : Real::make_indeterminate();
  if (missing_result || pool == 1)
    return {p.size(), Function(p.size(), missing_result.value_or(0))};
  const std::size_t levels = strengths_.size();
  budget.charge_steps(10 * static_cast<double>(p.size() * p.size()) *
                      bits_.get_multiplication_steps());
  const Function masses = sum_masses_by_level(p);

  // H(x) is a form of degree K - 1 in p, with derivative (K - 1) w_x E[K / (w_x + w_j + S)] where
  // S has K - 2 draws. At K = inf it is w_x / E w.
  Function factors;
  if (!pool) {
    const Real square = pow(dot(masses, strengths_), 2);
    for (std::size_t i = 0; i < levels * levels; ++i)
      factors.push_back(-strengths_[i / levels] / square);
  } else {
    Function offsets;
    for (std::size_t i = 0; i < levels * levels; ++i) {
      offsets.push_back(strengths_[i / levels] + strengths_[i % levels]);
    }
    const Bits bits{64};
    if (count_multisets(masses, *pool - 2) <= 2000) {
      factors = enumerate_reciprocals(masses, strengths_, offsets, *pool - 2, bits, budget);
      for (Real& factor : factors) factor = factor * pool_;
    } else {
      const TrapezoidRule rule(to_enclosures(strengths_, bits), to_enclosures(offsets, bits), *pool,
                               *pool - 2, bits, budget);
      factors = to_reals(rule(to_enclosures(masses, bits), budget));
    }
    for (Real& factor : factors) factor = factor * (pool_ - 1);
  }
  std::vector<Function> gradient;
  for (const std::size_t j : level_by_state_) {
    Function by_level;
    for (std::size_t x = 0; x < levels; ++x)
      by_level.push_back(strengths_[x] * factors[j * levels + x]);
    gradient.push_back(expand_levels_to_states(by_level));
  }
  return gradient;
}

Real Curator::enclose_weight_ratio(std::size_t x, std::size_t y) const {
  if (invalid_) return *invalid_;
  if (has_equal_rewards(x, y)) return 1;
  const Real& w_x = strengths_[level_by_state_[x]];
  const Real& w_y = strengths_[level_by_state_[y]];
  if (pool_.is_infinity()) return w_x / w_y;
  // In each pool the two shares have the ratio (w_x / w_y) (u w_y + (1 - u) v) / (u w_x + (1 - u)
  // v) with u = 1 / K and v the competitors' mean strength. It is monotone in u and in v.
  const Interval one(1, bits_);
  Interval min_strength = one;
  for (const Real& strength : strengths_) {
    min_strength = min(min_strength, strength.get_enclosure());
    if (ordered_) break;
  }
  if (!min_strength.is_positive()) return Real::make_indeterminate();
  const Interval shares = clamp_to_unit_interval(one / pool_.with_precision(bits_).get_enclosure());
  std::optional<Interval> range;
  for (const Interval& u : {shares.get_lower_endpoint(), shares.get_upper_endpoint()}) {
    for (const Interval& v : {min_strength, one}) {
      const Interval rest = (one - u) * v;
      const Interval corner = (u * w_y.get_enclosure() + rest) / (u * w_x.get_enclosure() + rest);
      range = range ? hull(*range, corner) : corner;
    }
  }
  return Real(*range * w_x.get_enclosure() / w_y.get_enclosure());
}

Function Curator::compute_best_of_weights(const Function& p, Budget& budget) const {
  if (auto missing_result = ordered_ ? find_missing_value(p) : Real::make_indeterminate())
    return Function(p.size(), *missing_result);
  budget.charge_steps(100 * static_cast<double>(p.size()) * bits_.get_multiplication_steps());
  const Function masses = sum_masses_by_level(p);
  const Interval unit = Interval::from_bounds(0, 1);
  Function above(masses.size());
  for (std::size_t j = masses.size() - 1; j > 0; --j) above[j - 1] = above[j] + masses[j];

  Function weights;
  Real below = 0;
  for (std::size_t j = 0; j < masses.size(); ++j) {
    const Real& mass = masses[j];
    const Real cumulative_mass =
        above[j].is_zero()
            ? 1
            : (below + mass).intersect_with((1 - above[j]).get_enclosure()).intersect_with(unit);
    if (pool_.is_infinity()) {
      const bool has_zero_weight = mass.is_zero() || less(0, above[j]).is_true();
      weights.push_back(has_zero_weight      ? 0
                        : above[j].is_zero() ? 1 / mass
                                             : Real::make_indeterminate());
    } else {
      // (upto^n - below^n) / mass, which is n c^(n - 1) for some c between them.
      const Real slope = pool_ * make_hull(pow(below, pool_ - 1), pow(cumulative_mass, pool_ - 1));
      const Real quotient = (pow(cumulative_mass, pool_) - pow(below, pool_)) / mass;
      weights.push_back(quotient.has_value() ? quotient.intersect_with(slope.get_enclosure())
                                             : slope);
    }
    below = cumulative_mass;
  }
  return expand_levels_to_states(weights);
}

}  // namespace trilemma
