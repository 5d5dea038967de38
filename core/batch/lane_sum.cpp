#include "core/batch/lane_sum.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "core/kernels/quadrature.hpp"
#include "core/kernels/simd_dispatch.hpp"
#include "core/kernels/simd_targets.hpp"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/batch/lane_sum.cpp"
#include <hwy/foreach_target.h>

#include "core/kernels/float_math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace trilemma::float_loops::HWY_NAMESPACE {

using batch::lane_count;
using batch::Lanes;
using batch::LaneStrengths;
using batch::LaneTables;

constexpr std::size_t vector_width = hn::MaxLanes(Tag());
constexpr std::size_t block_size = LaneTables::block_size;

/// One number for each node of a block.
template <std::size_t vector_count>
using Block = std::array<Vector, vector_count>;
using NodeValues = std::array<double, block_size>;
constexpr std::size_t max_group_size = 32;

alignas(64) constexpr NodeValues ones = [] {
  NodeValues values{};
  values.fill(1);
  return values;
}();

template <std::size_t vector_count>
HWY_INLINE Block<vector_count> load_block(const double* values) {
  Block<vector_count> block;
#pragma GCC unroll 24
  for (std::size_t v = 0; v < vector_count; ++v) block[v] = load(values + v * vector_width);
  return block;
}

template <std::size_t vector_count>
HWY_INLINE void store_block(const Block<vector_count>& block, NodeValues& values) {
#pragma GCC unroll 24
  for (std::size_t v = 0; v < vector_count; ++v) store(block[v], &values[v * vector_width]);
}

constexpr double max_binary_exponent = 1000;
/// Below this, four terms of the series of 2^-x - 1 and of log(1 + x) leave a relative error under
/// 2e-17.
constexpr double max_short_series_argument = 1e-4;

/// The polynomial that interpolates (2^r - 1) / r at the Chebyshev nodes of [-1/2, 1/2]. Its
/// relative error of 1.4e-15 acts like one in a strength, and is far within a weight's tolerance.
constexpr std::array<double, 10> power_coefficients{
    0x1.62e42fefa39f7p-1,  0x1.ebfbdff82c590p-3,  0x1.c6b08d7044119p-5,  0x1.3b2ab6fba385fp-7,
    0x1.5d87fe908f88ap-10, 0x1.4309130378460p-13, 0x1.ffcb76789860fp-17, 0x1.62bfe46117445p-20,
    0x1.b6571de2f2351p-24, 0x1.e5e9f548e5726p-28};

/// 2^exponent, for an exponent of at most 0.
HWY_INLINE Exponential compute_power_of_two(Vector exponent) {
  const Vector clamped = hn::Max(exponent, broadcast(-max_binary_exponent));
  // Adding this rounds to an integer k, and leaves k + 1023 in the low bits.
  const Vector shifter = broadcast(0x1.8p52 + 1023);
  const Vector shifted = clamped + shifter;
  const Vector r = clamped - (shifted - shifter);
  Vector series = broadcast(power_coefficients.back());
#pragma GCC unroll 9
  for (std::size_t term = power_coefficients.size() - 1; term > 0; --term)
    series = hn::MulAdd(series, r, broadcast(power_coefficients[term - 1]));
  return {hn::BitCast(Tag(), hn::ShiftLeft<52>(hn::BitCast(Words(), shifted))), series * r};
}

HWY_INLINE Vector join_power(Exponential x) { return hn::MulAdd(x.scale, x.remainder, x.scale); }

/// x + second x^2 + third x^3 + fourth x^4.
HWY_INLINE Vector evaluate_quartic(Vector x, double second, double third, double fourth) {
  const Vector tail =
      hn::MulAdd(hn::MulAdd(x, broadcast(fourth), broadcast(third)), x, broadcast(second));
  return x * hn::MulAdd(tail, x, broadcast(1));
}

