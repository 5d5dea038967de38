#include "core/fast/error_propagation.hpp"

#include <Eigen/Core>
#include <bit>
#include <limits>

namespace trilemma {

class ErrorPropagator::NodePropagatorBase {
 public:
  virtual ~NodePropagatorBase() = default;
  virtual void propagate_error(const ScaledDoubles& point, ErrorBox& box) = 0;
};

namespace {

/// Nodes where phi^(K-1) < exp(-range - depth_margin) are omitted, and table entries and masses are
/// truncated at exp(-range - floor_margin).
constexpr double depth_margin = 110;
constexpr double floor_margin = 160;
/// Beyond this many entries, columns of the table are computed whenever they are used.
constexpr Eigen::Index max_cached_table_size = 8'000'000;

/// From this many entries on, a pass over the table costs about as much as the kernel.
constexpr double min_large_table_size = 50'000;
/// A bound that adds at most this share of the largest radius is not worth improving.
constexpr double negligible_growth = 0x1p-12;

/// The rounds in which the cheap bounds lose at most about 140 bits, or the default rounds of a
/// run. Those bits cost less than a large table in `long double`.
long count_cheap_wide_rounds(PoolSize pool) {
  return std::max(12L, 72 / static_cast<long>(std::bit_width<unsigned long>(pool.get_count())));
}

/// Up to this many states the Jacobian is formed entry by entry, which is sharper.
constexpr Eigen::Index max_dense_jacobian_states = 16;

/// Where `long double` has a 15-bit exponent, exp(-x) is taken as exp(-x / 16)^16.
constexpr double max_long_double_range =
    std::numeric_limits<long double>::max_exponent >= 16384 ? 8000 : 0;

/// A bound on the relative error of phi^(K-1), of the weights of nodes and of the quadrature's
/// derivative, as computed here.
double bound_relative_error(const FloatRewards& rewards, PoolSize pool) {
  const auto states = static_cast<double>(rewards.values.size());
  const double per_draw = (2 * states + 200) * roundoff + 4 * Quadrature<double>::error;
  return static_cast<double>(pool.get_count()) * per_draw +
         4 * (rewards.range + floor_margin) * (rewards.error + 100 * roundoff);
}

/// A radius grows by at most this many times the largest, at any point and for any box.
double bound_global_growth(const FloatRewards& rewards, PoolSize pool) {
  // H is a form of degree K - 1 with positive terms, which gives K. Hoelder's inequality gives
  // 2 (3 log K + R) min(1, exp(R) / K) for the ratios of H.
  const auto count = static_cast<double>(pool.get_count());
  const double range = rewards.range + 2 * rewards.error;
  return std::fmin(count,
                   2.01 * (3 * std::log(count) + range) * std::fmin(1, std::exp(range) / count));
}

template <class Scalar>
class NodePropagator final : public ErrorPropagator::NodePropagatorBase {
  using Array = Eigen::Array<Scalar, Eigen::Dynamic, 1>;
  using View = Eigen::Map<const Array>;
  static constexpr int squarings = std::is_same_v<Scalar, double> ? 0 : 4;

 public:
  NodePropagator(const FloatRewards& rewards, PoolSize pool)
      : rule_(rewards.range),
        nodes_(std::ssize(rule_.nodes)),
        states_(std::ssize(rewards.values)),
        draws_(pool.get_count() - 1),
        relative_error_(bound_relative_error(rewards, pool)),
        floor_(rewards.range + floor_margin),
        min_exponent_(-static_cast<long>(1.45 * floor_) - 34),
        min_power_(std::ldexp(Scalar{1}, -static_cast<int>(1.45 * (rewards.range + depth_margin)))),
        strengths_(states_) {
    for (Scalar& rate : rule_.nodes) rate /= static_cast<Scalar>(pool.get_count());
    exponents_ = rewards.values;
    exponentiate(strengths_.data());
    const bool caches_table = nodes_ * states_ <= max_cached_table_size;
    table_.resize(nodes_, caches_table ? states_ : 1);
    for (Eigen::Index x = 0; x < table_.cols(); ++x) fill_column(x, nodes_, &table_(0, x));
  }

