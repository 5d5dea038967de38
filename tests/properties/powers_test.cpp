#include <gtest/gtest.h>

#include "properties/check/check_claims.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma {
namespace {

TEST(PowerProofs, EachClaimMeetsItsExpectation) {
  for (const CheckedClaim& entry :
       check_claims(load_claims(TRILEMMA_SOURCE_DIR "/tests/claims/powers.claims"),
                    {{.trials = 2000, .general_proof_steps = 200'000'000}}))
    EXPECT_EQ(entry.get_expectation_status(), ExpectationStatus::met) << entry.claim.name;
}

}  // namespace
}  // namespace trilemma
