// Evaluates the axioms about loops on loops whose limits and rates are known in closed form.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "certificates/terms/numbers.hpp"
#include "tests/certificates/general/clause_coverage.hpp"

namespace trilemma::general {
namespace {

struct KnownLoop {
  std::string start;
  /// In the current distribution d and the round t.
  std::string step;
  /// A candidate for the factor by which the step multiplies d.
  std::string factor;
  /// Empty if the loop does not converge.
  std::string limit;
  std::string rates;
  int state_count = 2;
};

/// The values of the variables in the loops, by number of states. The first state is the best.
const std::map<int, std::map<std::string, std::string>> loop_variables{
    {1, {{"r", "[log(2)]"}, {"u", "[1]"}}},
    {2, {{"r", "[log(2), 0]"}, {"u", "[1/2, 1/2]"}, {"p", "[0, 1]"}, {"q", "[1/4, 3/4]"}}},
    {3, {{"r", "[log(2), log(2), 0]"}, {"u", "[1/6, 1/3, 1/2]"}, {"p", "[0, 1/2, 1/2]"}}}};

std::vector<KnownLoop> list_known_loops() {
  const auto multiply_by = [](const std::string& start, const std::string& factor,
                              const std::string& limit, const std::string& rates, int states = 2) {
    return KnownLoop{start, "d * (" + factor + ")", factor, limit, rates, states};
  };
  const std::string weight = "H(d, r, 2)";
  const std::string one = "indicator(X)";
  const std::string slow = "[1 + d(state(2))^2, 1 - d(state(1)) * d(state(2))]";
  const std::string jump = "if d(state(2)) > 1/2 then (d + [1/2, 1/2]) / 2 else (d + [1, 0]) / 2";
  return {
      multiply_by("u", weight, "[1, 0]", "[1, 2/3]"),
      multiply_by("q", weight, "[1, 0]", "[1, 2/3]"),
      // The best state has no mass.
      multiply_by("p", weight, "[0, 1]", "[0, 1]"),
      multiply_by("u", "H(d, r, inf)", "[1, 0]", "[1, 1/2]"),
      multiply_by("u", weight, "[1]", "[1]", 1),
      multiply_by("u", weight, "[1/3, 2/3, 0]", "[1, 1, 2/3]", 3),
      multiply_by("p", weight, "[0, 1, 0]", "[0, 1, 2/3]", 3),
      multiply_by("u", one, "u", "[1, 1]"),
      multiply_by("q", one, "q", "[1, 1]"),
      // Best of 2, whose factor is 0 at the limit.
      multiply_by("u", "[1 + d(state(2)), d(state(2))]", "[1, 0]", "[1, 0]"),
      // The factor is 0 at the start, and 1 at the limit.
      multiply_by("u", "[1 + 4 * d(state(2))^2, (1 - 2 * d(state(2)))^2]", "[1, 0]", "[1, 0]"),
      // The factors tie at the limit, so the second mass is about 1 / t.
      multiply_by("u", slow, "[1, 0]", "[1, 1]"),
      // The same rounds, but a discontinuity hides the tie.
      multiply_by("u", "if d(state(2)) > 0 then " + slow + " else [1, 1/2]", "[1, 0]", "[1, 1]"),
      {"u", "(d + q) / 2", one, "q", "[1, 1]"},
      {"p", "(d + q) / 2", one, "q", "[1, 1]"},
      {"u", "(d + p) / 2", one, "p", "[1/2, 1]"},
      // A cycle, whose step preserves all distances.
      {"q", "1 - d", one, "", "[1, 1]"},
      {"u", "1 - d", one, "u", "[1, 1]"},
      // A cycle, for which the default limit is not a fixed point.
      {"p", "[d(state(2))^2, 1 - d(state(2))^2]", one, "", "[1, 1]"},
      // Each step is closer to [1, 0], but the limit is at a discontinuity.
      {"q", jump, one, "u", "[1, 1]"},
      // Steps that depend on the round.
      {"u", "((t + 1) * d + p) / (t + 2)", one, "p", "[1, 1]"},
      {"u", "if t == 0 then (d + q) / 2 else d", one, "[3/8, 5/8]", "[1, 1]"},
      {"p", "if t == 0 then (d + q) / 2 else d", one, "[1/8, 7/8]", "[1, 1]"},
      {"u", "if t == 0 then d * " + weight + " else d", weight, "[7/12, 5/12]", "[1, 1]"},
      // A start or a step that is not a distribution gives the uniform one.
      multiply_by("[2, 0]", one, "u", "[1, 1]"),
      multiply_by("[0, 2]", weight, "[1, 0]", "[1, 2/3]"),
      multiply_by("q", "[1, 1/2]", "u", "[1, 1]"),
      {"q", "q / 2", one, "u", "[1, 1]"},
  };
}

/// The known loops on one number of states, in the current store.
class LoopFixture {
 public:
  explicit LoopFixture(int state_count)
      : store_(state_count),
        evaluator({.state_count = state_count,
                   .horizon = 16,
                   .bits = {128},
                   .max_term_count = 100'000'000}) {
    for (const auto& [name, text] : loop_variables.at(state_count))
      evaluator.assign_variable(get_test_variable(name), evaluator.evaluate_term(parse_term(text)));
    for (const KnownLoop& known : list_known_loops()) {
      if (known.state_count != state_count) continue;
      const Ref loop = parse_loop(known.start, known.step);
      const auto evaluate_text = [&](const std::string& text) {
        return text.empty() ? Function() : evaluator.evaluate_function(parse_term(text));
      };
      loops.push_back({loop,
                       parse_lambda("d", known.factor),
                       {evaluate_text(known.limit), evaluate_text(known.rates)}});
      evaluator.add_loop_facts(loop, loops.back().facts);
    }
  }

