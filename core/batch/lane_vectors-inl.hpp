// The vector types of the loops over lanes. Highway includes this file once for each instruction
// set.
#if defined(TRILEMMA_LANE_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILEMMA_LANE_VECTORS_INL
#undef TRILEMMA_LANE_VECTORS_INL
#else
#define TRILEMMA_LANE_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <limits>

#include "core/batch/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace trilemma::batch::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Vector = hn::Vec<Tag>;
using Mask = hn::Mask<Tag>;
using hn::Abs;
using hn::And;
using hn::IfThenElse;
using hn::Max;
using hn::Min;
using hn::Not;
using hn::Or;

inline constexpr std::size_t vector_width = hn::MaxLanes(Tag());

HWY_INLINE Vector broadcast(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Vector broadcast_nan() { return broadcast(std::numeric_limits<double>::quiet_NaN()); }
HWY_INLINE Vector load(const Doubles& from, std::size_t i) { return hn::LoadU(Tag(), &from[i]); }
HWY_INLINE void store(Vector value, Doubles& to, std::size_t i) {
  hn::StoreU(value, Tag(), &to[i]);
}
HWY_INLINE Mask is_zero(Vector x) { return x == broadcast(0); }

struct Number {
  Vector value;
  Vector error_scale;

  [[nodiscard]] HWY_INLINE Mask has_value() const { return Abs(value) < broadcast(1e300); }
  [[nodiscard]] HWY_INLINE Mask is_certainly_nonzero() const {
    return Abs(value) > error_scale * broadcast(tolerance);
  }
  [[nodiscard]] HWY_INLINE Mask is_exact_zero() const {
    return And(is_zero(value), is_zero(error_scale));
  }
};

HWY_INLINE Number load(const Lanes& from, std::size_t i) {
  return {load(from.value, i), load(from.error_scale, i)};
}

HWY_INLINE void store(Number x, Lanes& to, std::size_t i) {
  store(IfThenElse(x.has_value(), x.value, broadcast_nan()), to.value, i);
  store(x.error_scale, to.error_scale, i);
}

}  // namespace trilemma::batch::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