HWY_INLINE Exponential compute_short_series(Vector exponent) {
  return {broadcast(1),
          evaluate_quartic(exponent * broadcast(std::numbers::ln2), 1.0 / 2, 1.0 / 6, 1.0 / 24)};
}

/// The order of the additions does not depend on the width of the machine's vectors.
template <std::size_t vector_count>
HWY_INLINE double compute_dot_product(const Block<vector_count>& terms, const double* row) {
  constexpr std::size_t sum_count = 8 / vector_width;
  std::array<Vector, sum_count> sums;
#pragma GCC unroll 24
  for (std::size_t v = 0; v < vector_count; ++v) {
    const Vector entry = load(row + v * vector_width);
    sums[v % sum_count] =
        v < sum_count ? terms[v] * entry : hn::MulAdd(terms[v], entry, sums[v % sum_count]);
  }
#pragma GCC unroll 3
  for (std::size_t half = sum_count / 2; half > 0; half /= 2) {
    for (std::size_t v = 0; v < half; ++v) sums[v] = sums[v] + sums[v + half];
  }
  return sum_lanes(sums[0]);
}

/// Appends the rows of one lane and block to the tables, and returns the cost in steps. With
/// logarithms, the rows of the complements follow those of the exponentials.
template <bool by_logarithms>
HWY_NOINLINE std::size_t build_rows(const LaneStrengths& curator, std::span<const double> nodes,
                                    std::size_t lane, LaneTables& tables) {
  const std::size_t states = curator.strengths.size();
  const std::size_t first = tables.row_count;
  tables.row_count += (by_logarithms ? 2 : 1) * states;
  if (tables.row_count > tables.rows.size()) tables.rows.resize(tables.row_count + lane_count);
  const double factor = -std::numbers::log2e / curator.pool[lane];
  const std::size_t node_count = nodes.size();
  std::size_t steps = 4 * states;
  for (std::size_t x = 0; x < states; ++x) {
    const double strength = curator.strengths[x].value[lane];
    double* row = tables.rows[first + x].entries.data();
    double* complements = tables.rows[tables.row_count - states + x].entries.data();
    const auto fill_row = [&](auto compute_entry) HWY_ATTR {
#pragma GCC unroll 2
      for (std::size_t q = 0; q < node_count; q += vector_width) {
        // strength * factor underflows for a huge pool.
        const Exponential entry =
            compute_entry(by_logarithms ? load(&nodes[q]) * broadcast(strength) * broadcast(factor)
                                        : load(&nodes[q]) * broadcast(strength * factor));
        store(join_power(entry), row + q);
        if (by_logarithms) {
          store(hn::NegMulAdd(entry.scale, entry.remainder, broadcast(1) - entry.scale),
                complements + q);
        }
      }
    };
    // With a wide range of rewards, most rows are almost 1 or almost 0.
    if (nodes.back() * strength * factor > -max_short_series_argument) {
      fill_row([](Vector exponent) HWY_ATTR { return compute_short_series(exponent); });
    } else if (nodes[0] * strength * factor < -max_binary_exponent) {
      fill_row([](Vector) HWY_ATTR { return Exponential{broadcast(0x1p-1000), broadcast(0)}; });
    } else {
      fill_row([](Vector exponent) HWY_ATTR { return compute_power_of_two(exponent); });
      steps += 2 * node_count / 3;
    }
  }
  return steps;
}

/// The mean of `rows` under the masses of `lane`.
template <std::size_t vector_count>
HWY_INLINE Block<vector_count> compute_mean(const Lanes* p, std::size_t states, std::size_t lane,
                                            const LaneTables::Row* rows) {
  auto mean = load_block<vector_count>(rows[0].entries.data());
#pragma GCC unroll 24
  for (Vector& entry : mean) entry = entry * broadcast(p[0].value[lane]);
#pragma GCC unroll 4
  for (std::size_t x = 1; x < states; ++x) {
    const Vector mass = broadcast(p[x].value[lane]);
#pragma GCC unroll 24
    for (std::size_t v = 0; v < vector_count; ++v)
      mean[v] = hn::MulAdd(mass, load(&rows[x].entries[v * vector_width]), mean[v]);
  }
  return mean;
}

