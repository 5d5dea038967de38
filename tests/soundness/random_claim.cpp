#include "tests/soundness/random_claim.hpp"

#include <array>

#include "core/exact/distribution.hpp"
#include "tests/soundness/grammar.hpp"

namespace trilemma::testing {
namespace {

const Grammar& get_grammar() {
  static const Grammar symbols{
      // Numbers, and formulas.
      {'N',
       {{"0", "1", "2", "(1/3)", "0.1", "(-1)", "a", "b", "K", "M", "log(2)", "$T", "$D($Y)"},
        {"($N + $N)",
         "($N - $N)",
         "($N * $N)",
         "($N / $N)",
         "($N ^ $N)",
         "($N ^ 2)",
         "(-$N)",
         "exp($N)",
         "log($N)",
         "sqrt($N)",
         "abs($N)",
         "floor($N)",
         "ceil($N)",
         "min($N, $N)",
         "max($N, $N)",
         "binomial_cdf($K, $D($Y), $N)",
         "(if $B then $N else $N)",
         "$F($Y)",
         "$F($Y)",
         "$D($S)",
         "sum($F)",
         "min($F on $S)",
         "max($F)",
         "size($S)",
         "E($D, $F)",
         "Var($D, $F)",
         "Cov($D, $F, g)",
         "entropy($D)",
         "KL($D, $D)",
         "TV($D, $D)",
         "win_rate($D, $D, g)",
         "rate(p, $S)"}}},
      {'B',
       {{"($N $C $N)", "($Y in $S)", "perfect(r, s)", "disjoint(r, s)", "decays(p, $S)"},
        {"($N $C $N)", "($N $C $N)", "($N $C $N)", "($F $C $F)", "($S $C $S)", "(not $B)",
         "($B and $B)", "($B or $B)", "($B implies $B)", "(forall x in $S: @x$B)",
         "(exists x in $S: @x$B)", "(forall t in 0..2: @t$B)", "(exists t in 1..K: @t$B)",
         "(forall t: @t$B)", "(exists t: @t$B)", "(forall t: @t$G $C $G)", "(forall t: @t$G <= $G)",
         "partial(r, s)", "nested(r, s)"}}},
      {'C', {{"<", "<=", ">", ">=", "==", "!="}}},
      // Quantities that change geometrically with the round.
      {'G',
       {{"p[t]($Y)", "p[t]($S)", "p[t + 1]($Y)", "(9/10)^t", "(1/2)^t", "exp(-t / 3)", "1", "a"},
        {"($G * $G)", "($G + $G)", "($G / $G)", "(3 * $G)", "($G / 5)"}}},
      // Functions, distributions, sets, states, rounds, pools and rewards.
      {'F',
       {{"g", "p0", "q", "indicator($S)"},
        {"($F + $F)", "($F - $N)", "($F * $F)", "($F / $F)", "exp($F)", "log($F)", "abs($F)",
         "max($F, $N)", "[x in $S: @x$N]", "H($D, $R, $K)", "H($D, $R, $K)", "$D", "$D"}}},
      {'D',
       {{"p0", "q", "p[$T]", "p[$T]", "limit(p)"},
        {"curate($D, $R, $K)", "best_of($D, $R, $K)", "normalize($F)", "condition($D, $S)",
         "((1 - a) * $D + a * $D)", "p[$T]"}}},
      {'S',
       {{"X", "empty", "B", "{$Y}", "argmax(r)", "(X - argmax(s))"},
        {"($S & $S)", "($S | $S)", "($S - $S)", "{x in $S: @x$B}", "support($D)", "argmax($F)",
         "argmin($F on $S)"}}},
      {'Y', {{"y"}}},
      {'T', {{"0", "1", "2", "3"}}},
      {'K', {{"K", "K", "M", "M", "1", "2", "3", "inf"}}},
      {'R', {{"r", "s", "r", "s", "g"}}},
      // The step of a loop, and its stages.
      {'L',
       {{"$P", "$P", "$P", "(1 - a) * $P + a * q", "$P + 3 * q", "$P + $P + q", "(t + 1) * p + $P",
         "(1 - 1 / (t + 2)) * p + $P / (t + 2)", "q + $P * sqrt($P + 1)",
         "q + exp(-2 * p) * E(p, abs(g))", "[x in X: (1 - p(x))^2 + q(x)]", "1 - p"}}},
      {'P',
       {{"p", "curate(p, $R, $K)"},
        {"curate($P, $R, $K)", "curate($P, $R, $K)", "best_of($P, $R, $K)", "($P * exp(g))",
         "($P * H(p, $R, $K))", "(a * $P + $P / 2)", "condition($P, B | {y})", "($P / sum($P))",
         "($P * H($P, $R, $K))", "($P * indicator(B | {y}))", "($P + $P)"}}},
  };
  return symbols;
}

Real draw_reward(RandomSource& draws, long reward_kind) {
  if (reward_kind == 0) return Real(draws.draw_integer(-3, 3)) / 2;
  return log(Real(draws.draw_element(std::array{1, 1, 2, 3, 4, 9})));
}

Value draw_value(const Variable& variable, int states, RandomSource& draws) {
  Function f;
  switch (variable.kind) {
    case Kind::reward:
      for (const long reward_kind = draws.draw_integer(0, 3); std::ssize(f) < states;)
        f.push_back(draw_reward(draws, reward_kind));
      return f;
    case Kind::dist:
      while (std::ssize(f) < states)
        f.emplace_back(draws.draw_element(std::array{0, 1, 1, 2, 3, 5, 1000}));
      if (sum(f).is_zero()) f[0] = 1;
      return normalize(f);
    case Kind::pool:
      return Real(draws.draw_one_in(60) ? draws.draw_integer(2, 400) : draws.draw_integer(2, 4));
    case Kind::state: return Real(draws.draw_integer(0, states - 1));
    case Kind::subset: {
      StateSet set;
      while (std::ssize(set.members) < states) set.members.push_back(draws.draw_one_in(2));
      return set;
    }
    default:
      return Real(variable.lower ? draws.draw_integer(0, 6) : draws.draw_integer(-12, 18)) / 6;
  }
}

}  // namespace

RandomClaim draw_claim(RandomSource& draws) {
  RandomClaim claim{static_cast<int>(draws.draw_element(std::array{1, 2, 2, 2, 3, 3, 3, 4}))};
  claim.declarations =
      "claim random\n  states " + std::to_string(claim.states) +
      "\n  reward r, s, g\n  dist p0, q\n  pool K, M\n  real a in [0, 1]\n  real b\n"
      "  state y\n  subset B\n  loop p from p0: " +
      expand_pattern(get_grammar(), "$L", 3, draws) + "\n";
  const int depth = static_cast<int>(draws.draw_integer(2, 4));
  claim.conclusion = expand_pattern(get_grammar(), "$B", depth, draws);
  return claim;
}

Instance draw_instance(const Claim& claim, RandomSource& draws) {
  Instance instance{claim.states.min_count};
  for (const Variable& variable : claim.variables)
    instance.values.push_back(draw_value(variable, instance.states, draws));
  return instance;
}

}  // namespace trilemma::testing
