#include "properties/provers/box/box_prover.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "certificates/check/tree_checker.hpp"
#include "core/extensions/evaluation.hpp"
#include "core/language/reader.hpp"
#include "properties/provers/box/centre_instance.hpp"

namespace trilemma::proof {
namespace {

/// `body` ends in a comparison that is true with `true_bound` and false with `false_bound`.
struct BoxBenchmark {
  std::string name;
  std::string body;
  std::string true_bound;
  std::string false_bound;
  std::int64_t max_steps = 50'000'000;
};

Claim read_box_claim(const std::string& body) {
  return read_claim({"test", "claim c\n" + body + "\n"});
}

BoxProof search_box_proof(const Claim& claim, std::int64_t max_steps) {
  Budget budget(max_steps);
  return find_box_proof(Obligations(claim), {}, budget);
}

const std::vector<BoxBenchmark> box_benchmarks{
    {"root_approximation",
     "real x in [0.5, 2]\nshow abs(sqrt(x) - (((((122/7397*x - 1733/13547)*x + 529/1274)*x - "
     "767/999)*x + 407/334)*x + 227/925)) <= ",
     "5/65536", "4/65536", 2'000'000},
    {"exp_polynomial",
     "real x in [-0.25, 0.25]\nshow abs(exp(x) - (1 + x + x^2/2 + x^3/6 + x^4/24 + x^5/120 + "
     "x^6/720 + x^7/5040)) <= ",
     "4e-10", "3.8e-10", 2'000'000},
    {"log_pade", "real x in [0, 0.1]\nshow abs(log(1 + x) - x*(6 + 3*x)/(6 + 6*x + x^2)) <= ",
     "5e-8", "4e-8", 2'000'000},
    {"schwefel",
     "real a, b, c in [-10, 10]\nshow (a - b^2)^2 + (b - 1)^2 + (a - c^2)^2 + (c - 1)^2 >= ",
     "-5.8806e-10", "1e-6"},
    {"caprasse",
     "real a, b, c, d in [-0.5, 0.5]\nshow -a*c^3 + 4*b*c^2*d + 4*a*c*d^2 + 2*b*d^3 + 4*a*c + "
     "4*c^2 - 10*b*d - 10*d^2 + 2 >= ",
     "-3.1801", "-3.18"},
    {"lotka_volterra", "real a, b, c, d in [-2, 2]\nshow a*b^2 + a*c^2 + a*d^2 - 1.1*a + 1 >= ",
     "-20.801", "-20.799", 2'000'000},
    {"butcher",
     "real a in [-1, 0]\nreal b in [-0.1, 0.9]\nreal c in [-0.1, 0.5]\nreal d in [-1, -0.1]\nreal "
     "e in [-0.1, -0.05]\nreal f in [-0.1, -0.03]\nshow f*b^2 + e*c^2 - a*d^2 + d^3 + d^2 - a/3 + "
     "4*d/3 >= ",
     "-1.44", "-1.439"},
    {"magnetism",
     "real a, b, c, d, e, f, g in [-1, 1]\nshow a^2 + 2*b^2 + 2*c^2 + 2*d^2 + 2*e^2 + 2*f^2 + "
     "2*g^2 - a >= ",
     "-0.25001", "-0.24999", 2'000'000},
    {"root_of_a_positive_polynomial",
     "real x, y in [-2, 2]\nshow sqrt(x^2 - x*y + y^2 + 0.1) - (x + y)/2 >= ", "0.024", "0.025"},
    {"divergence_of_a_curation",
     "states 2\ndist p\nreward r in [-1, 1]\nshow KL(curate(p, r, 2), p) <= ", "0.085", "0.07"},
    {"entropy_at_a_zero_mass",
     "states 2\ndist p\nreward r in [-3, 3]\nshow entropy(curate(p, r, 2)) - entropy(p) <= ",
     "0.18", "0.16", 100'000'000},
};

class BoxBenchmarks : public ::testing::TestWithParam<BoxBenchmark> {};

TEST_P(BoxBenchmarks, TrueBoundIsProvedAndItsTreeIsRejectedForTheFalseBound) {
  const BoxBenchmark& benchmark = GetParam();
  const Claim claim = read_box_claim(benchmark.body + benchmark.true_bound);
  const BoxProof proof = search_box_proof(claim, benchmark.max_steps);
  ASSERT_TRUE(proof.is_complete);
  Budget budget;
  EXPECT_EQ(check_tree(claim, {}, proof.tree, budget).open_boxes, 0);
  const Claim false_claim = read_box_claim(benchmark.body + benchmark.false_bound);
  EXPECT_THROW((void)check_tree(false_claim, {}, proof.tree, budget), UnsupportedClaim);
  EXPECT_FALSE(search_box_proof(false_claim, benchmark.max_steps).is_complete);
}

INSTANTIATE_TEST_SUITE_P(Bounds, BoxBenchmarks, ::testing::ValuesIn(box_benchmarks),
                         [](const auto& info) { return info.param.name; });

TEST(CentreInstance, FollowsDependentRangesPinnedVariablesAndCases) {
  const Claim claim = read_box_claim(
      "states 3\nreal x in [1, 3]\nreal w\nreal y in [x, w]\nreward r in [0, 4]\n"
      "int n in 4..5\ndist p\nfix w = 3 * x\nshow x + y + n < 0");
  const Obligations obligations(claim);
  Region region{3};
  region.cases[4].value = 5;
  region.cases[5].members = 7;
  const BoxParametrisation chart(obligations, region);
  const std::vector<Value> values =
      make_centre_instance(claim, region, chart, chart.get_unit_box()).value().values;
  EXPECT_EQ(std::get<Real>(values[0]).to_double(), 2);
  EXPECT_EQ(std::get<Real>(values[2]).to_double(), 4);
  EXPECT_EQ(std::get<Function>(values[3]).at(2).to_double(), 2);
  EXPECT_EQ(std::get<Real>(values[4]).to_double(), 5);
  EXPECT_EQ(to_literals(values[5], Type::function),
            (std::vector<std::string>{"1/2", "1/4", "1/4"}));
}

}  // namespace
}  // namespace trilemma::proof
