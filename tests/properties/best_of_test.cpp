#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "properties/check/check_claims.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma {
namespace {

TEST(BestOf, EachTrueClaimIsProvedAndItsFalseTwinIsRefuted) {
  const std::vector<Claim> claims = load_claims(TRILEMMA_SOURCE_DIR "/tests/claims/best_of.claims");
  ASSERT_GE(claims.size(), 42U);
  for (const CheckedClaim& entry : check_claims(claims, {{.trials = 2000}})) {
    const bool is_false = entry.claim.expect == Expectation::refuted;
    EXPECT_EQ(entry.result.verdict(), is_false ? Verdict::refuted : Verdict::proved)
        << entry.claim.name;
  }
}

TEST(BestOf, TheBoundsOfTheLibraryAreProved) {
  const std::vector<std::string> names{"curation_gains_the_variance", "best_of_n_drift_bound",
                                       "best_of_n_win_rate", "best_of_n_beats_curation",
                                       "best_of_n_collapses"};
  std::vector<Claim> claims = load_claims("curation");
  std::erase_if(claims,
                [&](const Claim& claim) { return std::ranges::count(names, claim.name) == 0; });
  ASSERT_EQ(claims.size(), names.size());
  for (const CheckedClaim& entry : check_claims(claims, {{.trials = 0}}))
    EXPECT_EQ(entry.result.verdict(), Verdict::proved) << entry.claim.name;
}

}  // namespace
}  // namespace trilemma
