#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "core/kernels/ball_block.hpp"
#include "core/kernels/ball_kernel.hpp"
#include "core/kernels/collapsed_rule.hpp"

namespace trilemma {
namespace {

/// A ball takes 48 bytes and its limbs, so this is about 2 GB.
constexpr double max_table_bytes = 2e9;
/// Up to this many states, Taylor polynomials save nothing.
constexpr std::size_t max_states_without_taylor = 12;

/// The masses as exact points, and how far a true distribution can be from them.
struct SplitMasses {
  SplitMasses(const Balls& masses, const Balls& strengths, const std::vector<std::size_t>& order,
              slong precision)
      : points(masses.size()), deficit(1) {
    Magnitude size;
    for (std::size_t j = 0; j < order.size(); ++j) {
      const Ball& mass = masses[order[j]];
      // Raising a negative midpoint to 0 brings it nearer to the mass.
      if (arf_sgn(mass.mid()) > 0) arf_set(points[j].mid(), mass.mid());
      arb_sub(deficit, deficit, points[j], precision);
      mag_addmul(weighted, mass.rad(), Magnitude::from_upper_bound(strengths[order[j]]));
      mag_div(size, mass.rad(), Magnitude::from_lower_bound(points[j]));
      if (mag_cmp_2exp_si(size, -20) < 0) {
        mag_max(relative, relative, size);
      } else {
        mag_add(absolute, absolute, mass.rad());
      }
    }
  }

  /// Turns the transform of the points into that of the distribution, which differs by the sum of
  /// e_j T_j. That is small relative to the transform. It is also deficit - sum of e_j (1 - T_j),
  /// with 1 - T_j <= s w_j, and this form keeps the radii from being raised to the power K.
  void correct_transform(Ball& transform, const Ball& exponent, slong precision) const {
    Magnitude direct = absolute;
    mag_addmul(direct, relative, Magnitude::from_upper_bound(transform));
    Magnitude centred;
    mag_mul(centred, weighted, Magnitude::from_upper_bound(exponent));
    mag_add(centred, centred, deficit.rad());
    const bool use_centred = mag_cmp(centred, direct) < 0;
    if (use_centred) arb_add_arf(transform, transform, deficit.mid(), precision);
    arb_add_error_mag(transform, use_centred ? centred : direct);
  }

  Balls points;
  Ball deficit;
  /// |e_j| <= relative * p_j but for errors that sum to `absolute`. The sum of |e_j| w_j.
  Magnitude relative;
  Magnitude absolute;
  Magnitude weighted;
};

/// H(x) = w_x sum_q c_q exp(-s_q w_x) phi(s_q)^(K-1), by the collapsed rule. Rows of the table are
/// computed lazily, since the sum stops once phi^(K-1) is negligible.
class BallSum final : public BallKernel {
 public:
  BallSum(Balls strengths, unsigned long pool, Bits bits, Budget& budget)
      : strengths_(std::move(strengths)),
        pool_(pool),
        min_strength_(Magnitude::from_lower_bound(find_min_strength(strengths_))),
        tail_(Magnitude::from_power_of_two(-bits.count - 5)) {
    const double range = -find_min_strength(strengths_).get_approximate_log();
    const double nodes =
        RuleShape::from_precision(std::max(bits, Bits{32})).estimate_node_count(range, bits);
    rows_.precision = get_working_precision(bits, pool);
    if (mag_is_zero(min_strength_) || !(nodes * get_bytes_per_ball() * 8 < max_table_bytes)) {
      throw TableTooLarge();
    }
    rule_ = get_cached_rule(bits + 4, budget);
    const slong exact_bits = bits.count + static_cast<slong>(std::bit_width(pool)) + 12;
    rows_.tolerance = Magnitude::from_power_of_two(-exact_bits);
    rows_.floor_bits = exact_bits + 12 + static_cast<slong>(range / std::numbers::ln2);
    rows_.period = rule_->shape.per_octave;
    rows_.first_doubling = rule_->shape.gauss_nodes + rows_.period;
    // exp(-t w_min) <= 2^-(bits + 6) from here on.
    mag_set_d(last_node_, 0.7 * static_cast<double>(bits.count + 6));
    mag_div(last_node_, last_node_, min_strength_);
    make_blocks(exact_bits);
  }

  Balls operator()(const Balls& masses, Budget& budget) override {
    budget.charge_steps(6 * static_cast<double>(masses.size()) *
                        get_ball_product_steps(rows_.precision));
    const SplitMasses split(masses, strengths_, order_, rows_.precision);
    const Ball* next = split.points.data();
    for (BallBlock& block : blocks_) block.set_masses(std::exchange(next, next + block.size()));

    const Balls amplitudes = compute_amplitudes(split, budget);
    Magnitude amplitude_sum;
    for (const Ball& a : amplitudes)
      mag_add(amplitude_sum, amplitude_sum, Magnitude::from_upper_bound(a));
    Balls sorted(masses.size());
    Ball* result = sorted.data();
    for (BallBlock& block : blocks_) {
      block.compute_weighted_sums(amplitudes, amplitude_sum, rows_, result, budget);
      result += block.size();
    }
    Magnitude error;
    mag_add(error, rule_->error, tail_);
    Balls weights(masses.size());
    for (std::size_t j = 0; j < order_.size(); ++j) {
      add_relative_error(sorted[j], error);
      arb_swap(weights[order_[j]], sorted[j]);
    }
    return weights;
  }

