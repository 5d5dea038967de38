#include "certificates/rules/loop/loop_rules.hpp"

#include <gtest/gtest.h>

#include "certificates/rules/loop/derivative.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/language/reader.hpp"

namespace trilemma {
namespace {

LoopFact make_trap_fact(long round, long leader) {
  return {LoopFact::Rule::trap, "p", round, leader};
}
LoopFact make_grid_fact(long round, long leader, long grid_bits = 4) {
  return {LoopFact::Rule::grid_trap, "p", round, leader, grid_bits};
}
LoopFact make_cycle_fact(long round, long period) {
  return {LoopFact::Rule::cycle, "p", round, period};
}
LoopFact make_contraction_fact(long round, long radius_bits) {
  return {LoopFact::Rule::contraction, "p", round, radius_bits};
}
LoopFact make_accumulation_fact() { return {LoopFact::Rule::accumulation, "p"}; }

/// A loop `from START: STEP`, in which K is any pool size from 50 on, and a rule to apply to it.
struct LoopCase {
  std::string text;
  LoopFact fact;

  /// Empty if the rule does not apply.
  [[nodiscard]] std::optional<Truth> evaluate_formula(const std::string& formula) const {
    const Term term = read_term({"formula", formula},
                                "claim c\n  pool K\n  let a = state(1)\n  let b = state(2)\n"
                                "  loop p from " +
                                    text);
    Budget budget;
    const long horizon = fact.rule == LoopFact::Rule::grid_trap ? 0 : fact.round;
    Interpreter interpreter(term.claim.graph, {term.claim.states.min_count, {96}, horizon}, budget);
    bind_instance(interpreter, term.claim, {1, {Real::make_unbounded_integer(0, 50)}});
    if (!verify_loop_fact(interpreter, term.claim.loops[0].node, fact)) return std::nullopt;
    return interpreter.evaluate_formula(term.node);
  }

