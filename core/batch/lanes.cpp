#include "core/batch/lanes.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/kernels/simd_dispatch.hpp"
#include "core/kernels/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/batch/lanes.cpp"
#include <hwy/foreach_target.h>

#include <hwy/contrib/math/math-inl.h>

#include "core/batch/lane_vectors-inl.hpp"
#include "core/kernels/float_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace trilemma::batch::HWY_NAMESPACE {

/// The minimum error scale of an inexact number, so that an underflow does not look like an exact
/// 0.
constexpr double min_error_scale = 1e-285;

HWY_INLINE Number require_valid(Mask valid, Number x) {
  return {IfThenElse(valid, x.value, broadcast_nan()), x.error_scale};
}
HWY_INLINE Number select_number(Mask first, Number a, Number b) {
  return {IfThenElse(first, a.value, b.value), IfThenElse(first, a.error_scale, b.error_scale)};
}
HWY_INLINE Number add_rounding_error(Vector value, Vector inherited) {
  return {value, inherited + Abs(value) + broadcast(min_error_scale)};
}

/// Exact numbers are integers, whose sums and products are exact below 2^53.
HWY_INLINE Number round_unless_integer(Vector value, Vector inherited, Mask exact) {
  return {value, hn::IfThenZeroElse(And(exact, Abs(value) < broadcast(0x1p53)),
                                    add_rounding_error(value, inherited).error_scale)};
}

HWY_INLINE Number add_numbers(Number a, Number b) {
  return round_unless_integer(a.value + b.value, a.error_scale + b.error_scale,
                              is_zero(a.error_scale + b.error_scale));
}

HWY_INLINE Number multiply_numbers(Number a, Number b) {
  // The product is exact if both factors are, or if one is exactly 0.
  const Mask is_exact = Or(is_zero(a.error_scale + Min(b.error_scale, Abs(a.value))),
                           is_zero(b.error_scale + Abs(b.value)));
  return round_unless_integer(a.value * b.value,
                              hn::MulAdd(Abs(a.value), b.error_scale, Abs(b.value) * a.error_scale),
                              is_exact);
}

HWY_INLINE Number divide_numbers(Number a, Number b) {
  const Vector value = a.value / b.value;
  const Number quotient = round_unless_integer(
      value, (a.error_scale + Abs(value) * b.error_scale) / Abs(b.value), a.is_exact_zero());
  return require_valid(And(b.is_certainly_nonzero(), b.has_value()), quotient);
}

HWY_INLINE Vector compute_clamped_exp(Vector x, double max_magnitude) {
  namespace math = float_loops::HWY_NAMESPACE;
  return math::join_exponential(
      math::split_exp(Max(Min(x, broadcast(max_magnitude)), broadcast(-max_magnitude))));
}

HWY_INLINE Number exponential(Number a) {
  const Vector value = compute_clamped_exp(a.value, 700);
  return require_valid(a.has_value(),
                       round_unless_integer(value, value * a.error_scale, a.is_exact_zero()));
}

HWY_INLINE Number logarithm(Number a) {
  const Mask valid = And(And(a.is_certainly_nonzero(), a.value > broadcast(0)), a.has_value());
  const Vector safe = IfThenElse(valid, a.value, broadcast(1));
  return require_valid(valid,
                       round_unless_integer(hn::Log(Tag(), safe), a.error_scale / safe,
                                            And(safe == broadcast(1), is_zero(a.error_scale))));
}

HWY_INLINE Number power(Number a, Number b) {
  // Small integer exponents, the most common case, are computed by multiplication.
  const Mask is_integer_valued = And(b.value == hn::Floor(b.value), is_zero(b.error_scale));
  const Mask small = And(is_integer_valued, And(b.value >= broadcast(0), b.value <= broadcast(4)));
  Number product{IfThenElse(a.has_value(), broadcast(1), broadcast_nan()), broadcast(0)};
  for (int k = 1; k <= 4; ++k)
    product = select_number(b.value >= broadcast(k), multiply_numbers(product, a), product);
  if (hn::AllTrue(Tag(), small)) return product;

  Number general = exponential(multiply_numbers(b, logarithm({Abs(a.value), a.error_scale})));
  const Mask odd = Not(hn::Floor(b.value * broadcast(0.5)) * broadcast(2) == b.value);
  const Mask negative = a.value < broadcast(0);
  general.value = IfThenElse(And(negative, odd), hn::Neg(general.value), general.value);
  general = require_valid(Or(is_integer_valued, Not(negative)), general);
  return select_number(
      small, product,
      select_number(And(a.is_exact_zero(), And(b.value > broadcast(0), b.is_certainly_nonzero())),
                    a, general));
}

