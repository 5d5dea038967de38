#include <fmt/format.h>
#include <gtest/gtest.h>

#include <string>

#include "certificates/check/checker.hpp"
#include "core/language/input_error.hpp"

namespace trilemma {
namespace {

/// The parts of a certificate that the tests vary, as JSON text.
struct StrategyText {
  std::string statements;
  std::string root;
  std::string witness = "{}";
  /// Further fields of the strategy.
  std::string fields = R"("index": "n", "shows": [1])";
  int states = 1;
  std::string unbounded = "[]";
};

std::string write_strategy_certificate(const StrategyText& text) {
  std::string source = "claim c;" + text.statements;
  for (std::size_t offset = 0; (offset = source.find(';')) != std::string::npos;)
    source.replace(offset, 1, "\\n");
  return fmt::format(
      R"({{"format": "trilemma-certificate", "version": 3, "claim": "c", "verdict": "refuted",
           "source": "{}", "show": 1,
           "proof": {{"rule": "instance", "states": {}, "witness": {}, "unbounded": {},
                      "bits": 128, "horizon": 0, "facts": []}},
           "strategy": {{{}, "case": {}}}}})",
      source, text.states, text.witness, text.unbounded, text.fields, text.root);
}

/// "refuted", or the reason for the rejection.
std::string verify_strategy_json(const std::string& json) {
  try {
    Budget budget(1'000'000'000);
    const Certificate certificate = parse_certificate({"c.json", json});
    const Finding finding = verify(certificate, budget).finding();
    EXPECT_EQ(verify(parse_certificate({"c.json", to_json(certificate)}), budget).finding(),
              finding);
    return std::string(name_of(finding));
  } catch (const Rejected& error) {
    return error.what();
  } catch (const InputError& error) {
    return error.what();
  }
}

/// `text` must be accepted, and rejected for `reason` after `from` is replaced by `to`.
void expect_boundary(const StrategyText& text, const std::string& from, const std::string& to,
                     const std::string& reason) {
  std::string json = write_strategy_certificate(text);
  EXPECT_EQ(verify_strategy_json(json), "refuted") << text.statements;
  ASSERT_NE(json.find(from), std::string::npos) << from;
  const std::string result = verify_strategy_json(json.replace(json.find(from), from.size(), to));
  EXPECT_NE(result.find(reason), std::string::npos) << to << " gave " << result;
}

void expect_rejection(const StrategyText& text, const std::string& reason) {
  const std::string result = verify_strategy_json(write_strategy_certificate(text));
  EXPECT_NE(result.find(reason), std::string::npos) << text.statements << " gave " << result;
}

constexpr const char* not_failing = "does not certainly fail";
constexpr const char* box_proof =
    R"("shows": [1], "tree": {"rule": "states", "children": [{"rule": "boxes", "boxes": "."}]})";

TEST(CounterStrategy, ACurveMustExceedEveryConstant) {
  const StrategyText text{"exists real C; real x in (0, inf); show log(x) <= C",
                          R"({"witness": {"x": "n"}})"};
  expect_boundary(text, "log(x)", "1000 - 1 / x", not_failing);
  expect_boundary(text, R"("x": "n")", R"("x": "1e300")", not_failing);
  expect_boundary(text, R"("x": "n")", R"("x": "-n")", "does not certainly meet");
  expect_boundary(text, R"("x": "n")", "", "no value for x");
  expect_boundary(text, R"("x": "n")", R"("x": "n", "C": "0")", "not a universal variable");
  expect_boundary(text, R"("index": "n")", R"("index": "C")", "name of a variable");
  expect_boundary(text, "real x in (0, inf)", "real x in (0, inf)\\nreal y\\nfix y = 1 / (x - x)",
                  "y is not certainly a real");
  expect_boundary(text, "exists real C", "real C", "a claim with an 'exists' variable");
  expect_boundary(text, R"("version": 3)", R"("version": 2)", "unknown field 'strategy'");
  expect_boundary(text, R"("refuted")", R"("undefined")", "unknown field 'strategy'");
  expect_boundary(text, "[1]", "[]", "must include 'show'");
  expect_boundary(text, "[1]", "[1, 2]", "only conclusions of the claim");
  expect_boundary(text, R"("states": 1)", R"("states": 2)", "number of states");
}

TEST(CounterStrategy, TheEndsOfADeclaredRangeMatter) {
  expect_boundary(
      {"exists real c in (0, 1); real x in (0, 1); show x >= c", R"({"witness": {"x": "1/n"}})"},
      "c in (0, 1)", "c in [0, 1)", not_failing);
  expect_boundary({"exists real c in (0, 1); real x in (0, 1); show x <= c",
                   R"({"witness": {"x": "1 - 1/n"}})"},
                  "c in (0, 1)", "c in (0, 1]", not_failing);
  expect_boundary({"exists int k in (0, 2); show k != 1", "{}"}, "(0, 2)", "(0, 2]", not_failing);
  expect_boundary({"exists int k in (0, 2); show k != 1", "{}"}, "(0, 2)", "[0, 2)", not_failing);
  expect_boundary({"real x; exists real c in (0, x); show c < 1", "{}", R"({"x": "0"})"}, "(0, x)",
                  "[0, x]", not_failing);
  expect_boundary({"exists pool K; show K < 2", "{}"}, "K < 2", "K < 3", not_failing);
}

TEST(CounterStrategy, NoChoiceMayFollowTheIndex) {
  expect_boundary({"exists real C; real x; show x <= C", R"({"witness": {"x": "n"}})"},
                  "exists real C\\n real x", "real x\\n exists real C", "depends on the index");
  expect_rejection(
      {"exists real C; real x; exists real D; show x <= C + D", R"({"witness": {"x": "n"}})"},
      "D is chosen after");
}

TEST(CounterStrategy, AFormulaMayUseOnlyEarlierVariables) {
  const StrategyText text{"exists real c; real x; show x != c", R"({"witness": {"x": "c"}})"};
  expect_boundary(text, "exists real c\\n real x", "real x\\n exists real c", "'c'");
  expect_rejection({"real a; real x; exists real c; fix a = c; show x != c", "{}", R"({"x": "a"})"},
                   "fixed in terms of an 'exists' variable");
  expect_rejection({"real a; real x; real y; exists real c; fix a = y; show x != y", "{}",
                    R"({"x": "a", "y": "0"})"},
                   "'a'");
}

TEST(CounterStrategy, AHypothesisBelongsToItsLastVariable) {
  const StrategyText text{"real x; exists real c in [0, 1]; assume c < x; show 0 < 1", "{}",
                          R"({"x": "0"})"};
  expect_boundary(text, R"("x": "0")", R"("x": "1")", not_failing);
  expect_rejection(
      {"exists real c in [0, 1]; real x; assume c < x; show 0 < 1", R"({"witness": {"x": "0"}})"},
      "does not certainly meet: c < x");
  expect_rejection({"assume 1 < 0; exists real c; show 1 < 0", "{}"}, "does not certainly meet");
}

TEST(CounterStrategy, TheCasesCoverEveryChoice) {
  const StrategyText text{"exists real c in [0, 1]; real x in [0, 1]; show abs(x - c) < 1/2",
                          R"({"variable": "c", "entry": 1, "relation": "<=", "threshold": "1/2",
          "then": {"witness": {"x": "1"}}, "else": {"witness": {"x": "0"}}})"};
  expect_boundary(text, "< 1/2", "<= 1/2", not_failing);
  expect_boundary(text, R"("1/2",)", R"("2/5",)", not_failing);
  expect_boundary(text, R"("1/2",)", R"("1/0",)", "threshold of a split has no value");
  expect_boundary(text, R"("entry": 1)", R"("entry": 2)", "a split needs");
  expect_boundary(text, R"("variable": "c")", R"("variable": "x")", "a split needs");
  expect_boundary(text, R"("<=")", R"(">")", "'relation' must be");
  expect_boundary(text, "exists real c in [0, 1]\\n real x in [0, 1]",
                  "real x in [0, 1]\\n exists real c in [0, 1]", "x needs its value before");
}

