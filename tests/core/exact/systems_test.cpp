// The meaning of index sets, sums with a binder, sequences and finite samples.

#include <gtest/gtest.h>

#include <initializer_list>
#include <string>

#include "core/exact/instance.hpp"
#include "core/language/reader.hpp"

namespace trilemma {
namespace {

Truth evaluate_in_claim(const std::string& declarations, const std::string& formula,
                        Bits bits = {64}) {
  const Term term = read_term({"formula", formula}, "claim c\n" + declarations);
  Budget budget(2'000'000'000);
  Interpreter interpreter(term.claim.graph,
                          {.states = term.claim.states.min_count,
                           .bits = bits,
                           .horizon = 4,
                           .index_sizes = term.claim.get_min_index_sizes()},
                          budget);
  bind_pinned_variables(interpreter, term.claim);
  return interpreter.evaluate_formula(term.node);
}

void expect_all_true(const std::string& declarations, std::initializer_list<std::string> formulas) {
  for (const std::string& formula : formulas) {
    EXPECT_TRUE(evaluate_in_claim(declarations, formula).is_true()) << formula;
    EXPECT_TRUE(evaluate_in_claim(declarations, formula, {3}).may_be_true) << formula;
  }
}

void expect_no_value(const std::string& declarations, std::initializer_list<std::string> terms) {
  for (const std::string& term : terms)
    EXPECT_TRUE(evaluate_in_claim(declarations, term + " >= 0").is_undefined()) << term;
}

TEST(Meaning, CombinatorialFunctionsTakeIntegers) {
  expect_all_true(
      "",
      {"factorial(0) == 1", "factorial(20) == 2432902008176640000", "binomial(52, 5) == 2598960",
       "binomial(10^9, 10^9 - 1) == 10^9", "binomial(3, 4) == 0", "binomial(3, -1) == 0",
       "3.14159265358 < pi < 3.14159265359", "tanh(log(2)) == 3/5", "sigmoid(log(3)) == 3/4"});
  expect_no_value("", {"factorial(-1)", "factorial(1/2)", "binomial(5/2, 1)", "binomial(4, 1/2)",
                       "binomial(inf, 1)"});
}

TEST(Meaning, FoldsRangeOverSetsAndIntegers) {
  const std::string declarations = "let f = [1, 2, 4]\n";
  expect_all_true(declarations,
                  {"sum(i in 1..4: 1 / i) == 25/12", "product(i in 1..5: i) == 120",
                   "sum(i in 1/2..5/2: i) == 3", "sum(i in 2..1: 1 / 0) == 0",
                   "product(x in empty: 1 / 0) == 1", "min(i in -2..2: (i - 1)^2) == 0",
                   "max(i in 1..3: i * f - i^2) == [0, 1, 4]",
                   "sum(x in {y in X: f(y) > 1}: f / (f(x) - 1)) == 4 * f / 3",
                   "product(x in X: f(x)) == 8", "min(x in X - argmin(f): f(x)) == 2"});
  expect_no_value(declarations,
                  {"max(i in 1..0: i)", "min(x in empty: f)", "sum(i in 0..1: 1 / i)",
                   "sum(i in 1..1 / 0: i)", "sum(i in 1..1: inf)", "sum(x in argmax(f / 0): f)"});
}

TEST(Meaning, IndexSetsHaveTheirOwnFunctions) {
  expect_all_true(
      "index I\ndist w on I\nreward u per I\ndist T per X\nfix w = [1, 1, 2]\n"
      "fix u = [[1, 2], [3, 5], [0, 8]]\nfix T = [[1, 3], [1, 1]]\nloop v from w: v * w\n",
      {"size(I) == 3", "size(X) == 2", "u(state(2)) == [3, 5]",
       "sum(i in I: w(i) * u(i)) == [1, 23/4]", "w({i in I: u(i)(state(2)) > 4}) == 3/4",
       "argmax(w) == {state(3)}", "TV(w, 1) == 1/6", "sum(x in X: T(x)) == [3/4, 5/4]",
       "0 <= u <= 8", "not u < 8", "v[1](state(3)) == 2/3",
       "curate(w, [i in I: log(sum(u(i)))], inf)(state(1)) == 1/9", "exists i in I: w(i) == 1/2"});
}

TEST(Meaning, CoupledSequencesReadTheSameRound) {
  expect_all_true(
      "sequence a from 0: b\nsequence b from 1: a + b\nsequence c from 0: c + a * t\n"
      "loop q from [1, 1]: q * s\nsequence s from 1: s + [0, 1] * q\n",
      {"a[10] == 55", "b[10] == 89", "c[4] == 1 + 2 + 6", "s[1] == [1, 3/2]", "q[1] == 1/2",
       "q[2] == [2/5, 3/5]"});
  expect_no_value("sequence a from 2: 1 / (a - 1)\nsequence b from 0: 1 / (t - 1)\n",
                  {"a[2]", "a[3]", "b[3]", "a[-1]", "a[1/2]"});
}

TEST(Meaning, AMissingValueReachesOnlyTheStepsThatReadIt) {
  const std::string declarations =
      "let y = state(1)\nsequence a from 1: 1 / b\nsequence b from 0: b + 1\n"
      "loop q from [1, 1]: sample(q, 2)\nsequence d from 0: KL([1, 1], q)\n"
      "loop w from [1, 0]: if w(y) < 1 then sample(condition(w, X - {y}), 2) else w\n";
  expect_all_true(declarations,
                  {"b[3] == 3", "prob(limit(q)(y) == 1) == 1/2", "mean(w[2](y)) == 1"});
  expect_no_value(declarations, {"a[1]", "a[3]", "mean(d[2])"});
}

TEST(Meaning, AChainKeepsInfinityApartFromAMissingValue) {
  for (const std::string branches : {"inf else 1 / 0", "1 / 0 else inf"}) {
    expect_no_value(
        "let y = state(1)\nsequence a from 0: if sample([1, 1], 1)(y) == 1 then " + branches + "\n",
        {"prob(a[1] > 0)"});
  }
}

TEST(Meaning, SymmetricStatesStayEqualInALoop) {
  expect_all_true("loop p from [1, 1, 1]: curate(p, [1, 0, 1], 300)\n",
                  {"p[3](state(1)) == p[3](state(3))", "p[60](state(1)) == p[60](state(3))"});
}

TEST(Meaning, ResamplingHasItsKnownMoments) {
  expect_all_true(
      "let p = [1/6, 1/3, 1/2]\nlet y = state(1)\nloop q from p: sample(q, 3)\nloop w from p: "
      "sample(w, 3)\n",
      {"mean(q[0]) == p", "mean(q[5]) == p", "prob(q[1](y) == 1/3) == 3 * (1/6) * (5/6)^2",
       "mean(1 - sum(q[4]^2)) == (2/3)^4 * (1 - sum(p^2))",
       "mean((q[1] - mean(q[1]))^2) == p * (1 - p) / 3",
       // A martingale has uncorrelated increments, in whichever order its rounds are read.
       "mean(q[3] * q[1]) == mean(q[1]^2)", "mean(q[1] * q[3]) == mean(q[1]^2)",
       "mean(limit(q) * q[2]) == mean(q[2]^2)", "mean(q[1] * w[1]) == p^2",
       "prob(forall t in 1..2: q[t](y) > 0) == prob(q[2](y) > 0)", "prob(limit(q)(y) == 1) == 1/6",
       // The path on which the state returns has probability 0.
       "mean(if q[2](y) > 0 then 1 / q[1](y) else 0) > 0"});
}

TEST(Meaning, RandomLoopsMayAccumulateMixOrFail) {
  // Polya's urn: the count after two draws is uniform on 1, 2, 3.
  expect_all_true(
      "sequence urn from [1, 1]: urn + sample(urn, 1)\nloop q from [1, 3]: sample(q, t + 1)\n"
      "loop fresh from [1, 1]: sample([1, 3], 2)\nsequence total from 0: total + fresh(state(1))\n"
      "loop best from [1, 1]: sample(curate(best, [log(2), 0], inf), 2)\n",
      {"prob(urn[2](state(1)) == 2) == 1/3", "prob(urn[30](state(1)) == 7) == 1/31",
       "prob(max(q[3]) == 1) == 1", "mean(total[3]) == 1",
       "mean(total[2] * fresh[1](state(1))) == 1/8 + 5/32",
       "prob(limit(best)(state(1)) == 1) == 4/5"});
  expect_no_value(
      "loop q from [1, 1]: sample(q, 2)\nloop mixed from [1, 1]: sample(mixed + 1, 2)\n"
      "loop none from [1, 1]: sample(none, 0)\nloop half from [1, 1]: sample(half, 3/2)\n",
      {"mean(1 / q[1](state(1)))", "prob(log(q[1]) < 1)", "mean(limit(mixed))", "mean(none[1])",
       "mean(half[2])"});
}

TEST(Meaning, AMeanConvergesToThatOfTheStationaryDistribution) {
  const std::string declarations =
      "let y = state(1)\nloop q from [1, 2]: sample(q, 3)\nloop mixed from [1, 0]: sample((mixed + "
      "[1/4, 3/4]) / 2, 2)\n"
      "loop swap from [1, 0]: sample(1 - swap, 1)\n";
  expect_all_true(declarations, {"lim(t -> inf: mean(entropy(q[t]))) == 0",
                                 "lim(t -> inf: prob(q[t](y) == 1)) == 1/3",
                                 "lim(t -> inf: t * mean(1 - sum(q[t]^2))) == 0",
                                 "lim(t -> inf: mean(q[t] * q[1])) == mean(q[1]^2)",
                                 "lim(t -> inf: mean(mixed[t](y))) == 1/4",
                                 // The variance v solves v = (3/16) / 2 + (1 - 1/2) * v / 4.
                                 "lim(t -> inf: mean((mixed[t](y) - 1/4)^2)) == 3/28"});
  // The first is periodic, the second and third read two rounds, and the last is true in every
  // round.
  for (const char* formula : {"lim(t -> inf: mean(swap[t](y))) >= 0",
                              "lim(t -> inf: prob(mixed[t] == mixed[t + 1])) == 1",
                              "lim(t -> inf: mean(lim(n -> inf: mixed[n](y)) - mixed[t](y))) == 0",
                              "not eventually t: prob(max(q[t]) < 1) > 0"})
    EXPECT_FALSE(evaluate_in_claim(declarations, formula).is_true()) << formula;
}

TEST(Meaning, ASampleThatIsTooLargeOrUncertainIsUnknown) {
  const std::string declarations =
      "let zero = abs((sqrt(2) + 1) * (sqrt(2) - 1) - 1)\nloop q from [1, 1]: sample(q, 10^6)\n"
      "loop w from [1, 1]: sample(w + zero, 1)\nloop v from [1, 0]: sample(v + (if t > 3 then 1 "
      "else 0), 1)\n"
      "loop clock from [1, 1]: sample(clock, 1) * sqrt(2 + t) + [sqrt(3), 0]\n";
  for (const char* formula : {"mean(q[1]) >= 0", "mean(limit(w)) >= 0", "mean(limit(v)) >= 0"}) {
    const Truth truth = evaluate_in_claim(declarations, formula);
    EXPECT_TRUE(truth.may_be_true && truth.may_be_undefined) << formula;
  }
  // Inexact values with the same sample differ between rounds.
  expect_all_true(declarations,
                  {"not abs(mean(clock[2](state(2))) - mean(clock[1](state(2))) / 2) > 1e-9",
                   "prob(clock[1](state(2)) > 0 and clock[2](state(2)) > clock[1](state(2))) > 0"});
}

}  // namespace
}  // namespace trilemma
