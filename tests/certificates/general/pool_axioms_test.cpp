// Evaluates the axioms on reward levels and on changes of a curator, at arguments for which each
// premise is often true and often false. axioms_test.cpp draws unstructured arguments.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <vector>

#include "certificates/rules/general/axioms.hpp"
#include "certificates/terms/substitution.hpp"
#include "tests/certificates/general/clause_coverage.hpp"

namespace trilemma::general {
namespace {

Ref parse_weight(Form form, const std::string& masses, const std::string& rewards) {
  return make_expr(form,
                   {parse_term(masses), parse_term(rewards), parse_term("K"), parse_term("x")});
}

/// Checks the clauses of `axiom` for each of `argument_lists`, at random assignments.
void expect_true_clauses(const std::string& axiom, const std::vector<Arguments>& argument_lists,
                         int state_count) {
  SCOPED_TRACE(axiom);
  RandomSource draws(1);
  ClauseCoverage coverage;
  for (const Arguments& args : argument_lists) {
    const Clauses clauses = instantiate_axiom(axiom, args);
    for (int i = 0; i < 30; ++i) {
      TermEvaluator evaluator = draw_assignment(draws, state_count);
      coverage.check_clauses(clauses, args, evaluator);
    }
  }
  coverage.expect_each_clause_confirmed();
}

TEST(PoolAxioms, TelescopeBoundsASumByItsLevels) {
  for (const int state_count : {1, 2, 3}) {
    const TestStore store(state_count);
    std::vector<Arguments> argument_lists;
    // The mid-quantile has the potential a^2 / 2 with equality. f and g need not be distributions.
    for (const std::string masses : {"p", "f", "g"}) {
      for (const std::string& integrand :
           {fmt::format(
                "[x in X: {0}({{y in X: r(y) < r(x)}}) + {0}({{y in X: r(y) == r(x)}}) / 2]",
                masses),
            std::string("f"), std::string("[x in X: 1]")}) {
        for (const char* potential : {"a^2 / 2", "a + b", "a^3 - 1"})
          argument_lists.push_back({parse_term(masses), parse_term("r"), parse_term(integrand),
                                    get_test_variable("a"), parse_term(potential)});
      }
    }
    expect_true_clauses("telescope", argument_lists, state_count);
  }
}

TEST(PoolAxioms, TelescopeNeedsAnUnrestrictedRealVariable) {
  const TestStore store;
  const auto make_arguments = [](const char* variable) -> Arguments {
    return {parse_term("p"), parse_term("r"), parse_term("f"), get_test_variable(variable),
            parse_term("a")};
  };
  expect_side_conditions({{"telescope", make_arguments("a"), ""},
                          {"telescope", make_arguments("e"), "all real numbers"},
                          {"telescope", make_arguments("m"), "all real numbers"},
                          {"telescope", make_arguments("x"), "all real numbers"},
                          {"telescope", make_arguments("f"), "all real numbers"}});
}

TEST(PoolAxioms, DominanceOrdersTheMeansOfMonotoneFunctions) {
  for (const int state_count : {2, 3}) {
    const TestStore store(state_count);
    std::vector<Arguments> argument_lists;
    for (const char* masses : {"p - q", "-p", "f", "best_of(p, r, K) - p"}) {
      for (const char* function : {"r", "exp(r) - 2", "f", "-r"})
        argument_lists.push_back({parse_term(masses), parse_term("r"), parse_term(function)});
    }
    expect_true_clauses("dominance", argument_lists, state_count);
  }
}

TEST(PoolAxioms, GainIsBoundedByTheCovariance) {
  const TestStore store(3);
  std::vector<Arguments> argument_lists;
  for (const char* function : {"exp(r)", "-exp(r)", "f"}) {
    for (const char* level : {"0", "log(2)", "log(20)"})
      argument_lists.push_back(
          {parse_weight(Form::weight, "p", "r"), parse_term(function), parse_term(level)});
  }
  expect_true_clauses("weight_gain", argument_lists, 3);
}

TEST(PoolAxioms, CurationIsLipschitzInTheMassesAndRewards) {
  const TestStore store(3);
  std::vector<Arguments> mass_changes;
  std::vector<Arguments> reward_changes;
  for (const auto& [upper, lower] :
       std::array{std::array{"log(20)", "0"}, std::array{"0", "0"},
                  std::array{"log(20)", "log(20)"}, std::array{"log(20)", "-log(20)"}}) {
    const auto add_change = [&, bounds = std::array{upper, lower}](std::vector<Arguments>& changes,
                                                                   Ref weight, const char* other) {
      changes.push_back({weight, parse_term(other), parse_term(bounds[0]), parse_term(bounds[1])});
    };
    add_change(mass_changes, parse_weight(Form::weight, "p", "r"), "q");
    // A small change of a rare best state, and a negative mass, which makes the weights jump to 1.
    add_change(mass_changes, parse_weight(Form::weight, "[1, 0, 0]", "r"), "[0.99, 0.01, 0]");
    add_change(mass_changes, parse_weight(Form::weight, "[1/2, 1/2, 0]", "r"),
               "[1/2, 0.51, -0.01]");
    add_change(reward_changes, parse_weight(Form::weight, "p", "r"), "s");
  }
  // The constant 1/4 is sharp for a large pool and two states of equal mass.
  reward_changes.push_back(
      {make_expr(Form::weight, {parse_term("[1/2, 1/2, 0]"), parse_term("[0, 0, 0]"),
                                parse_term("30"), parse_term("x")}),
       parse_term("[log(11/10), 0, 0]"), parse_term("log(11/10)"), parse_term("0")});
  expect_true_clauses("weight_lipschitz", mass_changes, 3);
  expect_true_clauses("weight_reward", reward_changes, 3);
}

TEST(PoolAxioms, CouplingHoldsForBestOfN) {
  const TestStore store(3);
  expect_true_clauses(
      "weight_coupling",
      {{parse_weight(Form::best_weight, "p", "r"), parse_term("q")},
       {parse_weight(Form::best_weight, "[1, 0, 0]", "r"), parse_term("[0.99, 0.01, 0]")}},
      3);
}

}  // namespace
}  // namespace trilemma::general