  void propagate_error(const ScaledDoubles& point, ErrorBox& box) override {
    compute_transform(point);
    compute_powers();
    const Eigen::Index used_nodes = power_.size();
    const Scalar noise = relative_error_ * box.get_max_radius();
    compute_changes(box, noise);
    // All terms of higher order are covered by this multiple of the first.
    const double box_size = box.remove_scaling(box.get_max_radius());
    const double max_change = box.remove_scaling(static_cast<double>(change_.maxCoeff()));
    const bool is_small = max_change <= 0x1p-4 && box_size <= 0x1p-10;
    const double higher_order_factor =
        is_small ? 8 * (max_change + box_size) + 2 * relative_error_ : INFINITY;

    // H_x moves by the mean change under its own distribution on the nodes. The part shared with a
    // reference distribution is a factor common to all states, which cancels.
    power_ *= View(rule_.weights.data(), used_nodes);
    reference_ = power_ * transform_.head(used_nodes);
    reference_ /= reference_.sum();
    const Scalar rounding = 4 * relative_error_ * (reference_ * change_).sum() + 6 * noise;
    for (Eigen::Index x = 0; x < states_; ++x) {
      const View entries = get_column(x, used_nodes);
      const auto contrast = entries * power_ * (1 / (entries * power_).sum()) - reference_;
      const Scalar node_bound = (contrast.abs() * change_).sum();
      Scalar first_order = node_bound;
      if (states_ <= max_dense_jacobian_states) {
        contrast_ = contrast;
        first_order = (slopes_.colwise() * contrast_).colwise().sum().abs().sum();
      }
      box.radii[x] += static_cast<double>(first_order + rounding +
                                          higher_order_factor * (node_bound + rounding));
    }
  }

 private:
  /// If the masses move by factors exp(e_j), then to first order phi^(K-1) moves by a share
  /// (K - 1) sum_j p_j e_j (T_j - phi) / phi. The slopes bound its terms, and the change their sum.
  void compute_changes(const ErrorBox& box, Scalar noise) {
    const Eigen::Index used_nodes = power_.size();
    const auto phi = transform_.head(used_nodes);
    const auto gain = static_cast<Scalar>(draws_) / phi;
    change_.setZero(used_nodes);
    if (states_ <= max_dense_jacobian_states) slopes_.resize(used_nodes, std::ssize(support_));
    for (Eigen::Index j = 0; const auto& [x, mass] : support_) {
      const auto slope = mass * box.radii[x] * (get_column(x, used_nodes) - phi);
      change_ += slope.abs();
      if (states_ <= max_dense_jacobian_states) slopes_.col(j++) = slope * gain;
    }
    change_ = change_ * gain + 2 * noise;
  }

  /// Writes exp of `exponents_`, within 80 roundoff.
  void exponentiate(Scalar* results) {
    for (double& exponent : exponents_) exponent /= 1 << squarings;
    float_loops::exponentiate(exponents_);
    for (Scalar value : exponents_) {
      for (int i = 0; i < squarings; ++i) value *= value;
      *results++ = value;
    }
  }

  void fill_column(Eigen::Index state, Eigen::Index count, Scalar* entries) {
    exponents_.resize(count);
    Eigen::Map<Eigen::ArrayXd>(exponents_.data(), count) =
        -(View(rule_.nodes.data(), count) * strengths_[state]).min(floor_).template cast<double>();
    exponentiate(entries);
  }

  /// exp(-s_q w_state) at the first `count` nodes. It is valid until the next call.
  View get_column(Eigen::Index state, Eigen::Index count) {
    if (table_.cols() == states_) return {&table_(0, state), count};
    fill_column(state, count, table_.data());
    return {table_.data(), count};
  }

  void compute_transform(const ScaledDoubles& point) {
    support_.clear();
    Scalar total = 0;
    for (Eigen::Index x = 0; x < states_; ++x) {
      if (point.exponents[x] < min_exponent_) continue;
      const Scalar mass =
          std::ldexp(Scalar{point.mantissas[x]}, static_cast<int>(point.exponents[x]));
      support_.emplace_back(x, mass);
      total += mass;
    }
    transform_.setZero(nodes_);
    for (auto& [x, mass] : support_) {
      mass /= total;
      transform_ += mass * get_column(x, nodes_);
    }
  }

  /// phi^(K-1), up to the first node where it is negligible.
  void compute_powers() {
    power_ = transform_;
    for (int bit = static_cast<int>(std::bit_width(draws_)) - 2; bit >= 0; --bit) {
      power_ *= power_;
      if ((draws_ >> bit & 1) != 0) power_ *= transform_;
    }
    Eigen::Index used_nodes = 1;
    while (used_nodes < nodes_ && power_[used_nodes] >= min_power_) ++used_nodes;
    power_.conservativeResize(used_nodes);
  }

