#include "core/fast/kernel_inputs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/kernels/float_sum.hpp"
#include "core/language/input_error.hpp"
#include "core/language/limits.hpp"

namespace trilemma {
namespace {

/// The exponent range of Interval ends at about exp(-7e8).
constexpr double max_reward_range = 1e8;
/// The cost of reading a number and taking its exponential, in products.
constexpr double conversion_cost = 40;

Ball to_ball(const ShortDecimal& decimal, slong precision) {
  // The largest power of 10 that fits a limb.
  constexpr int max_exponent = 19;
  Ball value;
  arb_set_ui(value, decimal.mantissa);
  for (int remaining = std::abs(decimal.exponent); remaining > 0; remaining -= max_exponent) {
    ulong power = 1;
    for (int i = 0; i < std::min(remaining, max_exponent); ++i) power *= 10;
    (decimal.exponent < 0 ? arb_div_ui : arb_mul_ui)(value, value, power, precision);
  }
  if (decimal.is_negative) arb_neg(value, value);
  return value;
}

struct Extent {
  double minimum_value;
  double maximum_value;
  double width;
};

/// Not inlined, so that the three extremes stay in registers.
[[gnu::noinline]] Extent copy_lower_ends(std::span<const DoubleBounds> all_bounds,
                                         const StateList& states, double* ends) {
  double minimum_value = INFINITY;
  double maximum_value = -HUGE_VAL;
  double width = 0;
  for (const std::size_t state : states) {
    const auto [lo, hi] = all_bounds[state];
    *ends++ = lo;
    minimum_value = std::min(minimum_value, lo);
    maximum_value = std::max(maximum_value, lo);
    width = std::max(width, hi - lo);
  }
  return {minimum_value, maximum_value, width};
}

}  // namespace

Ball read_column_ball(const Column& column, std::size_t state, slong precision, bool absolute) {
  const DoubleBounds bounds = column.get_bounds()[state];
  if (bounds.lo == bounds.hi) return Ball(bounds.lo);
  const std::optional<ShortDecimal> decimal = column.find_decimal(state);
  for (slong bits = precision + (absolute ? 24 : 8);; bits *= 2) {
    Ball value =
        decimal ? to_ball(*decimal, bits) : Ball(column.get_enclosure(state, {bits}), bits);
    const bool is_tight = absolute ? mag_cmp_2exp_si(value.rad(), -precision) <= 0
                                   : arb_rel_accuracy_bits(value) >= precision;
    if (is_tight) return value;
    // Enough for the largest literal at the highest precision.
    if (bits > 4 * limits::max_digits + 2 * limits::max_bits) throw OutOfBudget();
  }
}

StateList list_all_states(std::size_t count) {
  StateList states(count);
  std::iota(states.begin(), states.end(), 0);
  return states;
}

StateList find_support(const Column& masses) {
  StateList states = list_all_states(masses.size());
  std::erase_if(states, [&](std::size_t x) { return masses.is_zero(x); });
  return states;
}

FloatRewards to_float_rewards(const Reward& reward, const StateList& states) {
  std::vector<DoubleBounds> logarithms(reward.is_strength_input() ? reward.size() : 0);
  for (std::size_t x = 0; x < logarithms.size(); ++x) logarithms[x] = reward.get_r_bounds(x);
  const std::span<const DoubleBounds> all_bounds =
      reward.is_strength_input() ? logarithms : reward.get_input_column().get_bounds();
  FloatRewards rewards{LargeVector<double>(states.size())};
  const auto [minimum_value, maximum_value, width] =
      copy_lower_ends(all_bounds, states, rewards.values.data());
  for (double& value : rewards.values) value -= maximum_value;
  rewards.range = std::isfinite(width) ? maximum_value - minimum_value : INFINITY;
  // A reward is within width / 2 of lo + width / 2, and the shift is the same for all.
  rewards.error = 1.01 * (width / 2 + rewards.range * roundoff);
  return rewards;
}

std::optional<FloatMasses> to_float_masses(const Column& masses, const StateList& states) {
  FloatMasses result{LargeVector<double>(states.size())};
  double* next = result.values.data();
  const std::span<const DoubleBounds> input_bounds = masses.get_bounds();
  double min_mass = INFINITY;
  double width = 0;
  for (const std::size_t state : states) {
    const DoubleBounds bounds = input_bounds[state];
    *next++ = bounds.lo;
    if (bounds.hi == 0) continue;
    min_mass = std::min(min_mass, bounds.lo);
    // The division is slow, and seldom needed.
    if (!(bounds.hi - bounds.lo <= 0.999 * width * bounds.lo)) {
      width = std::max(width, 1.002 * (bounds.hi - bounds.lo) / bounds.lo);
    }
  }
  const double total =
      compute_compensated_sum(states.size(), [&](std::size_t x) { return result.values[x]; });
  if (!(min_mass > 1e-280 && total < 1e280 && min_mass > 1e-280 * total && width < 0x1p-30)) {
    return std::nullopt;
  }
  const double scale = 1 / total;
  for (double& value : result.values) value *= scale;
  // Each mass and the total are too low by a factor of at most 1 + width.
  result.error = 1.01 * (width + (compensated_sum_roundings + 2) * roundoff);
  return result;
}

Balls to_ball_strengths(const Reward& reward, const StateList& states, slong precision,
                        Budget& budget) {
  Balls values;
  values.reserve(states.size());
  Ball maximum_value;
  arb_neg_inf(maximum_value);
  Ball bound;
  for (const std::size_t state : states) {
    budget.charge_steps(conversion_cost * get_ball_product_steps(precision));
    values.push_back(
        read_column_ball(reward.get_input_column(), state, precision, !reward.is_strength_input()));
    arb_get_ubound_arf(bound.mid(), values.back(), ARF_PREC_EXACT);
    arf_max(maximum_value.mid(), maximum_value.mid(), bound.mid());
  }
  for (Ball& value : values) {
    budget.charge_steps(conversion_cost * get_ball_product_steps(precision));
    if (reward.is_strength_input()) {
      arb_div(value, value, maximum_value, precision);
    } else {
      arb_sub(value, value, maximum_value, precision + 64);
      arb_exp(value, value, precision);
    }
    // The slack covers the rounding of the logarithm at a range of exactly 1e8.
    if (!(value.get_approximate_log() >= -max_reward_range - 1e-3)) {
      throw InputError("rewards may differ by at most 1e8; scale them down");
    }
  }
  return values;
}

Balls to_ball_masses(const Column& masses, const StateList& states, slong precision,
                     Budget& budget) {
  Balls values;
  values.reserve(states.size());
  for (const std::size_t state : states) {
    budget.charge_steps(conversion_cost * get_ball_product_steps(precision));
    values.push_back(read_column_ball(masses, state, precision, false));
  }
  normalise_masses(values, precision);
  return values;
}

void normalise_masses(Balls& masses, slong precision) {
  Ball scale;
  for (const Ball& mass : masses) arb_add(scale, scale, mass, precision);
  arb_inv(scale, scale, precision);
  for (Ball& mass : masses) arb_mul(mass, mass, scale, precision);
}

}  // namespace trilemma
