#include "core/continuous/cell.hpp"

#include <fmt/format.h>

#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

Interval make_integer_interval(long value) { return {value, {}}; }
Interval get_span(const Interval& x) {
  return (x.get_upper_endpoint() - x.get_lower_endpoint()).get_upper_endpoint();
}
Interval make_symmetric(const Interval& x) { return hull(-x, x); }
Interval hull_with_zero(const Interval& x) { return hull(Interval(), x); }

/// By Jensen's inequality and Hoeffding's lemma, log E exp(f) - E f is from 0 to span(f)^2 / 8.
Interval log_mean_exp(const Interval& mean, const Interval& range, const Interval& span) {
  return intersect(mean + hull_with_zero(pow(span, 2UL) / make_integer_interval(8)), range);
}

/// The mean of f under the density. By Grüss's inequality, the covariance of the two under the
/// uniform measure is at most a quarter of the product of their spans.
Interval enclose_weighted_mean(const FormulaEnclosure& f, const FormulaEnclosure& density) {
  if (!density.mean.is_positive()) return f.range;
  const Interval covariance =
      get_span(f.range) * get_span(density.range) / make_integer_interval(4);
  return intersect(f.mean + make_symmetric(covariance / density.mean), f.range);
}

FormulaEnclosure enclose_density(const Space& space, const Formula& formula, const Box& box,
                                 Budget& budget) {
  FormulaEnclosure density = space.enclose_formula(formula, box, budget);
  if (density.at_midpoint.is_negative()) {
    throw InputError(fmt::format("{}: the density is negative at {}", formula.get_label(),
                                 space.format_point(space.get_region(box.get_midpoint()))));
  }
  if (density.range.is_nonnegative()) return density;
  density.range = max(density.range, Interval());
  density.mean = hull(max(density.mean, Interval()), density.range.get_upper_endpoint());
  return density;
}

/// `tilt` bounds the span, over the cell, of the logarithm of all weights so far. Such weights
/// move a distribution by at most tilt / 4 in total variation.
CellReward summarise_reward(const Interval& range, const Interval& first_mean,
                            const Interval& tilt) {
  const Interval mean = intersect(
      first_mean + make_symmetric(get_span(range) * tilt / make_integer_interval(4)), range);
  const Interval share =
      (exp(mean.get_lower_endpoint() - range.get_lower_endpoint()) - make_integer_interval(1)) /
      (exp(get_span(range)) - make_integer_interval(1));
  const Interval centre = (first_mean.get_lower_endpoint() + first_mean.get_upper_endpoint()) /
                          make_integer_interval(2);
  const bool usable = !range.is_point() && share.is_positive();
  return {range, centre.get_lower_endpoint(),
          log_mean_exp(mean, range, get_span(range)).get_upper_endpoint(),
          usable ? share.get_lower_endpoint() : Interval()};
}

/// Bounds the span, over the cell, of the logarithm of one round's weights. log H rises with r at a
/// slope from 0 to 1, so rewards that run against each other do not add up.
Interval bound_round_tilt(const std::vector<FormulaEnclosure>& rewards) {
  Interval by_ranges;
  for (const FormulaEnclosure& reward : rewards) by_ranges = by_ranges + get_span(reward.range);
  Interval by_slopes;
  for (std::size_t axis = 0; axis < Box::max_axes; ++axis) {
    Interval change;
    for (const FormulaEnclosure& reward : rewards)
      change = change + hull_with_zero(reward.change[axis]);
    by_slopes = by_slopes + abs(change);
  }
  return min(by_ranges, by_slopes).get_upper_endpoint();
}

std::size_t find_steepest_axis(const Space& space, const Box& box,
                               const std::vector<FormulaEnclosure>& rewards,
                               const FormulaEnclosure& density, long rounds) {
  std::array<double, Box::max_axes> change{};
  for (std::size_t axis = 0; axis < space.get_axes().size(); ++axis) {
    if (!density.change[axis].is_bounded()) return space.find_longest_axis(box).value_or(0);
    if (density.range.hi_double() > 0) {
      change[axis] = abs(density.change[axis]).hi_double() / density.range.hi_double();
    }
    for (const FormulaEnclosure& reward : rewards) {
      if (!reward.change[axis].is_bounded()) return space.find_longest_axis(box).value_or(0);
      change[axis] += static_cast<double>(rounds + 1) * abs(reward.change[axis]).hi_double();
    }
  }
  return change[1] > change[0] ? 1 : 0;
}

}  // namespace

Cell make_cell(const Space& space, const Box& box, const std::vector<Formula>& rewards,
               const Formula& density, long rounds, Budget& budget) {
  const FormulaEnclosure initial_density = enclose_density(space, density, box, budget);
  std::vector<FormulaEnclosure> reward_enclosures;
  reward_enclosures.reserve(rewards.size());
  for (const Formula& reward : rewards)
    reward_enclosures.push_back(space.enclose_formula(reward, box, budget));
  const Interval tilt = make_integer_interval(rounds) * bound_round_tilt(reward_enclosures);

  Cell cell{
      .box = box,
      .steepest_axis = find_steepest_axis(space, box, reward_enclosures, initial_density, rounds)};
  // The range and the mean of log H(r(x)) - log H(centre), summed over the curators. The second
  // derivative of log H in r is at most 1/4 in magnitude, which gives the remainder d^2 / 8.
  Interval range;
  Interval mean;
  for (const FormulaEnclosure& reward : reward_enclosures) {
    const Interval first_mean = enclose_weighted_mean(reward, initial_density);
    cell.rewards.push_back(summarise_reward(reward.range, first_mean, tilt));
    const Interval& centre = cell.rewards.back().centre;
    const Interval distance = reward.range - centre;
    range = range + distance;
    mean = mean + hull_with_zero(first_mean - centre) +
           make_symmetric(pow(distance, 2UL) / make_integer_interval(8));
  }
  // Both contain 0, so what holds for `rounds` stages holds for fewer.
  const Interval distortion = exp(log_mean_exp(mean * make_integer_interval(rounds),
                                               range * make_integer_interval(rounds), tilt));
  const double volume = box.get_side_length(0) * box.get_side_length(1);
  cell.mass = initial_density.mean * Interval::from_bounds(volume, volume) * distortion;
  return cell;
}

}  // namespace trilemma
