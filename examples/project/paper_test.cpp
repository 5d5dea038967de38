#include <rapidcheck.h>

#include <algorithm>
#include <cmath>

#include "properties/float_curation.hpp"
#include "properties/gtest.hpp"

TRILEMMA_CLAIMS(Paper, "paper.claims");

namespace {

/// Curation among two candidates.
std::vector<double> my_curate(const std::vector<double>& p, const std::vector<double>& r, long) {
  std::vector<double> q(p.size());
  for (std::size_t x = 0; x < p.size(); ++x) {
    for (std::size_t y = 0; y < p.size(); ++y) q[x] += 2 * p[x] * p[y] / (1 + exp(r[y] - r[x]));
  }
  return q;
}

TEST(MyCuration, AgreesWithTheCertifiedKernel) {
  const auto off = trilemma::compare_curation(my_curate, {.games = {.largest_pool = 2}});
  EXPECT_FALSE(off) << *off;
}

TEST(MyCuration, KeepsTheOwnersFavouriteInAConflict) {
  EXPECT_TRUE(rc::check([] {
    const auto drawn = *trilemma::gen::games({.regime = trilemma::Regime::disjoint});
    const auto best = std::ranges::max_element(drawn.r_O) - drawn.r_O.begin();
    RC_ASSERT(my_curate(drawn.p0, drawn.r_O, 2)[best] >= drawn.p0[best] * (1 - 1e-12));
  }));
}

}  // namespace
