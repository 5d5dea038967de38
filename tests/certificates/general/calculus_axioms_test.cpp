// The axioms `mean_value` and `boxes`, against the evaluator of terms.

#include "certificates/rules/general/calculus_axioms.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "certificates/terms/term_store.hpp"
#include "tests/certificates/general/clause_coverage.hpp"
#include "tests/soundness/case_runner.hpp"

namespace trilemma::general {
namespace {

/// A random elementary function of the test variable a, which often has a pole or a kink at 0 or 1.
std::string draw_function_text(RandomSource& draws, int depth, bool allows_sums) {
  if (depth == 0) return draws.draw_element(std::array{"a", "a", "(a - 1)", "(1 - a / 3)", "2"});
  const std::string left = draw_function_text(draws, depth - 1, allows_sums);
  const std::string right =
      draw_function_text(draws, static_cast<int>(draws.draw_integer(0, depth - 1)), allows_sums);
  const std::array texts{"(" + left + " + " + right + ")",
                         "(" + left + " * " + right + ")",
                         "(" + right + " / " + left + ")",
                         "exp(" + left + " / 4)",
                         "log(" + left + ")",
                         "sqrt(" + left + ")",
                         allows_sums ? "E(p, log(g + " + left + "))" : "abs(" + left + ")",
                         allows_sums ? left + "^n" : "max(" + left + ", " + right + ")"};
  return draws.draw_element(texts);
}

Real make_precise(const Real& value) { return value.with_precision({256}); }

TEST(Calculus, TheDerivativeIsTheLimitOfDifferenceQuotients) {
  int compared_count = 0;
  testing::for_each_case(300, [&](RandomSource& draws) {
    const TestStore store;
    const Ref a = get_test_variable("a");
    const std::string text = draw_function_text(draws, 3, true);
    SCOPED_TRACE(text);
    try {
      const Ref term = parse_term(text);
      const Derivative derivative = differentiate(term->value, a);
      const TermEvaluator drawn = draw_assignment(draws, 2);
      const Real point = Real(draws.draw_integer(-4, 8)) / 2;
      const auto make_evaluator = [&](const Real& value) {
        TermEvaluator evaluator({.state_count = 2, .bits = {256}});
        for (const char* name : {"p", "g", "n"})
          evaluator.assign_variable(get_test_variable(name),
                                    drawn.get_value(get_test_variable(name)));
        evaluator.assign_variable(a, make_precise(value));
        return evaluator;
      };
      TermEvaluator evaluator = make_evaluator(point);
      if (evaluator.evaluate_formula(
              conjoin({derivative.is_continuous, derivative.is_differentiable})) != true)
        return;
      const double slope = evaluator.evaluate_polynomial(derivative.value).to_double();
      for (const long direction : {1, -1}) {
        const Real step = Real(direction) / Real(1L << 60);
        const Real rise =
            make_evaluator(point + step).evaluate_number(term) - evaluator.evaluate_number(term);
        EXPECT_NEAR((rise / step).to_double(), slope, 1e-9 * (1 + std::abs(slope)))
            << "at " << point.to_double();
      }
      ++compared_count;
    } catch (const UnsupportedClaim&) {
      // The term has an indicator in a, or a coefficient that overflows.
    } catch (const Undecided&) {
      // The point is at a tie that enclosures do not decide.
    }
  });
  EXPECT_GE(compared_count, 60);
}

/// Each function is defined for all reals by the defaults of the logic.
TEST(Calculus, MeanValueNeedsEachPremise) {
  const TestStore store;
  struct Case {
    const char* variable;
    const char* function;
    const char* lower;
    const char* upper;
    /// For the weak clause and for the strict one.
    std::array<bool, 2> is_premise_true;
  };
  const std::array cases{
      Case{"a", "a^3 + a", "-1", "2", {true, true}},
      Case{"a", "a^3", "-1", "2", {true, false}},
      Case{"a", "a^3", "0", "2", {true, true}},
      Case{"a", "a", "1", "1", {true, false}},
      Case{"a", "a", "2", "1", {false, false}},
      Case{"a", "a^2", "-2", "1", {false, false}},
      Case{"a", "-1 / a", "-1", "1", {false, false}},
      Case{"a", "-1 / a", "0", "1", {false, false}},
      Case{"a", "-1 / a", "-1", "0", {false, false}},
      Case{"a", "-1 / (a - 1)", "0", "2", {false, false}},
      Case{"a", "log(a)", "0", "1/2", {false, false}},
      Case{"a", "log(a)", "1/2", "2", {true, true}},
      Case{"a", "sqrt(a)", "0", "1", {true, true}},
      Case{"a", "sqrt(a)", "-1", "1", {false, false}},
      Case{"a", "sum(-1 / (a - [0, 7]))", "0", "1", {false, false}},
      Case{"a", "sum(sqrt(a - [0, 1]))", "0", "2", {false, false}},
      Case{"a", "exp(sqrt(a))", "-1", "1", {false, false}},
      Case{"c", "c", "-1", "1", {false, false}},
      Case{"e", "-1 / e", "0", "1", {false, false}},
      Case{"e", "1 / e", "1", "0", {false, false}},
  };
  for (const auto& [variable, function, lower, upper, is_premise_true] : cases) {
    SCOPED_TRACE(std::string(function) + " from " + lower + " to " + upper);
    const Arguments args{parse_lambda(variable, function), parse_term(lower), parse_term(upper)};
    const Clauses clauses = instantiate_axiom("mean_value", args);
    TermEvaluator evaluator({.state_count = 2});
    for (long i = -8; i <= 8; ++i) evaluator.add_sample(Real(i) / 4);
    for (const std::size_t index : {0, 1})
      EXPECT_EQ(evaluator.evaluate_formula(clauses.at(index).premise), is_premise_true.at(index));
    ClauseCoverage().check_clauses(clauses, args, evaluator);
  }
}

TEST(Calculus, APowerWithANegativeExponentIsConstant) {
  const TestStore store;
  const Ref power = make_expr(Form::power, {parse_term("a"), parse_term("m")});
  TermEvaluator evaluator({});
  evaluator.assign_variable(get_test_variable("m"), Real(-1));
  EXPECT_EQ(evaluator.evaluate_formula(
                differentiate(Polynomial::from_atom(power), get_test_variable("a")).is_continuous),
            false);
}

/// The sum of `atom` to each exponent from 1 to `max_exponent`.
Polynomial sum_powers(Ref atom, int max_exponent) {
  std::vector<Summand> summands;
  for (int exponent = 1; exponent <= max_exponent; ++exponent)
    summands.push_back(*Polynomial::from_factors({{atom, exponent}}).begin());
  return Polynomial(std::move(summands));
}

Arguments make_unit_box_arguments(const Polynomial& term, Ref atom) {
  return {make_expr(Form::positive, {make_number(term + 1)}), atom, make_number(0), make_number(1)};
}

TEST(Calculus, DifferentiationChargesForConstantSummands) {
  const TestStore store;
  const Ref variable = get_test_variable("a");
  const Polynomial term = sum_powers(get_test_variable("c"), 1000);
  const Budget& budget = TermStore::get_current().get_budget();
  const std::int64_t initial_steps = budget.get_charged_steps();
  EXPECT_TRUE(differentiate(term, variable).value.is_zero());
  EXPECT_GE(budget.get_charged_steps() - initial_steps, 5000);
}

TEST(Calculus, BoxesChargeForEachBitOfAnExponent) {
  const TestStore store;
  const Ref atom = get_test_variable("a");
  const Budget& budget = TermStore::get_current().get_budget();
  const auto count_steps = [&](int exponent) {
    const Arguments args =
        make_unit_box_arguments(Polynomial::from_factors({{atom, exponent}}), atom);
    const std::int64_t initial_steps = budget.get_charged_steps();
    EXPECT_TRUE(holds_on_boxes(args, Budget::unlimited));
    return budget.get_charged_steps() - initial_steps;
  };
  EXPECT_GE(count_steps((1 << 24) - 1) - count_steps(2), 10'000);
}

TEST(Calculus, BoxesLimitTheNumberOfFactors) {
  const TestStore store;
  const Ref atom = get_test_variable("a");
  const auto check_powers = [&](int max_exponent) {
    return holds_on_boxes(make_unit_box_arguments(sum_powers(atom, max_exponent), atom),
                          Budget::unlimited);
  };
  EXPECT_TRUE(check_powers(10'000));
  EXPECT_THROW(check_powers(10'001), UnsupportedClaim);
}

TEST(Calculus, BoxesAcceptOnlyTrueBounds) {
  int accepted_count = 0;
  testing::for_each_case(300, [&](RandomSource& draws) {
    const TestStore store;
    const Ref a = get_test_variable("a");
    const std::string text = draw_function_text(draws, 3, false);
    const long lower = draws.draw_integer(-3, 3);
    const long upper = lower + draws.draw_integer(1, 3);
    SCOPED_TRACE(text + " from " + std::to_string(lower) + " to " + std::to_string(upper));
    try {
      const Polynomial term = (draws.draw_one_in(2) ? 1 : -1) * parse_term(text)->value;
      double minimum = HUGE_VAL;
      for (long i = 8 * lower; i <= 8 * upper; ++i) {
        TermEvaluator evaluator({});
        evaluator.assign_variable(a, Real(i) / 8);
        minimum = std::min(minimum, evaluator.evaluate_polynomial(term).to_double());
      }
      const auto is_accepted = [&](double bound) {
        const Ref formula = make_at_least(term, Fraction(std::llround(bound * 4096), 4096));
        return holds_on_boxes({formula, a, make_number(lower), make_number(upper)},
                              store.budget.get_charged_steps() + 3'000'000);
      };
      EXPECT_FALSE(is_accepted(minimum + 1e-3));
      accepted_count += is_accepted(minimum - 0.1) ? 1 : 0;
    } catch (const UnsupportedClaim&) {
      // The term has an indicator in a, or a coefficient that overflows.
    } catch (const Undecided&) {
      // A point is at a tie that enclosures do not decide.
    }
  });
  EXPECT_GE(accepted_count, 100);
}

TEST(Calculus, BoxesAssumeBothBounds) {
  const TestStore store;
  const Arguments args{parse_term("a^2 < 5"), get_test_variable("a"), parse_term("-1"),
                       parse_term("2")};
  const Clauses clauses = instantiate_axiom("boxes", args);
  ASSERT_EQ(clauses.size(), 1U);
  EXPECT_EQ(clauses[0].premise, parse_term("-1 <= a and a <= 2"));
  EXPECT_EQ(clauses[0].conclusion, args[0]);
}

TEST(Calculus, ArgumentsMustMeetTheSideConditions) {
  const TestStore store;
  const Ref a = get_test_variable("a");
  const Ref b = get_test_variable("b");
  const Ref zero = parse_term("0");
  const Ref one = parse_term("1");
  const auto on_unit_range = [&](const char* formula, const char* expected_error) {
    return AxiomApplication{"boxes", {parse_term(formula), a, zero, one}, expected_error};
  };
  const auto from_zero_to_one = [&](Ref function, const char* expected_error) {
    return AxiomApplication{"mean_value", {function, zero, one}, expected_error};
  };
  expect_side_conditions({
      from_zero_to_one(parse_lambda("a", "a * max(b, 1)"), ""),
      from_zero_to_one(parse_lambda("a", "max(a, 1)"), "no derivative"),
      from_zero_to_one(parse_lambda("a", "ceil(a)"), "no derivative"),
      from_zero_to_one(parse_lambda("a", "H(p, a * r, K)(x)"), "no derivative"),
      from_zero_to_one(parse_lambda("a", "2^ceil(abs(a))"), "no derivative"),
      from_zero_to_one(parse_lambda("m", "m"), "from reals to numbers"),
      from_zero_to_one(parse_lambda("a", "a > 0"), "from reals to numbers"),
      from_zero_to_one(one, "from reals to numbers"),
      on_unit_range("a <= 1", ""),
      on_unit_range("a < 1", "not certainly true"),
      on_unit_range("a > 0", "not certainly true"),
      on_unit_range("3 * a > 1 or 3 * a < 2", ""),
      on_unit_range("3 * a > 1 and a < 2", "not certainly true"),
      on_unit_range("(3 * a - 1)^2 > 0", "not certainly true"),
      on_unit_range("1 / a > 1/2", "not certainly true"),
      on_unit_range("log(a) < -1 or a > 1/4", "not certainly true"),
      on_unit_range("sqrt(a - 1/2) < 0.71", ""),
      on_unit_range("sqrt(a - 1/2) < 0.7", "not certainly true"),
      on_unit_range("a < b + 2", "no bounds"),
      on_unit_range("ceil(a) < 2", "no bounds"),
      on_unit_range("x in A", "not built from comparisons"),
      {"boxes", {parse_term("a + b < 2.1"), a, zero, one, b, zero, one}, ""},
      {"boxes", {parse_term("a + b < 1.9"), a, zero, one, b, zero, one}, "not certainly true"},
      {"boxes", {parse_term("exp(1) < 2")}, "not certainly true"},
      {"boxes", {parse_term("a < 2"), a, zero}, "rational bounds"},
      {"boxes", {parse_term("a < 2"), a, zero, parse_term("exp(-1)")}, "rational bounds"},
      {"boxes", {parse_term("a < 2"), a, zero, make_true()}, "rational bounds"},
      {"boxes", {parse_term("a < 2"), a, zero, one, one, zero, one}, "rational bounds"},
  });
}

}  // namespace
}  // namespace trilemma::general