 private:
  [[nodiscard]] double get_bytes_per_ball() const {
    return sizeof(Ball) + static_cast<double>(rows_.precision) / 8;
  }

  void make_terms(std::size_t count) {
    rows_.max_terms = count;
    rows_.inverse_factorials.assign(count, Ball(1));
    rows_.term_precisions.assign(count, rows_.precision);
    // Term k is at most a^k / k!, where a = max_argument is at most 2, and about s_last / 2.
    const double max_argument = std::min(2.0, mag_get_d(last_node_) / static_cast<double>(pool_));
    double log_size = std::log2(max_argument);
    for (std::size_t k = 2; k < count; ++k) {
      arb_div_ui(rows_.inverse_factorials[k], rows_.inverse_factorials[k - 1], k, rows_.precision);
      log_size += std::log2(max_argument / static_cast<double>(k));
      rows_.term_precisions[k] =
          std::max(32L, rows_.precision + std::lround(std::min(0.0, log_size)));
    }
  }

  void make_blocks(slong exact_bits) {
    const std::size_t n = strengths_.size();
    order_.resize(n);
    std::iota(order_.begin(), order_.end(), 0);
    const std::size_t target_block_size =
        std::max(static_cast<std::size_t>(2 * exact_bits), n / 256);
    const std::size_t count = std::max<std::size_t>(1, n / target_block_size);
    if (n > max_states_without_taylor) {
      std::ranges::stable_sort(order_, [this](std::size_t x, std::size_t y) {
        return arf_cmp(strengths_[x].mid(), strengths_[y].mid()) < 0;
      });
      make_terms(std::min(n / count, static_cast<std::size_t>(exact_bits / 4 + 8)));
    }
    rows_.keep_powers = static_cast<double>(n * rows_.max_terms) * get_bytes_per_ball() < 2e8;
    blocks_.reserve(count);
    for (std::size_t b = 0; b < count; ++b) {
      Balls members;
      members.reserve(n / count + 1);
      for (std::size_t j = b * n / count; j < (b + 1) * n / count; ++j) {
        members.push_back(strengths_[order_[j]]);
      }
      blocks_.emplace_back(std::move(members), rows_);
    }
  }

  void add_row(Budget& budget) {
    budget.charge_steps(4 * get_ball_product_steps(rows_.precision));
    Ball node;
    const std::size_t row = weights_.size();
    rule_->get_node(row, node, weights_.emplace_back());
    is_complete_ = is_trapezoid(row) && mag_cmp(Magnitude::from_lower_bound(node), last_node_) >= 0;
    Ball& exponent = rows_.exponents.emplace_back();
    arb_div_ui(exponent, node, pool_, rows_.precision);
    arb_neg(exponent, exponent);
    for (BallBlock& block : blocks_) stored_ball_count_ += block.add_row(rows_);
    // Charged afterwards, since blocks that were interrupted within a row would be inconsistent in
    // a later call.
    budget.charge_steps(std::exchange(rows_.uncharged_products, 0) *
                        get_ball_product_steps(rows_.precision));
    if (static_cast<double>(stored_ball_count_ + rows_.powers.size()) * get_bytes_per_ball() >
        max_table_bytes) {
      throw TableTooLarge();
    }
  }

  [[nodiscard]] bool is_trapezoid(std::size_t row) const {
    return row + rows_.period >= rows_.first_doubling;
  }

  /// c_q phi(s_q)^(K-1), up to a row after which the rest is at most `tail_` times the total.
  Balls compute_amplitudes(const SplitMasses& masses, Budget& budget) {
    // The rows after q add at most 2 exp(-t_q z) / z. That is small if t_q w_min is large. Its mean
    // is at most 2 phi(s_q)^(K-1) / w_min, and the total is at least 1.
    Magnitude negligible_power;
    mag_mul_lower(negligible_power, tail_, min_strength_);
    mag_mul_2exp_si(negligible_power, negligible_power, -1);
    Balls amplitudes;
    amplitudes.reserve(weights_.size());
    for (std::size_t row = 0; row < weights_.size() || !is_complete_; ++row) {
      if (row == weights_.size()) add_row(budget);
      budget.charge_steps(estimate_power_steps(pool_, rows_.precision));
      Ball& amplitude = amplitudes.emplace_back();
      for (BallBlock& block : blocks_) block.add_transform(row, rows_, amplitude, budget);
      masses.correct_transform(amplitude, rows_.exponents[row], rows_.precision);
      raise_to_power(amplitude, pool_ - 1, rows_.precision);
      const bool is_last = is_trapezoid(row) &&
                           mag_cmp(Magnitude::from_upper_bound(amplitude), negligible_power) <= 0;
      arb_mul(amplitude, amplitude, weights_[row], rows_.precision);
      if (is_last) break;
    }
    return amplitudes;
  }

  Balls strengths_;
  unsigned long pool_;
  Magnitude min_strength_;
  Magnitude tail_;
  Magnitude last_node_;
  std::shared_ptr<const CollapsedRule> rule_;
  /// The states by increasing strength, in the order of the blocks.
  std::vector<std::size_t> order_;
  std::vector<BallBlock> blocks_;
  TableRows rows_;
  Balls weights_;
  std::size_t stored_ball_count_ = 0;
  bool is_complete_ = false;
};

}  // namespace

std::unique_ptr<BallKernel> prepare_ball_sum(Balls strengths, unsigned long pool, Bits bits,
                                             Budget& budget) {
  return std::make_unique<BallSum>(std::move(strengths), pool, bits, budget);
}

}  // namespace trilemma
