#include "properties/provers/open_volume.hpp"

#include <gtest/gtest.h>

#include "properties/check/partial_proof.hpp"
#include "tests/properties/proof_claims.hpp"

namespace trilemma::testing {
namespace {

using proof::Tree;

Tree make_boxes(const std::string& steps) { return {.rule = Tree::Rule::boxes, .boxes = steps}; }

Tree make_split(Tree::Rule rule, const std::string& variable, std::vector<Tree> children) {
  return {.rule = rule, .variable = variable, .children = std::move(children)};
}

Tree make_root(const Tree& child) { return make_split(Tree::Rule::states, "", {child}); }

/// The seven supports of a distribution p on three states, of which the last is full.
Tree make_supports(const std::string& face_steps, const std::string& interior_steps) {
  std::vector<Tree> children(6, make_boxes(face_steps));
  children.push_back(make_boxes(interior_steps));
  return make_root(make_split(Tree::Rule::cases, "p", children));
}

proof::OpenVolume measure_volume(const std::string& body, const Tree& tree) {
  Budget budget;
  return proof::measure_open_volume(make_claim(body), {}, tree, budget);
}

constexpr const char* simplex_claim = "states 3\ndist p\nshow max(p) < 100";

TEST(OpenVolume, EqualsTheSumOfBoxVolumesForReals) {
  const auto volume =
      measure_volume("real x, y in [0, 4]\nshow x + y < 9", make_root(make_boxes("ab?.ba.?.")));
  EXPECT_TRUE(volume.is_exact);
  EXPECT_DOUBLE_EQ(volume.share, 0.5 * 0.5 + 0.25 * 0.5);
}

TEST(OpenVolume, EqualsADirectCountOfSimplexGridPoints) {
  constexpr int resolution = 1000;
  double open_count = 0;
  double point_count = 0;
  for (int i = 0; i < resolution; ++i) {
    for (int j = 0; i + j < resolution; ++j) {
      const double first_mass = (i + 0.3) / resolution;
      const double second_mass = (j + 0.3) / resolution;
      const bool is_open =
          first_mass < 0.5 ? second_mass / (1 - first_mass) < 0.25 : first_mass > 0.75;
      open_count += is_open ? 1 : 0;
      point_count += 1;
    }
  }
  const auto volume = measure_volume(simplex_claim, make_supports(".", "abb?..a.?"));
  EXPECT_TRUE(volume.is_exact);
  EXPECT_NEAR(volume.share, open_count / point_count, 2e-3);
}

TEST(OpenVolume, FacesOfTheSimplexHaveNoVolume) {
  EXPECT_EQ(measure_volume(simplex_claim, make_supports("?", ".")).share, 0);
  EXPECT_EQ(measure_volume(simplex_claim, make_supports(".", "?")).share, 1);
}

TEST(OpenVolume, CountsCasesThatAlgebraClosed) {
  const Tree tree = make_root(make_split(Tree::Rule::values, "n", {{}, {}, {}, make_boxes("a.?")}));
  EXPECT_DOUBLE_EQ(measure_volume("int n in 1..4\nreal x in [0, 1]\nshow x < n + 1", tree).share,
                   0.125);
}

TEST(OpenVolume, EqualsTheDirectSumForAPartialProofThatTheSearchFound) {
  const Claim claim = make_claim(
      "real x, y, z in [0, 1]\nshow exp(x) + exp(y) + exp(z) >= 3 * exp((x + y + z) / 3) - 1e-7");
  const proof::ProverResult found = proof::find_proof(claim, {}, {400'000'000});
  ASSERT_TRUE(found.tree.has_value());
  const Tree& tree = found.tree.value();
  double open_volume = 0;
  std::vector<double> pending{1};
  for (const char step : tree.children.at(0).boxes) {
    const double volume = pending.back();
    pending.pop_back();
    if (step == proof::open_box) {
      open_volume += volume;
    } else if (step != proof::closed_box) {
      pending.insert(pending.end(), 2, volume / 2);
    }
  }
  EXPECT_GT(open_volume, 0);
  EXPECT_LT(open_volume, 1);
  Budget budget;
  EXPECT_NEAR(proof::measure_open_volume(claim, {}, tree, budget).share, open_volume, 1e-12);
}

TEST(OpenVolume, IsReportedOnlyWhereRangesAreIndependent) {
  const UncheckedProof unchecked_proof{make_root(make_boxes("a.?"))};
  EXPECT_EQ(submit_proof(make_claim("real x, y in [0, 1]\nshow x + y < 3"), unchecked_proof, {})
                .proved_subdomain,
            "the whole domain, but for 1 box with 50% of its volume");
  EXPECT_EQ(submit_proof(make_claim("real x in [0, 1]\nreal y in [0, x]\nshow x + y < 3"),
                         unchecked_proof, {})
                .proved_subdomain,
            "the whole domain, but for 1 box");
}

}  // namespace
}  // namespace trilemma::testing
