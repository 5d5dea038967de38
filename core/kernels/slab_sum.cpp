#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "core/kernels/ball_kernel.hpp"
#include "core/kernels/slab_table.hpp"

namespace trilemma {
namespace {

/// The strengths of a slab span at most this many octaves.
constexpr slong slab_octaves = 12;
/// The cells this many octaves below a slab have s w <= 1/8 at 70 bits, and are expanded about 0.
constexpr slong near_octaves = 9;
/// The rewards of a cell span at most this much, so each term of its expansion gains 2 bits.
constexpr double max_cell_range = 0.47;
/// Below this logarithm of a strength, doubles cannot order a cell, and its exponents overflow.
constexpr double min_expanded_log = -1e12;
/// An expansion costs as much as this many single states.
constexpr std::size_t min_cell_size = 5;
/// An entry takes up to 72 bytes. The tables beyond this many are computed whenever they are used.
constexpr std::size_t max_cached_entries = 3'000'000;
/// A mass with a smaller relative radius is replaced by its midpoint.
constexpr slong narrow_mass_exponent = -16;

/// Splits the pools by the slab of their strongest member, and sums each part with a quadrature
/// rule of its own scale, so that empty ranges of rewards cost nothing. The masses and strengths
/// are points, since the parts are differences that would amplify their radii.
class SlabSum final : public BallKernel {
 public:
  SlabSum(Balls strengths, unsigned long pool, Bits bits, Budget& budget)
      : pool_(pool), rule_(get_cached_rule(bits + 4, budget)) {
    const auto pool_bits = static_cast<slong>(std::bit_width(pool));
    const slong tolerance_bits = bits.count + 2 * pool_bits + slab_octaves + 14;
    accuracy_ = {bits, tolerance_bits + 20, tolerance_bits};
    budget.charge_steps(12 * static_cast<double>(strengths.size()) *
                        get_ball_product_steps(accuracy_.precision));
    make_cells(std::move(strengths), can_expand_cells(pool, bits));
    make_slabs();
    std::size_t term_count = far_term_count_;
    for (const BallCell& cell : cells_) term_count = std::max(term_count, cell.get_term_count());
    nodes_.emplace(rule_, pool, accuracy_.precision, term_count);
  }

  Balls operator()(const Balls& masses, Budget& budget) override {
    budget.charge_steps(20 * static_cast<double>(masses.size()) *
                        get_ball_product_steps(accuracy_.precision));
    Magnitude mass_error;
    const std::vector<Balls> moments = compute_cell_moments(masses, mass_error);
    const std::vector<Balls> coefficients = sum_slabs(moments, budget);
    Balls weights(masses.size());
    Balls sums(std::min(BallCell::max_size, masses.size()));
    for (std::size_t cell = 0, j = 0; cell < cells_.size(); ++cell) {
      cells_[cell].evaluate_polynomial(coefficients[cell], sums);
      for (std::size_t i = 0; i < cells_[cell].size(); ++i, ++j) {
        prefetch_state(weights, j);
        Ball& weight = weights[order_[j]];
        arb_mul(weight, sums[i], strengths_[j], accuracy_.precision);
        add_input_errors(weight, mass_error);
      }
    }
    return weights;
  }

 private:
  struct Slab {
    /// The cells from `near_begin` to `end` have columns, and those from `begin` on are its own.
    std::size_t near_begin = 0;
    std::size_t begin = 0;
    std::size_t end = 0;
    SlabTable::Shape shape;
    std::optional<SlabTable> table;
  };

  /// In the order of the strengths, each access to a million states would miss the cache.
  void prefetch_state(const Balls& balls, std::size_t position) const {
    constexpr std::size_t distance = 8;
    if (position + distance >= order_.size()) return;
    const Ball& ball = balls[order_[position + distance]];
    __builtin_prefetch(ball.mid());
    __builtin_prefetch(ball.rad());
  }

