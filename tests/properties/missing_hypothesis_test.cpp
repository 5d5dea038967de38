#include <gtest/gtest.h>

#include <string>

#include "properties/check/check_claim.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma {
namespace {

Claim parse_body(const std::string& body) {
  return load_claims(Source{"test", "claim c\n" + body}).at(0);
}

ShowResult check_body_briefly(const std::string& body) {
  return check_claim(parse_body(body), {.trials = 500}).deciding();
}

struct SuggestionCase {
  std::string name;
  std::string body;
  std::string expected;
};

class Suggestion : public ::testing::TestWithParam<SuggestionCase> {};

TEST_P(Suggestion, ExcludesTheWitness) {
  const ShowResult show = check_body_briefly(GetParam().body);
  ASSERT_EQ(show.verdict(), Verdict::undefined);
  const std::string& suggestion = show.evidence->explanation.suggestion;
  ASSERT_EQ(suggestion, "assume " + GetParam().expected);

  Certificate certificate = show.evidence->verified.certificate();
  certificate.source = parse_body(GetParam().body + "\n " + suggestion).source;
  Budget budget;
  try {
    static_cast<void>(verify(certificate, budget));
    ADD_FAILURE() << "the witness meets the suggested hypothesis";
  } catch (const Rejected& error) {
    EXPECT_NE(std::string(error.what()).find("does not certainly meet"), std::string::npos);
  }
}

const std::vector<SuggestionCase> suggestion_cases{
    {"KL", "dist a, b\n show KL(a, b) >= 0", "support(a) <= support(b)"},
    {"KLOfTerm", "dist p, q\n reward r\n show KL(p, curate(q, r, 2)) >= 0",
     "support(p) <= support(curate(q, r, 2))"},
    {"Division", "real a, b\n show (1 / (a - b))^2 > 0", "a - b != 0"},
    {"Log", "real a in [0, 1]\n show log(a) <= 0", "a > 0"},
    {"Sqrt", "real a\n let d = a - 1\n show sqrt(d) >= 0", "d >= 0"},
    {"NegativePower", "real a\n show a^-2 > 0", "a != 0"},
    {"FractionalPower", "real a\n show a^(1/3) >= 0", "a >= 0"},
    {"VariablePower", "real a, b\n show a^b >= -abs(a^b)", "a > 0"},
    {"Extremum", "reward r\n subset S\n show max(r on S) <= max(r)", "S != empty"},
    {"Condition", "dist p\n subset S\n show condition(p, S) <= 1", "p(S) > 0"},
    {"ConditionOnUnion", "dist p\n subset A, B\n show condition(p, A | B) <= 1", "p((A | B)) > 0"},
    {"Normalize", "dist p, q\n show normalize(p * q) <= 1", "sum(p * q) > 0"},
    {"Function", "dist p\n show log(p) <= 0", "forall x in X: p(x) > 0"},
    {"Expectation", "dist p, q\n show E(p, 1 / q) >= 1", "forall x in support(p): q(x) != 0"},
    {"Entry", "dist p\n state x\n show log(p)(x) <= 0", "p(x) > 0"},
    {"Quantifier", "dist p\n subset S\n show forall y in S: 1 / p(y) >= 1",
     "forall y in S: p(y) != 0"},
    {"Guard", "real a, b\n show a > 0 implies (1 / b)^2 > 0", "a > 0 implies b != 0"},
    {"UserFunction", "real a in [0, 1]\n let f(u) = log(1 - u)\n show f(a) <= 0", "1 - a > 0"},
    {"ParameterHidesVariable", "real a, b in [0, 1]\n let f(a) = log(1 - a)\n show f(b) <= a",
     "1 - b > 0"},
    {"UserFunctionOfStates",
     "dist p\n reward r\n let f(d, g) = 1 / E(d, [x in X: g(x)^2])\n show f(p, r) > 0",
     "E(p, [x in X: r(x) ^ 2]) != 0"},
    {"LoopStep", "dist p\n subset S\n loop q from p: condition(q, S)\n show q[2] <= 1",
     "q[0](S) > 0"},
    {"PoolSize", "dist p\n reward r\n int n in 0..3\n show H(p, r, n) >= 0", "n >= 1"},
    {"Round", "dist p\n int n in -1..3\n loop q from p: q\n show q[n] <= 1", "n >= 0"}};

INSTANTIATE_TEST_SUITE_P(MissingHypothesis, Suggestion, ::testing::ValuesIn(suggestion_cases),
                         [](const auto& test) { return test.param.name; });

TEST(MissingHypothesis, IsNotSuggestedForAConstant) {
  const ShowResult show = check_body_briefly("show 1 / 0 > 0");
  ASSERT_EQ(show.verdict(), Verdict::undefined);
  EXPECT_EQ(show.evidence->explanation.suggestion, "");
}

TEST(UndecidedInstance, HasTheUniversalVariables) {
  for (const char* body :
       {"real a in [1, 2]\n pool K, M\n assume large(K, M)\n show a / K + 1 == a / M + 1",
        "real a in [1, 2]\n exists int c, d in 1..inf\n show c^2 == 2 * d^2",
        ("real a in (0, 1)\n"
         "loop q from [a, 1 - a]: (q + [1 / (t + 1), 0]) * [1, 1 + 1 / (t + 2)^2]\n"
         "exists real c in (0, 1)\n show forall t: min(q[t]) >= c"),
        "real a in [1, 2]\n show exists t: floor(a * t / 2) * 2 == a * t + 1 / 1000003",
        "real a in [1, 2]\n assume a * exp(a) + floor(a) == 5\n show a == 0"}) {
    const ShowResult show = check_body_briefly(body);
    ASSERT_EQ(show.verdict(), Verdict::undecided) << body;
    ASSERT_FALSE(show.undecided_instance.empty()) << body << ": " << show.get_reason();
    EXPECT_EQ(show.undecided_instance[0].name, "a");
    for (const WitnessValue& value : show.undecided_instance) EXPECT_NE(value.name, "c");
  }
}

}  // namespace
}  // namespace trilemma
