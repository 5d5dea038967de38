#include "core/exact/binomial_tail.hpp"

#include <algorithm>
#include <cmath>

namespace trilemma {
namespace {

/// The cost of log-gamma grows faster than the square of the precision, and cannot be interrupted.
constexpr long max_binomial_bits = 2048;

Interval enclose_log_factorial(long count, Bits bits) {
  const Interval argument = Interval(count, bits) + Interval(1, bits);
  mpfr_t value;
  mpfr_init2(value, bits.count);
  mpfr_lngamma(value, argument.lo(), MPFR_RNDD);
  const Interval lower(value, value, bits);
  mpfr_nextabove(value);
  const Interval upper(value, value, bits);
  mpfr_clear(value);
  return hull(lower, upper);
}

/// The sum of the terms from `last` down to 0, for probabilities `success` and `failure` that are
/// positive and sum to 1.
Interval sum_lower_tail(long trials, long last, const Interval& success, const Interval& failure,
                        Bits bits, Budget& budget) {
  const Bits working_bits = success.get_bits();
  const auto to_interval = [&](long x) { return Interval(x, working_bits); };
  budget.charge_steps(100 * static_cast<double>(working_bits.count) *
                      working_bits.get_multiplication_steps());
  Interval term =
      exp(enclose_log_factorial(trials, working_bits) - enclose_log_factorial(last, working_bits) -
          enclose_log_factorial(trials - last, working_bits) + to_interval(last) * log(success) +
          to_interval(trials - last) * log(failure));
  // Term j - 1 divided by term j. It increases with j.
  const Interval odds = failure / success;
  const auto get_ratio = [&](long j) {
    return odds * to_interval(j) / to_interval(trials - j + 1);
  };
  // The number of terms that matter is estimated in doubles. Blocks limit it to 32 bits^2 steps.
  const auto accuracy = static_cast<double>(bits.count);
  const double variance = (to_interval(trials) * success * failure).hi_double();
  const double decay = (to_interval(1) - get_ratio(last)).lo_double();
  const double term_count =
      std::min(std::sqrt(2 * accuracy * variance), accuracy / std::max(decay, 1e-30));
  const long block_size = 1 + static_cast<long>(term_count / (32 * accuracy * accuracy));
  const Interval tolerance = pow(Interval::from_bounds(0.5, 0.5), bits.count + 8UL);

  Interval total = term;
  for (long j = last; j > 0;) {
    budget.charge_steps((block_size > 1 ? 40 : 10) * working_bits.get_multiplication_steps());
    Interval ratio = get_ratio(j);
    // The terms below j sum to at most term ratio / (1 - ratio).
    const Interval complement = to_interval(1) - ratio;
    if (complement.is_positive() &&
        ((tolerance * total * complement - term).is_positive() || !term.is_positive())) {
      return total + hull(Interval(), term * ratio / complement);
    }
    // The next `size` terms lie between the extremes of term ratio^i, for i from 1 to size.
    const long size = std::min(block_size, j);
    if (size > 1) ratio = hull(ratio, get_ratio(j - size + 1));
    const Interval first_term = term * ratio;
    term = first_term * pow(ratio, static_cast<unsigned long>(size - 1));
    total = total + to_interval(size) * hull(first_term, term);
    j -= size;
  }
  return total;
}

}  // namespace

Interval enclose_binomial_cdf(long trials, const Interval& probability, long max_successes,
                              Budget& budget) {
  const Bits bits{std::min(probability.get_bits().count, max_binomial_bits)};
  // The logarithms of the factorials cancel by up to 70 bits.
  const Interval one(1, bits + 80);
  const Interval unit = Interval::from_bounds(0, 1);
  const Interval range = intersect(probability.with_precision(one.get_bits()), unit);
  const auto evaluate_at = [&](const Interval& success) {
    const Interval failure = one - success;
    if (!success.is_positive() || !failure.is_positive())
      return Interval(success.is_positive() ? 0 : 1, bits);
    // Either form is valid, but only the tail without the mode is short.
    if ((Interval(trials, {}) * success - Interval(max_successes, {})).is_positive())
      return sum_lower_tail(trials, max_successes, success, failure, bits, budget);
    return one - sum_lower_tail(trials, trials - max_successes - 1, failure, success, bits, budget);
  };
  // The result decreases with the probability.
  const Interval lower = evaluate_at(range.get_upper_endpoint());
  const Interval upper = range.is_point() ? lower : evaluate_at(range.get_lower_endpoint());
  return intersect(hull(lower, upper), unit).with_precision(probability.get_bits());
}

}  // namespace trilemma
