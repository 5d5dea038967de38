#include <gtest/gtest.h>

#include "certificates/rules/loop/loop_rules.hpp"
#include "core/language/reader.hpp"

namespace trilemma {
namespace {

using Rule = LoopFact::Rule;

/// The statements of a claim without variables, and the facts about its recurrences.
struct LimitCase {
  std::string statements;
  std::vector<LoopFact> facts;

  /// Empty if a fact is rejected.
  [[nodiscard]] std::optional<Truth> evaluate_formula(const std::string& formula) const {
    const Term term = read_term({"formula", formula}, "claim c\n" + statements + "\n");
    Budget budget;
    Interpreter interpreter(term.claim.graph, {term.claim.states.min_count, {128}, 4}, budget);
    const std::vector<NamedNode> recurrences = list_recurrences(term.claim);
    for (const LoopFact& fact : facts) {
      const NodeId node = std::ranges::find(recurrences, fact.loop, &NamedNode::name)->node;
      if (!verify_loop_fact(interpreter, node, fact)) return std::nullopt;
    }
    return interpreter.evaluate_formula(term.node);
  }

  void expect_each(std::initializer_list<const char*> formulas, bool (Truth::*predicate)() const,
                   bool expected = true) const {
    for (const char* formula : formulas) {
      const std::optional<Truth> truth = evaluate_formula(formula);
      ASSERT_TRUE(truth) << statements;
      EXPECT_EQ(((*truth).*predicate)(), expected) << statements << "\n" << formula;
    }
  }
  void expect_true(std::initializer_list<const char*> formulas) const {
    expect_each(formulas, &Truth::is_true);
  }
  void expect_undefined(std::initializer_list<const char*> formulas) const {
    expect_each(formulas, &Truth::is_undefined);
  }
  /// For formulas that are false or undefined, but that the rules need not decide.
  void expect_not_true(std::initializer_list<const char*> formulas) const {
    expect_each(formulas, &Truth::is_true_or_unrefuted, false);
  }
  void expect_fact_rejected() const { EXPECT_FALSE(evaluate_formula("0 < 1")) << statements; }
};

TEST(Limits, ElementaryLimitsAreExact) {
  LimitCase().expect_true(
      {"lim(n -> inf: (1 + 3 / n)^n) == exp(3)",
       "lim(n -> inf: n * (n * log(1 + 1/n) - 1)) == -1/2",
       "lim(n -> inf: sqrt(n^2 + n) - n) == 1/2", "lim(n -> inf: n^(1/n)) == 1",
       "lim(n -> inf: n^100 * 0.999^n) == 0", "lim(n -> inf: log(n)^9 / n^0.001) == 0",
       "lim(n -> inf: n^5 * exp(-sqrt(n))) == 0", "lim(n -> inf: floor(n * 0.37) / n) == 0.37",
       "lim(n -> inf: [1 / n, 2, (n + 1) / n]) == [0, 2, 1]", "lim(n -> inf: 1 / (n - 5)) == 0",
       "lim(n -> inf: if n > 1e100 then 1 else 0) == 1",
       "lim(n -> inf: binomial(n, 2) / n^2) == 1/2",
       "lim(n -> inf: binomial_cdf(n, 0.4, n / 2)) == 1",
       "lim(n -> inf: binomial_cdf(n, 0.6, n / 2)) == 0", "eventually n: n^0.001 > log(n)",
       "not (eventually n: log(log(n)) < 1e9)",
       "lim(n -> inf: lim(m -> inf: 1 / m) + 1 / n) == 0"});
}

TEST(Limits, ResidueClassesDecideOscillation) {
  LimitCase().expect_true({"limsup(n -> inf: (-1)^n + 1 / n) == 1",
                           "liminf(n -> inf: (-1)^n * n / (n + 1)) == -1",
                           "lim(n -> inf: (-1/2)^n) == 0", "liminf(n -> inf: n + (-1)^n * n) == 0",
                           "limsup(n -> inf: n - 3 * floor(n / 3)) == 2",
                           "not (eventually n: (-1)^n > 0)", "eventually n: (-1)^n != 0"});
}

TEST(Limits, ALimitThatIsNotFiniteHasNoValue) {
  LimitCase().expect_undefined({"lim(n -> inf: (-1)^n) <= 1", "lim(n -> inf: log(log(n))) > 0",
                                "liminf(n -> inf: n) > 0", "limsup(n -> inf: n + (-1)^n * n) >= 0",
                                "lim(n -> inf: log(5 - n)) < 1", "eventually n: sqrt(-n) < 1",
                                "liminf(n -> inf: 1 / (1 + (-1)^n)) > 0"});
}

TEST(Limits, UnknownOscillationHasNoLimit) {
  LimitCase().expect_not_true({"lim(n -> inf: sqrt(n) - floor(sqrt(n))) < 2",
                               "lim(n -> inf: binomial_cdf(2, sqrt(n) - floor(sqrt(n)), 0)) < 2",
                               "lim(n -> inf: n - 7 * floor(n / 7)) < 9"});
}

TEST(Limits, NestedIndicesAreNotIdentified) {
  LimitCase().expect_not_true(
      {"lim(n -> inf: lim(m -> inf: n / m)) == 1", "eventually n: eventually m: m < 2 * n",
       "eventually n: forall t: t < n", "lim(n -> inf: sum(i in 1..n: 1 / n) / log(n)) == 1"});
}

TEST(Limits, GrowingPoolsHaveAFirstOrderTerm) {
  LimitCase{"  let p = [1/2, 1/2]\n  let r = log([1, 2])"}.expect_true(
      {"lim(K -> inf: K * TV(curate(p, r, K), curate(p, r, inf))) == 4/27",
       "lim(K -> inf: K * (H(p, r, K) - H(p, r, inf))) == [8/27, -8/27]",
       "lim(n -> inf: best_of(p, r, n)) == [0, 1]",
       "lim(n -> inf: 2^n * best_of(p, r, n)(state(1))) == 1",
       "lim(n -> inf: curate(p, n * r, 2)) == [1/4, 3/4]",
       "lim(n -> inf: H([1, 1 / n], r, 100)) == [1, 200/101]"});
}

TEST(Limits, SumsHaveALeadingTermAndAnEnclosure) {
  LimitCase().expect_true({"lim(n -> inf: sum(i in 1..n: 1 / i) / log(n)) == 1",
                           "lim(n -> inf: sum(i in 1..n: i^2) / n^3) == 1/3",
                           "lim(n -> inf: sum(i in 1..n: i) / n - n / 2) == 1/2",
                           "lim(n -> inf: sum(i in n..2 * n: 1 / i)) == log(2)",
                           "lim(n -> inf: sum(i in 0..n: (-1/3)^i)) == 3/4",
                           "lim(n -> inf: sum(i in 1..n: i * 2^i) / (n * 2^n)) == 2",
                           "lim(n -> inf: sum(i in 2..n: 1 / (i * log(i))) / log(log(n))) == 1",
                           "abs(lim(n -> inf: sum(i in 1..n: 1 / i^2)) - pi^2 / 6) < 1e-3",
                           "lim(n -> inf: product(i in 1..n: 1 - 1 / (i + 1))) == 0",
                           "eventually n: sum(i in 1..n: 1 / i) > 1e100"});
  LimitCase().expect_undefined({"lim(n -> inf: sum(i in 1..n: 1 / i)) > 0"});
  LimitCase().expect_not_true({"lim(n -> inf: sum(i in 1..n: 1 / (i - 1000)^2)) > -1",
                               "lim(n -> inf: sum(i in 1..n: 1 / (i - 1000)) / log(n)) == 1",
                               "lim(n -> inf: sum(i in 1..n: 1 / i^2)) < 1.644",
                               "lim(n -> inf: sum(i in 1..n: 1 / i) - log(n)) < 0.5",
                               "eventually n: sum(i in 1..n: (-1)^i) == 0"});
  LimitCase().expect_each({"lim(n -> inf: product(i in 1..n: (i - 1) / i)) == 0"},
                          &Truth::is_undefined, false);
}

TEST(Limits, SumsOfPowersHaveTheirExactConstant) {
  LimitCase().expect_true(
      {"abs(lim(n -> inf: sum(i in 1..n: 3 / i^2)) - pi^2 / 2) < 1e-30",
       "abs(lim(n -> inf: sum(i in 0..n: (2 * i + 4)^-4)) - (pi^4 / 90 - 1) / 16) < 1e-30",
       "abs(lim(n -> inf: sum(i in 1..n: 1 / i) - log(n)) - 0.5772156649015329) < 1e-15",
       "abs(lim(n -> inf: sum(i in 1..n: 1 / sqrt(i)) - 2 * sqrt(n)) + 1.4603545088) < 1e-9",
       "abs(lim(n -> inf: sum(i in 0..n: 1 / ((i + 2) * (i + 1)))) - 1) < 1e-3",
       "abs(lim(n -> inf: sum(i in 1..n: 1 / (i^2 + 1))) - 1.0766740) < 1e-3",
       "abs(lim(n -> inf: sum(i in 1..n: 1 / (2 * i - 1)^2)) - pi^2 / 8) < 1e-3"});
  LimitCase{"  sequence a from 0: a + 6 / (t + 1)^2", {{Rule::affine, "a", 8}}}.expect_true(
      {"abs(limit(a) - pi^2) < 1e-30"});
}

TEST(Limits, ATrapGivesGeometricRounds) {
  const LimitCase loop{
      "  let r = log([1, 1, 3, 3])\n  let S = X - argmax(r)\n"
      "  loop q from [1, 2, 1, 3]: curate(q, r, 2)",
      {{Rule::trap, "q", 0, 3}}};
  loop.expect_true(
      {"lim(t -> inf: q[t]) == [0, 0, 1/4, 3/4]", "lim(t -> inf: E(q[t], r)) == log(3)",
       "lim(t -> inf: q[t + 1](S) / q[t](S)) == 1/2",
       "lim(t -> inf: q[t](state(2)) / q[t](state(1))) == 2",
       "lim(t -> inf: log(1 - q[t](argmax(r))) / t) == -log(2)", "lim(t -> inf: 2^t * q[t](S)) > 0",
       "eventually t: q[t](S) <= 1 / t^2", "eventually t: E(q[t + 1], r) > E(q[t], r)",
       "lim(t -> inf: KL(limit(q), q[t])) == 0"});
  loop.expect_undefined({"lim(t -> inf: KL([1, 1, 1, 1], q[t])) >= 0"});
  // The factor tends to 1/2 from above, so the scale is not that of a geometric sequence.
  loop.expect_not_true({"lim(t -> inf: 2^t * q[t](S)) == 3/4"});
  LimitCase{"  loop q from [1, 3]: curate(q, log([1, 2]), inf)", {{Rule::trap, "q", 0, 2}}}
      .expect_true({"lim(t -> inf: 2^t * q[t](state(1))) == 1/3"});
  LimitCase{"  loop q from [1, 3]: best_of(q, [0, 1], 2)", {{Rule::trap, "q", 1, 2}}}
      .expect_not_true({"eventually t: q[t](state(1)) > 1e-9^t"});
}

TEST(Limits, ARoundNeedsAFact) {
  LimitCase{"  loop q from [1, 1]: curate(q, [0, 9], 2)"}.expect_not_true(
      {"lim(t -> inf: q[t](state(2))) > 0.9", "eventually t: q[t](state(2)) > 0.9"});
}

TEST(Limits, AccumulationDecaysPolynomially) {
  const LimitCase loop{"  loop q from [1, 1]: (t + 1) * q + curate(q, [0, 1], 2)",
                       {{Rule::accumulation, "q"}}};
  loop.expect_true({"eventually t: q[t](state(1)) > 1e9 * 0.999^t"});
  loop.expect_not_true({"eventually t: q[t](state(1)) > t^-0.01"});
}

TEST(Limits, CyclesOfSequencesGiveLimitPoints) {
  const LimitCase sequence{"  sequence a from 2: 1 / (1 - a)", {{Rule::cycle, "a", 0, 3}}};
  sequence.expect_true({"limsup(t -> inf: a[t]) == 2", "liminf(t -> inf: a[t]) == -1",
                        "eventually t: a[t + 3] == a[t]", "forall t: a[t] <= 2"});
  sequence.expect_undefined({"lim(t -> inf: a[t]) < 3"});
  LimitCase{"  sequence a from 0: t", {{Rule::cycle, "a", 0, 1}}}.expect_fact_rejected();
}

TEST(Limits, ContractionAppliesToSequencesAndCoupledLoops) {
  LimitCase{"  sequence a from 1: (a + 2 / a) / 2", {{Rule::contraction, "a", 3, 8}}}.expect_true(
      {"abs(lim(t -> inf: a[t]) - sqrt(2)) < 1e-30",
       "lim(t -> inf: t^9 * (a[t + 1] - a[t])) == 0"});
  LimitCase{"  loop q from [1, 1]: [1 + s, 1]\n  sequence s from 0: -q(state(1)) / 2",
            {{Rule::contraction, "s", 30, 10}}}
      .expect_true({"abs(lim(t -> inf: s[t]) - (sqrt(17) - 5) / 4) < 1e-30"});
  LimitCase{"  sequence a from 1 + 1e-20: a^2", {{Rule::contraction, "a", 1, 10}}}
      .expect_fact_rejected();
}

TEST(Limits, ContractionGivesAnAttractingCycle) {
  // The cycle of c a (1 - a) is (c + 1 +- sqrt((c - 3) (c + 1))) / (2 c).
  const LimitCase sequence{"  sequence a from 1/2: 3.2 * a * (1 - a)",
                           {{Rule::contraction, "a", 21, 12}}};
  sequence.expect_true({"abs(limsup(t -> inf: a[t]) - (4.2 + sqrt(0.84)) / 6.4) < 1e-30",
                        "abs(lim(t -> inf: a[2 * t]) - (4.2 - sqrt(0.84)) / 6.4) < 1e-30"});
  sequence.expect_undefined({"limit(a) < 1"});
  sequence.expect_not_true({"a[10^9] > 0.7"});
  LimitCase{
      "  loop a from [1, 1]: [3.2 * a(state(1)) * a(state(2)), 1 - 3.2 * a(state(1)) * "
      "a(state(2))]",
      {{Rule::contraction, "a", 21, 12}}}
      .expect_undefined({"limit(a) < 1"});
}

TEST(Limits, ContractionNeedsToKnowWhichEntriesAreMasses) {
  const std::string normalised = "  sequence s from [1/2, 1/2]: normalize(s + 1)";
  LimitCase{normalised, {{Rule::contraction, "s", 1, 10}}}.expect_true({"limit(s) < 0.6"});
  LimitCase{normalised, {{Rule::contraction, "s", 0, 10}}}.expect_fact_rejected();
  LimitCase{"  loop a from [1, 1]: b\n  loop b from [1, 1]: a + 1",
            {{Rule::contraction, "a", 1, 10}}}
      .expect_fact_rejected();
}

TEST(Affine, ConstantCoefficientsGiveAClosedForm) {
  const std::vector<LoopFact> facts{{Rule::affine, "a"}};
  LimitCase{"  sequence a from 5: 1 + a", facts}.expect_true({"lim(t -> inf: a[t] - t) == 5"});
  LimitCase{"  sequence a from [5, 2]: 1 + a * [-1/2, 1/2]", facts}.expect_true(
      {"lim(t -> inf: a[t]) == [2/3, 2]",
       "limsup(t -> inf: 2^t * (a[t] - [2/3, 2])) == [13/3, 0]"});
  LimitCase{"  sequence a from -1: 1 + 2 * a", facts}.expect_true({"lim(t -> inf: a[t]) == -1"});
  LimitCase{"  sequence a from 0: 1 + 2 * a", facts}.expect_undefined({"lim(t -> inf: a[t]) < 0"});
  LimitCase{"  sequence a from 0: a + b / 1000\n  sequence b from 0: 1 - a", facts}.expect_true(
      {"lim(t -> inf: a[t]) == 1"});
  LimitCase{"  loop a from [1, 0]: (1 - 1e-12) * a + 1e-12 * [1/4, 3/4]", facts}.expect_true(
      {"limit(a) == [1/4, 3/4]", "not decays(a, {state(1)})"});
}

TEST(Affine, CoefficientsMayReadTheRound) {
  const std::vector<LoopFact> facts{{Rule::affine, "a", 8}};
  LimitCase{"  sequence a from 5: a + (3 - a) / (t + 2)", facts}.expect_true(
      {"lim(t -> inf: a[t]) == 3"});
  LimitCase{"  sequence a from 0: a + 1 / (t + 1)^2", facts}.expect_true(
      {"1.644 < lim(t -> inf: a[t]) < 1.646"});
  LimitCase{"  sequence a from 0: a / 2 + t", facts}.expect_true({"lim(t -> inf: a[t] / t) == 2"});
}

TEST(Affine, RejectsOtherSteps) {
  for (const char* statements :
       {"  sequence a from 2: a * a", "  sequence a from 2: 1 / (a + 1)",
        "  sequence a from 2: exp(a)", "  sequence a from 2: a / 2 + 1 / (t - 100)",
        "  sequence a from 2: a / 2 + 1 / (t - 3)",
        "  sequence a from 1: a + b\n  sequence b from 1: a",
        "  loop a from [1, 1]: a * [1, 2] + 1", "  loop a from [1, 1]: 3 * [1/2, 1/2] - 2 * a"})
    LimitCase{statements, {{Rule::affine, "a", 8}}}.expect_fact_rejected();
}

}  // namespace
}  // namespace trilemma
