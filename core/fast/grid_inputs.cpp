#include "core/fast/grid_inputs.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace trilemma {
namespace {

constexpr double max_reward = 0x1p25;
constexpr slong ball_precision = 108;
/// The roundings in a number that is read from a column.
constexpr double reading_roundings = 2;
constexpr double steps_per_number = 100;
constexpr int max_decimal_exponent = 60;

/// 10^e at the index e + max_decimal_exponent.
using PowersOfTen = std::array<DoubleDouble, 2 * max_decimal_exponent + 1>;

PowersOfTen compute_powers_of_ten() {
  PowersOfTen powers;
  Ball power(1);
  Ball inverse;
  for (int exponent = 0; exponent <= max_decimal_exponent; ++exponent) {
    arb_inv(inverse, power, 2 * ball_precision);
    powers[max_decimal_exponent + exponent] = to_double_double(power);
    powers[max_decimal_exponent - exponent] = to_double_double(inverse);
    arb_mul_ui(power, power, 10, 2 * ball_precision);
  }
  return powers;
}

/// The column's number if it is a short decimal of moderate size, which needs no ball.
std::optional<DoubleDouble> read_short_decimal(const Column& column, std::size_t state) {
  const std::optional<ShortDecimal> decimal = column.find_decimal(state);
  if (!decimal || std::abs(decimal->exponent) > max_decimal_exponent) return std::nullopt;
  static const PowersOfTen powers = compute_powers_of_ten();
  // Both parts are exact as doubles.
  const std::uint64_t low_bits = decimal->mantissa % (1U << 16);
  const DoubleDouble mantissa = renormalise_sum(static_cast<double>(decimal->mantissa - low_bits),
                                                static_cast<double>(low_bits));
  return scale_exactly(mantissa * powers[max_decimal_exponent + decimal->exponent],
                       decimal->is_negative ? -1 : 1);
}

ScaledValues read_scaled_values(const Column& column, const StateList& states, Budget& budget) {
  ScaledValues result{{}, reading_roundings * double_double_roundoff};
  result.values.reserve(states.size());
  for (const std::size_t state : states) {
    budget.charge_steps(steps_per_number);
    const std::optional<DoubleDouble> value = read_short_decimal(column, state);
    result.values.push_back(
        value ? ScaledDoubleDouble::from_parts(*value, 0)
              : to_scaled_double_double(read_column_ball(column, state, ball_precision, false)));
  }
  return result;
}

std::optional<ScaledValues> exponentiate_rewards(const Column& column, const StateList& states,
                                                 Budget& budget) {
  double max_magnitude = 0;
  for (const std::size_t state : states) {
    const auto [lo, hi] = column.get_bounds()[state];
    max_magnitude = std::max({max_magnitude, -lo, hi});
  }
  if (max_magnitude > max_reward) return std::nullopt;
  LargeVector<DoubleDouble> rewards;
  rewards.reserve(states.size());
  for (const std::size_t state : states) {
    budget.charge_steps(steps_per_number);
    const std::optional<DoubleDouble> value = read_short_decimal(column, state);
    rewards.push_back(
        value ? *value : to_double_double(read_column_ball(column, state, ball_precision, true)));
  }
  ScaledValues strengths{LargeVector<ScaledDoubleDouble>(states.size()),
                         ((reading_roundings + 4) * max_magnitude + 210) * double_double_roundoff};
  grid_loops::exponentiate(rewards, strengths.values);
  return strengths;
}

}  // namespace

std::optional<GridKernel> prepare_grid_kernel(const Reward& reward, const StateList& states,
                                              PoolSize pool, Budget& budget) {
  if (!GridKernel::is_preferred(to_float_rewards(reward, states), pool)) return std::nullopt;
  const Column& column = reward.get_input_column();
  if (reward.is_strength_input())
    return GridKernel(read_scaled_values(column, states, budget), pool);
  const std::optional<ScaledValues> strengths = exponentiate_rewards(column, states, budget);
  if (!strengths) return std::nullopt;
  return GridKernel(*strengths, pool);
}

ScaledValues to_scaled_masses(const Column& masses, const StateList& states, Budget& budget) {
  ScaledValues result = read_scaled_values(masses, states, budget);
  normalise_values(result.values);
  result.error = 2 * result.error + bound_normalisation_error(states.size());
  return result;
}

ScaledDoubles round_to_doubles(std::span<const ScaledDoubleDouble> values) {
  ScaledDoubles rounded{LargeVector<double>(values.size()),
                        LargeVector<std::int64_t>(values.size())};
  for (std::size_t x = 0; x < values.size(); ++x) {
    rounded.mantissas[x] = values[x].mantissa.high;
    rounded.exponents[x] = values[x].exponent;
  }
  return rounded;
}

}  // namespace trilemma