/// Sets `power` to phi^exponent. `bit_count` is the width of `exponent`.
template <std::size_t vector_count>
HWY_INLINE void raise_by_squaring(Block<vector_count> phi, unsigned exponent, int bit_count,
                                  NodeValues& power) {
  store_block(phi, power);
  // The factor of each bit is selected by its address, which takes no vector instruction.
  const std::array<const double*, 2> factors{ones.data(), power.data()};
  for (int bit = bit_count - 2; bit >= 0; --bit) {
    const double* factor = factors[(exponent >> bit) & 1];
#pragma GCC unroll 24
    for (std::size_t v = 0; v < vector_count; ++v)
      phi[v] = phi[v] * phi[v] * load(factor + v * vector_width);
  }
  store_block(phi, power);
}

/// Sets `power` to phi^exponent, where phi is the mean of `rows`.
template <std::size_t vector_count>
HWY_NOINLINE void raise_by_logarithms(std::span<const Lanes> p, std::size_t lane,
                                      const LaneTables::Row* rows, double exponent,
                                      NodeValues& power) {
  // -log phi = log(1 + complement / phi) is accurate whether phi is near 0 or near 1.
  auto terms = compute_mean<vector_count>(p.data(), p.size(), lane, rows + p.size());
  if (hn::AllTrue(Tag(), terms.back() < broadcast(max_short_series_argument))) {
#pragma GCC unroll 6
    for (Vector& term : terms) term = evaluate_quartic(term, 1.0 / 2, 1.0 / 3, 1.0 / 4);
  } else {
    const auto phi = compute_mean<vector_count>(p.data(), p.size(), lane, rows);
#pragma GCC unroll 6
    for (std::size_t v = 0; v < vector_count; ++v) terms[v] = log_one_plus_lanes(terms[v] / phi[v]);
  }
#pragma GCC unroll 6
  for (Vector& term : terms)
    term = join_power(compute_power_of_two(broadcast(-std::numbers::log2e * exponent) * term));
  store_block(terms, power);
}

/// A vector holds several nodes of one lane, so each lane takes only the nodes and the squarings
/// that its own pool and masses need.
template <std::size_t node_count>
class LaneSum {
 public:
  LaneSum(const LaneStrengths& curator, LaneTables& tables, const double* nodes,
          const double* weights, std::span<const Lanes> p, std::span<Lanes> out)
      : curator_(curator), tables_(tables), nodes_(nodes), weights_(weights), p_(p), out_(out) {}

  /// Adds the sums of those `lanes` that have the rule `rule_index`. Returns the cost in steps.
  std::size_t add_sums(std::size_t rule_index, const batch::LaneMask& lanes) {
    std::size_t count = 0;
    const std::uint64_t lane_bits = lanes.to_ullong();
    for (std::size_t i = tables_.rule_offsets[rule_index]; i < tables_.rule_offsets[rule_index + 1];
         ++i) {
      const std::uint8_t lane = tables_.order[i];
      pending_[count] = lane;
      count += (lane_bits >> lane) & 1;
    }
    // A group's rows should fit in the first-level cache.
    const std::size_t group_size = std::clamp<std::size_t>(96 / p_.size(), 1, max_group_size);
    for (std::size_t block = 0; count > 0; ++block, count = std::exchange(next_count_, 0)) {
      if (block == tables_.first_rows.size())
        tables_.first_rows.emplace_back().fill(LaneTables::no_row);
      for (std::size_t first = 0; first < count; first += group_size)
        add_block(block, std::span(pending_).subspan(first, std::min(group_size, count - first)));
    }
    return steps_;
  }

 private:
  static constexpr std::size_t vector_count = node_count / vector_width;