HWY_INLINE Number square_root(Number a) {
  const Vector value = hn::Sqrt(a.value);
  return select_number(
      a.is_exact_zero(), a,
      require_valid(a.is_certainly_nonzero(), add_rounding_error(value, a.error_scale / value)));
}

HWY_INLINE Number compute_floor(Number a) {
  const Mask safe = Or(is_zero(a.error_scale),
                       Abs(a.value - hn::Round(a.value)) > a.error_scale * broadcast(tolerance));
  return require_valid(safe, {hn::Floor(a.value), broadcast(0)});
}

HWY_INLINE Number negate_number(Number a) { return {hn::Neg(a.value), a.error_scale}; }

HWY_INLINE Number select_minimum(Number a, Number b) {
  const Mask close =
      Abs(a.value - b.value) <= (a.error_scale + b.error_scale) * broadcast(tolerance);
  Number result = select_number(a.value <= b.value, a, b);
  result.error_scale = IfThenElse(close, Max(a.error_scale, b.error_scale), result.error_scale);
  return require_valid(And(a.has_value(), b.has_value()), result);
}

HWY_INLINE Number apply_operation(PointwiseOp op, Number a, Number b) {
  switch (op) {
    case PointwiseOp::negate_margins: return negate_number(a);
    case PointwiseOp::add: return add_numbers(a, b);
    case PointwiseOp::subtract: return add_numbers(a, negate_number(b));
    case PointwiseOp::multiply: return multiply_numbers(a, b);
    case PointwiseOp::divide: return divide_numbers(a, b);
    case PointwiseOp::power: return power(a, b);
    case PointwiseOp::exp: return exponential(a);
    case PointwiseOp::log: return logarithm(a);
    case PointwiseOp::sqrt: return square_root(a);
    case PointwiseOp::abs: return {Abs(a.value), a.error_scale};
    case PointwiseOp::floor: return compute_floor(a);
    case PointwiseOp::ceil: return negate_number(compute_floor(negate_number(a)));
    case PointwiseOp::min: return select_minimum(a, b);
    case PointwiseOp::max: break;
  }
  return negate_number(select_minimum(negate_number(a), negate_number(b)));
}

template <PointwiseOp op>
void apply_to_lanes(const Lanes& first, const Lanes& second, Lanes& out) {
#pragma GCC unroll 2
  for (std::size_t i = 0; i < lane_count; i += vector_width)
    store(apply_operation(op, load(first, i), load(second, i)), out, i);
}

template <std::size_t... ops>
constexpr auto list_pointwise_loops(std::index_sequence<ops...> /*indices*/) {
  return std::array{&apply_to_lanes<static_cast<PointwiseOp>(ops)>...};
}

void apply_pointwise(PointwiseOp op, const Lanes& first, const Lanes& second, Lanes& out) {
  static constexpr auto loops = list_pointwise_loops(
      std::make_index_sequence<static_cast<std::size_t>(PointwiseOp::max) + 1>());
  loops[static_cast<std::size_t>(op)](first, second, out);
}

void exponentiate_lanes(Doubles& values, double max_magnitude) {
  for (std::size_t i = 0; i < lane_count; i += vector_width)
    store(compute_clamped_exp(load(values, i), max_magnitude), values, i);
}

bool is_uniform(const Doubles& values) {
  Mask is_equal = load(values, 0) == broadcast(values[0]);
#pragma GCC unroll 16
  for (std::size_t i = vector_width; i < lane_count; i += vector_width)
    is_equal = And(is_equal, load(values, i) == broadcast(values[0]));
  return hn::AllTrue(Tag(), is_equal);
}

Doubles bind_range_variable(Lanes& variable, const Lanes& first, const Doubles& last_offset,
                            double offset) {
  Doubles inside;
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    const Vector indicator =
        hn::IfThenElseZero(broadcast(offset) <= load(last_offset, i), broadcast(1));
    store(indicator, inside, i);
    store(load(first.value, i) + indicator * broadcast(offset), variable.value, i);
    store(broadcast(0), variable.error_scale, i);
  }
  return inside;
}

void accumulate_product(const Lanes& weight, const Lanes& f, Lanes& total) {
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    const Number share = load(weight, i);
    const Number before = load(total, i);
    const Number term = select_number(And(share.value == broadcast(1), is_zero(share.error_scale)),
                                      load(f, i), multiply_numbers(share, load(f, i)));
    store(select_number(share.is_exact_zero(), before,
                        select_number(before.is_exact_zero(), term, add_numbers(before, term))),
          total, i);
  }
}

