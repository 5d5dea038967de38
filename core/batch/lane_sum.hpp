#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "core/batch/lanes.hpp"
#include "core/batch/short_rules.hpp"

/// The two methods by which LaneCurator computes H(x) / w(x), where w is the strength.
namespace trilemma::batch {

/// Doubles can represent exp(-range) and the nodes that it needs up to this range of rewards.
inline constexpr double max_reward_range = 600;
/// Up to this pool size, squaring is faster than a logarithm and loses under 8 bits.
inline constexpr double max_squared_pool = 256;

/// Most games have few states. Calls `visit` with `state_count` as a compile-time constant for
/// those, so that loops over states are unrolled.
template <typename Visit>
[[gnu::always_inline]] inline auto visit_state_count(std::size_t state_count, Visit visit) {
  switch (state_count) {
    case 2: return visit(std::integral_constant<std::size_t, 2>());
    case 3: return visit(std::integral_constant<std::size_t, 3>());
    case 4: return visit(std::integral_constant<std::size_t, 4>());
    case 5: return visit(std::integral_constant<std::size_t, 5>());
    default: return visit(state_count);
  }
}

/// A curator in each lane. The largest strength is 1.
struct LaneStrengths {
  /// NaN in an unusable lane.
  std::vector<Lanes> strengths;
  /// The error scale of a weight, relative to that weight.
  alignas(64) Doubles relative_error{};
  alignas(64) Doubles min_strength{};
  alignas(64) Doubles pool{};
  /// The lanes with a pool of 1, and of 2.
  LaneMask single_lanes;
  LaneMask pair_lanes;
};

/// Sets `out` in those of `lanes` that have a closed form, and to 0 in the rest of them. Returns
/// the lanes with a closed form.
LaneMask apply_closed_forms(const LaneStrengths& curator, const LaneMask& lanes,
                            std::span<const Lanes> p, std::span<Lanes> out);

/// The exponentials of the quadrature rule, which are built on demand and kept between rounds.
struct LaneTables {
  static constexpr std::size_t block_size = ShortRule::max_node_count;
  /// exp(-t w / K), or 1 minus it, at one block of nodes t.
  struct alignas(64) Row {
    // NOLINTNEXTLINE(modernize-use-equals-default): `resize` would zero the entries.
    Row() {}
    std::array<double, block_size> entries;
  };
  /// Rows beyond these 32 MB are rebuilt in each round.
  static constexpr std::size_t max_cached_rows = (std::size_t{32} << 20) / sizeof(Row);
  static constexpr std::uint32_t no_row = ~std::uint32_t{0};

  /// Discards the tables. `ranges` holds the range of each lane's rewards.
  void reset_lanes(const LaneStrengths& curator, const Doubles& ranges);

  /// The lanes by their rule, and then by `exponent_bits`, so that branches on it are predictable.
  /// The rules are the short ones, and then the general one.
  std::array<std::uint8_t, lane_count> order{};
  /// The index in `order` at which each rule's lanes start, and then the end.
  std::array<std::uint8_t, short_rules.size() + 2> rule_offsets{};
  /// The bits of K - 1, or 0 if powers are taken through logarithms.
  std::array<std::uint8_t, lane_count> exponent_bits{};
  /// The blocks that the lane's range needs.
  std::array<std::uint16_t, lane_count> block_counts{};
  /// By block and lane, the index in `rows` of the first state's row, or `no_row`.
  std::vector<std::array<std::uint32_t, lane_count>> first_rows;
  /// Only the first `row_count` are current.
  std::vector<Row> rows;
  std::size_t row_count = 0;
};

/// Adds the exponential sum to `out` in `lanes`, and then multiplies all lanes by the strengths.
/// Returns the cost in steps.
double complete_weights(const LaneStrengths& curator, LaneTables& tables, const LaneMask& lanes,
                        std::span<const Lanes> p, std::span<Lanes> out);

}  // namespace trilemma::batch
