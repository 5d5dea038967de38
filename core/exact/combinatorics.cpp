#include "core/exact/combinatorics.hpp"

#include "core/language/limits.hpp"

namespace trilemma {
namespace {

/// The result of an operation on a nonnegative integer n and an integer k, if they may be neither.
std::optional<Real> check_integer_arguments(const Real& n, const Real& k) {
  if (auto missing = propagate_missing_value(n, k)) return missing;
  Truth is_valid = less_equal(0, n);
  for (const Real& x : {n, k}) {
    if (!x.is_integer()) is_valid = conjoin_unordered(is_valid, equal(floor(x), x));
  }
  if (is_valid.is_true()) return std::nullopt;
  return is_valid.may_be_true ? Real::make_indeterminate() : Real::make_undefined();
}

/// n (n - 1) ... (n - count + 1), divided by count! if `is_divided`.
Real multiply_falling(const Real& n, const Real& count, bool is_divided, Budget& budget) {
  const auto factor_count = count.to_long();
  if (!factor_count || *factor_count > limits::max_rounds) return Real::make_indeterminate();
  Real product = 1;
  for (long i = 0; i < *factor_count; ++i) {
    budget.charge_steps(16 * n.get_bits().get_multiplication_steps());
    product = product * (n - i) / (is_divided ? i + 1 : 1);
  }
  return product;
}

}  // namespace

Real compute_factorial(const Real& n, Budget& budget) {
  if (auto missing = check_integer_arguments(n, 0)) return *missing;
  return multiply_falling(n, n, false, budget);
}

Real compute_binomial(const Real& n, const Real& k, Budget& budget) {
  if (auto missing = check_integer_arguments(n, k)) return *missing;
  const Real count = min(k, n - k);
  return less(count, 0).is_true() ? 0 : multiply_falling(n, count, true, budget);
}

}  // namespace trilemma
