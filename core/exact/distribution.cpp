#include "core/exact/distribution.hpp"

#include <algorithm>

#include "core/exact/binomial_tail.hpp"
#include "core/exact/equal_states.hpp"

namespace trilemma {
namespace {

/// x / (x + others) increases in x and decreases in others, so the endpoints give the exact range.
/// Direct interval division counts the width of x twice, which doubles the error in every round.
Interval enclose_share(const Interval& x, const Interval& others) {
  Interval unit = Interval::from_bounds(0, 1);
  if (!x.is_bounded() || !others.is_bounded()) return unit;
  const Interval min_total = x.get_lower_endpoint() + others.get_upper_endpoint();
  const Interval max_total = x.get_upper_endpoint() + others.get_lower_endpoint();
  if (!min_total.is_positive() || !max_total.is_positive()) return unit;
  return intersect(hull(x.get_lower_endpoint() / min_total, x.get_upper_endpoint() / max_total),
                   unit);
}

std::optional<Real> get_missing_unless(Truth condition) {
  if (condition.is_true()) return std::nullopt;
  return condition.may_be_true ? Real::make_indeterminate() : Real::make_undefined();
}

}  // namespace

std::optional<Real> propagate_missing_value(const Function& f) {
  std::optional<Real> missing;
  for (const Real& entry : f) {
    if (!entry.has_value()) missing = propagate_missing_value(entry, missing.value_or(0));
  }
  return missing;
}

Real sum(const Function& f) {
  Real total = 0;
  for (const Real& entry : f) total = total + entry;
  return total;
}

Real weigh_term(const Real& weight, const Real& term) {
  if (weight.is_zero()) return weight;
  // An undefined term is skipped if its weight is 0, which cannot be excluded here.
  return term.has_value() || less(0, weight).is_true() ? weight * term : Real::make_indeterminate();
}

Function normalize(const Function& f) {
  const Real total = sum(f);
  Truth valid = less(0, total);
  for (const Real& entry : f) valid = conjoin_unordered(valid, less_equal(0, entry));
  if (auto missing = get_missing_unless(valid)) return Function(f.size(), *missing);

  Function result;
  for (const Real& entry : f) result.push_back(entry / total);
  if (total.is_exact()) return result;
  const std::vector<std::size_t> representatives = find_equal_states(f, f);
  std::vector<Interval> suffix_sums(f.size());
  for (std::size_t x = f.size() - 1; x > 0; --x)
    suffix_sums[x - 1] = suffix_sums[x] + f[x].get_enclosure();
  Interval prefix_sum;
  for (std::size_t x = 0; x < f.size(); ++x) {
    result[x] = representatives[x] != x ? result[representatives[x]]
                                        : result[x].intersect_with(enclose_share(
                                              f[x].get_enclosure(), prefix_sum + suffix_sums[x]));
    prefix_sum = prefix_sum + f[x].get_enclosure();
  }
  return result;
}

Function reweight(const Function& p, const Function& weights) {
  Function product;
  for (std::size_t x = 0; const std::size_t first : find_equal_states(p, weights)) {
    product.push_back(first != x ? Real(product[first]) : p[x] * weights[x]);
    ++x;
  }
  return normalize(product);
}

Real binomial_cdf(const Real& n, const Real& v, const Real& k, Budget& budget) {
  if (auto missing = propagate_missing_value(Function{n, v, k})) return *missing;
  const Truth is_integral = n.is_integer() ? Truth::from_bool(true) : equal(floor(n), n);
  const Truth in_domain = conjoin_unordered(conjoin_unordered(is_integral, less_equal(0, n)),
                                            conjoin_unordered(less_equal(0, v), less_equal(v, 1)));
  if (auto missing = get_missing_unless(in_domain)) return *missing;
  if (less(k, 0).is_true()) return 0;
  if (less_equal(n, k).is_true()) return 1;

  const Interval unit = Interval::from_bounds(0, 1);
  const auto trials = n.to_long();
  const auto max_successes = floor(k).to_long();
  if (!trials || !max_successes || *max_successes < 0 || *max_successes >= *trials)
    return Real(unit);
  if (equal(v, 1).is_true()) return 0;
  if (!less(v, 1).is_true()) return Real(unit);
  if (*trials - *max_successes == *max_successes + 1 && equal(2 * v, 1).is_true())
    return Real(1).with_precision(v.get_bits()) / 2;
  const auto add_terms = [&](const auto& probability, const auto& first, const auto& from_integer) {
    const auto odds = probability / (from_integer(1) - probability);
    auto term = first;
    auto total = first;
    for (long successes = 1; successes <= *max_successes; ++successes) {
      term = term * odds * from_integer(*trials - successes + 1) / from_integer(successes);
      total = total + term;
      if (successes % 256 == 0 && budget.is_expired()) throw OutOfBudget();
    }
    return total;
  };
  const Real first = pow(1 - v, n);
  const Bits bits = std::max(v.get_bits(), first.get_bits());
  // Exact terms cost far more, and a sum can be exact only if its first term is.
  const bool exact = first.get_mpq() != nullptr;
  if (!exact && *max_successes > 16 * bits.count) {
    return Real(enclose_binomial_cdf(*trials, v.with_precision(bits).get_enclosure(),
                                     *max_successes, budget));
  }
  budget.charge_steps((static_cast<double>(*max_successes) + 1) * (exact ? 200 : 8) *
                      bits.get_multiplication_steps());
  if (exact) return add_terms(v, first, [](long x) { return Real(x); }).intersect_with(unit);
  const auto make_interval = [bits](long x) { return Interval(x, bits); };
  return Real(add_terms(v.with_precision(bits).get_enclosure(), first.get_enclosure(),
                        make_interval))
      .intersect_with(unit);
}

}  // namespace trilemma
