#include <gtest/gtest.h>

#include "core/language/source.hpp"
#include "properties/check/check_claim.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma {
namespace {

ShowResult search_limit_claim(const std::string& body) {
  const Claim claim = load_claims(Source{"test", "claim c\n" + body}).at(0);
  return check_claim(claim, {.trials = 1000, .no_prove = true}).deciding();
}

TEST(LimitSearch, RefutesFalseLimits) {
  for (const char* body : {"  dist p\n  reward r\n"
                           "  show lim(K -> inf: K * TV(curate(p, r, K), curate(p, r, inf))) == 0",
                           "  real e in (0, inf)\n  sequence a from 0: 1 + e * a\n"
                           "  show lim(t -> inf: a[t + 1] - a[t]) == 0",
                           "  real c in (1, 7/2)\n  sequence a from 1/2: c * a * (1 - a)\n"
                           "  show limsup(t -> inf: a[t]) == 1 - 1 / c",
                           "  loop q from [1, 0]: (1 - 1e-6) * q + 1e-6 * [1/4, 3/4]\n"
                           "  show limit(q)(state(1)) > 1/2"})
    EXPECT_EQ(search_limit_claim(body).verdict(), Verdict::refuted) << body;
}

TEST(LimitSearch, PassesATrueLimitOnDecidedInstances) {
  const ShowResult result = search_limit_claim(
      "  dist p\n  reward r\n  loop q from p: curate(q, r, 2)\n"
      "  show lim(t -> inf: E(q[t], r)) == max(r on support(p))");
  EXPECT_EQ(result.verdict(), Verdict::passed);
}

TEST(LimitSearch, ARunThatLooksSettledIsNoEvidence) {
  EXPECT_EQ(search_limit_claim("  real x in [1, 2]\n  show eventually n: x * n < 1e30").verdict(),
            Verdict::refuted);
  // No rule decides the neutral fixed point at 0, although doubles stay far below 3.
  EXPECT_EQ(search_limit_claim("  real x in [1, 2]\n  sequence a from x: a / (1 + a * (t + 1))\n"
                               "  show eventually t: a[t] < 3")
                .verdict(),
            Verdict::undecided);
}

TEST(LimitSearch, FindsARepellingFixedPoint) {
  for (const char* body :
       {"  dist p\n  loop q from p: q^2 * [37, 63]\n"
        "  show exists t: max(q[t]) > 0.9",
        "  real x in [0, 1]\n  sequence a from x: a + a * (1 - a) * (a - 0.371)\n"
        "  show abs(limit(a) - 1/2) > 0.4"})
    EXPECT_EQ(search_limit_claim(body).verdict(), Verdict::refuted) << body;
}

}  // namespace
}  // namespace trilemma
