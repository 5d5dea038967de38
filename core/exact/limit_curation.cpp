#include "core/exact/limit_curation.hpp"

#include <algorithm>
#include <cmath>

#include "core/exact/distribution.hpp"
#include "core/exact/germ.hpp"

namespace trilemma {
namespace {

/// Above this pool size or number of multisets of draws, the weights are expanded about the limit.
constexpr long max_germ_pool = 64;
constexpr double max_germ_multisets = 24;
/// The approximate cost of one operation on germs, in multiplications of intervals.
constexpr double germ_operation_cost = 200;

class GermCurator {
 public:
  GermCurator(const CurationArguments& arguments, Bits bits, WeightMethod weight_method,
              Budget& budget)
      : masses_(arguments.masses),
        reward_(arguments.reward),
        pool_(arguments.pool),
        bits_(bits),
        weight_method_(weight_method),
        budget_(budget) {}

  Function compute_values(Op op) {
    charge_operations(4 * static_cast<double>(masses_.size()));
    if (op == Op::best_of) return compute_best_of();
    if (pool_.to_long() == 1) return apply_weights(op, Function(masses_.size(), 1));
    // Any shift of the rewards gives the same weights. This one makes the largest strength exact.
    Real shift = reward_[0];
    for (const Real& entry : reward_) shift = max(shift, entry);
    for (const Real& entry : reward_)
      strengths_.push_back(exp(entry.with_precision(bits_) - shift));
    if (pool_.is_infinity()) return apply_weights(op, compute_infinite_pool_weights());
    if (compute_germ_limit(pool_).infinity_sign > 0) return expand_growing_pool(op);
    const auto pool = pool_.to_long();
    if (!pool) return make_indeterminate_function();
    const auto draws = static_cast<unsigned long>(*pool - 1);
    Function level_masses(masses_.size());
    for (std::size_t x = 0; x < masses_.size(); ++x) {
      Real& total = level_masses[find_first_tied_state(x)];
      total = total + masses_[x];
    }
    const double multiset_count = count_multisets(level_masses, draws);
    if (*pool > max_germ_pool || multiset_count > max_germ_multisets)
      return apply_weights(op, expand_about_limit());
    charge_operations(multiset_count * static_cast<double>(masses_.size()));
    Function weights =
        enumerate_reciprocals(level_masses, strengths_, strengths_, draws, bits_, budget_);
    for (std::size_t x = 0; x < weights.size(); ++x)
      weights[x] = pool_ * strengths_[x] * weights[x];
    return apply_weights(op, weights);
  }

 private:
  void charge_operations(double count) {
    budget_.charge_steps(count * germ_operation_cost * bits_.get_multiplication_steps());
  }

  [[nodiscard]] Function make_indeterminate_function() const {
    return Function(masses_.size(), Real::make_indeterminate());
  }

  [[nodiscard]] std::size_t find_first_tied_state(std::size_t x) const {
    std::size_t y = 0;
    while (y < x && !equal(reward_[y], reward_[x]).is_true()) ++y;
    return y;
  }

  /// The mean of exact weights is 1, so their product with the masses is normalised.
  [[nodiscard]] Function apply_weights(Op op, Function weights) const {
    for (std::size_t x = 0; op == Op::curate && x < weights.size(); ++x)
      weights[x] = masses_[x] * weights[x];
    return weights;
  }

  [[nodiscard]] Real compute_mean(const Function& f) const {
    return sum(apply_weights(Op::curate, f));
  }

  [[nodiscard]] Function compute_infinite_pool_weights() const {
    const Real mean = compute_mean(strengths_);
    Function weights;
    for (const Real& strength : strengths_) weights.push_back(strength / mean);
    return weights;
  }

  /// With h = H(p, r, inf) and v = Var(p, h), H(p, r, K) = h (1 + (v + 1 - h) / K + O(1 / K^2)),
  /// uniformly while the rewards are bounded.
  Function expand_growing_pool(Op op) {
    const auto is_bounded = [](const Real& x) { return compute_germ_limit(x).value.has_value(); };
    if (!std::ranges::all_of(reward_, is_bounded)) return make_indeterminate_function();
    // The leading term takes the same route as the pool `inf`, so that their difference cancels.
    const bool is_constant = !contains_germ(masses_) && !contains_germ(reward_);
    const Function weights =
        is_constant
            ? Curator(reward_, Real::make_infinity(), bits_).compute_weights(masses_, budget_)
            : compute_infinite_pool_weights();
    Function result =
        is_constant && op == Op::curate ? reweight(masses_, weights) : apply_weights(op, weights);
    Function squares;
    for (const Real& weight : weights) squares.push_back(pow(weight - 1, 2));
    const Real variance = compute_mean(squares);
    for (std::size_t x = 0; x < result.size(); ++x) {
      // If h is 1 on the support and at x, every pool gives the weight 1.
      if (variance.is_zero() && squares[x].is_zero()) continue;
      result[x] =
          result[x] * (1 + (variance + 1 - weights[x] + make_bounded_sequence() / pool_) / pool_);
    }
    return result;
  }

