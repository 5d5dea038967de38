// Each constructor, and substitution, must preserve the value at all values of the variables.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>

#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "core/exact/distribution.hpp"
#include "tests/certificates/general/term_generator.hpp"
#include "tests/soundness/case_runner.hpp"

namespace trilemma::general {
namespace {

/// Checks one random term at one assignment. Throws Undecided.
using TermCheck = std::function<void(TermEvaluator&)>;

/// Runs each drawn check at several assignments, and expects most of the runs to be decided.
void run_term_checks(long default_count,
                     const std::function<TermCheck(TermGenerator&, RandomSource&)>& draw_check) {
  constexpr int assignment_count = 5;
  long decided_count = 0;
  const long case_count = testing::for_each_case(default_count, [&](RandomSource& draws) {
    const int state_count = static_cast<int>(draws.draw_integer(1, 3));
    const TestStore store(state_count);
    TermGenerator generator(draws);
    TermCheck check;
    try {
      check = draw_check(generator, draws);
    } catch (const UnsupportedClaim&) {
      return;
    }
    for (int i = 0; i < assignment_count; ++i) {
      TermEvaluator evaluator = draw_assignment(draws, state_count);
      try {
        check(evaluator);
        ++decided_count;
      } catch (const Undecided&) {
        continue;
      }
    }
  });
  EXPECT_GT(decided_count, case_count * assignment_count / 2);
}

/// A formula gives 0 or 1.
Value evaluate_any_term(TermEvaluator& evaluator, Ref term) {
  if (!has_shape(term, Shape::formula)) return evaluator.evaluate_term(term);
  const std::optional<bool> is_true = evaluator.evaluate_formula(term);
  if (!is_true) throw Undecided();
  return Real(*is_true ? 1 : 0);
}

void expect_sign(Sign sign, const Real& value, Ref term, const TermEvaluator& evaluator) {
  if (sign == Sign::unknown) return;
  EXPECT_TRUE((sign == Sign::positive ? less(0, value) : less_equal(0, value)).may_be_true)
      << describe_term(term) << describe_assignment(evaluator, {term});
}

/// The sign, integrality and mass that the form of `term` shows must be those of its value.
void expect_properties_by_form(Ref term, TermEvaluator& evaluator) {
  if (has_shape(term, Shape::function)) {
    const Function function = evaluator.evaluate_function(term);
    for (const Real& entry : function) expect_sign(term->sign, entry, term, evaluator);
    if (!is_distribution_by_form(term)) return;
    EXPECT_TRUE(equal(sum(function), 1).may_be_true) << describe_term(term);
    for (const Real& entry : function) expect_sign(Sign::nonnegative, entry, term, evaluator);
  } else if (has_shape(term, Shape::number) || has_shape(term, Shape::atom)) {
    const Real value = evaluator.evaluate_number(term);
    expect_sign(term->sign, value, term, evaluator);
    if (term->form != Form::polynomial) return;
    expect_sign(get_sign_with_pools(term->value), value, term, evaluator);
    if (is_natural(term->value)) expect_sign(Sign::nonnegative, value, term, evaluator);
    EXPECT_TRUE(!is_integer(term->value) || equal(floor(value), value).may_be_true)
        << describe_term(term);
  }
}

TermCheck make_equality_check(Ref original, Ref rewritten) {
  return [=](TermEvaluator& evaluator) {
    EXPECT_TRUE(may_be_equal(evaluate_any_term(evaluator, original),
                             evaluate_any_term(evaluator, rewritten)))
        << describe_term(original) << "\nbecame " << describe_term(rewritten)
        << describe_assignment(evaluator, {original});
    expect_properties_by_form(original, evaluator);
    expect_properties_by_form(rewritten, evaluator);
  };
}

class Constructor : public ::testing::TestWithParam<Form> {};

TEST_P(Constructor, PreservesTheValue) {
  run_term_checks(150, [](TermGenerator& generator, RandomSource& draws) {
    const std::vector<Ref> args =
        generator.draw_arguments(GetParam(), static_cast<int>(draws.draw_integer(0, 2)));
    return make_equality_check(make_expr(GetParam(), args), normalize_expr(GetParam(), args));
  });
}

INSTANTIATE_TEST_SUITE_P(
    Terms, Constructor,
    ::testing::Values(Form::apply, Form::best_weight, Form::sum, Form::indicator, Form::exp,
                      Form::log, Form::root, Form::ceil, Form::max, Form::power, Form::nonnegative,
                      Form::positive, Form::same, Form::negation, Form::conjunction,
                      Form::disjunction, Form::all, Form::any, Form::recurrence),
    [](const auto& info) {
      return std::string(get_form_signatures()[static_cast<std::size_t>(info.param)].name);
    });

TEST(Terms, ArithmeticIsTotal) {
  run_term_checks(400, [](TermGenerator& generator, RandomSource& draws) -> TermCheck {
    const Polynomial a = generator.draw_polynomial(2);
    const Polynomial factor = generator.draw_polynomial(1);
    // A common factor makes the quotient cancel.
    const Polynomial b = draws.draw_one_in(2) ? a * factor : factor;
    const std::array results{make_number(a + b), make_number(a * b), make_number(divide(a, b)),
                             make_number(divide(b, a)), make_number(to_single_summand(b))};
    return [=](TermEvaluator& evaluator) {
      const auto divide_totally = [](const Real& x, const Real& y) {
        return y.is_zero() ? y : x / y;
      };
      const Real x = evaluator.evaluate_polynomial(a);
      const Real y = evaluator.evaluate_polynomial(b);
      const std::array expected{x + y, x * y, divide_totally(x, y), divide_totally(y, x), y};
      for (std::size_t i = 0; i < results.size(); ++i) {
        EXPECT_TRUE(may_be_equal(evaluator.evaluate_number(results[i]), expected[i]))
            << "operation " << i << " on " << describe_term(make_number(a)) << " and "
            << describe_term(make_number(b)) << describe_assignment(evaluator, {results[0]});
        expect_properties_by_form(results[i], evaluator);
      }
    };
  });
}

TEST(Terms, SubstitutionCommutesWithEvaluation) {
  run_term_checks(400, [](TermGenerator& generator, RandomSource& draws) -> TermCheck {
    const Ref term = generator.draw_term(
        draws.draw_element(std::array{Shape::number, Shape::formula, Shape::function}), 2);
    std::vector<Ref> variables = TermStore::get_current().list_variables(term->free_variables);
    if (variables.empty()) variables.push_back(get_test_variable("a"));
    const Ref variable = draws.draw_element(variables);
    const Ref value = generator.draw_value(variable, 1);
    const Ref in_range = make_range_condition(variable, value);
    const Ref result = substitute(term, variable, value);
    return [=](TermEvaluator& evaluator) {
      const Value replacement = evaluator.evaluate_term(value);
      if (evaluator.evaluate_formula(in_range) != true) return;
      const Value actual = evaluate_any_term(evaluator, result);
      expect_properties_by_form(result, evaluator);
      TermEvaluator updated = evaluator;
      updated.assign_variable(variable, replacement);
      EXPECT_TRUE(may_be_equal(actual, evaluate_any_term(updated, term)))
          << describe_term(term) << "\nat " << variable->name << " = " << describe_term(value)
          << "\nbecame " << describe_term(result) << describe_assignment(evaluator, {term, value});
    };
  });
}

/// Compares `original` and `rewritten` at many assignments.
void expect_equal_everywhere(Ref original, Ref rewritten) {
  RandomSource draws(1);
  for (int i = 0; i < 60 && !::testing::Test::HasFailure(); ++i) {
    TermEvaluator evaluator = draw_assignment(draws, 2);
    make_equality_check(original, rewritten)(evaluator);
  }
}

TEST(Terms, RewritesKeepTheirSideConditions) {
  const TestStore store;
  const std::vector<std::pair<Form, std::vector<std::string>>> cases{
      {Form::exp, {"log(a)"}},
      {Form::exp, {"log(c)"}},
      {Form::exp, {"log(e) / 2"}},
      {Form::exp, {"log(e)^2"}},
      {Form::log, {"2 * a * c"}},
      {Form::log, {"-e / a"}},
      {Form::power, {"a", "m + 1"}},
      {Form::power, {"a", "c + 1"}},
      {Form::power, {"a", "n + 1"}},
      {Form::max, {"a * b", "-a * b"}},
      {Form::max, {"a * c", "-a * c"}},
      {Form::ceil, {"-3/2"}},
      {Form::ceil, {"3/2"}},
      {Form::ceil, {"m / 2"}},
      {Form::ceil, {"1 / K"}},
      {Form::ceil, {"K - 3"}},
      {Form::positive, {"c * a + c * b"}},
      {Form::positive, {"a^2"}},
      {Form::nonnegative, {"-c"}},
      {Form::sum, {"p^2"}},
      {Form::sum, {"p * g"}},
      {Form::sum, {"p * H(q, r, K)"}},
      {Form::sum, {"p * H(p, r, K)^2"}},
      {Form::sum, {"[z in X: p(z) * H(p, r * g(z), K)(z)]"}},
      {Form::sum, {"[z in X: p(z) * H(p, r, K)(z)]"}},
  };
  for (const auto& [form, texts] : cases) {
    SCOPED_TRACE(texts[0]);
    std::vector<Ref> args;
    for (const std::string& text : texts) args.push_back(parse_term(text));
    expect_equal_everywhere(make_expr(form, args), normalize_expr(form, args));
  }
}

TEST(Terms, AMaximumIsAnIntegerOnlyIfBothOperandsAre) {
  const TestStore store;
  const auto is_integer_maximum = [](const char* left, const char* right) {
    return is_integer(
        Polynomial::from_atom(make_expr(Form::max, {parse_term(left), parse_term(right)})));
  };
  EXPECT_TRUE(is_integer_maximum("m", "K"));
  EXPECT_FALSE(is_integer_maximum("m", "a"));
  EXPECT_FALSE(is_integer_maximum("a", "m"));
}

TEST(Terms, ASumKeepsEachDependenceOnItsState) {
  const TestStore store;
  const Ref x = get_test_variable("x");
  const Ref y = get_test_variable("y");
  const Ref other_state = make_expr(Form::choice, {parse_term("f"), parse_term("X - {x}")});
  const Ref first_state = make_expr(Form::choice, {parse_term("f"), parse_term("{x, state(1)}")});
  const Ref point_mass_loop = parse_loop("indicator({x})", "d");
  const auto compare_states = [](Ref left, Ref right) {
    return make_indicator(make_expr(Form::same, {left, right}));
  };
  for (const Polynomial& body :
       {compare_states(x, first_state), compare_states(y, first_state),
        compare_states(first_state, other_state),
        substitute(parse_term("p(x) * H(p, r, K)(y)"), y, other_state)->value,
        make_entry(make_expr(Form::iterate, {point_mass_loop, parse_term("n")}), x)}) {
    // bind_variable would reorder the operands of each comparison.
    const Ref function = make_expr(Form::lambda, {x, make_number(body)});
    expect_equal_everywhere(make_expr(Form::sum, {function}), make_number(make_sum(function)));
  }
}

TEST(Terms, ARangeConditionIsTrueExactlyInTheRange) {
  const TestStore store;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"c", "a"}, {"e", "a"}, {"n", "m"}, {"K", "m"},        {"g", "f"},
      {"w", "f"}, {"p", "g"}, {"u", "p"}, {"p", "2 * p - q"}};
  RandomSource draws(1);
  for (const auto& [name, text] : cases) {
    const Ref variable = get_test_variable(name);
    const Ref value = parse_term(text);
    for (int i = 0; i < 30; ++i) {
      TermEvaluator evaluator = draw_assignment(draws, 2);
      EXPECT_EQ(evaluator.evaluate_formula(make_range_condition(variable, value)),
                evaluator.is_in_range(variable, evaluator.evaluate_term(value)))
          << name << " = " << text << describe_assignment(evaluator, {value});
    }
  }
}

