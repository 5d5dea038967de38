#include "properties/proof_text/axiom_descriptions.hpp"

#include <algorithm>

namespace trilemma {

std::span<const AxiomDescription> get_axiom_descriptions() {
  // docs/internals/general-rules.md and scalar-rules.md have the complete statements.
  static const std::vector<AxiomDescription> descriptions{
      {"instance"},
      {"equality"},
      {"choice"},
      {"indicator"},
      {"sign"},
      {"clear"},
      {"induction", "What holds in round 0, and passes from each round to the next, always holds."},
      {"recurrence",
       "A term of a sequence, or a sum over a range, is its start or follows from the previous "
       "one."},
      {"integer", "A positive integer is at least 1."},
      {"combine", "A sum of nonnegative multiples of nonnegative terms is nonnegative."},
      {"product", "The rule of signs for a product."},
      {"quadratic",
       "a * u^2 + b * u + c >= 0 if a >= 0, c >= 0 and b^2 <= 4 * a * c.",
       {"a", "b", "c", "u"}},
      {"sum", "A sum of nonnegative terms is nonnegative, and is positive if one of them is."},
      {"double_sum", "The sum of f(x, y) over all pairs is half that of f(x, y) + f(y, x)."},
      {"large", "A polynomial in large pools is positive if its leading coefficient is."},
      {"exp_order", "exp(u) - 1 has the sign of u.", {"u"}},
      {"exp_tangent", "exp(u) >= 1 + u, strictly unless u == 0.", {"u"}},
      {"exp_cubic", "exp(u) >= 1 + u + u^2 / 2 + u^3 / 6.", {"u"}},
      {"log_pade", "u >= (v - 1) * (5 * v + 1) / (2 * v * (v + 2)) for v = exp(u).", {"u"}},
      {"exp_chord",
       "exp(s * u) <= 1 - s + s * exp(u) for 0 <= s <= 1, and the reverse holds for any other s.",
       {"u", "s"}},
      {"exp_log", "exp(log(u)) == u and exp(log(u) / 2) == sqrt(u) for u > 0.", {"u"}},
      {"max", "max(u, v) is the greater of u and v; abs(u) is max(u, -u)."},
      {"ceil", "u <= ceil(u) < u + 1."},
      {"root", "sqrt(u)^2 == u for u >= 0, and squaring keeps the order of nonnegative numbers."},
      {"power",
       "For u >= 0 and natural n: 1 + n * (u - 1) <= u^n <= exp(n * (u - 1)); u^n has the sign of "
       "u, falls with n if u <= 1, and is exp(n * log(u)) if u > 0.",
       {"u", "n"}},
      {"power_order",
       "For natural n: (u * v)^n == u^n * v^n, and u^n is increasing and convex in u >= 0."},
      {"power_sum", "u^(m + n) == u^m * u^n and (u^m)^n == u^(m * n) for natural m and n."},
      {"chernoff", "binomial_cdf(n, v, k) <= exp(-n * v / 8) if 2 * k <= n * v."},
      {"enclosure", "A constant is positive if its enclosure in interval arithmetic is."},
      {"mean_value",
       "A function rises between two numbers if its derivative is nonnegative there."},
      {"boxes",
       "An inequality holds on a range if interval arithmetic shows it on each part of it."},
      {"weight_bounds",
       "For H = H(p, r, K) and w = exp(r): K * w / (w + (K - 1) * E(p, w)) <= H < K, and the "
       "masses p * H sum to 1."},
      {"weight_pair", "H(x) <= E(p, K / (1 + (K - 1) * exp(r - r(x)))), with equality for K == 2."},
      {"weight_level",
       "H(p, r, K) >= K * exp(r) / (exp(r) + (K - 1) * exp(c)) if r <= c on the support of p, and "
       "the reverse if r >= c there.",
       {"", "c"}},
      {"weight_monotone", "H(p, r, K) rises with the reward, and H(p, r, K) / exp(r) falls."},
      {"weight_ratio",
       "For r(x) <= r(y), H(x) / H(y) is at least its value against rivals of reward c if r <= c "
       "on the support, and at most that if r >= c there.",
       {"", "", "c"}},
      {"weight_spread",
       "For b <= r <= a and c = (exp(a - b) + K - 1) / K: H(x) / exp(r(x)) is at most "
       "c * H(y) / exp(r(y)), and at most c / E(p, exp(r)).",
       {"", "", "a", "b"}},
      {"weight_shift", "Adding a constant to all rewards does not change the weights."},
      {"weight_event",
       "Bounds on H(x) from the event that all K - 1 rivals, or none, lie in a set S whose "
       "rewards are on one side of c. For each set S, curate(p, r, K)(S) >= p(S)^K.",
       {"", "S", "c"}},
      {"weight_pool",
       "A larger pool shifts weight towards higher rewards, and H(p, r, K) / K falls with K."},
      {"weight_order",
       "Rivals that are higher in the likelihood-ratio order raise H(y) / H(x) for r(x) <= r(y)."},
      {"weight_coupling",
       "TV(curate(p, r, K), curate(q, r, K)) <= K * TV(p, q), and the same for best_of."},
      {"weight_lipschitz",
       "For b <= r <= a: TV(curate(p, r, K), curate(q, r, K)) is at most "
       "K / (1 + (K - 1) * exp(b - a)) * TV(p, q).",
       {"", "", "a", "b"}},
      {"weight_reward",
       "For b <= s - r <= a: TV(curate(p, r, K), curate(p, s, K)) <= (a - b) / 4.",
       {"", "", "a", "b"}},
      {"weight_gain",
       "If f rises with r and r <= c on the support of p, curation raises the mean of f by at "
       "least (K - 1) / K * Cov(p, exp(r), f) / exp(c), and by at most that if r >= c there.",
       {"", "f", "c"}},
      {"best_law",
       "For B = best_weight(p, r, n)(x), and the masses a and b of the rewards below and up to "
       "r(x): (b - a) * B == b^n - a^n, and b^(n - 1) + (n - 1) * a^(n - 1) <= B <= "
       "n * (a^(n - 1) + b^(n - 1)) / 2. The masses p * B sum to 1."},
      {"telescope",
       "E(p, f) <= F(1) - F(0) if (b - a) * f(x) <= F(b) - F(a) on the support of p, for the "
       "masses a and b of the rewards below and up to r(x).",
       {"", "", "f", "", "F"}},
      {"dominance",
       "If q has at most the mass of p on the rewards up to each level, and f rises with the "
       "reward, then E(q, f) >= E(p, f).",
       {"", "", "f"}},
      {"best_bounds",
       "best_weight(p, r, n) = best_of(p, r, n) / p rises with the reward and is at most n. It is "
       "at least 1 at the best reward of the support, and at most 1 at the worst."},
      {"best_lower_set",
       "best_of(p, r, n)(S) >= p(S)^n, with equality if each reward in S is below each reward "
       "outside S.",
       {"", "S"}},
      {"unfold", "A round of a loop is its start or its step, if that is a distribution."},
      {"odds",
       "If a[t] / b[t] is multiplied by at most rho in each round, it is at most "
       "rho^t * a[0] / b[0].",
       {"", "", "rho", ""}},
      {"decay",
       "In a loop that multiplies each mass by a continuous factor, a set decays if each of its "
       "states with mass has, at every distribution, a smaller factor than some state with mass."},
      {"geometric",
       "A set decays if its mass is at most C * rho^t in each round t, with 0 <= rho < 1.",
       {"", "", "C", "rho"}},
      {"eventual_decay",
       "If a set decays, then its mass in round t times a polynomial P(t) is eventually below 1.",
       {"", "", "P", ""}},
      {"persist",
       "A set does not decay if its mass in each round t + 1 is at least c / (t + 2), with c > 0.",
       {"", "", "c"}},
      {"limit",
       "If a loop multiplies the masses on A by one common factor, and the other states decay, it "
       "converges to its start conditioned on A.",
       {"", "A", "", ""}},
      {"attract",
       "A loop converges to L if its step is continuous and brings each other distribution "
       "strictly closer to L in total variation.",
       {"", "L"}},
      {"contraction",
       "Two loops converge to one limit if their common step is continuous and strictly reduces "
       "the total variation between distinct distributions."},
      {"fixed_point", "The limit of a loop with a continuous step is a fixed point of the step."},
      {"cauchy",
       "A loop converges if its masses change by at most C * rho^t in round t, with 0 <= rho < 1. "
       "Two loops have one limit if one converges and they differ by at most that, or by C / (t + "
       "1).",
       {"", "", "C", "rho"}},
      {"closed", "A continuous inequality that holds in all later rounds holds at the limit."},
      {"rate",
       "In a convergent loop with positive masses and factors, no factor exceeds 1 at the limit, "
       "and the rate of a set is the greatest factor on it there."},
  };
  return descriptions;
}

const AxiomDescription* find_axiom_description(std::string_view name) {
  const std::span<const AxiomDescription> descriptions = get_axiom_descriptions();
  const auto match = std::ranges::find(descriptions, name, &AxiomDescription::name);
  return match != descriptions.end() ? &*match : nullptr;
}

}  // namespace trilemma