  struct Entry {
    Ref loop;
    Ref factor;
    KnownLoopFacts facts;
  };

 private:
  TestStore store_;

 public:
  TermEvaluator evaluator;
  std::vector<Entry> loops;
};

TEST(LimitAxioms, TheKnownFactsAgreeWithLateRounds) {
  for (const int state_count : {1, 2, 3}) {
    LoopFixture fixture(state_count);
    for (const auto& [loop, factor, facts] : fixture.loops) {
      SCOPED_TRACE(describe_term(loop));
      const Function late = fixture.evaluator.evaluate_round(loop, 24);
      const Function next = fixture.evaluator.evaluate_round(loop, 25);
      if (facts.limit.empty()) {
        EXPECT_GT(std::abs((late[0] - next[0]).to_double()), 0.4);
        continue;
      }
      for (int state = 0; state < state_count; ++state) {
        EXPECT_NEAR(late[state].to_double(), facts.limit[state].to_double(), 0.05);
        const double ratio = late[state].is_zero() ? 0 : (next[state] / late[state]).to_double();
        EXPECT_NEAR(ratio, facts.rates[state].to_double(), 0.05);
      }
    }
  }
}

/// The candidates for each shape of parameter that do not depend on the loop.
std::map<Shape, std::vector<Ref>> list_candidates(const LoopFixture& fixture, int state_count) {
  std::map<Shape, std::vector<std::string>> texts{
      {Shape::number, {"-1/2", "0", "1/2", "3/4", "1", "2"}},
      {Shape::set, {"empty", "X", "{state(1)}", "X - {state(1)}"}},
      {Shape::function, {"u", "indicator({state(1)})", "2 * u"}}};
  if (state_count == 2)
    texts[Shape::function].insert(texts[Shape::function].end(), {"q", "p", "[2, -1]", "q / 2"});
  if (state_count == 3)
    texts[Shape::set].insert(texts[Shape::set].end(), {"argmax(r)", "argmin(r)"});
  std::map<Shape, std::vector<Ref>> candidates;
  for (const auto& [shape, shape_texts] : texts) {
    for (const std::string& text : shape_texts) candidates[shape].push_back(parse_term(text));
  }
  for (const LoopFixture::Entry& entry : fixture.loops)
    candidates[Shape::loop].push_back(entry.loop);
  return candidates;
}

/// Each list that starts with `loop` and continues with candidates for the other parameters.
std::vector<Arguments> list_argument_lists(const Axiom& axiom, Ref loop,
                                           const std::map<Shape, std::vector<Ref>>& candidates) {
  std::vector<Arguments> lists{{loop}};
  for (std::size_t i = 1; i < axiom.parameters.size(); ++i) {
    for (const Arguments& prefix : std::exchange(lists, {})) {
      for (const Ref candidate : candidates.at(axiom.parameters[i]))
        lists.emplace_back(prefix).push_back(candidate);
    }
  }
  return lists;
}

/// The bounds are small at the evaluator's horizon, unless the ratio is outside [0, 1).
std::vector<Arguments> list_cauchy_arguments(Ref loop, const std::vector<Ref>& other_loops) {
  std::vector<Arguments> lists;
  for (const Ref other : other_loops) {
    for (const char* ratio : {"3/4", "1"})
      lists.push_back({loop, other, parse_term("1/2"), parse_term(ratio)});
  }
  return lists;
}

/// Each bound that holds eventually does so from the evaluator's horizon on.
std::vector<Arguments> list_eventual_decay_arguments(Ref loop, const std::vector<Ref>& sets) {
  std::vector<Arguments> lists;
  const Ref round = get_test_variable("t");
  for (const Ref set : sets) {
    const Polynomial mass = make_sum_over(make_round(loop, Polynomial::from_atom(round)), set);
    for (const Ref bound : {make_greater(1, 20 * mass), make_greater(-mass)})
      lists.push_back({loop, set, parse_lambda("t", "20"), bind_variable(round, bound)});
  }
  return lists;
}

/// No known loop crosses one of these bounds after the evaluator's horizon.
std::vector<Ref> list_closed_candidates() {
  std::vector<Ref> transforms;
  for (const char* text :
       {"d - 1/4", "3/4 - d", "d * (d - 1/2)", "d - u / 2", "(d - 1/2)^2 - 1/16", "ceil(d) - 1"})
    transforms.push_back(parse_lambda("d", text));
  return transforms;
}

class LoopAxiom : public ::testing::TestWithParam<std::string_view> {};

TEST_P(LoopAxiom, EachClauseIsTrue) {
  const Axiom& axiom = *std::ranges::find(get_axioms(), GetParam(), &Axiom::name);
  ClauseCoverage coverage;
  for (const int state_count : {1, 2, 3}) {
    LoopFixture fixture(state_count);
    auto candidates = list_candidates(fixture, state_count);
    for (const LoopFixture::Entry& entry : fixture.loops) {
      // The second factor is that of another loop.
      candidates[Shape::transform] = {entry.factor, fixture.loops[0].factor};
      if (axiom.name == "closed") candidates[Shape::transform] = list_closed_candidates();
      const auto list_arguments = [&] {
        if (axiom.name == "cauchy")
          return list_cauchy_arguments(entry.loop, candidates[Shape::loop]);
        if (axiom.name == "eventual_decay")
          return list_eventual_decay_arguments(entry.loop, candidates[Shape::set]);
        return list_argument_lists(axiom, entry.loop, candidates);
      };
      for (const Arguments& args : list_arguments()) {
        Clauses clauses;
        try {
          clauses = instantiate_axiom(axiom.name, args);
        } catch (const UnsupportedClaim&) {
          continue;
        }
        coverage.check_clauses(clauses, args, fixture.evaluator);
        if (HasFailure()) return;
      }
    }
  }
  coverage.expect_each_clause_confirmed();
}

INSTANTIATE_TEST_SUITE_P(Axioms, LoopAxiom, ::testing::ValuesIn(list_axiom_names(true)),
                         [](const auto& info) { return std::string(info.param); });

TEST(LimitAxioms, ContinuityMustShowInTheForm) {
  const TestStore store;
  const Ref loop = parse_loop("u", "d");
  const Ref set = parse_term("A");
  std::vector<AxiomApplication> applications;
  const auto add_step = [&](Ref step, const std::string& expected_error) {
    const Ref d = get_test_variable("d");
    const Ref step_loop = make_expr(
        Form::loop, {loop->args[0], bind_variable(d, bind_variable(get_test_variable("t"), step))});
    applications.push_back({"decay", {loop, set, bind_variable(d, step)}, expected_error});
    applications.push_back({"attract", {step_loop, parse_term("p")}, expected_error});
    applications.push_back({"fixed_point", {step_loop}, expected_error});
    applications.push_back({"closed", {loop, bind_variable(d, step)}, expected_error});
  };
  for (const char* text :
       {"d^2 + exp(d)", "abs(d - p)", "d / (1 + d)", "d / E(d, exp(r))", "H(curate(d, r, K), s, M)",
        "best_of(d, r, K)", "d / g + log(f)", "H(p, d, K)", "H(curate(p, d, K), r, K)"})
    add_step(parse_term(text), "");
  for (const char* text :
       {"1 / d", "d / (d + c)", "exp(1 / d)", "log(d)", "ceil(d)", "indicator(support(d))",
        "f * f(argmax(d))", "p * max(f on support(d))", "p * sum(1 / d)", "best_of(p, d, K)",
        "H(p, log(d), K)", "H(condition(d, A), r, K)", "H(p, r, ceil(d(x)) + 2)",
        "H(best_of(p, d, K), r, K)"})
    add_step(parse_term(text), "not continuous");
  // These masses are continuous, but the weights jump to 1 where all of them are 0.
  add_step(make_lambda([](Ref z) {
             const Ref masses = parse_term("d * indicator(A)");
             return normalize_expr(Form::weight, {masses, parse_term("r"), parse_term("K"), z});
           }),
           "not continuous");
  applications.push_back({"rate", {loop, set, parse_lambda("d", "exp(1 / d)")}, "not continuous"});
  expect_side_conditions(applications);
}

TEST(LimitAxioms, ArgumentsMustMeetTheSideConditions) {
  const TestStore store;
  const Ref loop = parse_loop("u", "curate(d, r, K)");
  const Ref factor = parse_lambda("d", "H(d, r, K)");
  const Ref set = parse_term("A");
  expect_side_conditions({
      {"unfold", {loop, parse_term("n + 1")}, ""},
      {"unfold", {loop, parse_term("n")}, "neither 0 nor a successor"},
      {"unfold", {loop, parse_term("m + 1")}, "neither 0 nor a successor"},
      {"unfold", {loop, parse_term("c + 1")}, "neither 0 nor a successor"},
      {"contraction", {loop, parse_loop("p", "curate(d, r, K)")}, ""},
      {"contraction", {loop, parse_loop("u", "curate(d, s, K)")}, "different steps"},
      {"eventual_decay", {loop, set, parse_lambda("t", "a * t^2"), parse_lambda("t", "t > a")}, ""},
      {"eventual_decay",
       {loop, set, parse_lambda("t", "2^t"), parse_lambda("t", "t > a")},
       "not a polynomial"},
      {"eventual_decay",
       {loop, set, parse_lambda("t", "t"), parse_lambda("m", "m > a")},
       "natural numbers"},
      {"rate", {loop, set, factor}, ""},
      {"rate", {parse_loop("p", "curate(d, r, K)"), set, factor}, "not positive"},
      {"rate", {loop, set, parse_lambda("d", "d")}, "not positive"},
      // The factor must be a function of all distributions, and not only of the positive ones.
      {"decay", {loop, set, parse_lambda("u", "1 / u")}, "wrong types"},
  });
}

}  // namespace
}  // namespace trilemma::general
