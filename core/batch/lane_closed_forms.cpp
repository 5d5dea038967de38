#include <bit>

#include "core/batch/lane_sum.hpp"
#include "core/kernels/simd_dispatch.hpp"
#include "core/kernels/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/batch/lane_closed_forms.cpp"
#include <hwy/foreach_target.h>

#include "core/kernels/float_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace trilemma::float_loops::HWY_NAMESPACE {

using batch::Lanes;
using batch::LaneStrengths;
using Mask = hn::Mask<Tag>;

/// Above this, the sum over pairs of states is slower than the exponential sum.
constexpr std::size_t max_paired_states = 32;

constexpr std::size_t vector_width = hn::MaxLanes(Tag());

HWY_INLINE std::uint64_t to_lane_bits(Mask mask, std::size_t first_lane) {
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(Tag(), mask, bits.data());
  return std::uint64_t{bits[0]} << first_lane;
}

/// Calls `visit` with the first lane of each vector that has one of `lanes`.
template <typename Visit>
HWY_INLINE void for_each_vector(std::uint64_t lanes, Visit visit) {
  while (lanes != 0) {
    const std::size_t i = std::countr_zero(lanes) / vector_width * vector_width;
    lanes &= ~(((std::uint64_t{1} << vector_width) - 1) << i);
    visit(i);
  }
}

/// The results that one pass of MomentSeries leaves for the next.
struct alignas(64) SeriesStorage {
  batch::Doubles means;
  batch::Doubles second;
  batch::Doubles third;
  batch::Doubles fourth;
  /// All bits are set in an accurate lane, and none in any other.
  batch::Doubles is_accurate;
};

/// H(x) / w(x) = K E[1 / (w(x) + S)], where S is the sum of N = K - 1 strengths with mean m. With
/// d = S / (N m) - 1 and z = N m / (w(x) + N m), this is K z / (N m) E[1 / (1 + z d)]. The series
/// in z d converges fast if the pool is large, or if the mass is concentrated on equal strengths.
///
/// Each stage is a pass of its own, so that successive vectors overlap in the processor.
class MomentSeries {
 public:
  HWY_INLINE MomentSeries(const LaneStrengths& curator, const Lanes* p, std::size_t states,
                          SeriesStorage& storage)
      : curator_(curator),
        strengths_(curator.strengths.data()),
        p_(p),
        states_(states),
        storage_(storage) {}

  /// Sets `out` in the lanes where the series is accurate, and returns them.
  HWY_INLINE std::uint64_t evaluate_weights(std::uint64_t lanes, std::span<Lanes> out) {
    std::uint64_t candidates = 0;
    for (std::size_t i = 0; i < batch::lane_count; i += vector_width)
      candidates |= to_lane_bits(compute_mean(i), i);
    std::uint64_t accurate_lanes = 0;
    for_each_vector(candidates & lanes, [&](std::size_t i) HWY_ATTR {
      accurate_lanes |= to_lane_bits(compute_moments(i), i);
    });
    for_each_vector(accurate_lanes, [&](std::size_t i) HWY_ATTR { sum_series(i, out); });
    return accurate_lanes;
  }

 private:
  [[nodiscard]] HWY_INLINE Vector load_strength(std::size_t x, std::size_t i) const {
    return load(&strengths_[x].value[i]);
  }

  /// Returns the lanes where E[d^2] < 1e-5. In the others, its cube exceeds the tolerance.
  HWY_INLINE Mask compute_mean(std::size_t i) {
    Vector mean = broadcast(0);
    Vector mean_square = broadcast(0);
#pragma GCC unroll 5
    for (std::size_t x = 0; x < states_; ++x) {
      const Vector term = load(&p_[x].value[i]) * load_strength(x, i);
      mean = mean + term;
      mean_square = hn::MulAdd(term, load_strength(x, i), mean_square);
    }
    store(mean, &storage_.means[i]);
    const Vector factor = hn::MulAdd(load(&curator_.pool[i]), broadcast(1e-5), broadcast(1));
    return hn::Not(mean_square > mean * (mean * factor));
  }

  /// Returns the lanes where the remainder is negligible.
  HWY_INLINE Mask compute_moments(std::size_t i) {
    const Vector mean = load(&storage_.means[i]);
    const Vector draws = load(&curator_.pool[i]) - broadcast(1);
    const Vector inverse_total = broadcast(1) / (draws * mean);
    const Vector inverse_mean = draws * inverse_total;
    Vector second = broadcast(0);
    Vector third = broadcast(0);
    Vector fourth = broadcast(0);
    Vector absolute_third = broadcast(0);
    Vector absolute_fifth = broadcast(0);
#pragma GCC unroll 5
    for (std::size_t x = 0; x < states_; ++x) {
      const Vector deviation = (load_strength(x, i) - mean) * inverse_mean;
      const Vector square = deviation * deviation;
      const Vector second_term = load(&p_[x].value[i]) * square;
      const Vector third_term = second_term * deviation;
      second = second + second_term;
      third = third + third_term;
      fourth = hn::MulAdd(second_term, square, fourth);
      absolute_third = absolute_third + hn::Abs(third_term);
      absolute_fifth = hn::MulAdd(hn::Abs(third_term), square, absolute_fifth);
    }
    // These convert the moments of one draw to those of d.
    const Vector share = mean * inverse_total;
    const Vector share_squared = share * share;
    second = second * share;
    store(second, &storage_.second[i]);
    store(third * share_squared, &storage_.third[i]);
    store(hn::MulAdd(fourth, share * share_squared,
                     broadcast(3) * second * second * (broadcast(1) - share)),
          &storage_.fourth[i]);
    const Vector remainder = hn::MulAdd(
        hn::MulAdd(absolute_fifth, share_squared, broadcast(10) * second * absolute_third),
        share_squared, broadcast(15) * second * second * second);
    // 1 / (1 + z d) is at most m / min_strength. From 1,000 draws on, it is almost never above 2.
    const Vector threshold =
        broadcast(1e-15) * hn::IfThenElse(draws < broadcast(1000),
                                          load(&curator_.min_strength[i]) * inverse_mean,
                                          broadcast(1));
    const Mask is_accurate = hn::Or(remainder <= threshold, hn::IsNaN(mean));
    store(hn::VecFromMask(Tag(), is_accurate), &storage_.is_accurate[i]);
    return is_accurate;
  }