TEST(CounterStrategy, TheThresholdBelongsToExactlyOneCase) {
  const auto make_text = [](const char* relation, const char* conclusion) {
    return StrategyText{fmt::format("exists int k in 0..1; int x; show {}", conclusion),
                        fmt::format(R"({{"variable": "k", "entry": 1, {},
                         "then": {{"witness": {{"x": "0"}}}}, "else": {{"witness": {{"x": "1"}}}}}})",
                                    relation)};
  };
  expect_boundary(make_text(R"("relation": "<=", "threshold": "0")", "x != k"), "x != k",
                  "k == 0 or x != k", not_failing);
  expect_boundary(make_text(R"("relation": "<", "threshold": "1")", "x != k"), "x != k",
                  "k == 1 or x != k", not_failing);
}

TEST(CounterStrategy, StatesSubsetsAndMassesAreSplitByEntry) {
  const auto make_text = [](const std::string& statements, const char* variable) {
    return StrategyText{
        .statements = "dist p;" + statements,
        .root = fmt::format(R"({{"variable": "{}", "entry": 1, "relation": "<=", "threshold": "0",
                                 "then": {{}}, "else": {{}}}})",
                            variable),
        .witness = R"({"p": ["1/2", "1/2"]})",
        .states = 2};
  };
  const StrategyText state = make_text("exists state x; show p(x) > 1/2", "x");
  expect_boundary(state, R"(["1/2", "1/2"])", R"(["1/3", "2/3"])", not_failing);
  expect_boundary(state, R"(["1/2", "1/2"])", R"(["1/3", "1/3", "1/3"])", "number of entries");
  expect_boundary(state, R"(["1/2", "1/2"])", R"(["-1", "2"])", "not certainly a dist");
  expect_rejection(make_text("exists subset B; show state(2) in B", "B"), not_failing);
  expect_boundary(make_text("exists dist d; show d(state(2)) > 1", "d"), "> 1", ">= 1",
                  not_failing);
}

