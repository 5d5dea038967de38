#include "core/batch/placement.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/simd_dispatch.hpp"
#include "core/kernels/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/batch/placement.cpp"
#include <hwy/foreach_target.h>

#include "core/batch/lane_vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace trilemma::batch::HWY_NAMESPACE {

HWY_INLINE Mask has_placement(const LanePlacements& placements, std::size_t i, Placement expected) {
  return load(placements, i) == broadcast(static_cast<double>(expected));
}

void place_logarithms(const LanePlacements& placements, std::span<Lanes> entries) {
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    if (placements[lane] != static_cast<double>(Placement::logarithm)) continue;
    for (Lanes& entry : entries) {
      const double value = std::log(entry.value[lane]);
      entry.value[lane] = value;
      entry.error_scale[lane] = value == 0 ? 0 : 1 + std::abs(value);
    }
  }
}

void place_numbers(const LanePlacements& placements, const LaneBounds& bounds,
                   std::span<Lanes> entries) {
  bool has_logarithm = false;
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    const Number low = load(bounds.lower, i);
    const Number high = load(bounds.upper, i);
    const Mask is_fraction = has_placement(placements, i, Placement::fraction);
    const Mask is_from_low = Or(is_fraction, has_placement(placements, i, Placement::above_lower));
    const Mask is_from_high = has_placement(placements, i, Placement::below_upper);
    has_logarithm |= !hn::AllFalse(Tag(), has_placement(placements, i, Placement::logarithm));
    // The number is origin + c slope, and so is its error scale, with |c|.
    const Number origin{
        IfThenElse(is_from_low, low.value, hn::IfThenElseZero(is_from_high, high.value)),
        IfThenElse(is_from_low, low.error_scale,
                   hn::IfThenElseZero(is_from_high, high.error_scale))};
    const Vector width = high.value - low.value;
    const Number slope{
        IfThenElse(is_fraction, width, IfThenElse(is_from_high, broadcast(-1), broadcast(1))),
        IfThenElse(is_fraction, high.error_scale + Abs(width), broadcast(1))};
    for (Lanes& entry : entries) {
      const Vector c = load(entry.value, i);
      const Mask is_at_high = And(is_fraction, c == broadcast(1));
      store(IfThenElse(is_at_high, high.value, origin.value + c * slope.value), entry.value, i);
      store(
          IfThenElse(is_at_high, high.error_scale, origin.error_scale + Abs(c) * slope.error_scale),
          entry.error_scale, i);
    }
  }
  if (has_logarithm) place_logarithms(placements, entries);
}

void place_integers(const LaneBounds& bounds, bool is_clamped, std::span<Lanes> entries) {
  for (Lanes& entry : entries) {
    for (std::size_t i = 0; i < lane_count; i += vector_width) {
      Vector value = load(entry.value, i);
      if (is_clamped) {
        // These comparisons keep a NaN.
        const Vector low = load(bounds.lower.value, i);
        const Vector high = load(bounds.upper.value, i);
        value = IfThenElse(high < value, high, value);
        value = IfThenElse(value < low, low, value);
      }
      store(value, entry.value, i);
      store(hn::IfThenZeroElse(Abs(value) < broadcast(0x1p53), load(entry.error_scale, i)),
            entry.error_scale, i);
    }
  }
}

void place_masses(const LanePlacements& placements, const Lanes& lower, std::span<Lanes> entries) {
  const auto size = static_cast<double>(entries.size());
  // The rounding errors of a total of many equal weights all have one sign.
  const Vector error_factor = broadcast(std::max(1.0, size / 32));
  for (std::size_t i = 0; i < lane_count; i += vector_width) {
    const Vector bound = load(lower.value, i);
    const Vector least_mass = hn::IfThenElseZero(
        hn::AndNot(bound < broadcast(0), has_placement(placements, i, Placement::above_lower)),
        bound);
    Vector total = broadcast(0);
    for (const Lanes& entry : entries) total = total + load(entry.value, i);
    const Vector scale = hn::ZeroIfNegative(broadcast(1) - least_mass * broadcast(size)) / total;
    for (Lanes& entry : entries) {
      const Vector mass = least_mass + scale * load(entry.value, i);
      store(mass, entry.value, i);
      store(error_factor * mass, entry.error_scale, i);
    }
  }
}

}  // namespace trilemma::batch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilemma::batch {

TRILEMMA_SIMD_EXPORT(place_numbers);
TRILEMMA_SIMD_EXPORT(place_integers);
TRILEMMA_SIMD_EXPORT(place_masses);

void place_numbers(const LanePlacements& placements, const LaneBounds& bounds,
                   std::span<Lanes> entries) {
  TRILEMMA_SIMD_DISPATCH(place_numbers)(placements, bounds, entries);
}
void place_integers(const LaneBounds& bounds, bool is_clamped, std::span<Lanes> entries) {
  TRILEMMA_SIMD_DISPATCH(place_integers)(bounds, is_clamped, entries);
}
void place_masses(const LanePlacements& placements, const Lanes& lower, std::span<Lanes> entries) {
  TRILEMMA_SIMD_DISPATCH(place_masses)(placements, lower, entries);
}

}  // namespace trilemma::batch
#endif