  /// The nodes are divided by K.
  Quadrature<Scalar> rule_;
  Eigen::Index nodes_;
  Eigen::Index states_;
  unsigned long draws_;
  double relative_error_;
  Scalar floor_;
  long min_exponent_;
  Scalar min_power_;
  Array strengths_;
  Eigen::Array<Scalar, Eigen::Dynamic, Eigen::Dynamic> table_;

  LargeVector<double> exponents_;
  std::vector<std::pair<Eigen::Index, Scalar>> support_;
  Array transform_;
  Array power_;
  Array change_;
  Array reference_;
  Array contrast_;
  Eigen::Array<Scalar, Eigen::Dynamic, Eigen::Dynamic> slopes_;
};

}  // namespace

ErrorPropagator::ErrorPropagator(FloatRewards rewards, PoolSize pool, double spare_radius)
    : rewards_(std::move(rewards)), pool_(pool), spare_radius_(spare_radius) {}
ErrorPropagator::ErrorPropagator(ErrorPropagator&&) noexcept = default;
ErrorPropagator::~ErrorPropagator() = default;

/// log H moves by at most 2.1 exp(2 range) times the box, times the mass off any one state. Returns
/// whether that factor is below 2^-30.
bool ErrorPropagator::is_near_vertex(const ScaledDoubles& point) const {
  const auto states = static_cast<double>(std::bit_width(point.exponents.size()));
  const double negligible_exponent = -2.9 * (rewards_.range + 2 * rewards_.error) - states - 34;
  return std::ranges::count_if(point.exponents, [negligible_exponent](std::int64_t exponent) {
           return !(static_cast<double>(exponent) <= negligible_exponent);
         }) == 1;
}

std::vector<double> ErrorPropagator::compute_cheap_increments(const ScaledDoubles& point,
                                                              const ErrorBox& box) {
  const double global_increment = bound_global_growth(rewards_, pool_) * box.get_max_radius();
  if (!dominant_state_bound_) dominant_state_bound_.emplace(pool_);
  std::vector<double> increments = dominant_state_bound_->compute_increments(rewards_, point, box);
  // The two bounds differ by a factor common to all states, so they cannot be mixed.
  if (increments.empty() || !(std::ranges::max(increments) <= 3 * global_increment))
    increments.assign(box.radii.size(), global_increment);
  return increments;
}

void ErrorPropagator::propagate_over_nodes(const ScaledDoubles& point, ErrorBox& box) {
  if (!node_propagator_ && rewards_.range <= DoubleWeightKernel::max_reward_range)
    node_propagator_ = std::make_unique<NodePropagator<double>>(rewards_, pool_);
  if (!node_propagator_)
    node_propagator_ = std::make_unique<NodePropagator<long double>>(rewards_, pool_);
  node_propagator_->propagate_error(point, box);
}

void ErrorPropagator::propagate_error(const ScaledDoubles& point, ErrorBox& box, Budget& budget) {
  // With an infinite pool the masses change H by a common factor only.
  if (pool_.is_infinite()) return;
  const auto state_count = static_cast<double>(box.radii.size());
  budget.charge_steps(4 * state_count);
  const double max_radius = box.get_max_radius();
  if (is_near_vertex(point) && box.remove_scaling(max_radius) <= 0x1p-10) {
    for (double& radius : box.radii) radius += 0x1p-30 * max_radius;
    box.finalise_radii();
    return;
  }
  const double table_size = state_count * (20 + 4 * rewards_.range);
  bool uses_nodes =
      rewards_.range <= std::max(DoubleWeightKernel::max_reward_range, max_long_double_range) &&
      bound_relative_error(rewards_, pool_) <=
          std::min(0.0625, bound_global_growth(rewards_, pool_));
  if (++round_count_ <= count_cheap_wide_rounds(pool_) && spare_radius_ > 0 &&
      rewards_.range > DoubleWeightKernel::max_reward_range && table_size >= min_large_table_size) {
    uses_nodes = false;
  }
  if (!uses_nodes || table_size >= min_large_table_size) {
    budget.charge_steps(20 * state_count);
    const std::vector<double> increments = compute_cheap_increments(point, box);
    uses_nodes =
        uses_nodes && !(std::ranges::max(increments) <=
                        std::max(spare_radius_ - max_radius, negligible_growth * max_radius));
    for (std::size_t x = 0; !uses_nodes && x < increments.size(); ++x)
      box.radii[x] += increments[x];
  }
  if (uses_nodes) {
    budget.charge_steps(table_size);
    propagate_over_nodes(point, box);
  }
  box.finalise_radii();
}

}  // namespace trilemma
