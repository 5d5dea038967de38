#include "certificates/rules/loop/grid_stage.hpp"

#include <bit>
#include <cmath>
#include <map>
#include <mutex>
#include <unordered_map>

#include "core/exact/interval.hpp"

namespace trilemma::grid {

namespace {

constexpr long max_pool_size = 1L << 40;
constexpr double max_weight = 0x1p400;

/// The window ends at z < exp(-19.5) / K, by log K < 0.75 bit_width(K).
constexpr std::size_t get_window_size(unsigned long pool_size) {
  return 52 + (3 * std::bit_width(pool_size) + 1) / 2;
}
constexpr std::size_t max_window_size = get_window_size(max_pool_size);

Interval enclose_exponential(double x) { return exp(Interval::from_bounds(x, x, {96})); }
Bounds to_bounds(const Interval& x) { return {x.lo_double(), x.hi_double()}; }

}  // namespace

/// Entry phase * max_window_size + j is for z = exp(5.5 - phase * spacing - j / 2), within two
/// roundings. Each phase is computed on first use, by any thread.
struct KernelTable {
  explicit KernelTable(long bits)
      : grid_bits(bits),
        spacing(std::ldexp(1, -static_cast<int>(bits))),
        phase_flags(std::size_t{1} << (bits - 1)) {}

  void prepare_phase(std::size_t phase) {
    std::call_once(phase_flags[phase], [&] {
      const Interval node_step = enclose_exponential(-0.5);
      Interval z = enclose_exponential(5.5 - static_cast<double>(phase) * spacing);
      for (std::size_t i = phase * max_window_size; i < (phase + 1) * max_window_size; ++i) {
        const Interval transform = exp(-z);
        const Interval chord_excess = pow(z * exact_cell_growth, 2UL) / Interval(8, {});
        upper_transforms[i] = transform.hi_double();
        lower_transforms[i] = (transform * exp(-chord_excess)).lo_double();
        densities[i] = (z * transform).lo_double();
        z = z * node_step;
      }
    });
  }