TEST(CounterStrategy, TheOtherVariablesStayFixedAsALargePoolGrows) {
  const StrategyText text{"exists real C; real x; pool K; assume large(K); show K + x <= C",
                          R"({"witness": {"x": "0", "K": "n"}})"};
  expect_boundary(text, R"("x": "0")", R"("x": "n")", "changes with the large pools");
  expect_rejection({"exists real C in [0, 1]; pool K; assume large(K); show C > 3 / K",
                    R"({"witness": {"K": "2"}})"},
                   "all large K");
  const StrategyText unbounded{
      "pool K; real x; exists real c in [0, 1]; assume large(K); show K + x < c",
      "{}",
      R"({"K": "2", "x": "0"})",
      R"("shows": [1])",
      1,
      R"(["K"])"};
  expect_boundary(unbounded, R"("x": "0")", R"("x": "K")", "changes with the large pools");
  expect_boundary(unbounded, R"("shows")", R"("index": "n", "shows")", "with unbounded pools");
  expect_boundary(unbounded, "assume large(K)", "", "not a large pool");
  expect_rejection(
      {"pool K; exists real C; real x; assume large(K); show x <= C",
       R"({"witness": {"x": "C + 1"}})", R"({"K": "2"})", R"("shows": [1])", 1, R"(["K"])"},
      "changes with the large pools");
}

TEST(CounterStrategy, AConclusionWithoutAValueIsNotFalse) {
  expect_boundary({"real x; exists real c in [0, 1]; show c + 1 / x < 0", "{}", R"({"x": "1"})"},
                  R"("x": "1")", R"("x": "0")", "has no value in any case");
  expect_rejection(
      {"exists real c in [0, 1]; show 1 / 0 > c",
       R"({"variable": "c", "entry": 1, "relation": "<=", "threshold": "-5", "then": {}, "else": {}})"},
      "has no value in any case");
}

TEST(CounterStrategy, TheDualClaimSwapsTheRoles) {
  const StrategyText text{
      "real a; assume a > 0; exists real c in [0, 1]; real x in [2, 9]; show x + a < c",
      R"({"witness": {"x": "c + 3"}})", R"({"a": "1"})", box_proof};
  expect_boundary(text, "c + 3", "c + 1", "do not decide a box");
  expect_boundary(text, "x + a < c", "x + a > c", "do not decide a box");
  expect_boundary(text, R"("a": "1")", R"("a": "0")", "does not certainly meet: a > 0");
  expect_boundary(text, R"("boxes": ".")", R"("boxes": "?")", "leaves boxes open");
  expect_boundary(text, R"("x": "c + 3")", "", "no value for x");
  expect_boundary(text, "real x in", "int x in", "do not decide a box");
  expect_boundary(text, "show x", "pool K\\n fix K = x - 4\\n show x", "K is fixed in terms of");
  expect_boundary(text, R"("shows")", R"("index": "n", "shows")", "no index and no cases");
  expect_rejection({"exists real c in [0, 1]; pool K; assume large(K); show c > 3 / K",
                    R"({"witness": {"K": "2"}})", "{}", box_proof},
                   "has no dual claim");
}

}  // namespace
}  // namespace trilemma