  void make_cells(Balls strengths, bool can_expand) {
    LargeVector<std::pair<double, std::size_t>> keys;
    keys.reserve(strengths.size());
    for (const Ball& strength : strengths)
      keys.emplace_back(strength.get_approximate_log(), keys.size());
    std::ranges::sort(keys);
    order_.reserve(keys.size());
    for (const auto& [key, state] : keys) order_.push_back(state);
    strengths_.reserve(keys.size());
    Magnitude relative;
    for (std::size_t j = 0; j < order_.size(); ++j) {
      prefetch_state(strengths, j);
      Ball& strength = strengths_.emplace_back(std::move(strengths[order_[j]]));
      mag_div(relative, strength.rad(), Magnitude::from_lower_bound(strength));
      mag_max(fixed_error_, fixed_error_, relative);
      mag_zero(strength.rad());
    }
    // Rewards that move by e change a weight by a factor of at most exp(2 e).
    mag_mul_2exp_si(fixed_error_, fixed_error_, 1);
    mag_add(fixed_error_, fixed_error_, rule_->error);
    mag_add(fixed_error_, fixed_error_, Magnitude::from_power_of_two(-accuracy_.bits.count - 4));

    const auto term_count = static_cast<std::size_t>(accuracy_.tolerance_bits - slab_octaves) / 2;
    for (std::size_t begin = 0, end = 0; begin < keys.size(); begin = end) {
      const std::size_t last = can_expand && keys[begin].first >= min_expanded_log
                                   ? std::min(keys.size(), begin + BallCell::max_size)
                                   : 0;
      for (end = begin + 1; end < last && keys[end].first <= keys[begin].first + max_cell_range;)
        ++end;
      if (end - begin < min_cell_size) end = begin + 1;
      cells_.emplace_back(std::span(strengths_).subspan(begin, end - begin), term_count);
    }
  }

  void make_slabs() {
    Slab slab;
    Magnitude bound;
    while (slab.end < cells_.size()) {
      slab.begin = slab.end;
      SlabTable::Shape& shape = slab.shape;
      shape.min_strength = cells_[slab.begin].get_lower_bound();
      mag_mul_2exp_si(bound, shape.min_strength, slab_octaves);
      for (; slab.end < cells_.size() && mag_cmp(cells_[slab.end].get_upper_bound(), bound) <= 0;
           ++slab.end) {
        mag_min(shape.min_strength, shape.min_strength, cells_[slab.end].get_lower_bound());
        mag_max(shape.max_strength, shape.max_strength, cells_[slab.end].get_upper_bound());
      }
      // The last node is proportional to the precision.
      mag_mul_2exp_si(
          bound, shape.min_strength,
          -near_octaves - std::ilogb(1 + static_cast<double>(accuracy_.bits.count) / 128));
      for (; mag_cmp(cells_[slab.near_begin].get_upper_bound(), bound) <= 0; ++slab.near_begin)
        mag_max(shape.far_strength, shape.far_strength, cells_[slab.near_begin].get_upper_bound());
      shape.far_term_count = count_far_terms(shape);
      far_term_count_ = std::max(far_term_count_, shape.far_term_count);
      slabs_.push_back(slab);
    }
  }

  /// The terms after which (s w)^d / d! is below the tolerance at the last node.
  [[nodiscard]] std::size_t count_far_terms(const SlabTable::Shape& shape) const {
    Magnitude argument;
    mag_div(argument, shape.far_strength, shape.min_strength);
    mag_mul_ui(argument, argument, accuracy_.bits.count + 6);
    std::size_t term_count = 1;
    for (Magnitude term = argument; mag_cmp_2exp_si(term, -accuracy_.tolerance_bits) > 0;) {
      mag_mul(term, term, argument);
      mag_div_ui(term, term, ++term_count);
    }
    // The expansion of a cell has more terms than this.
    return std::min(term_count, static_cast<std::size_t>(accuracy_.tolerance_bits) / 4);
  }