  long grid_bits;
  double spacing;
  std::vector<std::once_flag> phase_flags;
  Interval exact_cell_growth = enclose_exponential(spacing) - Interval(1, {});
  double cell_growth = exact_cell_growth.lo_double();
  Bounds cell_ratio = to_bounds(enclose_exponential(spacing));
  Bounds inverse_cell_ratio = to_bounds(enclose_exponential(-spacing));
  Bounds node_ratio = to_bounds(enclose_exponential(-0.5));
  /// exp(-z); the same times exp(-(z cell_growth)^2 / 8); and z exp(-z).
  std::vector<double> upper_transforms = std::vector<double>(phase_flags.size() * max_window_size);
  std::vector<double> lower_transforms = upper_transforms;
  std::vector<double> densities = upper_transforms;
};

namespace {

KernelTable& get_kernel_table(long grid_bits) {
  static std::mutex mutex;
  static std::map<long, KernelTable> tables;
  const std::scoped_lock lock(mutex);
  return tables.try_emplace(grid_bits, grid_bits).first->second;
}

/// exp(x) - 1 for 0 <= x <= 1/8, within a relative error of 2^-50.
double compute_exp_minus_one(double x) {
  double sum = 1;
#pragma GCC unroll 10
  for (int k = 11; k >= 2; --k) sum = 1 + sum * (x * (1.0 / k));
  return x * sum;
}

/// Repeated squaring has the error of `exponent` roundings.
Bounds raise_bounds(Bounds base, std::int64_t exponent) {
  Bounds power{1, 1};
  for (std::int64_t rest = exponent; rest > 0; rest /= 2) {
    if (rest % 2 == 1) power = {power.lo * base.lo, power.hi * base.hi};
    if (rest > 1) base = {base.lo * base.lo, base.hi * base.hi};
  }
  return widen_bounds(power, static_cast<double>(exponent));
}

/// For each index, bounds on the share of the total mass that is at this index or before it. Both
/// are nondecreasing and end at 1, so each is a distribution function.
std::vector<Bounds> bound_cumulative_shares(const std::vector<Bounds>& masses) {
  std::vector<Bounds> suffixes(masses.size());
  for (std::size_t i = masses.size() - 1; i > 0; --i)
    suffixes[i - 1] = {suffixes[i].lo + masses[i].lo, suffixes[i].hi + masses[i].hi};
  std::vector<Bounds> shares(masses.size(), {1, 1});
  Bounds prefix;
  Bounds previous;
  for (std::size_t i = 0; i + 1 < masses.size(); ++i) {
    prefix = {prefix.lo + masses[i].lo, prefix.hi + masses[i].hi};
    const Bounds share = widen_bounds(
        {prefix.lo / (prefix.lo + suffixes[i].hi), prefix.hi / (prefix.hi + suffixes[i].lo)},
        2.0 * static_cast<double>(masses.size()));
    previous =
        shares[i] = {std::max(previous.lo, share.lo), std::clamp(share.hi, previous.hi, 1.0)};
  }
  return shares;
}

}  // namespace

bool Curator::is_supported() const {
  const long count = pool_size.value_or(1);
  return count >= 1 && count <= max_pool_size && reward_error <= 0x1p-12 &&
         std::ranges::all_of(rewards, [](double reward) { return std::abs(reward) <= 0x1p30; });
}

Stage::Stage(const Curator& curator, std::size_t anchor_state, long grid_bits, Budget& budget)
    : table_(&get_kernel_table(grid_bits)),
      pool_size_(curator.pool_size),
      window_size_(pool_size_ ? get_window_size(*pool_size_) : 0) {
  budget.charge_steps(40 * static_cast<double>(curator.rewards.size()));
  const double spacing = table_->spacing;
  std::vector<std::int64_t> cells;
  std::unordered_map<std::int64_t, std::size_t> point_by_cell;
  double max_distance = 0;
  for (const double reward : curator.rewards) {
    const double distance = reward - curator.rewards[anchor_state];
    const double cell = std::floor(distance / spacing);
    const double growth = compute_exp_minus_one(distance - cell * spacing);
    positions_.push_back({0, std::min(1.0, growth / table_->cell_growth)});
    point_by_cell.try_emplace(cells.emplace_back(static_cast<std::int64_t>(cell)));
    max_distance = std::max(max_distance, std::abs(distance));
  }
  // Rewards that move by at most e change a ratio of weights by a factor of at most exp(4 e).
  reward_roundings_ = 5 * 0x1p52 * (curator.reward_error + 0x1p-52 * max_distance + 0x1p-50);

  std::vector<std::int64_t> sorted_cells;
  sorted_cells.reserve(point_by_cell.size());
  for (const auto& entry : point_by_cell) sorted_cells.push_back(entry.first);
  budget.charge_steps(500 * static_cast<double>(sorted_cells.size()));
  std::ranges::sort(sorted_cells);
  for (const std::int64_t cell : sorted_cells) {
    if (points_.empty() || points_.back().coordinate < cell) add_point(cell);
    point_by_cell[cell] = points_.size() - 1;
    add_point(cell + 1);
  }
  for (std::size_t x = 0; x < cells.size(); ++x) positions_[x].point = point_by_cell[cells[x]];
  anchor_point_ = positions_[anchor_state].point;
}

void Stage::add_point(std::int64_t coordinate) {
  // The first node with z = exp(coordinate * spacing - q / 2) <= exp(5.5). The shift rounds down.
  const long shift = table_->grid_bits - 1;
  const std::int64_t quotient = -(-coordinate >> shift);
  const auto phase = static_cast<std::size_t>(quotient * (1L << shift) - coordinate);
  const std::int64_t first = quotient - 11;
  const std::int64_t end = first + static_cast<std::int64_t>(window_size_);
  for (auto q = nodes_.empty() ? first : std::max(first, nodes_.back() + 1); q < end; ++q)
    nodes_.push_back(q);
  if (pool_size_) table_->prepare_phase(phase);
  points_.push_back({coordinate, nodes_.size() - window_size_, phase * max_window_size});
}

/// phi^(K-1) at each node. The transform decreases with the strength, so the distribution with the
/// largest cumulative shares bounds it from above, and that with the smallest from below.
std::vector<Bounds> Stage::compute_powers(const std::vector<Bounds>& point_masses) const {
  const std::vector<Bounds> shares = bound_cumulative_shares(point_masses);
  std::vector<Bounds> transforms(nodes_.size());
  // By node: the cumulative share of the points whose windows end just before it.
  std::vector<Bounds> ended_shares(nodes_.size() + 1);
  Bounds previous;
  for (std::size_t i = 0; i < points_.size(); previous = shares[i++]) {
    const double lower_mass = shares[i].lo - previous.lo;
    const double upper_mass = shares[i].hi - previous.hi;
    const auto& [coordinate, first_node, offset] = points_[i];
    for (std::size_t j = 0; j < window_size_; ++j) {
      transforms[first_node + j].lo += lower_mass * table_->lower_transforms[offset + j];
      transforms[first_node + j].hi += upper_mass * table_->upper_transforms[offset + j];
    }
    ended_shares[first_node + window_size_] = shares[i];
  }
  // Phase 0 has the largest z at the end of a window.
  table_->prepare_phase(0);
  const double min_ended_transform = table_->lower_transforms[window_size_ - 1];
  Bounds ended;
  for (std::size_t q = 0; q < nodes_.size(); ++q) {
    ended = {std::max(ended.lo, ended_shares[q].lo), std::max(ended.hi, ended_shares[q].hi)};
    const Bounds transform = widen_bounds(
        {transforms[q].lo + ended.lo * min_ended_transform, transforms[q].hi + ended.hi},
        static_cast<double>(points_.size() + 6));
    transforms[q] = raise_bounds({transform.lo, std::min(1.0, transform.hi)}, *pool_size_ - 1);
  }
  return transforms;
}

/// For each point, the sum of z exp(-z) phi^(K-1) over all integers q.
std::vector<Bounds> Stage::sum_windows(const std::vector<Bounds>& powers) const {
  // The sum of exp(-k / 2) phi^(K-1) over the nodes q + k, k >= 1. The power increases with k and
  // is at most 1, and the sum of exp(-k / 2) is below 1.55.
  std::vector<Bounds> tails(nodes_.size(), {0, 1.55});
  for (std::size_t q = nodes_.size() - 1; q > 0; --q) {
    const std::int64_t distance = nodes_[q] - nodes_[q - 1];
    const Bounds decay = raise_bounds(table_->node_ratio, distance);
    const double omitted_nodes = distance > 1 ? 1.55 * powers[q].hi : 0;
    tails[q - 1] = widen_bounds({decay.lo * (powers[q].lo + tails[q].lo),
                                 decay.hi * (powers[q].hi + tails[q].hi) + omitted_nodes},
                                4);
  }
  std::vector<Bounds> sums;
  for (const auto& [coordinate, first_node, offset] : points_) {
    // After the window, exp(-z) lies between its last value and (1 + 2^-20) times that.
    const double last_density = table_->densities[offset + window_size_ - 1];
    const Bounds& tail = tails[first_node + window_size_ - 1];
    Bounds sum{last_density * tail.lo, last_density * tail.hi * (1 + 0x1p-20)};
    for (std::size_t j = 0; j < window_size_; ++j) {
      sum.lo += table_->densities[offset + j] * powers[first_node + j].lo;
      sum.hi += table_->densities[offset + j] * powers[first_node + j].hi;
    }
    sums.push_back(widen_bounds(sum, max_window_size + 6));
  }
  return sums;
}

/// Empty if the weight of `reference_point` has no positive lower bound.
std::vector<Bounds> Stage::compute_finite_ratios(const std::vector<Bounds>& point_masses,
                                                 std::size_t reference_point) const {
  const std::vector<Bounds> powers = compute_powers(point_masses);
  std::vector<Bounds> ratios = sum_windows(powers);
  const Bounds divisor = ratios[reference_point];
  if (!(divisor.lo > 0)) return {};
  const Point& reference = points_[reference_point];
  for (std::size_t i = 0; i < points_.size(); ++i) {
    const Bounds sum = ratios[i];
    const Point& point = points_[i];
    // |sum - centre * divisor| <= deviation, since the two share the uncertainty of each power.
    const double centre = (sum.lo + sum.hi) / (divisor.lo + divisor.hi);
    double shared_width = 0;
    const std::size_t end = std::min(point.first_node, reference.first_node) + window_size_;
    for (std::size_t q = std::max(point.first_node, reference.first_node); q < end; ++q) {
      shared_width +=
          (powers[q].hi - powers[q].lo) *
          std::min(table_->densities[point.table_offset + q - point.first_node],
                   centre * table_->densities[reference.table_offset + q - reference.first_node]);
    }
    const double deviation = std::max(sum.hi - centre * divisor.lo, centre * divisor.hi - sum.lo) -
                             shared_width + 0x1p-42 * (sum.hi + centre * divisor.hi);
    const double radius = std::max(0.0, deviation) / divisor.lo;
    // The trapezoid rule with the step 1/2 has a relative error below 2^-24 in each sum.
    ratios[i] = widen_bounds({std::max(sum.lo / divisor.hi, centre - radius),
                              std::min(sum.hi / divisor.lo, centre + radius)},
                             0x1p30);
  }
  ratios[reference_point] = {1, 1};
  return ratios;
}

/// The weight is proportional to the strength.
std::vector<Bounds> Stage::compute_infinite_ratios(std::size_t reference_point) const {
  std::vector<Bounds> ratios;
  for (const Point& point : points_) {
    const std::int64_t distance = point.coordinate - points_[reference_point].coordinate;
    ratios.push_back(raise_bounds(distance > 0 ? table_->cell_ratio : table_->inverse_cell_ratio,
                                  std::abs(distance)));
  }
  return ratios;
}

bool Stage::compute_weights(std::span<const Bounds> masses, Scaling scaling, Budget& budget) {
  budget.charge_steps(static_cast<double>(8 * masses.size() + 40 * nodes_.size() +
                                          (5 * window_size_ + 40) * points_.size()));
  std::vector<Bounds> point_masses(points_.size());
  for (std::size_t x = 0; x < masses.size(); ++x) {
    const auto [point, fraction] = positions_[x];
    point_masses[point].lo += (1 - fraction) * masses[x].lo;
    point_masses[point].hi += (1 - fraction) * masses[x].hi;
    point_masses[point + 1].lo += fraction * masses[x].lo;
    point_masses[point + 1].hi += fraction * masses[x].hi;
  }
  for (Bounds& mass : point_masses)
    mass = widen_bounds(mass, static_cast<double>(masses.size() + 2));

  const auto heaviest = std::ranges::max_element(point_masses, {}, &Bounds::hi);
  const std::size_t reference_point =
      scaling == Scaling::anchor ? anchor_point_ : heaviest - point_masses.begin();
  const double scale = scaling == Scaling::anchor ? 1 : 1 / heaviest->hi;
  const std::vector<Bounds> ratios = pool_size_
                                         ? compute_finite_ratios(point_masses, reference_point)
                                         : compute_infinite_ratios(reference_point);
  lower_weights_.clear();
  inverse_upper_weights_.clear();
  for (const Bounds& ratio : ratios) {
    // 24 roundings cover those of multiply_by_weights.
    const Bounds weight =
        widen_bounds({ratio.lo * scale, ratio.hi * scale}, reward_roundings_ + 24);
    if (!(ratio.hi <= max_weight && weight.hi <= max_weight && heaviest->hi <= 0x1p500))
      return false;
    lower_weights_.push_back(weight.lo);
    inverse_upper_weights_.push_back(1 / weight.hi);
  }
  return !ratios.empty();
}

void Stage::multiply_by_weights(std::span<Bounds> values) const {
  const double growth = table_->cell_growth;
  for (std::size_t x = 0; x < values.size(); ++x) {
    // H is concave in the strength w, and 1 / H is concave in 1 / w: each is above its chord.
    const auto [point, fraction] = positions_[x];
    const double lower_weight =
        (1 - fraction) * lower_weights_[point] + fraction * lower_weights_[point + 1];
    const double upper_weight =
        (1 + fraction * growth) / ((1 - fraction) * inverse_upper_weights_[point] +
                                   fraction * (1 + growth) * inverse_upper_weights_[point + 1]);
    values[x] = widen_bounds({values[x].lo * lower_weight, values[x].hi * upper_weight}, 0);
  }
}

}  // namespace trilemma::grid
