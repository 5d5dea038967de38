// exp and log on vectors of doubles, with the errors derived in docs/internals/fast-kernels.md.
// Highway includes this file once for each instruction set.
#if defined(TRILEMMA_FLOAT_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TRILEMMA_FLOAT_MATH_INL
#undef TRILEMMA_FLOAT_MATH_INL
#else
#define TRILEMMA_FLOAT_MATH_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <numbers>

HWY_BEFORE_NAMESPACE();
namespace trilemma::float_loops::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, 8>;
using Words = hn::RebindToUnsigned<Tag>;
using Vector = hn::Vec<Tag>;

HWY_INLINE Vector broadcast(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Vector load(const double* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Vector value, double* to) { hn::StoreU(value, Tag(), to); }
HWY_INLINE double sum_lanes(Vector value) { return hn::GetLane(hn::SumOfLanes(Tag(), value)); }

/// 1 / k!, rounded once: the factorials are exact.
inline constexpr std::array<double, 14> inverse_factorials{1.0,
                                                           1.0,
                                                           1.0 / 2,
                                                           1.0 / 6,
                                                           1.0 / 24,
                                                           1.0 / 120,
                                                           1.0 / 720,
                                                           1.0 / 5040,
                                                           1.0 / 40320,
                                                           1.0 / 362880,
                                                           1.0 / 3628800,
                                                           1.0 / 39916800,
                                                           1.0 / 479001600,
                                                           1.0 / 6227020800};

/// exp(x) = scale (1 + remainder), where scale = 2^k and |remainder| < 0.42.
struct Exponential {
  Vector scale;
  Vector remainder;
};

HWY_INLINE Exponential split_exp(Vector x) {
  // Adding this rounds to an integer k, and leaves k + 1023 in the low bits.
  const Vector shifter = broadcast(0x1.8p52 + 1023);
  const Vector shifted = hn::MulAdd(x, broadcast(std::numbers::log2e), shifter);
  const Vector k = shifted - shifter;
  // The first part of log 2 has 32 bits, so the inner step is exact.
  const Vector r = hn::NegMulAdd(k, broadcast(0x1.a39ef35793c76p-33),
                                 hn::NegMulAdd(k, broadcast(0x1.62e42feep-1), x));
  Vector series = broadcast(inverse_factorials[13]);
#pragma GCC unroll 12
  for (std::size_t term = 12; term >= 1; --term) {
    series = hn::MulAdd(series, r, broadcast(inverse_factorials[term]));
  }
  return {hn::BitCast(Tag(), hn::ShiftLeft<52>(hn::BitCast(Words(), shifted))), series * r};
}

HWY_INLINE Vector join_exponential(Exponential x) { return x.scale * (broadcast(1) + x.remainder); }

HWY_INLINE Vector log_one_plus_lanes(Vector x) {
  // 1 + x = 2^k m with 1/sqrt(2) <= m < sqrt(2), and log m = 2 atanh(f / (2 + f)) for f = m - 1.
  const auto root_half = hn::BitCast(Words(), broadcast(std::numbers::sqrt2 / 2));
  const auto sum = hn::BitCast(Words(), broadcast(1) + x);
  const auto exponent = hn::ShiftRight<52>(sum - root_half);
  const Vector m = hn::BitCast(Tag(), sum - hn::ShiftLeft<52>(exponent));
  const Vector k =
      hn::BitCast(Tag(), exponent | hn::BitCast(Words(), broadcast(0x1p52))) - broadcast(0x1p52);
  const Vector f = hn::IfThenElse(k == broadcast(0), x, m - broadcast(1));
  const Vector z = f / (broadcast(2) + f);
  const Vector square = z * z;
  Vector series = broadcast(2.0 / 21);
#pragma GCC unroll 10
  for (int odd = 19; odd >= 1; odd -= 2) series = hn::MulAdd(series, square, broadcast(2.0 / odd));
  return hn::MulAdd(k, broadcast(std::numbers::ln2), series * z);
}

/// Kahan's summation of terms that are at least 0: the error is 2 roundoff and second order.
HWY_INLINE void add_compensated(Vector term, double* sum, double* compensation) {
  const Vector before = load(sum);
  const Vector corrected = term - load(compensation);
  const Vector after = before + corrected;
  store((after - before) - corrected, compensation);
  store(after, sum);
}

}  // namespace trilemma::float_loops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