TEST(Terms, ARoundUnfoldsOnlyWhereNoDefaultApplies) {
  const TestStore store;
  const Ref x = get_test_variable("x");
  for (const char* start : {"p", "u", "g", "2 * u", "2 * p - q"}) {
    for (const char* step :
         {"curate(d, r, 2)", "p", "2 * d", "2 * d - q", "d * g / sum(d * g)", "d / d / size(X)"}) {
      const Ref loop = parse_loop(start, step);
      for (const char* round : {"0", "1", "m + 1", "n"}) {
        SCOPED_TRACE(fmt::format("round {} of {} from {}", round, step, start));
        const Ref table = make_expr(Form::iterate, {loop, parse_term(round)});
        RandomSource draws(2);
        const TermCheck check = make_equality_check(make_expr(Form::apply, {table, x}),
                                                    make_number(make_entry(table, x)));
        for (int i = 0; i < 12; ++i) {
          TermEvaluator evaluator = draw_assignment(draws, 2);
          check(evaluator);
        }
      }
    }
  }
}

TEST(Terms, SubstitutionAvoidsCapture) {
  const TestStore store;
  const Ref x = get_test_variable("x");
  const Ref y = get_test_variable("y");
  // A certificate may bind any variable, such as the constant y.
  const Ref differences = make_expr(Form::lambda, {y, parse_term("f(y) - f(x)")});
  EXPECT_EQ(substitute(differences, x, y), parse_term("f - f(y)"));
  // It may also leave a bound name free.
  const Ref free_state = make_variable("#0", Sort::state);
  const Ref function = bind_variable(y, substitute(parse_term("f(y) - f(x)"), x, free_state));
  EXPECT_TRUE(function->depends_on(free_state));
}

}  // namespace
}  // namespace trilemma::general
