#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "core/claim_files/conclusion_claim.hpp"
#include "properties/check/check_claims.hpp"
#include "properties/check/tighten.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/provers/general/general_prover.hpp"

namespace trilemma {
namespace {

std::vector<Claim> load_proof_claims(const std::string& stem) {
  return load_claims(TRILEMMA_SOURCE_DIR "/tests/claims/" + stem + ".claims");
}

Claim parse_proof_claim(const std::string& body) {
  return load_claims(Source{"test", "claim c\n" + body}).at(0);
}

bool is_expected_true(const Claim& claim) {
  return claim.expect == Expectation::holds || claim.expect == Expectation::proved;
}

TEST(GeneralProofs, WithoutTrialsTheTrueClaimsAreProvedAndTheOthersAreUndecided) {
  int proved_count = 0;
  for (const CheckedClaim& entry : check_claims(load_proof_claims("general"), {{.trials = 0}})) {
    EXPECT_EQ(entry.result.get_trial_count(), 0) << entry.claim.name;
    if (entry.result.verdict() == Verdict::proved && is_expected_true(entry.claim)) {
      ++proved_count;
      continue;
    }
    EXPECT_EQ(entry.result.verdict(), Verdict::undecided) << entry.claim.name;
    EXPECT_TRUE(entry.result.open_goal) << entry.claim.name;
  }
  EXPECT_EQ(proved_count, 36);
}

TEST(GeneralProofs, EachTechniqueOfTheSearchFindsItsProof) {
  for (const Claim& claim : load_proof_claims("proof_search")) {
    const general::ProverResult result = general::find_general_proof(claim);
    EXPECT_TRUE(result.proof) << claim.name;
    EXPECT_EQ(std::ranges::count(result.is_step_proved, false), 0) << claim.name;
  }
}

TEST(GeneralProofs, CalculusProvesTheTrueClaimsAndNoFalseOne) {
  for (const CheckedClaim& entry :
       check_claims(load_proof_claims("calculus"),
                    {{.trials = 0, .steps = 1, .general_proof_steps = 150'000'000}})) {
    EXPECT_EQ(entry.result.verdict() == Verdict::proved, is_expected_true(entry.claim))
        << entry.claim.name;
  }
}

TEST(GeneralProofs, InequalitiesFromPublicCollectionsAreProvedWithoutSteps) {
  for (const CheckedClaim& entry :
       check_claims(load_proof_claims("scalar_targets"), {{.trials = 2000}}))
    EXPECT_EQ(entry.result.verdict(), Verdict::proved) << entry.claim.name;
}

TEST(GeneralProofs, AHypothesisThatOnlyGivesASignCanBeUnused) {
  const std::string variables = "dist p, q\n assume support(q) == X\n";
  const auto list_unused = [&](const char* conclusion) {
    return general::find_general_proof(parse_proof_claim(variables + conclusion)).unused_hypotheses;
  };
  EXPECT_EQ(list_unused("show TV(p, q) <= 1"), std::vector<std::size_t>{0});
  EXPECT_EQ(list_unused("show KL(p, q) >= 0"), std::vector<std::size_t>{});
}

TEST(GeneralProofs, WithoutTrialsNoFalseClaimIsProved) {
  std::vector<Claim> claims = load_proof_claims("steps");
  for (const std::string& library : get_library_names())
    std::ranges::move(load_claims(library), std::back_inserter(claims));
  std::erase_if(claims, is_expected_true);
  ASSERT_GT(claims.size(), 40U);
  for (const CheckedClaim& entry :
       check_claims(std::move(claims), {{.trials = 0, .general_proof_steps = 150'000'000}}))
    EXPECT_LT(entry.result.verdict(), Verdict::passed) << entry.claim.name;
}

TEST(GeneralProofs, TheClaimsWithStepsMeetTheirExpectations) {
  for (const CheckedClaim& entry : check_claims(load_proof_claims("steps"), {{.trials = 2000}})) {
    EXPECT_EQ(entry.get_expectation_status(), ExpectationStatus::met) << entry.claim.name;
    if (entry.claim.name.starts_with("false_step")) {
      EXPECT_EQ(entry.result.steps.at(0).get_status(), StepResult::Status::refuted);
    }
  }
}

TEST(GeneralProofs, AnInstanceIsFoundWithoutTrialsForEachKindOfHypothesis) {
  const std::string curator = "dist p\n reward r\n pool K\n loop q from p: curate(q, r, K)\n";
  for (const char* statements :
       {"assume large(K) and K * min(p) > 50", "assume limit(q)(argmax(r)) == 1",
        "exists real c in (0, 1) = 1 / (1 + exp(1 / K))",
        "reward s\n assume partial(r, s) and p(argmax(s)) > 1/2"}) {
    const Claim claim = parse_proof_claim(curator + statements + "\n show H(p, r, K) <= K");
    const ClaimResult result = check_claim(claim, {.trials = 0});
    EXPECT_EQ(result.verdict(), Verdict::proved)
        << statements << ": " << result.deciding().proof_failure_reason;
  }
}

TEST(GeneralProofs, AnInstanceIsFoundOnANonlinearEquation) {
  for (const char* hypotheses :
       {"sqrt(x * y) * (x - y) == x + y", "x^2 + y^2 == 3", "x^3 + 2 * y^3 == 7",
        "x * y * (x + 2 * y) == 17 and z^2 == 5 * x", "x^2 + y^2 + z^2 == 1 and x != y",
        "x + y + z == 7 and x * y * z == 8"}) {
    const Claim claim = parse_proof_claim(std::string("real x, y, z in (0, inf)\n assume ") +
                                          hypotheses + "\n show x^2 + z^2 >= 2 * x * z");
    EXPECT_EQ(check_claim(claim, {.trials = 0}).verdict(), Verdict::proved) << hypotheses;
  }
}

TEST(GeneralProofs, AProvedClaimSkipsTheFullSearch) {
  const Claim claim = parse_proof_claim("dist p\n reward r\n pool K\n show H(p, r, K) <= K");
  const ClaimResult result = check_claim(claim, {.trials = 1'000'000'000});
  EXPECT_EQ(result.verdict(), Verdict::proved);
  EXPECT_GT(result.get_trial_count(), 0);
  EXPECT_LT(result.get_trial_count(), 10'000);
}

TEST(GeneralProofs, ProvingDoesNotChangeTheWitness) {
  for (const char* body : {"dist p\n reward r\n pool K\n show H(p, r, K) <= K - 1",
                           "real x, y in [0, 1]\n show (13*x - 7)^2 + (29*y - 11)^2 > 0"}) {
    const auto get_certificate = [&](bool no_prove) {
      const ClaimResult result =
          check_claim(parse_proof_claim(body), {.trials = 200'000, .no_prove = no_prove});
      EXPECT_FALSE(result.open_goal);
      return to_json(result.deciding().evidence.value().verified.certificate());
    };
    EXPECT_EQ(get_certificate(false), get_certificate(true));
  }
}

TEST(GeneralProofs, AnUnreachableGuardIsVacuousUnlessAProofIsRequested) {
  const Claim claim = parse_proof_claim("real x, y in [0, 1]\n show x + y > 3 implies x < 0");
  EXPECT_EQ(check_claim(claim, {.trials = 2000}).verdict(), Verdict::vacuous);
  EXPECT_EQ(check_claim(claim, {.trials = 2000, .prove = true}).verdict(), Verdict::proved);
}

TEST(GeneralProofs, ContradictoryHypothesesGiveNoProof) {
  const Claim claim = parse_proof_claim("real x\n assume x > 1 and x < 0\n show x > 1");
  EXPECT_EQ(check_claim(claim, {.trials = 0}).verdict(), Verdict::undecided);
  EXPECT_EQ(check_claim(claim, {.trials = 500}).verdict(), Verdict::vacuous);
}

TEST(GeneralProofs, TheFiniteProversRunByDefault) {
  const Claim claim = parse_proof_claim("states 2\n dist p\n show entropy(p) < 0.7");
  const ClaimResult result = check_claim(claim, {.trials = 500, .general_proof_steps = 0});
  ASSERT_EQ(result.verdict(), Verdict::proved);
  EXPECT_TRUE(result.deciding().evidence->verified.certificate().tree);
}

TEST(GeneralProofs, RetriesSucceedWhereTheFirstLimitIsTooLow) {
  const Claim claim =
      parse_proof_claim("dist p\n reward f, g\n show E(p, f * g)^2 <= E(p, f^2) * E(p, g^2)");
  CheckOptions options{.trials = 0, .general_proof_steps = 1};
  EXPECT_EQ(check_claim(claim, options).verdict(), Verdict::undecided);
  options.prove = true;
  EXPECT_EQ(check_claim(claim, options).verdict(), Verdict::proved);
}

TEST(GeneralProofs, TightenProvesTheSideThatHolds) {
  const Claim claim =
      parse_proof_claim("dist p\n reward r\n pool K\n real c in [0, 4]\n show H(p, r, K) <= c * K");
  const ConstantBracket bracket = tighten_constant(claim, "c", {.trials = 2000});
  ASSERT_TRUE(bracket.is_tight);
  ASSERT_EQ(bracket.holds->result.verdict(), Verdict::proved);
  EXPECT_TRUE(bracket.holds->result.deciding().evidence->verified.certificate().general);
}

TEST(ConclusionClaim, KeepsOneConclusionAndTheSteps) {
  const Claim claim = parse_proof_claim(
      "real x\n show x < 1\n have x^2 >= 0\n show \"b\" x^2 > -1 expect proved\n show x < 2");
  const Claim single_claim = make_conclusion_claim(claim, 1).value();
  EXPECT_EQ(single_claim.name, "c.show2");
  ASSERT_EQ(single_claim.conclusions.size(), 1U);
  EXPECT_EQ(single_claim.conclusions[0].text, "x^2 > -1");
  EXPECT_EQ(single_claim.script->steps.size(), 1U);
}

TEST(ConclusionClaim, IsRefusedIfConclusionsShareAnExistentialVariable) {
  EXPECT_FALSE(
      make_conclusion_claim(parse_proof_claim("exists real c\n show c > 1\n show c < 0"), 0));
}

}  // namespace
}  // namespace trilemma
