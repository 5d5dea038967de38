#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <fstream>
#include <optional>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

#include "certificates/rules/general/replay.hpp"
#include "core/claim_files/file_reader.hpp"
#include "core/runtime/random.hpp"
#include "properties/provers/general/general_prover.hpp"
#include "properties/provers/general/linear_combination.hpp"
#include "properties/provers/general/sample_drawing.hpp"
#include "properties/provers/general/term_analysis.hpp"
#include "properties/provers/squares/csdp_solver.hpp"
#include "properties/provers/squares/refutation_search.hpp"

namespace trilemma {
namespace {

std::vector<Claim> load_squares_claims(bool are_true) {
  const std::string path = TRILEMMA_SOURCE_DIR "/tests/claims/sums_of_squares.claims";
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  std::vector<Claim> claims = read_claims({path, text.str()}, {});
  std::erase_if(claims,
                [&](const Claim& claim) { return claim.name.starts_with("false_") == are_true; });
  return claims;
}

general::ProverResult search_with_step_limit(const Claim& claim, std::int64_t max_steps) {
  general::ProverOptions options;
  options.max_steps = max_steps;
  return general::find_general_proof(claim, options);
}

/// Maximises u subject to X(0, 1) = 1 and u + tr X = 5, for X of size 2. The optimum is 3.
squares::SemidefiniteSolution solve_example_program() {
  return squares::solve_semidefinite_program(
      {{1, 2}, {{{1, 0, 1, 0.5}}, {{0, 0, 0, 1}, {1, 0, 0, 1}, {1, 1, 1, 1}}}, {1, 5}},
      [](const squares::SolverProgress&) { return false; });
}

/// The negation of p >= 0, where p is `offset` plus three squares of quadratics that vanish at
/// (2/5, -3). No symmetric point is a zero, so facial reduction must find it.
squares::System make_tight_system(std::uint64_t seed, general::Fraction offset) {
  search::Random random(seed);
  squares::System system;
  for (std::size_t i = 0; i < 2; ++i)
    system.variables.push_back(squares::Monomial::from_variable(i, squares::unit_weight));
  const squares::Polynomial x({{system.variables[0], 5}, {{}, -2}});
  const squares::Polynomial y({{system.variables[1], 1}, {{}, 3}});
  squares::Polynomial total(offset);
  for (int k = 0; k < 3; ++k) {
    squares::Polynomial base;
    for (const squares::Polynomial& element : {x, y, x * x, x * y, y * y})
      base = base + (random.draw_index(5) - 2) * element;
    total = total + base * base;
  }
  system.constraints.push_back({-total, true});
  return system;
}

class SquaresSearch : public ::testing::Test {
 protected:
  static constexpr squares::WorkLimit work_limit{2e7, 1e12};