  HWY_INLINE void add_block(std::size_t block, std::span<const std::uint32_t> group) {
    auto& first_rows = tables_.first_rows[block];
    const std::size_t cached_row_count = tables_.row_count;
    std::array<std::uint32_t, max_group_size> built_lanes;
    std::size_t built_count = 0;
    for (const std::uint32_t lane : group) {
      if (first_rows[lane] != LaneTables::no_row) continue;
      built_lanes[built_count++] = lane;
      first_rows[lane] = static_cast<std::uint32_t>(tables_.row_count);
      const auto build = tables_.exponent_bits[lane] == 0 ? build_rows<true> : build_rows<false>;
      steps_ += build(curator_, {nodes_ + block * node_count, node_count}, lane, tables_);
    }
    batch::visit_state_count(p_.size(),
                             [&](auto states) HWY_ATTR { add_terms(block, group, states); });
    if (tables_.row_count <= LaneTables::max_cached_rows) return;
    tables_.row_count = cached_row_count;
    for (std::size_t i = 0; i < built_count; ++i) first_rows[built_lanes[i]] = LaneTables::no_row;
  }

  /// Also appends to the next block's lanes those whose later nodes are significant. The work for
  /// one lane is a long chain of dependent operations, so it is split into two passes.
  HWY_INLINE void add_terms(std::size_t block, std::span<const std::uint32_t> group,
                            std::size_t states) {
    // Vector stores may alias any member, so the loops use copies.
    const LaneStrengths& curator = curator_;
    const LaneTables& tables = tables_;
    const Lanes* const p = p_.data();
    Lanes* const out = out_.data();
    const LaneTables::Row* const rows = tables.rows.data();
    const std::uint32_t* const first_rows = tables.first_rows[block].data();
    alignas(64) std::array<NodeValues, max_group_size> powers;
    steps_ += group.size() * (4 + (6 + 3 * states) * node_count / block_size);
    for (std::size_t i = 0; i < group.size(); ++i) {
      const std::size_t lane = group[i];
      if (tables.exponent_bits[lane] > 0) {
        raise_by_squaring(compute_mean<vector_count>(p, states, lane, rows + first_rows[lane]),
                          static_cast<unsigned>(curator.pool[lane]) - 1, tables.exponent_bits[lane],
                          powers[i]);
      } else {
        raise_by_logarithms<vector_count>(p_, lane, rows + first_rows[lane], curator.pool[lane] - 1,
                                          powers[i]);
        steps_ += 2 * node_count + states;
      }
    }
    const auto weights = load_block<vector_count>(weights_ + block * node_count);
    std::size_t next_count = next_count_;
    for (std::size_t i = 0; i < group.size(); ++i) {
      const std::uint32_t lane = group[i];
      auto terms = load_block<vector_count>(powers[i].data());
#pragma GCC unroll 24
      for (std::size_t v = 0; v < vector_count; ++v) terms[v] = terms[v] * weights[v];
      const LaneTables::Row* lane_rows = rows + first_rows[lane];
#pragma GCC unroll 5
      for (std::size_t x = 0; x < states; ++x)
        out[x].value[lane] += compute_dot_product(terms, lane_rows[x].entries.data());
      // The integral is at least 1, and its rest is below phi^(K - 1) / min_strength.
      pending_[next_count] = lane;
      next_count +=
          static_cast<std::size_t>(powers[i][node_count - 1] > 1e-15 * curator.min_strength[lane]) &
          static_cast<std::size_t>(block + 1 < tables.block_counts[lane]);
    }
    next_count_ = next_count;
  }

  const LaneStrengths& curator_;
  LaneTables& tables_;
  const double* nodes_;
  const double* weights_;
  std::span<const Lanes> p_;
  std::span<Lanes> out_;
  /// The lanes of the current block, of which the first `next_count_` are replaced by those of the
  /// next.
  std::array<std::uint32_t, lane_count> pending_;
  std::size_t next_count_ = 0;
  std::size_t steps_ = 0;
};

