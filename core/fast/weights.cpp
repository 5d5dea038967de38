#include "core/fast/weights.hpp"

#include <algorithm>

#include "core/exact/numeric_environment.hpp"
#include "core/fast/grid_inputs.hpp"
#include "core/fast/stored_values.hpp"
#include "core/kernels/ball_kernel.hpp"
#include "core/runtime/large_vector.hpp"

namespace trilemma {
namespace {

std::optional<Enclosures> compute_weights_in_doubles(const Reward& reward, const Column& masses,
                                                     const StateList& states, PoolSize pool,
                                                     Bits bits, Budget& budget) {
  if (bits > DoubleWeightKernel::max_bits) return std::nullopt;
  const auto p = to_float_masses(masses, states);
  if (!p) return std::nullopt;
  auto kernel = DoubleWeightKernel::prepare_kernel(to_float_rewards(reward, states), pool);
  if (!kernel) return std::nullopt;
  budget.charge_steps(kernel->estimate_steps());
  LargeVector<double> weights(states.size());
  const double error = (*kernel)(p->values, p->error, weights);
  if (!(error <= get_max_error(bits))) return std::nullopt;
  return make_enclosures({std::move(weights), {}}, error);
}

std::optional<Enclosures> compute_weights_on_grid(const Reward& reward, const Column& masses,
                                                  const StateList& states, PoolSize pool, Bits bits,
                                                  Budget& budget) {
  if (bits > GridKernel::max_bits) return std::nullopt;
  const auto kernel = prepare_grid_kernel(reward, states, pool, budget);
  if (!kernel) return std::nullopt;
  const ScaledValues p = to_scaled_masses(masses, states, budget);
  budget.charge_steps(kernel->estimate_steps());
  LargeVector<ScaledDoubleDouble> weights(states.size());
  const double error = kernel->compute_weights(p.values, p.error, weights) + 1.01 * roundoff;
  if (!(error <= get_max_error(bits))) return std::nullopt;
  return make_enclosures(round_to_doubles(weights), error);
}

}  // namespace

Enclosures certified_weights(const Reward& reward, const Column& masses, PoolSize pool, Bits bits,
                             Budget& budget) {
  const NumericEnvironment environment;
  const StateList states = list_all_states(reward.size());
  if (auto double_result = compute_weights_in_doubles(reward, masses, states, pool, bits, budget))
    return *double_result;
  if (auto grid_result = compute_weights_on_grid(reward, masses, states, pool, bits, budget))
    return *grid_result;
  const auto is_accurate = [bits](const Ball& x) {
    return arb_rel_accuracy_bits(x) >= bits.count + 2;
  };
  for (long extra_bits = 3;; extra_bits = 2 * extra_bits + 32) {
    const slong precision = get_working_precision(bits + extra_bits, pool);
    const auto kernel = prepare_ball_kernel(to_ball_strengths(reward, states, precision, budget),
                                            pool, bits + extra_bits, budget);
    Balls weights = (*kernel)(to_ball_masses(masses, states, precision, budget), budget);
    if (std::ranges::all_of(weights, is_accurate))
      return make_enclosures(std::move(weights), bits + 24);
  }
}

}  // namespace trilemma
