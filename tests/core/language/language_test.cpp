#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>

#include "core/claim_files/file_reader.hpp"
#include "core/language/input_error.hpp"
#include "core/language/reader.hpp"

namespace trilemma {
namespace {

const std::string claim_header =
    "claim c\n  reward r\n  dist q\n  real a, b\n  subset A, B\n  pool K\n";

/// Resolves `import` against an in-memory set of files.
Source import_test_source(const std::string& target, bool /*is_path*/, const Source& /*from*/) {
  static const std::map<std::string, std::string> files{
      {"base", "model base\n  real a\nclaim hidden\n  show 1 < 2\n"},
      {"left.claims", "import base\nmodel left\n  use base\n  let b = a + 1\n"},
      {"circle", "import circle\n"}};
  if (!files.contains(target)) throw InputError("no such library");
  return {target, files.at(target)};
}

std::string get_error_message(const std::string& text) {
  try {
    read_claims({"f.claims", text}, import_test_source);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

void expect_error(const std::string& text, const std::string& expected_fragment) {
  const std::string error = get_error_message(text);
  EXPECT_NE(error.find(expected_fragment), std::string::npos) << text.substr(0, 200) << "\ngave\n"
                                                              << error;
  EXPECT_TRUE(error.starts_with("f.claims:") || error.starts_with("circle:")) << error;
}

std::string repeat_format(const std::string& text, int count) {
  std::string result;
  for (int i = 0; i < count; ++i) result += fmt::format(fmt::runtime(text), i, i + 1);
  return result;
}

TEST(Language, OperatorPrecedenceMatchesDocumentation) {
  for (const auto& [unbracketed, bracketed] : std::vector<std::pair<std::string, std::string>>{
           {"-a^2", "-(a^2)"},
           {"a^b^2", "a^(b^2)"},
           {"a^-b * 2", "(a^(-b)) * 2"},
           {"a - b - 1", "(a - b) - 1"},
           {"a / b * 2", "(a / b) * 2"},
           {"1 + a * b", "1 + (a * b)"},
           {"A | B & X - A", "A | (B & (X - A))"},
           {"0 < a <= b", "(0 < a) and (a <= b)"},
           {"a > b", "b < a"},
           {"a != b", "not (a == b)"},
           {"not a < 1 and b < 1", "(not (a < 1)) and (b < 1)"},
           {"a < 1 or a < 2 and a < 3", "a < 1 or (a < 2 and a < 3)"},
           {"a < 1 or a < 2 implies a < 3", "(not (a < 1 or a < 2)) or a < 3"},
           {"a < 1 implies a < 2 implies a < 3", "a < 1 implies (a < 2 implies a < 3)"},
           {"if a < 1 then a else b + 1", "if a < 1 then a else (b + 1)"},
           {"a + # a comment\n 1", "a + 1"},
           {"q(A)", "sum(q on A)"},
           {"normalize(q)", "q"},
           {"E(r, r)", "E(normalize(r), r)"}}) {
    const Claim claim = read_term({"term", "0"}, fmt::format("{}  let u = {}\n  let v = {}\n",
                                                             claim_header, unbracketed, bracketed))
                            .claim;
    EXPECT_EQ(claim.definitions[0].node, claim.definitions[1].node) << unbracketed;
  }
}

TEST(Language, ParsesEveryStatementKindIntoClaim) {
  const auto claims = read_claims({"f.claims",
                                   "\xEF\xBB\xBFimport base\r\nimport \"left.claims\"\r\n"
                                   "claim first-1.a\n  show 1 < 2\n"
                                   "claim second \"A title\"\n"
                                   "  use left, base\n  states 2..5\n  reward r, s in [-1, 1)\n"
                                   "  dist p0\n  pool K\n  int n in 1..K\n  state y\n  subset B\n"
                                   "  real d in (0, inf)\n  exists real c in (a, b] = b\n"
                                   "  fix n = 2\n  let twice(f) = 2 * f\n"
                                   "  loop p from p0: curate(p, twice(r) + t, K)\n"
                                   "  assume large(K) and y in B\n"
                                   "  show \"first\" c > a   # why\n"
                                   "  show a < b and\n    exists x in X: p[n](x) > 0\n"
                                   "  needs first-1.a\n  expect vacuous\n"},
                                  import_test_source);
  ASSERT_EQ(claims.size(), 2);
  EXPECT_TRUE(claims[0].is_closed());
  const Claim& claim = claims[1];
  EXPECT_EQ(claim.title, "A title");
  EXPECT_EQ(claim.line, 5);
  EXPECT_TRUE(claim.states.contains_count(5) && !claim.states.contains_count(6) &&
              !claim.states.contains_count(1));
  EXPECT_EQ(claim.variables.size(), 10);
  EXPECT_TRUE(claim.find_variable("s")->upper->open && !claim.find_variable("s")->lower->open);
  EXPECT_FALSE(claim.find_variable("d")->upper);
  EXPECT_TRUE(claim.find_variable("c")->existential && claim.find_variable("c")->hint);
  EXPECT_TRUE(claim.find_variable("n")->pinned && claim.find_variable("K")->large);
  EXPECT_EQ(claim.hypotheses.size(), 10);
  EXPECT_EQ(claim.hypotheses.back().text, "y in B");
  EXPECT_EQ(claim.conclusions[0].label, "first");
  EXPECT_EQ(claim.conclusions[1].text, "a < b and exists x in X: p[n](x) > 0");
  EXPECT_EQ(claim.needs, std::vector<std::string>{"first-1.a"});
  EXPECT_EQ(claim.expect, Expectation::vacuous);

  const Claim standalone = read_claim({"source", claim.source});
  EXPECT_EQ(standalone.graph.nodes.size(), claim.graph.nodes.size());
  EXPECT_EQ(standalone.source, claim.source);
}

TEST(Language, InfersStateCountFromLiteralsOrDefaultsToAtLeastTwo) {
  EXPECT_EQ(read_claim({"f", claim_header + "  show r < [1, 2, 3]"}).states.max_count, 3);
  const StateCountRange default_range = read_claim({"f", claim_header + "  show r < 1"}).states;
  EXPECT_TRUE(default_range.min_count == 2 && !default_range.max_count);
}

TEST(Language, StatementTextIsIndependentOfLineEndings) {
  const Claim claim = read_claim({"f", "claim c\r  show 1 < 2 # easy\r    and 2 < 1\r"});
  EXPECT_EQ(claim.conclusions[0].text, "1 < 2 and 2 < 1");
}

TEST(Language, ErrorReportsLocationCaretAndSuggestedName) {
  EXPECT_EQ(get_error_message("claim c \"\xC3\xA9\"\n  dist q\n  show entropi(q) > 0\n"),
            "f.claims:3:8: unknown name 'entropi'; did you mean 'entropy'?\n"
            "    show entropi(q) > 0\n"
            "         ^~~~~~~");
}

TEST(Language, StatementErrorsReportLocationAndCause) {
  for (const auto& [line, error] : std::vector<std::pair<std::string, std::string>>{
           {"show a <", "7:9: expected an expression, but found the end"},
           {"show a = 1", "7:8: expected the end of the statement, but found '='; equality is"},
           {"asume a < 1", "7:1: expected the end of the statement, but found 'asume'; did you"},
           {"show (a < 1", "7:12: expected ')'"},
           {"show max(a b) > 1", "7:12: expected ',' or ')'"},
           {"show a \xE2\x89\x88 1", "7:8: this character is not part"},
           {"show \"open", "7:6: this text has no closing quote"},
           {"show a", "7:6: expected a formula, but this is a number"},
           {"show k > 1", "7:6: unknown name 'k'; did you mean 'K'?"},
           {"show A + 1 > 0", "7:6: expected a number, but this is a set"},
           {"show A < 1", "7:6: '<' cannot compare a set of states with a number"},
           {"show r(1) > 0", "7:8: expected a state, but this is a number; the first state is"},
           {"show r[1] > 0", "7:6: only a loop takes [round]"},
           {"show a(b) > 0", "7:6: a number takes no arguments"},
           {"show exp > 0", "7:6: 'exp' needs arguments"},
           {"show H(q, r) > 0", "7:6: 'H' takes 3 arguments, not 2"},
           {"show Var(A, r) > 0", "7:10: expected a function on states"},
           {"show exp(r on A) > 0", "7:10: 'f on S' belongs inside"},
           {"show decays(q, A)", "7:13: expected a loop"},
           {"show if a < 1 then a else b < 1", "7:6: 'else' reaches as far right"},
           {"show [1, 2] < [1]", "7:15: this list has 1 entries, but an earlier one has 2"},
           {"show r < []", "7:10: a list has one entry for each state"},
           {"states 3\nshow r < [1, 2]", "8:10: this list has 2 entries, which 'states'"},
           {"states 3..2", "7:1: this range of states is empty"},
           {"states 0", "7:8: the number of states must be an integer"},
           {"real a", "7:6: 'a' is already defined"},
           {"real X", "7:6: 'X' is already defined"},
           {"real and", "7:6: expected a name"},
           {"real c in 1", "7:12: expected a range"},
           {"state y in 1..2", "7:12: a state or subset takes no range"},
           {"fix aa = 1", "7:5: 'aa' is not a declared variable; did you mean 'a'?"},
           {"fix a = b\nfix b = a", "7:1: this 'fix' refers to itself"},
           {"exists real c\nfix c = 1", "8:5: an 'exists' variable takes a hint"},
           {"let c = c + 1", "7:9: unknown name 'c'"},
           {"let f(u) = f(u)\nshow f(1) > 0", "7:12: 'f' is not defined yet"},
           {"loop p from q: p\nshow p > 0", "8:6: '>' cannot compare"},
           {"loop p from q: p\nlet c = if a < 1 then p else p", "8:9: 'if' cannot choose"},
           {"show large(K)", "7:6: large(...) can only be assumed"},
           {"assume large()", "7:8: large(...) needs one or more pools"},
           {"assume large(a)", "7:14: large(...) takes pools"},
           {"pool M in 2..9\nassume large(M)", "8:14: large(...) takes pools"},
           {"assume large(K)\nfix K = 3", "7:14: 'K' cannot be both large and fixed"},
           {"expect refutd", "7:8: expected holds, proved, refuted, vacuous or undefined; did"},
           {"use gam", "7:5: unknown model 'gam'"},
           {"let c = 1", "1:7: this claim has no 'show'"}}) {
    expect_error(claim_header + line + "\n", "f.claims:" + error);
  }
}

TEST(Language, FileErrorsReportLocationAndCause) {
  expect_error("clam c", "1:1: expected a statement, but found 'clam'; did you mean 'claim'?");
  expect_error("show 1 < 2", "1:1: 'show' belongs inside a claim or a model");
  expect_error("claim c\nshow 1 < 2\nclaim c\nshow 1 < 2", "3:7: there is already a claim");
  expect_error("import base\nmodel base", "2:7: the model 'base' is already defined at base:1");
  expect_error("model m\nuse m\nclaim c\nuse m", "2:5: the model 'm' uses itself");
  expect_error("import nothing", "1:1: no such library");
  expect_error("import circle", "this file imports itself");
  expect_error("claim ../c\nshow 1 < 2", "1:7: expected a name");
  expect_error("claim a/b\nshow 1 < 2", "1:8: expected the end of the statement");
  EXPECT_THROW(read_claim({"source", "import base\nclaim c\nshow 1 < 2"}), InputError);
  EXPECT_THROW(read_claim({"source", "claim c\nshow 1 < 2\nclaim d\nshow 1 < 2"}), InputError);
  EXPECT_THROW(read_source("/no/such/file"), InputError);
}

TEST(Language, RejectsOversizedInputAndReportsLimit) {
  const std::string show = "claim c\nshow ";
  expect_error(show + std::string(200'000, '('), "limit of 200 levels");
  expect_error(show + std::string(200'000, '-'), "limit of 200 levels");
  expect_error(show + repeat_format("1 + ", 5000) + "1 > 0", "limit of 1000 levels");
  expect_error(show + "1e999999999999999999999 > 0", "limit of 100000 digits");
  expect_error(show + std::string(100'001, '1') + " > 0", "limit of 100000 digits");
  expect_error(show + "[" + repeat_format("1, ", 100'000) + "1] > 0", "limit of 100000");
  expect_error("claim c\nstates 99999999999", "limit of 100000");
  expect_error("claim " + std::string(121, 'c'), "at most 120 characters");
  expect_error("claim c\n" + repeat_format("real a{0}\n", 501), "limit of 500 variables");
  expect_error("claim c\nlet a0 = 1\n" + repeat_format("let a{1} = -a{0}\n", 1001),
               "limit of 1000");
  expect_error(repeat_format("model m{0}\nuse m{1}\n", 300) + "claim c\nuse m0",
               "limit of 200 levels");
  expect_error("claim c\nlet f0(a) = a\n" + repeat_format("let f{1}(a) = f{0}(a)\n", 3000) +
                   "show f3000(1) > 0",
               "limit of 1000 levels");
}

TEST(Language, RejectsExponentialExpansionThatAddsNoNodes) {
  const std::string all = "(a, b, c, d, e, f, g, h, i, j, k, l)";
  const std::string doubling = "let f{1}" + all + " = f{0}(b, a, c, d, e, f, g, h, i, j, k, l)" +
                               " + f{0}(b, c, d, e, f, g, h, i, j, k, l, a)\n";
  expect_error("claim c\nlet f0" + all + " = 1\n" + repeat_format(doubling, 100) +
                   "show f100(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12) > 0",
               "expand past the limit");
}

}  // namespace
}  // namespace trilemma
