#include <gtest/gtest.h>

#include <map>

#include "properties/check/check_claim.hpp"
#include "properties/check/tighten.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma {
namespace {

const std::string curator_declarations = "dist p\n reward r\n pool K\n";

Claim make_claim(const std::string& body) {
  return load_claims(Source{"test", "claim c\n" + body}).at(0);
}

ShowResult check_body(const std::string& body, long trials = 200'000) {
  return check_claim(make_claim(body), {.trials = trials, .no_prove = true}).deciding();
}

std::map<std::string, std::string> expect_witness(const std::string& body) {
  const ShowResult show = check_body(body);
  EXPECT_EQ(show.verdict(), Verdict::refuted) << body;
  std::map<std::string, std::string> witness;
  if (!show.evidence) return witness;
  for (const Assignment& value : show.evidence->explanation.witness)
    witness[value.name] = value.value;
  return witness;
}

TEST(SupremumSearch, FindsAClaimThatIsFalseAtOneRationalPoint) {
  auto witness = expect_witness("real x, y in [0, 1]\n show (13*x - 7)^2 + (29*y - 11)^2 > 0");
  EXPECT_EQ(witness["x"], "7/13");
  EXPECT_EQ(witness["y"], "11/29");
  EXPECT_EQ(expect_witness("int n in 1..1000000\n show (n - 777123)^2 > 0")["n"], "777123");
}

TEST(SupremumSearch, FindsViolationsBelowTheRoundingErrorOfDoubles) {
  expect_witness("real x in [0, 1]\n show exp(x) >= 1 + x + (1/2 + 1e-9) * x^2");
  expect_witness(curator_declarations + "show E(p, H(p, r, K)) == 1 + 1e-40");
}

TEST(SupremumSearch, ReachesFacesNearTiesLateRoundsAndManyStates) {
  expect_witness(
      curator_declarations +
      "assume size(support(p)) == 2 and size(X) == 5\n show E(curate(p, r, K), r) > E(p, r)");
  expect_witness(
      "states 3\n reward r\n assume size(argmax(r)) == 1\n show max(r) - max(r on X - argmax(r)) > "
      "1e-8 or max(r) - min(r) < 1");
  expect_witness(
      "reward r in [0, 1]\n loop p from [1/2, 1/2]: curate(p, r, 2)\n show forall t: min(p[t]) >= "
      "1e-30");
  expect_witness("dist p\n show entropy(p) <= 3.5");
}

TEST(SupremumSearch, EscapesLocalMinimumWhereATrueBoundIsTight) {
  const std::string gain =
      curator_declarations +
      "let w = exp(r)\n show E(curate(p, r, K), w) >= E(p, w) + (K - 1) / K * Var(p, w) / max(w)";
  EXPECT_EQ(check_body(gain, 20'000).verdict(), Verdict::passed);
  expect_witness(gain + " * 1.00001");
}

TEST(SupremumSearch, MeetsCommonHypothesesByConstruction) {
  for (const char* regime : {"perfect", "partial", "disjoint", "nested"}) {
    const TrialStatistics trial_statistics =
        check_body(std::string("states 9\n reward r, s\n dist p\n pool K\n assume ") + regime +
                       "(r, s) and min(p) >= 1/10 and K >= 1000 + max(r)\n show p(X) < 2",
                   2000)
            .trial_statistics;
    EXPECT_EQ(trial_statistics.trials, 2000);
    EXPECT_LT(trial_statistics.rejected, 100) << regime;
  }
}

TEST(SupremumSearch, StatisticsSumToTrialCount) {
  const TrialStatistics trial_statistics =
      check_body(
          curator_declarations +
              "assume p(argmax(r)) > 1/2\n show forall x in X - argmax(r): H(p, r, K)(x) <= K",
          5000)
          .trial_statistics;
  EXPECT_EQ(trial_statistics.passed + trial_statistics.unconfirmed + trial_statistics.undecided +
                trial_statistics.rejected,
            5000);
  EXPECT_GT(trial_statistics.trivial, 0);
  EXPECT_GT(trial_statistics.rejected, 0);
}

TEST(Shrinking, ProducesMinimalWitness) {
  auto witness =
      expect_witness(curator_declarations + "show entropy(curate(p, r, K)) <= entropy(p)");
  EXPECT_EQ(witness["K"], "2");
  EXPECT_TRUE(witness["p"] == "[1/3, 2/3]" || witness["p"] == "[2/3, 1/3]") << witness["p"];
  EXPECT_TRUE(witness["r"] == "[log(2), 0]" || witness["r"] == "[0, log(2)]") << witness["r"];
  EXPECT_EQ(expect_witness("real x\n show x < 1000")["x"], "1000");
  EXPECT_EQ(expect_witness("pool K\n show K < 37")["K"], "37");
}

TEST(Verdicts, AVacuousClaimNamesTheAssumptionAndNotTheRange) {
  const ShowResult show = check_body("real x in [0, 1]\n assume x > 2\n show 1 < 0", 1000);
  EXPECT_EQ(show.verdict(), Verdict::vacuous);
  EXPECT_EQ(show.trial_statistics.most_rejecting_hypothesis, "x > 2");
}

TEST(Verdicts, CounterexampleTakesPrecedenceOverUndefinedValue) {
  EXPECT_EQ(check_body("real x in [-1, 1]\n show sqrt(x) < 1", 5000).verdict(), Verdict::refuted);
  EXPECT_EQ(check_body("real x in [-1, 1]\n show sqrt(x) <= 1", 5000).verdict(),
            Verdict::undefined);
}

TEST(Verdicts, FailureAtSomeLargePoolsIsUndecidedAndAtSmallPoolsIsIgnored) {
  EXPECT_EQ(check_body("pool K\n assume large(K)\n show floor(K / 2) == K / 2", 2000).verdict(),
            Verdict::undecided);
  EXPECT_GE(check_body("pool K\n real x\n assume large(K)\n show K > x", 2000).verdict(),
            Verdict::passed);
  EXPECT_EQ(check_body("pool K\n real x\n assume large(K)\n show K < x", 2000).verdict(),
            Verdict::refuted);
}

TEST(Verdicts, ExistenceIsRefutedOnlyIfEveryChoiceFails) {
  EXPECT_EQ(check_body("real x\n exists real c\n show c > x", 2000).verdict(), Verdict::passed);
  EXPECT_EQ(
      check_body("exists real c in [0, 10]\n real x in [0, 2]\n show x^2 <= c", 2000).verdict(),
      Verdict::passed);
  EXPECT_EQ(check_body("real x in [0, 1]\n exists real c = x - 1\n show c > x", 2000).verdict(),
            Verdict::passed);
  EXPECT_EQ(
      check_body("real x in [1, 2]\n exists real c = sqrt(x + exp(1))\n show c^2 == x + exp(1)",
                 2000)
          .verdict(),
      Verdict::passed);
  EXPECT_EQ(check_body("exists real c\n real x\n show x <= c", 2000).verdict(), Verdict::refuted);
  EXPECT_EQ(
      check_body("real x in [0, 1]\n exists real c in [0, 1] = 2 * x\n show c > x", 2000).verdict(),
      Verdict::refuted);
  EXPECT_EQ(
      check_body("real x in [0, 1]\n exists real c\n show c > x + 1\n show c < x", 2000).verdict(),
      Verdict::refuted);
}

TEST(Verdicts, RefutationReportsLargePoolVerdict) {
  EXPECT_EQ(check_body(curator_declarations + "show max(H(p, r, K)) <= 3/2").large_pools.verdict,
            Verdict::refuted);
  EXPECT_EQ(check_body(curator_declarations + "show K > max(r) - min(r)").large_pools.verdict,
            Verdict::passed);
}

TEST(Verdicts, ProverSkipsRangeThatDependsOnItsOwnVariable) {
  const Claim claim =
      make_claim("real a\n real x in [a, 1]\n fix a = x/2\n show log(1 + x) < 0.75 * x + 0.1");
  CheckOptions options{.trials = 600};
  options.prove = true;
  EXPECT_GE(check_claim(claim, options).verdict(), Verdict::passed);
}

TEST(Tighten, BracketsASharpConstantFromEitherSide) {
  const ConstantBracket upper = tighten_constant(
      make_claim("real c\n real x in [0, 9]\n show x * exp(-x) <= c"), "c", {.trials = 20'000});
  ASSERT_TRUE(upper.is_tight);
  EXPECT_LT(std::stod(upper.refuted->value), 0.36787944117);
  EXPECT_GT(std::stod(upper.holds->value), 0.36787944118);

  const ConstantBracket lower =
      tighten_constant(make_claim("states 2\n real c in [0, 9]\n dist p, q\n assume min(q) "
                                  "> 0\n show c * TV(p, q)^2 <= KL(p, q)"),
                       "c", {.trials = 20'000});
  ASSERT_TRUE(lower.is_tight);
  EXPECT_GT(std::stod(lower.refuted->value), 2);
  EXPECT_LE(std::stod(lower.holds->value), 2);
}

}  // namespace
}  // namespace trilemma
