#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>

/// Arithmetic on one trial in each lane. It is heuristic: no verdict depends on it.
namespace trilemma::batch {

inline constexpr std::size_t lane_count = 64;
using Doubles = std::array<double, lane_count>;
using LaneMask = std::bitset<lane_count>;

/// A number's error is assumed to be below its `error_scale` times this, 128 roundings.
inline constexpr double tolerance = 0x1p-46;
/// Positive masses are kept above this, so they neither underflow to 0 nor become subnormal.
inline constexpr double min_mass = 1e-200;

/// A number in each lane. NaN means undefined, or undecidable in doubles. A state is its index, and
/// a set is its indicator.
struct alignas(64) Lanes {
  Doubles value;
  /// The magnitude of the terms from which the value was computed, or 0 if it is exact.
  Doubles error_scale;

  void fill(double number, double scale) {
    value.fill(number);
    error_scale.fill(scale);
  }
};

/// A number is an operand at every state.
inline const Lanes& get_operand_entry(std::span<const Lanes> operand, std::size_t state) {
  return operand[operand.size() == 1 ? 0 : state];
}

/// Uncertainty levels of a margin's sign. Doubles, so that loops over lanes vectorise.
namespace uncertainty_level {
inline constexpr double none = 0;
/// The sides are the same double, as they are when the search has tied them.
inline constexpr double tie = 1;
/// The sides are within their errors. The sign is what it would be at a tie.
inline constexpr double close = 2;
/// A subterm is undefined in doubles, so the sign is meaningless.
inline constexpr double total = 3;
}  // namespace uncertainty_level

/// A formula in each lane: true where the margin is positive, and closer to failure the smaller the
/// margin is. Margins lie in [-1, 1]. A tie is 1 or -1, so that a bound that is tight somewhere
/// does not mask the margins of the other subformulas.
struct alignas(64) Margins {
  Doubles margin;
  Doubles uncertainty;

  void fill(bool truth) {
    margin.fill(truth ? 1 : -1);
    uncertainty.fill(uncertainty_level::none);
  }
};

/// The pointwise operations that have a vector loop.
enum class PointwiseOp : std::uint8_t {
  negate_margins,
  add,
  subtract,
  multiply,
  divide,
  power,
  exp,
  log,
  sqrt,
  abs,
  floor,
  ceil,
  min,
  max
};
enum class Relation : std::uint8_t { equal, less, less_equal };

/// An operation with one argument ignores `b`.
void apply_pointwise(PointwiseOp op, const Lanes& a, const Lanes& b, Lanes& out);
/// Adds f times the weight to the total, skipping lanes where the weight is 0.
void accumulate_product(const Lanes& weight, const Lanes& f, Lanes& total);
void normalize(std::span<const Lanes> f, std::span<Lanes> out);
/// The normalised product of masses and weights.
void reweight(std::span<const Lanes> p, std::span<const Lanes> weights, std::span<Lanes> out);

/// Replaces each value by its exponential, after clamping it to [-max_magnitude, max_magnitude].
void exponentiate_lanes(Doubles& values, double max_magnitude);

/// Whether all lanes have the same value, and it is not NaN.
[[nodiscard]] bool is_uniform(const Doubles& values);
/// Sets `variable` to first + offset in each lane with offset <= last_offset, and to `first` in the
/// others. Returns 1 in the former lanes and 0 in the latter.
[[nodiscard]] Doubles bind_range_variable(Lanes& variable, const Lanes& first,
                                          const Doubles& last_offset, double offset);

/// The margin is the difference over `scale`, or over the size of the sides if that is null.
/// With `has_zero_side`, one side is the constant 0, and the size of the terms stands in.
void compare_lanes(Relation relation, const Lanes& a, const Lanes& b, const Doubles* scale,
                   Margins& out, bool has_zero_side = false);
/// a = a and b. If `in_order`, a false b does not make up for an `a` without value.
void conjoin_margins(Margins& a, const Margins& b, bool in_order);
void negate_margins(Margins& a);
/// Makes the formula true where `inside` is 0, and undefined where that is NaN.
void restrict_to_domain(const Doubles& inside, Margins& formula);
/// Sets `first_failure` to `index` where it is negative and the formula is false.
void record_first_failure(const Margins& formula, double index, Doubles& first_failure);
/// Lowers `minimum` to the magnitude of `term` where that is not 0.
void update_min_magnitude(const Doubles& term, Doubles& minimum);

}  // namespace trilemma::batch