void normalize(std::span<const Lanes> f, std::span<Lanes> out) {
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    Number total{broadcast(0), broadcast(0)};
    for (const Lanes& entry : f) {
      const Number x = load(entry, i);
      total = add_numbers(
          total,
          require_valid(
              Or(x.is_exact_zero(), And(x.value > broadcast(0), x.is_certainly_nonzero())), x));
    }
    for (std::size_t x = 0; x < f.size(); ++x) {
      // An error that all entries share cancels, so only the entry's own error is propagated.
      Number share = divide_numbers(load(f[x], i), {total.value, broadcast(0)});
      const Mask underflow_mask =
          And(share.value > broadcast(0), share.value < broadcast(min_mass));
      store(select_number(underflow_mask,
                          {broadcast(min_mass), broadcast(min_mass / 2 / tolerance)}, share),
            out[x], i);
    }
  }
}

void reweight(std::span<const Lanes> p, std::span<const Lanes> weights, std::span<Lanes> out) {
  // The divisions get a pass of their own, so that they overlap.
  alignas(64) Doubles scales;
  constexpr std::size_t total_count = 8;
  for (std::size_t first = 0; first < lane_count; first += total_count * vector_width) {
    std::array<Vector, total_count> totals{};
    for (std::size_t x = 0; x < p.size(); ++x) {
#pragma GCC unroll 8
      for (std::size_t v = 0; v < total_count; ++v) {
        const std::size_t i = first + v * vector_width;
        totals[v] = hn::MulAdd(load(p[x].value, i), load(weights[x].value, i), totals[v]);
      }
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < total_count; ++v) {
      store(IfThenElse(totals[v] > broadcast(1e-300), broadcast(1) / totals[v], broadcast_nan()),
            scales, first + v * vector_width);
    }
  }
  const Vector max_relative_error = broadcast(0.5 / tolerance);
  for (std::size_t x = 0; x < p.size(); ++x) {
#pragma GCC unroll 4
    for (std::size_t i = 0; i < lane_count; i += vector_width) {
      const Number mass = load(p[x], i);
      const Number weight = load(weights[x], i);
      const Vector value = mass.value * weight.value * load(scales, i);
      const Vector error =
          hn::MulAdd(mass.error_scale, weight.value, mass.value * weight.error_scale);
      const Mask underflow_mask = And(mass.value > broadcast(0), value < broadcast(min_mass));
      store(IfThenElse(underflow_mask, broadcast(min_mass), value), out[x].value, i);
      store(IfThenElse(underflow_mask, broadcast(min_mass) * max_relative_error,
                       Min(error * load(scales, i), value * max_relative_error)),
            out[x].error_scale, i);
    }
  }
}

}  // namespace trilemma::batch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilemma::batch {

TRILEMMA_SIMD_EXPORT(apply_pointwise);
TRILEMMA_SIMD_EXPORT(accumulate_product);
TRILEMMA_SIMD_EXPORT(normalize);
TRILEMMA_SIMD_EXPORT(reweight);
TRILEMMA_SIMD_EXPORT(exponentiate_lanes);
TRILEMMA_SIMD_EXPORT(is_uniform);
TRILEMMA_SIMD_EXPORT(bind_range_variable);

void apply_pointwise(PointwiseOp op, const Lanes& a, const Lanes& b, Lanes& out) {
  TRILEMMA_SIMD_DISPATCH(apply_pointwise)(op, a, b, out);
}
void accumulate_product(const Lanes& weight, const Lanes& f, Lanes& total) {
  TRILEMMA_SIMD_DISPATCH(accumulate_product)(weight, f, total);
}
void normalize(std::span<const Lanes> f, std::span<Lanes> out) {
  TRILEMMA_SIMD_DISPATCH(normalize)(f, out);
}
void reweight(std::span<const Lanes> p, std::span<const Lanes> weights, std::span<Lanes> out) {
  TRILEMMA_SIMD_DISPATCH(reweight)(p, weights, out);
}
void exponentiate_lanes(Doubles& values, double max_magnitude) {
  TRILEMMA_SIMD_DISPATCH(exponentiate_lanes)(values, max_magnitude);
}
bool is_uniform(const Doubles& values) { return TRILEMMA_SIMD_DISPATCH(is_uniform)(values); }
Doubles bind_range_variable(Lanes& variable, const Lanes& first, const Doubles& last_offset,
                            double offset) {
  return TRILEMMA_SIMD_DISPATCH(bind_range_variable)(variable, first, last_offset, offset);
}

}  // namespace trilemma::batch
#endif
