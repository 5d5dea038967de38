#pragma once

#include <span>

/// Weights of one instance in doubles, to about 13 digits. They filter the proof search, and have
/// no error bound.
namespace trilemma::general {

inline constexpr int max_sample_states = 8;

/// `masses` need not be normalised. The weights are 1 if they cannot be, or if `pool` is below 2.
void compute_sample_weights(std::span<const double> masses, std::span<const double> rewards,
                            double pool, bool is_best_of, std::span<double> weights);

/// NaN if the power underflows, since 0 would have the wrong sign and logarithm.
[[nodiscard]] double compute_sample_power(double base, double exponent);

[[nodiscard]] double compute_sample_cdf(double trials, double probability, double max_successes);

}  // namespace trilemma::general