  Budget budget_;
  general::Workspace workspace_{1, budget_};
};

TEST(SumsOfSquares, EachTrueClaimHasAProofThatReplays) {
  const std::vector<Claim> claims = load_squares_claims(true);
  ASSERT_GE(claims.size(), 30U);
  for (const Claim& claim : claims) {
    const general::ProverResult result = search_with_step_limit(claim, 100'000'000);
    EXPECT_TRUE(result.proof) << claim.name;
    if (!result.proof) continue;
    Budget budget;
    const general::TermStore store(claim.states.min_count, budget);
    EXPECT_NO_THROW(static_cast<void>(general::replay_proof(claim, *result.proof))) << claim.name;
  }
}

TEST(SumsOfSquares, NoFalseTwinIsProved) {
  const std::vector<Claim> claims = load_squares_claims(false);
  ASSERT_GE(claims.size(), 10U);
  for (const Claim& claim : claims)
    EXPECT_FALSE(search_with_step_limit(claim, 20'000'000).proof) << claim.name;
}

TEST(CsdpSolver, FindsTheOptimumAndPrintsNothing) {
  ::testing::internal::CaptureStdout();
  const squares::SemidefiniteSolution solution = solve_example_program();
  EXPECT_EQ(::testing::internal::GetCapturedStdout(), "");
  EXPECT_NEAR(solution.blocks[0][0], 3, 1e-7);
  for (const double entry : solution.blocks[1]) EXPECT_NEAR(entry, 1, 1e-5);
}

TEST(CsdpSolver, GivesTheSameSolutionOnConcurrentThreads) {
  const std::vector<squares::Row> expected = solve_example_program().blocks;
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) {
    thread = std::jthread([&] {
      for (int run = 0; run < 20; ++run) EXPECT_EQ(solve_example_program().blocks, expected);
    });
  }
}

TEST_F(SquaresSearch, TheSquaresOfATightInequalityAddUpToZero) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const squares::System system = make_tight_system(seed, 0);
    squares::RefutationSearch search(system);
    const std::optional<squares::Refutation>& refutation = search.find_refutation(work_limit);
    ASSERT_TRUE(refutation) << seed;
    ASSERT_FALSE(refutation->identity.squares.empty()) << seed;
    squares::Polynomial total;
    for (const squares::WeightedSquare& square : refutation->identity.squares) {
      EXPECT_EQ(square.weight.get_sign(), 1);
      total = total + squares::expand_square(system, square);
    }
    EXPECT_TRUE(total.is_zero()) << seed;
  }
}

TEST_F(SquaresSearch, AViolationBelowTheSolverToleranceHasNoRefutation) {
  squares::RefutationSearch search(make_tight_system(0, {-1, 1'000'000'000}));
  EXPECT_FALSE(search.find_refutation({4e6, 3e7}));
}

TEST_F(SquaresSearch, NoProgramStartsAfterTheLastStep) {
  squares::RefutationSearch search(make_tight_system(0, 0));
  const std::int64_t start = budget_.get_charged_steps();
  EXPECT_FALSE(search.find_refutation({2e7, static_cast<double>(start)}));
  EXPECT_EQ(budget_.get_charged_steps(), start);
  EXPECT_TRUE(search.find_refutation(work_limit));
}

TEST_F(SquaresSearch, ALinearCombinationKeepsMultipliersWithLargeDenominators) {
  using namespace general;
  const std::vector<Ref> variables{make_variable("x", Sort::real), make_variable("y", Sort::real)};
  const Polynomial x = to_term(variables[0]);
  const Polynomial y = to_term(variables[1]);
  const auto samples = draw_samples({{variables[0]}, {variables[1]}}, {}, {});
  Context root(*samples, variables);
  const Context& context = root.assume_formula(make_at_least(1'000'003 * x, y))
                               .assume_formula(make_at_least(999'983 * y, x));
  EXPECT_NE(prove_by_linear_combination(make_at_least(x), HypothesisIndex(context)), nullptr);
  EXPECT_EQ(prove_by_linear_combination(make_greater(x), HypothesisIndex(context)), nullptr);
}

TEST_F(SquaresSearch, SamplesMeetANonlinearEquationInAThinRegion) {
  using namespace general;
  const Ref first = make_variable("x", Sort::real, Sign::positive);
  const Ref second = make_variable("y", Sort::real);
  const Polynomial x = to_term(first);
  const Polynomial y = to_term(second);
  const auto samples = draw_samples(
      {{first}, {second}},
      {make_equal(x * x + y * y, 25), make_at_least(y, 3), make_at_least(Fraction(301, 100), y)},
      {});
  ASSERT_GE(samples->get_row_count(), 50U);
  for (std::size_t row = 0; row < samples->get_row_count(); ++row) {
    const double height = samples->evaluate_expr(second)[row];
    EXPECT_NEAR(height, 3.005, 0.005 + 1e-9);
    EXPECT_NEAR(samples->evaluate_expr(first)[row], std::sqrt(25 - height * height), 1e-9);
  }
}

}  // namespace
}  // namespace trilemma
