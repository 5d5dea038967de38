#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "properties/check/check_claim.hpp"
#include "properties/libraries/loader.hpp"
#include "tests/properties/proof_claims.hpp"

namespace trilemma {
namespace {

const std::vector<Claim>& load_existential_claims() {
  static const std::vector<Claim> claims =
      load_claims(read_source(TRILEMMA_SOURCE_DIR "/tests/claims/existential.claims"));
  return claims;
}

ClaimResult check_without_provers(const Claim& claim, std::vector<Certificate> saved = {}) {
  return check_claim(
      claim, {.steps = 80'000'000, .no_prove = true, .saved_certificates = std::move(saved)});
}

class ExistentialClaim : public ::testing::TestWithParam<std::size_t> {};

TEST_P(ExistentialClaim, MeetsItsExpectations) {
  const Claim& claim = load_existential_claims()[GetParam()];
  const ClaimResult result = check_without_provers(claim);
  EXPECT_TRUE(result.find_unmet_expectations(claim).empty())
      << name_of(result.verdict()) << ": " << result.deciding().get_reason();
  for (const ShowResult& show : result.shows) {
    if (!show.evidence) continue;
    Budget budget;
    const std::string json = to_json(show.evidence->verified.certificate());
    EXPECT_EQ(verify(parse_certificate({"c.json", json}), budget).finding(), Finding::refuted);
  }
}

INSTANTIATE_TEST_SUITE_P(Existential, ExistentialClaim,
                         ::testing::Range<std::size_t>(0, load_existential_claims().size()),
                         [](const auto& test) {
                           return load_existential_claims()[test.param].name;
                         });

TEST(ExistentialRefutation, TheWitnessIsASimpleCurve) {
  const ClaimResult result = check_without_provers(
      testing::make_claim("exists real C\n real x in (0, 1]\n show 1 / x <= C"));
  ASSERT_EQ(result.verdict(), Verdict::refuted);
  const Explanation& explanation = result.deciding().evidence->explanation;
  EXPECT_EQ(explanation.index, "n");
  EXPECT_EQ(explanation.values.at(0).entries, std::vector<std::string>{"1/n"});
}

TEST(ExistentialRefutation, TheIndexAvoidsTheNamesOfTheClaim) {
  const ClaimResult result =
      check_without_provers(testing::make_claim("exists real C\n int n\n show n <= C"));
  ASSERT_EQ(result.verdict(), Verdict::refuted);
  EXPECT_EQ(result.deciding().evidence->explanation.index, "n1");
}

TEST(ExistentialRefutation, OnlyTheConclusionsThatFailTogetherAreRefuted) {
  const ClaimResult result = check_without_provers(
      testing::make_claim("exists real c\n show c > 1\n show c^2 >= 0\n show c < 0"));
  EXPECT_EQ(result.shows[0].verdict(), Verdict::refuted);
  EXPECT_EQ(result.shows[1].verdict(), Verdict::passed);
  EXPECT_EQ(result.shows[2].verdict(), Verdict::refuted);
}

TEST(ExistentialRefutation, ASavedStrategyIsReplayedOnlyWhileItRefutesTheClaim) {
  const std::string head = "exists real C\n real x in [0, inf)\n show ";
  const ClaimResult first = check_without_provers(testing::make_claim(head + "x <= C"));
  ASSERT_EQ(first.verdict(), Verdict::refuted);
  const std::vector saved{first.deciding().evidence->verified.certificate()};
  EXPECT_TRUE(
      check_without_provers(testing::make_claim(head + "2 * x <= C"), saved).deciding().replayed);
  EXPECT_EQ(check_without_provers(testing::make_claim(head + "x / (x + 1) <= C"), saved).verdict(),
            Verdict::passed);
}

}  // namespace
}  // namespace trilemma
