#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "certificates/rules/general/replay.hpp"
#include "certificates/terms/term_store.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/provers/general/general_prover.hpp"

namespace trilemma {
namespace {

/// The budget of the first attempt of `check`.
constexpr std::int64_t first_attempt_steps = 150'000'000;
const general::ProverOptions library_options{.max_steps = first_attempt_steps,
                                             .load_lemmas = load_inequalities};
const std::string pinsker_statement =
    " dist p, q\n assume support(p) <= support(q)\n show KL(p, q) >= 2 * TV(p, q)^2\n";

Claim parse_last_claim(const std::string& text) { return load_claims(Source{"test", text}).back(); }

/// Returns the result of the search, and replays its proof, which throws if that is invalid.
general::ProverResult prove_and_replay(const Claim& claim, const general::ProverOptions& options) {
  general::ProverResult result = general::find_general_proof(claim, options);
  if (result.proof) {
    Budget budget;
    const general::TermStore store(claim.states.min_count, budget);
    EXPECT_NO_THROW(static_cast<void>(general::replay_proof(claim, *result.proof))) << claim.name;
  }
  return result;
}

auto count_labels(const general::ProverResult& result, const std::string& label) {
  return std::ranges::count(result.proof.value().nodes, label, &GeneralProof::Node::label);
}

TEST(LemmaLibrary, EachLemmaAndStepIsProvedFromOneStateOn) {
  ASSERT_GE(load_inequalities().size(), 50U);
  for (Claim lemma : load_inequalities()) {
    EXPECT_EQ(lemma.expect, Expectation::proved) << lemma.name;
    lemma.states.min_count = 1;
    const general::ProverResult result = prove_and_replay(lemma, library_options);
    EXPECT_TRUE(result.proof) << lemma.name;
    EXPECT_EQ(std::ranges::count(result.is_step_proved, false), 0) << lemma.name;
  }
}

TEST(LemmaLibrary, ProvesTheVariantsAndNoFalseTwin) {
  const std::vector<Claim> claims =
      load_claims(TRILEMMA_SOURCE_DIR "/tests/claims/automatic_lemmas.claims");
  ASSERT_GE(claims.size(), 36U);
  for (const Claim& claim : claims) {
    EXPECT_EQ(prove_and_replay(claim, library_options).proof.has_value(),
              claim.expect != Expectation::refuted)
        << claim.name;
  }
}

TEST(LemmaLibrary, ALemmaIsProvedOnceAndEachInstanceIsLabelled) {
  const general::ProverResult result = prove_and_replay(
      parse_last_claim("claim c\n dist p, q\n assume support(p) == X and support(q) == X\n"
                       " show KL(p, q) >= 2 * TV(p, q)^2\n show KL(q, p) >= 2 * TV(p, q)^2"),
      library_options);
  ASSERT_TRUE(result.proof);
  EXPECT_EQ(count_labels(result, "lemma pinsker"), 1);
  EXPECT_EQ(count_labels(result, "using pinsker"), 2);
  EXPECT_EQ(count_labels(result, "lemma hoeffding"), 0);
}

TEST(LemmaLibrary, DisablingStepsKeepsTheStepsOfTheLibrary) {
  general::ProverOptions options = library_options;
  options.uses_steps = false;
  const general::ProverResult result = prove_and_replay(
      parse_last_claim("claim c\n" + pinsker_statement + " have TV(p, q) <= 1"), options);
  EXPECT_TRUE(result.proof);
  EXPECT_EQ(result.is_step_proved, std::vector{false});
}

TEST(LemmaLibrary, AppliesInsideALemmaWithTheSameVariableNames) {
  const Claim claim = parse_last_claim(
      "claim swapped\n dist p, q\n assume support(q) <= support(p)\n"
      " show KL(q, p) >= 2 * TV(p, q)^2\n"
      "claim c\n dist p, q\n assume support(p) == X\n using swapped\n"
      " show KL(q, p) >= TV(p, q)^2");
  const general::ProverResult result = prove_and_replay(claim, library_options);
  EXPECT_TRUE(result.proof);
  EXPECT_EQ(result.is_step_proved, std::vector{true});
}

TEST(LemmaLibrary, AnImportedLemmaAppliesToOneState) {
  const Claim claim = parse_last_claim(
      "import inequalities\nclaim c\n states 1..3\n using pinsker\n" + pinsker_statement);
  EXPECT_TRUE(prove_and_replay(claim, {}).proof);
}

TEST(LemmaLibrary, IsNotLoadedForACheapProofOrAClaimWithoutSums) {
  const general::ProverOptions options{.max_steps = 20'000'000,
                                       .load_lemmas = []() -> const std::vector<Claim>& {
                                         ADD_FAILURE() << "load_lemmas was called";
                                         return load_inequalities();
                                       }};
  EXPECT_TRUE(
      prove_and_replay(parse_last_claim("claim c\n dist p, q\n show TV(p, q) <= 1"), options)
          .proof);
  EXPECT_FALSE(prove_and_replay(parse_last_claim("claim c\n real x\n show x >= 0"), options).proof);
}

TEST(LemmaLibrary, OpenLemmasDoNotProveEachOther) {
  // Both are false only where f(x) = 7.3, which no sample has.
  static const std::string statement = " dist p\n reward f\n show E(p, (f - 7.3)^2) > 0\n";
  const general::ProverOptions options{
      .max_steps = 20'000'000, .load_lemmas = []() -> const std::vector<Claim>& {
        static const std::vector<Claim> lemmas =
            load_claims(Source{"library", "claim a\n" + statement + "claim b\n" + statement});
        return lemmas;
      }};
  const general::ProverResult result =
      prove_and_replay(parse_last_claim("claim c\n" + statement), options);
  EXPECT_FALSE(result.proof);
  EXPECT_EQ(result.open_goal.value().reason, general::OpenGoal::Reason::not_found);
}

}  // namespace
}  // namespace trilemma
