#include <gtest/gtest.h>

#include <cstdint>
#include <vector>

#include "certificates/rules/general/replay.hpp"
#include "certificates/terms/term_store.hpp"
#include "core/exact/budget.hpp"
#include "properties/libraries/loader.hpp"
#include "properties/provers/general/general_prover.hpp"

namespace trilemma {
namespace {

/// Whether the search finds a proof of `claim`. The checker throws if it rejects that proof.
bool find_and_replay_proof(const Claim& claim, const general::ProverOptions& options) {
  const general::ProverResult result = general::find_general_proof(claim, options);
  if (!result.proof) return false;
  Budget budget;
  const general::TermStore store(claim.states.min_count, budget);
  static_cast<void>(general::replay_proof(claim, *result.proof));
  return true;
}

TEST(SumSearch, ProvesEachTrueClaimAndNoFalseTwin) {
  const std::vector<Claim> claims = load_claims(TRILEMMA_SOURCE_DIR "/tests/claims/sums.claims");
  ASSERT_EQ(claims.size(), 24U);
  for (const Claim& claim : claims) {
    EXPECT_EQ(find_and_replay_proof(claim, {.max_steps = 100'000'000}),
              claim.expect != Expectation::refuted)
        << claim.name;
  }
}

TEST(SumSearch, ProvesClaimsOnSequencesAndFamiliesAndNoFalseTwin) {
  const std::vector<Claim> claims =
      load_claims(TRILEMMA_SOURCE_DIR "/tests/claims/sequences_and_families.claims");
  ASSERT_GE(claims.size(), 35U);
  for (const Claim& claim : claims) {
    EXPECT_EQ(
        find_and_replay_proof(claim, {.max_steps = 150'000'000, .load_lemmas = load_inequalities}),
        claim.expect != Expectation::refuted)
        << claim.name;
  }
}

TEST(SumSearch, ProvesMostOfTheLiteratureWithoutStepsAndTheRestWithThem) {
  constexpr std::int64_t max_steps_without_script = 100'000'000;
  int unaided_count = 0;
  for (const Claim& claim : load_claims("literature")) {
    if (claim.expect == Expectation::refuted) continue;
    if (claim.script) {
      EXPECT_TRUE(find_and_replay_proof(claim, {.load_lemmas = load_inequalities})) << claim.name;
    } else if (find_and_replay_proof(claim, {.max_steps = max_steps_without_script,
                                             .load_lemmas = load_inequalities})) {
      ++unaided_count;
    }
  }
  EXPECT_GE(unaided_count, 34);
}

}  // namespace
}  // namespace trilemma
