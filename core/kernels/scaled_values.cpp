#include "core/kernels/scaled_values.hpp"

#include <algorithm>

namespace trilemma {
namespace {

/// A sum adds runs of this many terms first, so that a term passes through few additions.
constexpr std::size_t run_length = 1024;

}  // namespace

DoubleDouble to_double_double(const Ball& ball) {
  const double high = ball.to_double();
  Ball remainder(high);
  arf_sub(remainder.mid(), ball.mid(), remainder.mid(), 64, ARF_RND_DOWN);
  return {high, remainder.to_double()};
}

ScaledDoubleDouble to_scaled_double_double(Ball ball) {
  if (arf_is_zero(ball.mid())) return {};
  const slong exponent = fmpz_get_si(ARF_EXPREF(ball.mid()));
  arb_mul_2exp_si(ball, ball, -exponent);
  return ScaledDoubleDouble::from_parts(to_double_double(ball), exponent);
}

ScaledDoubleDouble invert_sum(std::span<const ScaledDoubleDouble> values) {
  const std::int64_t exponent =
      std::ranges::max(values, {}, &ScaledDoubleDouble::exponent).exponent;
  DoubleDouble total;
  for (std::size_t begin = 0; begin < values.size(); begin += run_length) {
    DoubleDouble run_total;
    for (const auto& value : values.subspan(begin, std::min(run_length, values.size() - begin)))
      run_total = run_total + value.to_units(exponent);
    total = total + run_total;
  }
  // One step of Newton's method, which is within 6 roundings.
  const DoubleDouble estimate{1 / total.high};
  const DoubleDouble inverse = estimate * (DoubleDouble{2} + scale_exactly(total * estimate, -1));
  return ScaledDoubleDouble::from_parts(inverse, -exponent);
}

void normalise_values(std::span<ScaledDoubleDouble> values) {
  const ScaledDoubleDouble scale = invert_sum(values);
  for (ScaledDoubleDouble& value : values) value = value * scale;
}

double bound_normalisation_error(std::size_t count) {
  const std::size_t rounding_count = run_length + count / run_length + 10;
  return 1.01 * static_cast<double>(rounding_count) * double_double_roundoff;
}

}  // namespace trilemma