  /// The moments of the normalised midpoints. Sets `mass_error` to their largest relative error.
  std::vector<Balls> compute_cell_moments(const Balls& masses, Magnitude& mass_error) const {
    std::vector<Balls> moments;
    moments.reserve(cells_.size());
    Balls points(std::min(BallCell::max_size, masses.size()));
    Magnitude relative;
    Ball scale;
    for (std::size_t j = 0; const BallCell& cell : cells_) {
      for (Ball& point : std::span(points).first(cell.size())) {
        prefetch_state(masses, j);
        arb_set(point, masses[order_[j++]]);
        mag_div(relative, point.rad(), Magnitude::from_lower_bound(point));
        if (mag_cmp_2exp_si(relative, narrow_mass_exponent) > 0) continue;
        mag_max(mass_error, mass_error, relative);
        mag_zero(point.rad());
      }
      moments.push_back(cell.compute_moments(std::span(points).first(cell.size())));
      arb_add(scale, scale, moments.back()[0], accuracy_.precision);
    }
    arb_inv(scale, scale, accuracy_.precision);
    for (Balls& cell_moments : moments) {
      for (Ball& moment : cell_moments) arb_mul(moment, moment, scale, accuracy_.precision);
    }
    return moments;
  }

  /// For each cell, the expansion of H / w.
  std::vector<Balls> sum_slabs(const std::vector<Balls>& moments, Budget& budget) {
    std::vector<Balls> far_moments;
    Balls raw_moments(far_term_count_);
    for (std::size_t cell = 0; const Slab& slab : slabs_) {
      for (; cell < slab.near_begin; ++cell)
        cells_[cell].add_raw_moments(moments[cell], raw_moments, accuracy_.precision);
      far_moments.push_back(raw_moments);
    }
    std::vector<Balls> coefficients(cells_.size());
    // The parts of the slabs so far, as a polynomial in the strength of a far state.
    Balls far_polynomial(far_term_count_);
    std::size_t first_started_cell = cells_.size();
    for (std::size_t index = slabs_.size(); index-- > 0;) {
      Slab& slab = slabs_[index];
      while (first_started_cell > slab.near_begin) {
        const BallCell& cell = cells_[--first_started_cell];
        coefficients[first_started_cell].resize(cell.get_term_count());
        cell.add_shifted_polynomial(far_polynomial, coefficients[first_started_cell],
                                    accuracy_.precision);
      }
      add_slab(slab, moments, far_moments[index], coefficients, far_polynomial, budget);
    }
    return coefficients;
  }

  /// The part of `slab` is at most K m^(K-1) / min_strength, where m is the mass up to its end.
  [[nodiscard]] Magnitude bound_slab(const Slab& slab, const std::vector<Balls>& moments,
                                     const Balls& far_moments) const {
    Magnitude bound = Magnitude::from_upper_bound(far_moments[0]);
    for (std::size_t cell = slab.near_begin; cell < slab.end; ++cell)
      mag_add(bound, bound, Magnitude::from_upper_bound(moments[cell][0]));
    mag_pow_ui(bound, bound, pool_ - 1);
    mag_mul_ui(bound, bound, pool_);
    mag_div(bound, bound, slab.shape.min_strength);
    return bound;
  }

