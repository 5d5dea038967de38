#include "core/continuous/low_precision_weights.hpp"

#include <algorithm>
#include <cmath>

#include "core/kernels/arb_weights.hpp"
#include "core/kernels/float_kernel.hpp"

namespace trilemma {
namespace {

class LowPrecisionWeights final : public PreparedWeights {
 public:
  explicit LowPrecisionWeights(DoubleWeightKernel kernel) : kernel_(std::move(kernel)) {}

  std::vector<Interval> operator()(const std::vector<Interval>& masses, Budget& budget) override {
    budget.charge_steps(kernel_.estimate_steps() +
                        4 * Bits().get_multiplication_steps() * static_cast<double>(masses.size()));
    const double negligible = kernel_.get_negligible_mass();
    std::vector<double> values;
    values.reserve(masses.size());
    double mass_error = 0;
    for (const Interval& mass : masses) {
      const double hi = values.emplace_back(mass.hi_double());
      if (hi < negligible) continue;
      const double lo = mass.lo_double();
      mass_error = lo > 0 ? std::max(mass_error, (hi - lo) / lo) : HUGE_VAL;
    }
    // log(hi / lo) <= (hi - lo) / lo, and doubling it covers the two roundings.
    std::vector<double> weights(masses.size());
    const double error = kernel_(values, 2 * mass_error, weights);
    const Interval factor = exp(Interval::from_bounds(-error, error));
    std::vector<Interval> enclosures;
    enclosures.reserve(weights.size());
    for (const double weight : weights)
      enclosures.push_back(Interval::from_bounds(weight, weight) * factor);
    return enclosures;
  }

 private:
  DoubleWeightKernel kernel_;
};

}  // namespace

std::unique_ptr<PreparedWeights> prepare_low_precision_weights(const std::vector<Interval>& rewards,
                                                               unsigned long pool, Bits bits,
                                                               Budget& budget) {
  Interval maximum_value = rewards.front();
  for (const Interval& reward : rewards) maximum_value = max(maximum_value, reward);
  maximum_value = maximum_value.get_upper_endpoint();
  FloatRewards rounded;
  for (const Interval& reward : rewards) {
    const Interval relative = reward - maximum_value;
    const double value = rounded.values.emplace_back(relative.hi_double());
    rounded.error = std::max(rounded.error, std::nextafter(value - relative.lo_double(), HUGE_VAL));
    rounded.range = std::max(rounded.range, -value);
  }
  auto kernel = DoubleWeightKernel::prepare_kernel(rounded, PoolSize(static_cast<long>(pool)));
  if (!kernel) return prepare_arb_weights(rewards, pool, bits, budget);
  return std::make_unique<LowPrecisionWeights>(std::move(*kernel));
}

}  // namespace trilemma