  void expect_proved(std::initializer_list<std::string> formulas) const {
    for (const std::string& formula : formulas)
      EXPECT_TRUE(evaluate_formula(formula).value_or(Truth::make_unknown()).is_true())
          << text << "\n"
          << formula;
  }
  /// For formulas that fail only after the horizon.
  void expect_not_proved(std::initializer_list<std::string> formulas) const {
    for (const std::string& formula : formulas)
      EXPECT_FALSE(evaluate_formula(formula).value().is_true()) << text << "\n" << formula;
  }
  void expect_rule_rejected() const { EXPECT_FALSE(evaluate_formula("1 < 2")) << text; }
};

TEST(Trap, TheRatioBoundGivesTheLimitAndTheRate) {
  const LoopCase loop{"[1, 1, 2]: curate(p, log([1, 3, 3]), 2)", make_trap_fact(0, 2)};
  loop.expect_proved({"limit(p) == [0, 1/3, 2/3]", "decays(p, {a})", "not decays(p, {a, b})",
                      "rate(p, {a}) == 1/2", "rate(p, X) == 1", "forall t: p[t](a) <= 0.7^t",
                      "forall t: p[t](a) >= 0.4^t / 9", "p[10^30](a) < 1e-100"});
  loop.expect_not_proved({"forall t: p[t](a) <= 9 * 0.49^t", "forall t: p[t](a) >= 0.51^t / 9",
                          "forall t: p[t](b) < 0.333", "p[K](a) < 0.4 * 2^-50"});
}

TEST(Trap, OneFactCoversAllLargePools) {
  const LoopCase loop{"[1, 1]: curate(curate(p, log([2, 1]), K), log([1, 4]), K)",
                      make_trap_fact(0, 2)};
  loop.expect_proved({"limit(p) == [0, 1]", "0.45 < rate(p, {a}) < 0.55"});
  loop.expect_not_proved({"rate(p, {a}) < 0.501", "rate(p, {a}) > 0.501"});
}

TEST(Trap, PropagatesFirstStageOutputToSecondStage) {
  const std::string loop = "[1/4, 3/4]: curate(curate(p, log([8, 1]), 2), log([1, 4]), 2)";
  for (const long round : {0, 1, 5, 60})
    LoopCase{loop, make_trap_fact(round, 2)}.expect_rule_rejected();
  LoopCase{loop, make_trap_fact(60, 1)}.expect_proved(
      {"limit(p) == [1, 0]", "rate(p, {b}) == 16/45"});
}

TEST(GridTrap, GivesTheLimitTheRatesAndABoundFromRoundZero) {
  const LoopCase loop{"[1, 1, 2, 0]: curate(p, log([1, 3, 3, 9]), 2)", make_grid_fact(3, 2)};
  loop.expect_proved({"limit(p) == [0, 1/3, 2/3, 0]", "decays(p, {a})", "not decays(p, {b})",
                      "0.4999 < rate(p, {a}) < 0.5001", "rate(p, X) == 1",
                      "rate(p, {state(4)}) == 0", "forall t: p[t](a) <= 0.6^t"});
  loop.expect_not_proved({"forall t: p[t](a) <= 9 * 0.49^t", "forall t: p[t](b) < 0.333"});
}

TEST(GridTrap, BoundsAMassThatGrowsBeforeTheTrap) {
  // The mass of b rises above 0.9 near round 10, before the third state takes over.
  const LoopCase loop{"[99, 1, 1e-8]: curate(p, log([1, 2, 4]), inf)", make_grid_fact(40, 3)};
  loop.expect_proved({"limit(p) == [0, 0, 1]", "forall t: p[t](b) <= 3e8 * 0.51^t"});
  loop.expect_not_proved({"forall t: p[t](b) < 0.9", "forall t: t < 1 or p[t](a) < 0.5"});
  // At round 0 the ratio to the leader exceeds the mass, which is overtaken only slowly.
  LoopCase{"[1, 1]: curate(p, log([1, 2]), inf)", make_grid_fact(0, 2)}.expect_not_proved(
      {"forall t: p[t](a) <= 0.6 * 0.501^t"});
  // The first state decays slowly until the third takes over.
  LoopCase{"[1, 1, 1e-9]: curate(curate(p, [0, 0.1, 9], 2), [0, 0, 9], 2)", make_grid_fact(25, 3)}
      .expect_not_proved({"forall t: t < 1 or p[t](b) < 0.5"});
}

TEST(GridTrap, FollowsTheOrbitOfABistableGame) {
  const std::string loop = "[1/4, 3/4]: curate(curate(p, log([8, 1]), 2), log([1, 4]), 2)";
  for (const long round : {0, 1, 5, 60})
    LoopCase{loop, make_grid_fact(round, 2)}.expect_rule_rejected();
  LoopCase{loop, make_grid_fact(60, 1)}.expect_proved(
      {"limit(p) == [1, 0]", "0.3555 < rate(p, {b}) < 0.3556"});
  // The first state gains at this distribution, but loses once the second has more mass.
  LoopCase{"[1, 1, 1e-9]: curate(curate(p, [0, -9, 5], 2), [0, -9, -0.9], 2)", make_grid_fact(0, 1)}
      .expect_rule_rejected();
}

TEST(GridTrap, RejectsOtherStepsAndParameters) {
  for (const char* step :
       {"curate(p, [0, 1], 2) + [1, 0]", "curate(p * [3, 1], [0, 1], 2)", "curate(p, [t, 9], 2)",
        "curate(p, [0, 1] + 9 * p * [1, -1], 2)", "curate(p, [0, 1], K)",
        "curate([1, 1], [0, 1], 2)", "curate(p, [0, 1], 0)", "curate(p, [1/0, 1], 2)",
        "curate(p, [0, 0], 2) * [2, 1]", "curate(p, [0, 1], if p(a) < 0.1 then 1 else 2)"}) {
    LoopCase{std::string("[1, 1]: ") + step, make_grid_fact(2, 2)}.expect_rule_rejected();
  }
  for (const LoopFact& fact :
       {make_grid_fact(0, 2, 2), make_grid_fact(0, 2, 11), make_grid_fact(0, 3)})
    LoopCase{"[1, 1]: curate(p, [0, 1], 2)", fact}.expect_rule_rejected();
  LoopCase{"[1, 0]: curate(p, [0, 1], 2)", make_grid_fact(0, 2)}.expect_rule_rejected();
  LoopCase{"[1, 1]: curate(p, [sqrt(2) + sqrt(3) + 1e-60, sqrt(3) + sqrt(2)], 2)",
           make_grid_fact(0, 2)}
      .expect_rule_rejected();
  LoopCase{"[1, 1]: curate(p, [1e-30, 0], 2)", make_grid_fact(0, 2)}.expect_rule_rejected();
}

TEST(Trap, RejectsFactorThatEqualsOneOnlyInLaterRounds) {
  // Once the third state has mass 0, the weights are [1/2, 1] and [5/14, 9/14, 0] is a fixed point.
  const std::string weighted = "p * H(normalize(p * [0, 1, 1]), [0, log(3), 0], 2) * [2, 1, 1]";
  for (const std::string& sum : {"p + " + weighted, weighted + " + p"}) {
    const std::string loop = "[1, 2, 2]: (" + sum + ") * [1, 1, 0]";
    for (const long leader : {1, 2})
      LoopCase{loop, make_trap_fact(1, leader)}.expect_rule_rejected();
    LoopCase{loop, make_cycle_fact(1, 1)}.expect_proved({"limit(p) == [5/14, 9/14, 0]"});
  }
}

TEST(Trap, RejectsFactorBelowOneOnlyAtCurrentMasses) {
  // The second state's factor is below 1/2 at the start, and 5/4 near the leader.
  const std::string loop = "[1, 9]: (p + curate(p, log([1, 9]), inf)) * [4, 1]";
  for (const long round : {0, 1, 3})
    LoopCase{loop, make_trap_fact(round, 1)}.expect_rule_rejected();
}

TEST(Trap, MixturesBestOfAndFixedFactorsAreCovered) {
  LoopCase{"[1, 1]: p / 2 + curate(p, log([3, 1]), 2) / 2", make_trap_fact(8, 1)}.expect_proved(
      {"rate(p, {b}) == 3/4"});
  LoopCase{"[1, 1]: best_of(p, [1, 0], 2)", make_trap_fact(1, 1)}.expect_proved(
      {"rate(p, {b}) == 0"});
  LoopCase{"[1, 1]: p * [2, 1] / E(p, [2, 1])", make_trap_fact(0, 1)}.expect_proved(
      {"rate(p, {b}) == 1/2"});
  LoopCase{"[1, 0]: p * [1, 2]", make_trap_fact(0, 1)}.expect_proved(
      {"limit(p) == [1, 0]", "rate(p, {b}) == 0"});
}

TEST(Trap, RejectsUnsupportedLoops) {
  for (const char* loop :
       {"[1, 1]: p * [1, 2]", "[0, 1]: p * [2, 1]", "[1, 1]: p * [2, 1] + [3, 1]", "[1, 1]: [2, 1]",
        "[1, 2]: p * p * [1.5, 1]", "[1, 1]: p * [2, 1 + t]", "[1, 1]: p * [2, -1]",
        "[1, 1]: 3 * p * [1, 0.9] - p * [2, 1]", "[1, 1]: curate(p, [1, 9 * p(a) - 4], 2)",
        "[1, 1]: curate(p, [1, 0], 1/2)",
        "[1, 1]: p * [1, 1 + (sqrt(2) + 1) * (sqrt(2) - 1) - 1]"}) {
    LoopCase{loop, make_trap_fact(0, 1)}.expect_rule_rejected();
  }
  LoopCase{"[1, 1]: p * [2, 1]", make_trap_fact(0, 3)}.expect_rule_rejected();
}

TEST(ContractionAnalysis, LimitEnclosesExactFixedPoint) {
  // u = (1/2) 2u / (1 + u) + 1/4, so 4u^2 - u - 1 = 0.
  const LoopCase loop{"[1, 1]: curate(p, log([2, 1]), inf) + [1/2, 1/2]",
                      make_contraction_fact(8, 8)};
  loop.expect_proved({"abs(limit(p)(a) - (1 + sqrt(17)) / 8) < 1e-20", "not decays(p, {b})",
                      "rate(p, {b}) == 1", "forall t: p[t](a) < 0.65"});
  loop.expect_not_proved({"limit(p)(a) != (1 + sqrt(17)) / 8", "forall t: p[t](a) < 0.640388"});
  const LoopCase slow_loop{"[1, 0]: 99 * p + [1/3, 2/3]", make_contraction_fact(800, 10)};
  slow_loop.expect_not_proved({"limit(p)(a) != 1/3"});
}

TEST(ContractionAnalysis, RejectsOrbitThatMayLeaveBallOrNotConverge) {
  LoopCase{"[1, 0]: 99 * p + [1/3, 2/3]", make_contraction_fact(300, 10)}.expect_rule_rejected();
  LoopCase{"[1, 1]: p * p", make_contraction_fact(0, 20)}.expect_rule_rejected();
  LoopCase{"[1, 1]: 1 - p", make_contraction_fact(0, 20)}.expect_rule_rejected();
  LoopCase{"[1, 1]: p + [1, 1 + t * (t - 1)]", make_contraction_fact(0, 8)}.expect_rule_rejected();
  LoopCase{"[1, 1]: if p(a) < 0.6 then [1, 1] else [1, 9]", make_contraction_fact(0, 2)}
      .expect_rule_rejected();
}

TEST(ContractionAnalysis, DerivativeEnclosesDifferenceQuotient) {
  for (const std::string step :
       {"p * p + exp(-p) - log(p)", "sqrt(p) / (1 + p^3)", "[p(a), E(p, p), sum(p * r on {a})]",
        "[x in X: p(x)^2 + p(a)]", "curate(p * p, r, 3)", "H(p, r, inf)", "best_of(p, r, 3)",
        "best_of(p, [1, 1, 0], 2)"}) {
    const Claim claim = read_term({"term", "0"},
                                  "claim c\n  let r = [0, 2, 1]\n"
                                  "  let a = state(1)\n  loop p from 1: " +
                                      step)
                            .claim;
    const Node& loop = claim.graph[claim.loops[0].node];
    Budget budget;
    Interpreter interpreter(claim.graph, {3}, budget);
    const auto evaluate_step = [&](const Function& p) {
      interpreter.bind_slot(loop.slot, p);
      return interpreter.evaluate_function(loop.args[1]);
    };
    const Real h = Real::from_decimal("1e-7");
    const Function p{Real(1) / 2, Real(1) / 3, Real(1) / 6};
    const Function before = evaluate_step(p);
    const Function after = evaluate_step({p[0] - h, p[1] + h, p[2]});
    evaluate_step({make_hull(p[0] - h, p[0]), make_hull(p[1], p[1] + h), p[2]});
    const Recurrence recurrence = Recurrence::from_node(interpreter, claim.loops[0].node).value();
    const Function slope = DerivativeEvaluator(recurrence).differentiate_along({-1, 1, 0});
    for (std::size_t x = 0; x < 3; ++x) {
      const Real error = slope[x] - (after[x] - before[x]) / h;
      EXPECT_TRUE(error.get_enclosure().contains_zero()) << step;
      EXPECT_TRUE(less(abs(error), 1000 * h).is_true()) << step;
    }
  }
}

TEST(Cycle, ExactPeriodDeterminesAllRounds) {
  const LoopCase oscillating_loop{"[1, 0]: 1 - p", make_cycle_fact(0, 2)};
  EXPECT_TRUE(oscillating_loop.evaluate_formula("limit(p) >= 0").value().is_undefined());
  oscillating_loop.expect_proved({"not decays(p, {b})", "rate(p, {b}) == 1"});
  oscillating_loop.expect_not_proved({"forall t: p[t](a) > 0"});
  LoopCase{"[1, 1]: [1, 0]", make_cycle_fact(1, 1)}.expect_proved(
      {"limit(p) == [1, 0]", "decays(p, {b})"});
}

TEST(Cycle, RejectsInexactPeriodAndRoundDependentStep) {
  LoopCase{"[1, 0]: 1 - p", make_cycle_fact(0, 3)}.expect_rule_rejected();
  LoopCase{"[1, 0]: 1 - p", make_cycle_fact(0, 0)}.expect_rule_rejected();
  LoopCase{"[1, 1]: p * [1, 1 + sqrt(2 + 1e-90) - sqrt(2)]", make_cycle_fact(0, 1)}
      .expect_rule_rejected();
  LoopCase{"[1, 1]: p + [t, 0]", make_cycle_fact(0, 1)}.expect_rule_rejected();
}

TEST(AccumulationAnalysis, GrowingDatasetHasNoExponentialDecay) {
  const LoopCase loop{"[1, 1, 0]: ((t + 1) * p + curate(p, [0, 5, 1], K)) / (t + 2)",
                      make_accumulation_fact()};
  loop.expect_proved({"not decays(p, {a})", "rate(p, {a}) == 1"});
  loop.expect_not_proved({"not decays(p, {state(3)})", "limit(p)(b) < 1"});
}

TEST(AccumulationAnalysis, RejectsNonVanishingOrInvalidBatchFraction) {
  for (const char* loop :
       {"[1, 1]: p + [0, 1]", "[1, 1]: (t + 1) * p + (t + 1) * [0, 1]", "[1, 1]: t * p + [0, 1]",
        "[1, 1]: (t + 1) * p - [1/4, 0]", "[1, 1]: (t + 1) * p + [-1/4, 0]",
        "[1, 1]: (t + 1) * p + [0, 2^t]", "[1, 1]: (t + 1) * p + [0, 1] / (9 - t)",
        "[1, 1]: (t + 1) * p + curate(p, [0, 1], 1/2)", "[1, 1]: (t + 1) * p + 1 / p"}) {
    LoopCase{loop, make_accumulation_fact()}.expect_rule_rejected();
  }
}

}  // namespace
}  // namespace trilemma
