#include "core/fast/double_bounds.hpp"

#include <cmath>

#include "core/exact/numeric_environment.hpp"
#include "core/fast/kernel_inputs.hpp"
#include "core/fast/stored_values.hpp"
#include "core/fast/weights.hpp"
#include "core/kernels/quadrature.hpp"

namespace trilemma {
namespace {

/// Returns the kernel's bound on |log(written / true)|, or infinity if it rejects the input.
double write_approximate_weights(const Reward& reward, const Column& masses, PoolSize pool,
                                 std::span<double> weights, Budget& budget) {
  const StateList states = list_all_states(reward.size());
  const auto p = to_float_masses(masses, states);
  auto kernel = DoubleWeightKernel::prepare_kernel(to_float_rewards(reward, states), pool);
  if (!p || !kernel) return INFINITY;
  budget.charge_steps(kernel->estimate_steps());
  return (*kernel)(p->values, p->error, weights);
}

}  // namespace

void write_bounds(const Enclosures& values, BoundArrays bounds, Budget& budget) {
  const NumericEnvironment environment;
  for (std::size_t x = 0; x < values.size(); ++x) {
    budget.charge_steps(300);
    const Interval value = values[x];
    bounds.lo[x] = value.lo_double();
    bounds.hi[x] = value.hi_double();
  }
}

void write_weight_bounds(const Reward& reward, const Column& masses, PoolSize pool, Bits bits,
                         BoundArrays bounds, Budget& budget) {
  const NumericEnvironment environment;
  const double error = bits <= DoubleWeightKernel::max_bits
                           ? write_approximate_weights(reward, masses, pool, bounds.lo, budget)
                           : INFINITY;
  if (!(error < INFINITY && error <= get_max_error(bits)))
    return write_bounds(certified_weights(reward, masses, pool, bits, budget), bounds, budget);
  // 1 - e <= exp(-e), and exp(e) <= 1 + 1.005 e for e <= 2^-8. Each endpoint has two roundings, in
  // its factor and in its product. No product underflows, as exp(-max_reward_range) <= H.
  const double radius = 1.006 * error + 4 * roundoff;
  for (std::size_t x = 0; x < bounds.lo.size(); ++x) {
    bounds.hi[x] = bounds.lo[x] * (1 + radius);
    bounds.lo[x] *= 1 - radius;
  }
}

}  // namespace trilemma
