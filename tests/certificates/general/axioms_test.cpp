// Evaluates each clause of each axiom on random arguments. limit_axioms_test.cpp has the axioms
// about loops.

#include "certificates/rules/general/axioms.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <set>
#include <sstream>

#include "certificates/terms/formulas.hpp"
#include "certificates/terms/numbers.hpp"
#include "core/language/source.hpp"
#include "tests/certificates/general/clause_coverage.hpp"
#include "tests/soundness/case_runner.hpp"

namespace trilemma::general {
namespace {

bool is_about_weights(const Axiom& axiom) { return axiom.parameters[0] == Shape::atom; }

/// Mostly valid masses, rewards and pools, so that the premises are often met.
Ref draw_weight_atom(const Axiom& axiom, TermGenerator& generator, RandomSource& draws) {
  const Form form = axiom.name.starts_with("best") ? Form::best_weight : Form::weight;
  std::vector<Ref> args = generator.draw_arguments(form, 0);
  if (!draws.draw_one_in(4)) args[0] = to_value(get_test_variable("p"));
  if (!draws.draw_one_in(3)) args[2] = to_value(get_test_variable("K"));
  return make_expr(form, args);
}

Ref draw_weight_argument(Shape shape, TermGenerator& generator, RandomSource& draws) {
  if (draws.draw_one_in(4) || shape == Shape::state) return generator.draw_term(shape, 0);
  if (shape == Shape::set) return to_value(get_test_variable("A"));
  if (shape == Shape::function)
    return to_value(get_test_variable(draws.draw_element(std::array{"q", "q", "u", "s", "g"})));
  if (draws.draw_one_in(3)) return to_value(get_test_variable("M"));
  const Ref rewards = get_test_variable(draws.draw_one_in(2) ? "r" : "s");
  return make_number(make_entry(rewards, generator.draw_variable(Shape::state)));
}

/// A polynomial in the large pools K and M.
Polynomial draw_pool_polynomial(TermGenerator& generator, RandomSource& draws) {
  Polynomial total;
  for (int i = 0; i < 3; ++i) {
    Polynomial summand = generator.draw_polynomial(0);
    for (const Ref pool : TermStore::get_current().large_pools)
      summand = summand * raise_to_integer(Polynomial::from_atom(pool), draws.draw_integer(-1, 1));
    total = total + summand;
  }
  return total;
}

Arguments draw_axiom_arguments(const Axiom& axiom, TermGenerator& generator, RandomSource& draws) {
  const std::string_view name = axiom.name;
  if (name == "enclosure") return {make_number(generator.draw_constant(3))};
  if (name == "large") return {make_number(draw_pool_polynomial(generator, draws))};
  if (name == "telescope")
    return {to_value(get_test_variable(draws.draw_one_in(4) ? "g" : "p")),
            generator.draw_term(Shape::function, 0), generator.draw_term(Shape::function, 0),
            get_test_variable("a"),
            make_number(generator.draw_polynomial(0) * parse_term("a")->value)};
  if (name == "dominance")
    return {parse_term("p - q"), parse_term("r"),
            draws.draw_one_in(2) ? parse_term("r") : generator.draw_term(Shape::function, 0)};
  if (name == "chernoff") return generator.draw_arguments(Form::cdf, 0);
  if (name == "recurrence") return generator.draw_arguments(Form::recurrence, 1);
  if (name == "exp_chord")
    return {generator.draw_arguments(Form::exp, 1)[0],
            make_number(Fraction(1, draws.draw_integer(1, 4)) * generator.draw_polynomial(0))};
  if (name.starts_with("exp") || name == "log_pade") return generator.draw_arguments(Form::exp, 1);
  if (name == "clear") {
    const Polynomial divisor = to_single_summand(generator.draw_polynomial(1));
    const bool has_atom = !divisor.get_constant();
    const Ref atom = has_atom ? divisor.begin()->monomial->factors[0].atom : get_test_variable("a");
    const Polynomial power = Polynomial::from_factors({{atom, int(draws.draw_integer(-3, 1))}});
    const Polynomial product = power * generator.draw_polynomial(0);
    return {make_number(product + generator.draw_polynomial(0)), atom};
  }
  Arguments args;
  const std::size_t count =
      axiom.is_variadic ? 2 * draws.draw_integer(1, 2) : axiom.parameters.size();
  while (args.size() < count) {
    const Shape shape = axiom.parameters[axiom.is_variadic ? 0 : args.size()];
    const int depth = draws.draw_one_in(3) ? 1 : 0;
    if (is_about_weights(axiom)) {
      args.push_back(args.empty() ? draw_weight_atom(axiom, generator, draws)
                                  : draw_weight_argument(shape, generator, draws));
    } else if (shape == Shape::anything) {
      args.push_back(generator.draw_value(args[0]->args[0], depth));
    } else {
      args.push_back(generator.draw_term(shape, shape == Shape::progression ? 1 : depth));
    }
  }
  const auto draw_exponent = [&] { return generator.draw_value(get_test_variable("n"), 0); };
  if (name.starts_with("power")) args.back() = draw_exponent();
  if (name == "power_sum") args[1] = draw_exponent();
  if (name == "sign" || name == "integer")
    args[0] = draws.draw_one_in(2) ? args[0] : draw_exponent();
  // The evaluator checks the premises only up to its horizon, which covers the values of n.
  if (name == "odds") args.back() = to_value(get_test_variable("n"));
  if (name == "induction") {
    const Ref t = get_test_variable("t");
    const Polynomial slope = generator.draw_polynomial(0) * Polynomial::from_atom(t);
    args[0] = bind_variable(t, make_greater(slope, generator.draw_polynomial(0)));
  }
  return args;
}

/// The boundary cases that an assignment has, in the variables of draw_weight_atom.
std::vector<std::string> list_boundary_cases(const TermEvaluator& evaluator) {
  const auto& masses = std::get<Function>(evaluator.get_value(get_test_variable("p")));
  const auto& rewards = std::get<Function>(evaluator.get_value(get_test_variable("r")));
  const auto pool = std::get<Real>(evaluator.get_value(get_test_variable("K"))).to_long();
  std::vector<std::string> cases;
  if (masses.size() == 1) cases.emplace_back("one state");
  if (std::ranges::any_of(masses, &Real::is_zero)) cases.emplace_back("zero mass");
  if (masses.size() > 1 && equal(rewards[0], rewards[1]).is_true()) cases.emplace_back("tie");
  if (pool == 2 || pool == 1000) cases.emplace_back(pool == 2 ? "K = 2" : "K = 1000");
  return cases;
}

class RandomAxiom : public ::testing::TestWithParam<std::string_view> {};

TEST_P(RandomAxiom, EachClauseIsTrue) {
  const Axiom& axiom = *std::ranges::find(get_axioms(), GetParam(), &Axiom::name);
  ClauseCoverage coverage;
  std::set<std::string> boundary_cases;
  testing::for_each_case(200, [&](RandomSource& draws) {
    const int state_count = draws.draw_element(std::array{1, 2, 2, 3, 3});
    TestStore store(state_count);
    if (axiom.name == "large")
      store.store.large_pools = {get_test_variable("K"), get_test_variable("M")};
    TermGenerator generator(draws);
    Arguments args;
    Clauses clauses;
    try {
      args = draw_axiom_arguments(axiom, generator, draws);
      clauses = instantiate_axiom(axiom.name, args);
    } catch (const UnsupportedClaim&) {
      return;
    }
    for (int i = 0; i < 5; ++i) {
      TermEvaluator evaluator = draw_assignment(draws, state_count, is_about_weights(axiom));
      // Either pool may be much greater than the other.
      for (const Ref pool : store.store.large_pools)
        evaluator.assign_variable(pool, Real(draws.draw_one_in(2) ? 1L << 20 : 1L << 60));
      try {
        // A quantifier must range over the value at which it is instantiated.
        if (axiom.name == "instance") evaluator.add_sample(evaluator.evaluate_term(args[1]));
      } catch (const Undecided&) {
        continue;
      }
      const bool is_premise_met = coverage.check_clauses(clauses, args, evaluator);
      const auto depends_on = [&](const char* name) {
        return args[0]->depends_on(get_test_variable(name));
      };
      if (!is_premise_met || !depends_on("p") || !depends_on("r") || !depends_on("K")) continue;
      for (const std::string& name : list_boundary_cases(evaluator)) boundary_cases.insert(name);
    }
  });
  coverage.expect_each_clause_confirmed();
  if (is_about_weights(axiom)) {
    EXPECT_EQ(boundary_cases,
              (std::set<std::string>{"one state", "zero mass", "tie", "K = 2", "K = 1000"}));
  }
}

INSTANTIATE_TEST_SUITE_P(Axioms, RandomAxiom, ::testing::ValuesIn(list_axiom_names(false)),
                         [](const auto& info) { return std::string(info.param); });

/// Coincidences that random arguments seldom have.
TEST(Axioms, EachClauseIsTrueAtBoundaryArguments) {
  const TestStore store(3);
  const auto make_weight = [](const char* masses, const char* rewards) {
    return make_expr(Form::weight,
                     {parse_term(masses), parse_term(rewards), parse_term("K"), parse_term("x")});
  };
  const std::vector<std::pair<std::string, Arguments>> applications{
      {"quadratic", {parse_term("1"), parse_term("-2"), parse_term("1"), parse_term("a")}},
      {"exp_order", {parse_term("log(e)^2")}},
      {"exp_chord", {parse_term("log(a)"), parse_term("1/2")}},
      {"exp_chord", {parse_term("log(a) / 2"), parse_term("2")}},
      {"exp_chord", {parse_term("a"), parse_term("c")}},
      {"exp_log", {parse_term("a")}},
      {"power", {parse_term("a"), parse_term("m")}},
      {"power_order", {parse_term("a"), parse_term("b"), parse_term("m")}},
      {"power_order", {parse_term("c"), parse_term("c - a^2"), parse_term("3")}},
      {"power_order", {parse_term("-e"), parse_term("0"), parse_term("2")}},
      {"power_sum", {parse_term("a"), parse_term("m"), parse_term("n")}},
      {"power_sum", {parse_term("a"), parse_term("n"), parse_term("m")}},
      {"exp_order", {parse_term("log(e) * log(c)")}},
      // The two distributions differ only within a tie.
      {"weight_order",
       {make_weight("[1, 0, 0]", "[0, 0, log(2)]"), parse_term("[0, 1, 0]"), parse_term("y")}},
      // A negative mass makes the weights jump to 1.
      {"weight_coupling", {make_weight("[1/2, 1/2, 0]", "r"), parse_term("[1/2, 0.51, -0.01]")}},
  };
  RandomSource draws(1);
  for (const auto& [name, args] : applications) {
    SCOPED_TRACE(name);
    const Clauses clauses = instantiate_axiom(name, args);
    for (int i = 0; i < 30; ++i) {
      TermEvaluator evaluator = draw_assignment(draws, 3);
      ClauseCoverage().check_clauses(clauses, args, evaluator);
    }
  }
}

TEST(Axioms, ArgumentsMustMeetTheSideConditions) {
  TestStore store;
  store.store.large_pools = {get_test_variable("K")};
  const auto get_atom = [](const std::string& text) {
    return parse_term(text)->value.begin()->monomial->factors.back().atom;
  };
  const auto make_atom = [](Form form, const std::string& text) {
    return make_number(Polynomial::from_atom(make_expr(form, {parse_term(text)})));
  };
  const Ref a = parse_term("a");
  const Ref x = parse_term("x");
  const Ref weight = get_atom("H(p, r, M)(x)");
  const Ref best_weight = make_expr(Form::best_weight, weight->args);
  const Ref doubling_step = bind_variable(get_test_variable("b"), parse_lambda("t", "2 * b"));
  const Ref positive_integer = make_variable("i", Sort::integer, Sign::positive);
  const auto make_linear = [](const std::string& name, Sort sort) {
    const Ref variable = make_variable(name, sort);
    const Ref offset =
        sort == Sort::state ? make_expr(Form::apply, {get_test_variable("f"), variable}) : variable;
    return make_number(parse_term("K")->value - Polynomial::from_atom(offset));
  };
  const std::vector<AxiomApplication> applications{
      {"no_such_axiom", {}, "not a known rule"},
      {"product", {a}, "wrong types"},
      {"product", {a, a, a}, "wrong types"},
      {"product", {a, x}, "wrong types"},
      {"combine", {a, x}, "wrong types"},
      {"combine", {}, "multiplier has no fact"},
      {"combine", {a, a, a}, "multiplier has no fact"},
      {"sum", {parse_lambda("a", "a")}, "wrong types"},
      {"sum", {parse_term("A")}, "wrong types"},
      {"odds", {parse_lambda("t", "t"), parse_lambda("t", "t"), a, parse_term("n")}, ""},
      {"odds", {parse_lambda("m", "m"), parse_lambda("t", "t"), a, parse_term("n")}, "wrong types"},
      {"odds", {parse_lambda("c", "c"), parse_lambda("t", "t"), a, parse_term("n")}, "wrong types"},
      {"odds", {parse_lambda("t", "t"), parse_lambda("t", "t"), a, parse_term("m")}, "natural"},
      {"odds", {parse_lambda("t", "t"), parse_lambda("t", "t"), a, parse_term("c")}, "natural"},
      {"instance", {parse_lambda("a", "a"), a}, "wrong types"},
      {"instance", {parse_lambda("m", "m > 0"), a}, "not of its kind"},
      {"instance", {parse_lambda("K", "K > 3"), a}, "not of its kind"},
      {"instance", {parse_lambda("a", "a > 0"), x}, "not of its kind"},
      {"instance", {parse_lambda("x", "f(x) > 0"), a}, "not of its kind"},
      {"instance", {parse_lambda("a", "a > 0"), parse_term("A")}, "not of its kind"},
      {"instance", {parse_lambda("a", "a > 0"), parse_term("f")}, "not of its kind"},
      {"induction", {parse_lambda("n", "n > a")}, ""},
      {"induction", {parse_lambda("m", "m > a")}, "natural numbers"},
      {"induction", {parse_lambda("c", "c > a")}, "natural numbers"},
      {"induction", {bind_variable(positive_integer, make_true())}, "natural numbers"},
      {"recurrence", {a, doubling_step, parse_term("m")}, ""},
      {"recurrence", {a, doubling_step, parse_term("c")}, "not an integer"},
      {"recurrence",
       {a, bind_variable(get_test_variable("c"), parse_lambda("t", "c")), parse_term("m")},
       "wrong types"},
      {"sign", {parse_term("K - 2")}, ""},
      {"sign", {parse_term("K - 3")}, "does not follow"},
      {"sign", {make_number(Polynomial::from_atom(positive_integer) - 1)}, ""},
      {"sign", {make_number(Polynomial::from_atom(positive_integer) - 2)}, "does not follow"},
      {"sign", {parse_term("n - 1")}, "does not follow"},
      {"sign", {parse_term("e - 1")}, "does not follow"},
      {"sign", {parse_term("ceil(e) - ceil(2 * e) + 1")}, "does not follow"},
      {"integer", {parse_term("m / 2")}, "not an integer"},
      {"integer", {parse_term("K^n")}, ""},
      {"integer", {parse_term("e^n")}, "not an integer"},
      {"integer", {parse_term("K^(-n)")}, "not an integer"},
      {"power", {a, parse_term("c")}, "not an integer"},
      {"large", {make_linear("z", Sort::real)}, ""},
      {"large", {make_linear("'z", Sort::state)}, ""},
      {"large", {make_linear("'z", Sort::real)}, "infinitely many values"},
      {"large", {make_linear("'z", Sort::integer)}, "infinitely many values"},
      {"large", {make_linear("#0", Sort::integer)}, "infinitely many values"},
      {"large", {parse_term("K * exp(-K) - 1")}, "depends on a large pool"},
      {"enclosure", {parse_term("exp(1) - 2.718")}, ""},
      {"enclosure", {parse_term("exp(1) - 2.719")}, "not certainly positive"},
      {"enclosure", {parse_term("sqrt(2)^2 - 2")}, "not certainly positive"},
      {"enclosure", {parse_term("1 + a")}, "constant in exp, log and sqrt"},
      {"enclosure", {make_atom(Form::ceil, "1/2")}, "constant in exp, log and sqrt"},
      {"enclosure", {make_atom(Form::log, "sqrt(2)^2 - 2")}, "in the domain"},
      {"enclosure", {make_atom(Form::root, "sqrt(2)^2 - 2")}, "in the domain"},
      {"enclosure", {parse_term("exp(exp(exp(100)))")}, "in the domain"},
      {"enclosure", {parse_term("1 / (sqrt(2)^2 - 2)^2")}, "may be 0"},
      {"weight_bounds", {weight}, ""},
      {"weight_bounds", {best_weight}, "not a weight of this kind"},
      {"best_bounds", {weight, x}, "not a weight of this kind"},
      {"weight_pool", {weight, a, x}, "not an integer"},
  };
  expect_side_conditions(applications);
}

TEST(Axioms, TheManualHasASectionForEach) {
  std::istringstream page(read_source(TRILEMMA_SOURCE_DIR "/docs/internals/general-rules.md").text +
                          read_source(TRILEMMA_SOURCE_DIR "/docs/internals/scalar-rules.md").text);
  std::multiset<std::string> headings;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("### `")) headings.insert(line);
  }
  std::multiset<std::string> expected;
  for (const Axiom& axiom : get_axioms()) expected.insert(fmt::format("### `{}`", axiom.name));
  EXPECT_EQ(headings, expected);
}

}  // namespace
}  // namespace trilemma::general