  void add_slab(Slab& slab, const std::vector<Balls>& moments, const Balls& far_moments,
                std::vector<Balls>& coefficients, Balls& far_polynomial, Budget& budget) {
    const Magnitude bound = bound_slab(slab, moments, far_moments);
    Magnitude negligible_part;
    mag_mul_2exp_si(negligible_part, Magnitude::from_lower_bound(far_polynomial[0]),
                    -accuracy_.bits.count - 16);
    if (mag_cmp(bound, negligible_part) <= 0) {
      for (std::size_t cell = slab.near_begin; cell < slab.end; ++cell)
        arb_add_error_mag(coefficients[cell][0], bound);
      arb_add_error_mag(far_polynomial[0], bound);
      return;
    }
    std::optional<SlabTable> uncached_table;
    const SlabTable& table = get_table(slab, uncached_table, budget);
    const Balls& node_weights = table.get_node_weights();
    const auto add_cells = [&](std::size_t begin, std::size_t end, Balls& transforms) {
      for (std::size_t cell = begin; cell < end; ++cell)
        table.add_transforms(cell - slab.near_begin, moments[cell], transforms, budget);
    };
    // A state of the slab counts every pool up to the slab. A weaker state counts those among them
    // that have a competitor in the slab.
    Balls lower_amplitudes(node_weights.size());
    table.add_transforms(table.get_far_column(), far_moments, lower_amplitudes, budget);
    add_cells(slab.near_begin, slab.begin, lower_amplitudes);
    Balls own_amplitudes = lower_amplitudes;
    add_cells(slab.begin, slab.end, own_amplitudes);
    budget.charge_steps(2 * static_cast<double>(node_weights.size()) *
                        estimate_power_steps(pool_, accuracy_.precision));
    for (std::size_t q = 0; q < node_weights.size(); ++q) {
      for (Ball* amplitude : {&own_amplitudes[q], &lower_amplitudes[q]}) {
        raise_to_power(*amplitude, pool_ - 1, accuracy_.precision);
        arb_mul(*amplitude, *amplitude, node_weights[q], accuracy_.precision);
      }
      arb_sub(lower_amplitudes[q], own_amplitudes[q], lower_amplitudes[q], accuracy_.precision);
    }
    for (std::size_t cell = slab.near_begin; cell < slab.end; ++cell) {
      table.add_coefficients(cell - slab.near_begin,
                             cell < slab.begin ? lower_amplitudes : own_amplitudes,
                             coefficients[cell], budget);
    }
    table.add_coefficients(table.get_far_column(), lower_amplitudes, far_polynomial, budget);
  }

  const SlabTable& get_table(Slab& slab, std::optional<SlabTable>& uncached_table, Budget& budget) {
    if (slab.table) return *slab.table;
    const bool is_cached = cached_entry_count_ < max_cached_entries;
    const SlabTable& table = (is_cached ? slab.table : uncached_table)
                                 .emplace(slab.shape,
                                          std::span<const BallCell>(cells_).subspan(
                                              slab.near_begin, slab.end - slab.near_begin),
                                          *nodes_, accuracy_, budget);
    if (is_cached) cached_entry_count_ += table.count_entries();
    return table;
  }

  /// Masses that move by factors exp(e) change log H by at most 2 e min(K, log(K / H)), to first
  /// order. The factor 3 covers the higher orders.
  void add_input_errors(Ball& weight, const Magnitude& mass_error) const {
    const Magnitude min_weight = Magnitude::from_lower_bound(weight);
    const mag_srcptr lower_bound = min_weight;
    unsigned long sensitivity = pool_;
    if (!mag_is_special(lower_bound)) {
      const slong octaves =
          static_cast<slong>(std::bit_width(pool_)) + 1 - fmpz_get_si(MAG_EXPREF(lower_bound));
      sensitivity = std::min(pool_, static_cast<unsigned long>(std::max(octaves, 1L)));
    }
    Magnitude error;
    mag_mul_ui(error, mass_error, 3 * sensitivity);
    mag_add(error, error, fixed_error_);
    if (arb_is_finite(weight) && mag_cmp_2exp_si(error, -2) <= 0) {
      add_relative_error(weight, error);
    } else {
      arb_zero(weight);
      mag_set_ui(weight.rad(), pool_);
    }
  }

  unsigned long pool_;
  std::shared_ptr<const CollapsedRule> rule_;
  SlabAccuracy accuracy_;
  /// The relative error from the quadrature and from the radii of the strengths.
  Magnitude fixed_error_;
  /// The states by increasing strength, and the midpoints of their strengths.
  LargeVector<std::size_t> order_;
  Balls strengths_;
  std::vector<BallCell> cells_;
  std::optional<SlabNodes> nodes_;
  std::vector<Slab> slabs_;
  std::size_t far_term_count_ = 1;
  std::size_t cached_entry_count_ = 0;
};

}  // namespace

bool can_expand_cells(unsigned long pool, Bits bits) {
  return bits.count + static_cast<long>(std::bit_width(pool)) <= BallCell::max_bits;
}

std::unique_ptr<BallKernel> prepare_slab_sum(Balls strengths, unsigned long pool, Bits bits,
                                             Budget& budget) {
  return std::make_unique<SlabSum>(std::move(strengths), pool, bits, budget);
}

}  // namespace trilemma