  HWY_INLINE void sum_series(std::size_t i, std::span<Lanes> out) const {
    const Vector pool = load(&curator_.pool[i]);
    const Vector total = (pool - broadcast(1)) * load(&storage_.means[i]);
#pragma GCC unroll 5
    for (std::size_t x = 0; x < states_; ++x) {
      const Vector inverse = broadcast(1) / (load_strength(x, i) + total);
      const Vector z = total * inverse;
      const Vector series =
          hn::MulAdd(z, hn::MulSub(z, load(&storage_.fourth[i]), load(&storage_.third[i])),
                     load(&storage_.second[i]));
      store(hn::And(load(&storage_.is_accurate[i]),
                    pool * inverse * hn::MulAdd(z * z, series, broadcast(1))),
            &out[x].value[i]);
    }
  }

  const LaneStrengths& curator_;
  const Lanes* strengths_;
  const Lanes* p_;
  std::size_t states_;
  SeriesStorage& storage_;
};

/// H(x) / w(x) for K = 2. Each pair of states takes one division.
HWY_INLINE void sum_over_rivals(const LaneStrengths& curator, const Lanes* p, std::size_t states,
                                std::size_t i, std::span<Lanes> out) {
  const Mask is_pair = load(&curator.pool[i]) == broadcast(2);
  std::array<Vector, max_paired_states> sums;
  const Lanes* strengths = curator.strengths.data();
#pragma GCC unroll 5
  for (std::size_t x = 0; x < states; ++x) {
    const Vector strength = load(&strengths[x].value[i]);
    const Vector mass = load(&p[x].value[i]);
    Vector sum = mass / strength;
#pragma GCC unroll 4
    for (std::size_t y = 0; y < x; ++y) {
      const Vector factor = broadcast(2) / (strength + load(&strengths[y].value[i]));
      sum = hn::MulAdd(load(&p[y].value[i]), factor, sum);
      sums[y] = hn::MulAdd(mass, factor, sums[y]);
    }
    sums[x] = sum;
  }
#pragma GCC unroll 5
  for (std::size_t x = 0; x < states; ++x)
    store(hn::IfThenElse(is_pair, sums[x], load(&out[x].value[i])), &out[x].value[i]);
}

std::uint64_t compute_closed_forms(const LaneStrengths& curator, std::uint64_t lanes,
                                   std::span<const Lanes> p, std::span<Lanes> out) {
  for (Lanes& entry : out) {
    for (std::size_t i = 0; i < batch::lane_count; i += vector_width)
      store(broadcast(0), &entry.value[i]);
  }
  const std::uint64_t single_lanes = curator.single_lanes.to_ullong() & lanes;
  const std::uint64_t pair_lanes =
      p.size() <= max_paired_states ? curator.pair_lanes.to_ullong() & lanes : 0;
  const std::uint64_t series_lanes = batch::visit_state_count(p.size(), [&](auto states) HWY_ATTR {
    SeriesStorage storage;
    const std::uint64_t accurate_lanes =
        MomentSeries(curator, p.data(), states, storage)
            .evaluate_weights(lanes & ~single_lanes & ~pair_lanes, out);
    for_each_vector(pair_lanes, [&](std::size_t i) HWY_ATTR {
      sum_over_rivals(curator, p.data(), states, i, out);
    });
    return accurate_lanes;
  });
  for_each_vector(single_lanes, [&](std::size_t i) HWY_ATTR {
    const Mask is_single = load(&curator.pool[i]) == broadcast(1);
    for (std::size_t x = 0; x < p.size(); ++x) {
      // H is 1, unless the mass has no value.
      const Vector one = hn::MulAdd(load(&p[x].value[i]), broadcast(0), broadcast(1));
      store(hn::IfThenElse(is_single, one / load(&curator.strengths[x].value[i]),
                           load(&out[x].value[i])),
            &out[x].value[i]);
    }
  });
  return single_lanes | pair_lanes | series_lanes;
}

}  // namespace trilemma::float_loops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilemma::float_loops {

TRILEMMA_SIMD_EXPORT(compute_closed_forms);
auto* get_closed_form_dispatch() { return &TRILEMMA_SIMD_DISPATCH(compute_closed_forms); }

}  // namespace trilemma::float_loops

namespace trilemma::batch {

LaneMask apply_closed_forms(const LaneStrengths& curator, const LaneMask& lanes,
                            std::span<const Lanes> p, std::span<Lanes> out) {
  return float_loops::get_closed_form_dispatch()(curator, lanes.to_ullong(), p, out);
}

}  // namespace trilemma::batch
#endif
