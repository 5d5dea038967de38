#include "core/batch/lanes.hpp"
#include "core/kernels/simd_dispatch.hpp"
#include "core/kernels/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/batch/lane_margins.cpp"
#include <hwy/foreach_target.h>

#include "core/batch/lane_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace trilemma::batch::HWY_NAMESPACE {

/// `get_unit(i, distance, magnitude, sizes)` is the number by which the difference is divided.
template <bool is_equation, typename GetUnit>
HWY_INLINE void compare_in_units(double tie_margin, const Lanes& left, const Lanes& right,
                                 GetUnit get_unit, Margins& out) {
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    const Number a = load(left, i);
    const Number b = load(right, i);
    const Vector distance = Abs(b.value - a.value);
    const Vector gap = is_equation ? hn::Neg(distance) : b.value - a.value;
    const Vector sizes = a.error_scale + b.error_scale;
    const Vector magnitude = Abs(a.value) + Abs(b.value);
    const Vector unit = get_unit(i, distance, magnitude, sizes);
    const Vector size = Max(distance / unit, broadcast(1e-300));
    const Vector error = sizes * broadcast(tolerance);
    const Vector min_magnitude = broadcast(1e10 * min_mass);
    const Mask has_unit = unit < broadcast(1e305);
    if (hn::AllTrue(Tag(), And(And(distance > error, magnitude >= min_magnitude), has_unit))) {
      store(hn::CopySignToAbs(size, gap), out.margin, i);
      store(broadcast(uncertainty_level::none), out.uncertainty, i);
      continue;
    }
    const Mask same = a.value == b.value;
    const Mask underflow_mask =
        And(magnitude < min_magnitude, And(Not(a.is_exact_zero()), Not(b.is_exact_zero())));
    const Mask close = Or(Or(same, underflow_mask), distance <= error);
    store(IfThenElse(close, broadcast(tie_margin),
                     hn::CopySign(IfThenElse(has_unit, size, broadcast(1)), gap)),
          out.margin, i);
    const Vector level =
        IfThenElse(same, hn::IfThenZeroElse(is_zero(sizes), broadcast(uncertainty_level::tie)),
                   broadcast(uncertainty_level::close));
    store(IfThenElse(Or(hn::IsNaN(a.value), hn::IsNaN(b.value)),
                     broadcast(uncertainty_level::total), hn::IfThenElseZero(close, level)),
          out.uncertainty, i);
  }
}

void compare_lanes(Relation relation, const Lanes& left, const Lanes& right, const Doubles* scale,
                   Margins& out, bool has_zero_side) {
  const auto compare = [&](auto get_unit) HWY_ATTR {
    if (relation == Relation::equal) return compare_in_units<true>(1, left, right, get_unit, out);
    compare_in_units<false>(relation == Relation::less ? -1 : 1, left, right, get_unit, out);
  };
  if (scale != nullptr) {
    compare([scale](std::size_t i, Vector distance, Vector, Vector)
                HWY_ATTR { return load(*scale, i) + distance; });
  } else if (has_zero_side) {
    compare([](std::size_t, Vector, Vector magnitude, Vector sizes)
                HWY_ATTR { return Max(magnitude, sizes); });
  } else {
    compare([](std::size_t, Vector, Vector magnitude, Vector) HWY_ATTR { return magnitude; });
  }
}

void conjoin_margins(Margins& first, const Margins& second, bool in_order) {
#pragma GCC unroll 4
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    const Vector a = load(first.margin, i);
    const Vector b = load(second.margin, i);
    const Vector uncertainty_a = load(first.uncertainty, i);
    const Vector uncertainty_b = load(second.uncertainty, i);
    if (hn::AllTrue(Tag(), is_zero(uncertainty_a + uncertainty_b))) {
      store(Min(a, b), first.margin, i);
      continue;
    }
    const Mask a_has_value = uncertainty_a < broadcast(uncertainty_level::total);
    const Mask a_fails = And(a < broadcast(0), a_has_value);
    Mask b_fails = And(b < broadcast(0), uncertainty_b < broadcast(uncertainty_level::total));
    if (in_order) b_fails = And(b_fails, a_has_value);
    // Of two failures, take the one with lower uncertainty, then the one with the lower margin.
    const Mask b_is_worse =
        Or(uncertainty_b < uncertainty_a, And(uncertainty_b == uncertainty_a, b < a));
    const Mask take_b = And(b_fails, Or(Not(a_fails), b_is_worse));
    const Vector passing = IfThenElse(
        a_has_value, IfThenElse(uncertainty_b < broadcast(uncertainty_level::total), Min(a, b), a),
        Abs(b));
    store(IfThenElse(take_b, b, IfThenElse(a_fails, a, passing)), first.margin, i);
    store(IfThenElse(take_b, uncertainty_b,
                     IfThenElse(a_fails, uncertainty_a, Max(uncertainty_a, uncertainty_b))),
          first.uncertainty, i);
  }
}

void restrict_to_domain(const Doubles& inside, Margins& formula) {
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    const Mask is_outside = is_zero(load(inside, i));
    store(IfThenElse(is_outside, broadcast(1), load(formula.margin, i)), formula.margin, i);
    store(IfThenElse(load(inside, i) == broadcast(1), load(formula.uncertainty, i),
                     hn::IfThenZeroElse(is_outside, broadcast(uncertainty_level::total))),
          formula.uncertainty, i);
  }
}

void record_first_failure(const Margins& formula, double index, Doubles& first_failure) {
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    const Vector before = load(first_failure, i);
    store(IfThenElse(And(before < broadcast(0), load(formula.margin, i) < broadcast(0)),
                     broadcast(index), before),
          first_failure, i);
  }
}

void update_min_magnitude(const Doubles& term, Doubles& minimum) {
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    const Vector magnitude = Abs(load(term, i));
    const Vector before = load(minimum, i);
    store(IfThenElse(And(magnitude > broadcast(0), magnitude < before), magnitude, before), minimum,
          i);
  }
}

}  // namespace trilemma::batch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilemma::batch {

TRILEMMA_SIMD_EXPORT(compare_lanes);
TRILEMMA_SIMD_EXPORT(conjoin_margins);
TRILEMMA_SIMD_EXPORT(restrict_to_domain);
TRILEMMA_SIMD_EXPORT(record_first_failure);
TRILEMMA_SIMD_EXPORT(update_min_magnitude);

void compare_lanes(Relation relation, const Lanes& a, const Lanes& b, const Doubles* scale,
                   Margins& out, bool has_zero_side) {
  TRILEMMA_SIMD_DISPATCH(compare_lanes)(relation, a, b, scale, out, has_zero_side);
}
void conjoin_margins(Margins& a, const Margins& b, bool in_order) {
  TRILEMMA_SIMD_DISPATCH(conjoin_margins)(a, b, in_order);
}
void restrict_to_domain(const Doubles& inside, Margins& formula) {
  TRILEMMA_SIMD_DISPATCH(restrict_to_domain)(inside, formula);
}
void record_first_failure(const Margins& formula, double index, Doubles& first_failure) {
  TRILEMMA_SIMD_DISPATCH(record_first_failure)(formula, index, first_failure);
}
void update_min_magnitude(const Doubles& term, Doubles& minimum) {
  TRILEMMA_SIMD_DISPATCH(update_min_magnitude)(term, minimum);
}

void negate_margins(Margins& a) {
  for (double& margin : a.margin) margin = -margin;
}

}  // namespace trilemma::batch
#endif