double sum_lane_weights(const LaneStrengths& curator, LaneTables& tables,
                        const Quadrature<double>& rule, const batch::LaneMask& lanes,
                        std::span<const Lanes> p, std::span<Lanes> out) {
  const auto add_short_sums = [&](auto index) HWY_ATTR {
    const batch::ShortRule& short_rule = batch::short_rules[index];
    return LaneSum<batch::short_rules[index].node_count>(curator, tables, short_rule.nodes.data(),
                                                         short_rule.weights.data(), p, out)
        .add_sums(index, lanes);
  };
  std::size_t steps = 0;
  if (lanes.any()) {
    steps += add_short_sums(std::integral_constant<std::size_t, 0>());
    steps += add_short_sums(std::integral_constant<std::size_t, 1>());
    steps += add_short_sums(std::integral_constant<std::size_t, 2>());
    steps += LaneSum<block_size>(curator, tables, rule.nodes.data(), rule.weights.data(), p, out)
                 .add_sums(batch::short_rules.size(), lanes);
  }
  for (std::size_t x = 0; x < p.size(); ++x) {
    const Lanes& strength = curator.strengths[x];
#pragma GCC unroll 8
    for (std::size_t i = 0; i < lane_count; i += vector_width) {
      const Vector weight = load(&out[x].value[i]) * load(&strength.value[i]);
      store(weight, &out[x].value[i]);
      store(weight * load(&curator.relative_error[i]), &out[x].error_scale[i]);
    }
  }
  return static_cast<double>(steps);
}

}  // namespace trilemma::float_loops::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace trilemma::float_loops {

TRILEMMA_SIMD_EXPORT(sum_lane_weights);
auto* get_lane_sum_dispatch() { return &TRILEMMA_SIMD_DISPATCH(sum_lane_weights); }

}  // namespace trilemma::float_loops

namespace trilemma::batch {

void LaneTables::reset_lanes(const LaneStrengths& curator, const Doubles& ranges) {
  constexpr std::size_t width_count = 9;
  std::array<std::uint8_t, (short_rules.size() + 1) * width_count + 1> offsets{};
  std::array<std::size_t, lane_count> keys;
  for (std::size_t lane = 0; lane < lane_count; ++lane) {
    std::size_t rule_index = 0;
    for (const ShortRule& rule : short_rules)
      rule_index += static_cast<std::size_t>(ranges[lane] > rule.max_range);
    const auto node_count = static_cast<unsigned>(
        ranges[lane] * (Quadrature<double>::per_octave * std::numbers::log2e) + 17);
    block_counts[lane] = static_cast<std::uint16_t>(
        rule_index < short_rules.size() ? 1 : (node_count + block_size - 1) / block_size);
    const double pool = curator.pool[lane];
    exponent_bits[lane] = static_cast<std::uint8_t>(
        pool > max_squared_pool ? 0 : std::bit_width(static_cast<unsigned>(pool) - 1));
    keys[lane] = rule_index * width_count + exponent_bits[lane];
    ++offsets[keys[lane] + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  for (std::size_t i = 0; i < rule_offsets.size(); ++i) rule_offsets[i] = offsets[i * width_count];
  for (std::size_t lane = 0; lane < lane_count; ++lane)
    order[offsets[keys[lane]]++] = static_cast<std::uint8_t>(lane);
  first_rows.clear();
  // Most lanes need one or two blocks, and growing the vector would copy them.
  rows.reserve(std::min(2 * lane_count * curator.strengths.size(), max_cached_rows));
  row_count = 0;
}

double complete_weights(const LaneStrengths& curator, LaneTables& tables, const LaneMask& lanes,
                        std::span<const Lanes> p, std::span<Lanes> out) {
  static const Quadrature<double> rule(max_reward_range, LaneTables::block_size);
  return float_loops::get_lane_sum_dispatch()(curator, tables, rule, lanes, p, out);
}

}  // namespace trilemma::batch
#endif