  /// For a fixed pool, H is a smooth function of the masses and the rewards.
  Function expand_about_limit() {
    Real distance = 0;
    const auto compute_limits = [&](const Function& f) {
      Function limits;
      for (const Real& entry : f) {
        const GermLimit limit = compute_germ_limit(entry);
        limits.push_back(limit.converges && !is_germ(limit.value) ? limit.value
                                                                  : Real::make_indeterminate());
        distance = distance + make_bounded_sequence() * (entry - limits.back());
      }
      return limits;
    };
    const Function masses = compute_limits(masses_);
    Function weights = Curator(compute_limits(reward_), pool_, bits_, weight_method_)
                           .compute_weights(masses, budget_);
    for (Real& weight : weights) weight = weight + make_bounded_sequence() * distance;
    return weights;
  }

  /// The probability that the best of the pool has a reward below `reward_[x]`, or at most equal to
  /// it if `is_inclusive`.
  [[nodiscard]] Real compute_best_of_cdf(std::size_t x, bool is_inclusive) const {
    Real above = 0;
    Real below = 0;
    for (std::size_t y = 0; y < masses_.size(); ++y) {
      const Truth is_below =
          is_inclusive ? less_equal(reward_[y], reward_[x]) : less(reward_[y], reward_[x]);
      if (!is_below.is_decided()) return Real::make_indeterminate();
      Real& total = is_below.is_true() ? below : above;
      total = total + masses_[y];
    }
    if (above.is_zero()) return 1;
    if (!pool_.is_infinity()) return pow(below, pool_);
    return less(0, above).is_true() ? 0 : Real::make_indeterminate();
  }

  Function compute_best_of() {
    Function result;
    for (std::size_t x = 0; x < masses_.size(); ++x) {
      charge_operations(static_cast<double>(masses_.size()) / 8);
      const Real level_probability = compute_best_of_cdf(x, true) - compute_best_of_cdf(x, false);
      Real level_mass = 0;
      for (std::size_t y = 0; y < masses_.size(); ++y) {
        if (equal(reward_[y], reward_[x]).is_true()) level_mass = level_mass + masses_[y];
      }
      const Real share = equal(masses_[x], level_mass).is_true() ? 1 : masses_[x] / level_mass;
      result.push_back(masses_[x].is_zero() ? 0 : share * level_probability);
    }
    return result;
  }

  const Function& masses_;
  const Function& reward_;
  const Real& pool_;
  Bits bits_;
  WeightMethod weight_method_;
  Budget& budget_;
  Function strengths_;
};

}  // namespace

bool CurationArguments::has_germ() const {
  return contains_germ(masses) || contains_germ(reward) || is_germ(pool);
}

Function compute_germ_curation(Op op, const CurationArguments& arguments, Bits bits,
                               WeightMethod weight_method, Budget& budget) {
  const auto& [masses, reward, pool] = arguments;
  Truth is_valid_pool = less_equal(1, pool);
  if (!pool.is_infinity() && !pool.is_integer())
    is_valid_pool = conjoin_unordered(is_valid_pool, equal(floor(pool), pool));
  std::optional<Real> missing = propagate_missing_value(
      propagate_missing_value(masses).value_or(0), propagate_missing_value(reward).value_or(0));
  if (!is_valid_pool.may_be_true) missing = Real::make_undefined();
  if (!is_valid_pool.is_true() && !missing) missing = Real::make_indeterminate();
  if (missing) return Function(masses.size(), *missing);
  return GermCurator(arguments, bits, weight_method, budget).compute_values(op);
}

Real compute_germ_binomial_cdf(const Real& n, const Real& v, const Real& k, Budget& budget) {
  if (!contains_germ({n, v, k})) return binomial_cdf(n, v, k, budget);
  // A negative count checks only the domain.
  if (auto missing = propagate_missing_value(binomial_cdf(n, v, -1, budget), k)) return *missing;
  if (less(k, 0).is_true()) return 0;
  if (less_equal(n, k).is_true()) return 1;
  // By Hoeffding's inequality, the tail beyond k is at most exp(-2 (k - n v)^2 / n).
  const Real fraction = make_bounded_sequence(Interval::from_bounds(0, 1));
  Real tail = fraction * exp(-2 * pow(k - n * v, 2) / n);
  if (tail.has_value() && less_equal(k, n * v).is_true()) return tail;
  return tail.has_value() && less_equal(n * v, k).is_true() ? 1 - tail : fraction;
}

}  // namespace trilemma
