#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

const std::string explained_claims = R"(claim growth "<b>Growth</b>"
  dist   p
  reward r
  pool   K
  loop   q from p: curate(q, r, K)
  assume max(r) > 1
  show   forall t: q[t] <= K^t * p
claim mixed
  real   x
  show   x < 1 expect refuted
  show   x^2 + 1 > x expect proved
claim pole
  real   x
  show   1 / x^2 > 0
  expect undefined
claim closed
  show   exp(1) > 2
)";

constexpr const char* explained_step = "Fix a round s. We show q[s + 1](x) <= K * q[s](x).";

class Explain : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write_file("a.claims", explained_claims);
  }

  /// The output of `check` for one claim, whose certificates go to trilemma-out.
  [[nodiscard]] std::string check_claim(const std::string& name,
                                        const std::string& options = "") const {
    const ProcessResult result =
        run_trilemma(fmt::format("check a.claims --trials 2000 --claim {} {}", name, options));
    EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
    return result.out;
  }

  void expect_valid_json(const std::string& json, const std::string& schema) const {
    write_file("output.json", json);
    const ProcessResult validation = run_shell_script(fmt::format(
        R"(/usr/bin/python3 -m jsonschema -i output.json "$S/schemas/{}.schema.json")", schema));
    EXPECT_EQ(validation.exit_code, 0) << validation.err;
  }
};

TEST_F(Explain, PrintsTheProofToWhichCheckPoints) {
  EXPECT_THAT(check_claim("growth"), HasSubstr("trilemma explain trilemma-out/growth.json\n"));
  const ProcessResult result = run_trilemma("explain trilemma-out/growth.json");
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.out, HasSubstr("accepted, growth is proved"));
  EXPECT_THAT(result.out, HasSubstr(explained_step));
  EXPECT_THAT(result.out, HasSubstr("Axioms used\n"));
  EXPECT_THAT(result.out, HasSubstr("  weight_bounds  For H"));
  EXPECT_THAT(result.out, HasSubstr("unused max(r) > 1"));
}

TEST_F(Explain, WritesTheSameProofAsJsonAsCheckDoes) {
  const std::string checked = check_claim("growth", "--json");
  const std::string explained = run_trilemma("explain trilemma-out/growth.json --json").out;
  expect_valid_json(checked, "results");
  expect_valid_json(explained, "explain");
  const auto proof = nlohmann::json::parse(explained).at("proof_text");
  EXPECT_EQ(proof["lines"][2]["text"], explained_step);
  EXPECT_EQ(proof["lines"][2]["depth"], 2);
  EXPECT_EQ(nlohmann::json::parse(checked)["claims"][0]["proof_text"], proof);
}

TEST_F(Explain, ASeparateProofBelongsToItsConclusion) {
  const auto claim = nlohmann::json::parse(check_claim("mixed", "--json"))["claims"][0];
  EXPECT_FALSE(claim.contains("proof_text"));
  EXPECT_FALSE(claim["shows"][0].contains("proof_text"));
  EXPECT_THAT(claim["shows"][1]["proof_text"]["lines"][0]["text"].get<std::string>(),
              HasSubstr("Show x^2 + 1 > x."));
}

TEST_F(Explain, ReportsIncludeTheProofAsText) {
  for (const std::string file : {"a.html", "a.md", "a.tex"}) {
    (void)check_claim("growth", "--report " + file);
    EXPECT_THAT(read_file(file), HasSubstr("Axioms used")) << file;
  }
  EXPECT_THAT(read_file("a.md"), HasSubstr(explained_step));
  EXPECT_THAT(read_file("a.html"), HasSubstr("We show q[s + 1](x) &lt;= K * q[s](x)."));
  EXPECT_THAT(read_file("a.tex"), HasSubstr(R"(weight\_bounds)"));
}

TEST_F(Explain, ShowsTheWitnessOfAFailure) {
  (void)check_claim("mixed");
  (void)check_claim("pole");
  EXPECT_THAT(run_trilemma("explain trilemma-out/mixed.json").out, HasSubstr("  with   x = 1\n"));
  const ProcessResult result = run_trilemma("explain trilemma-out/pole.json --json");
  EXPECT_EQ(result.exit_code, 0);
  expect_valid_json(result.out, "explain");
  const auto json = nlohmann::json::parse(result.out);
  EXPECT_EQ(json["verdict"], "undefined");
  EXPECT_FALSE(json.at("explanation").at("lines").empty());
}

TEST_F(Explain, SummarisesAnEvaluationAndATree) {
  (void)check_claim("closed");
  EXPECT_THAT(run_trilemma("explain trilemma-out/closed.json").out,
              HasSubstr("Evaluation in exact and interval arithmetic"));
  const ProcessResult tree =
      run_shell_script(R"("$T" explain "$S/tests/certificates/check/version1/algebra.json")");
  EXPECT_EQ(tree.exit_code, 0);
  EXPECT_THAT(tree.out, HasSubstr("The rule algebra closes"));
}

TEST_F(Explain, RejectsAsVerifyDoes) {
  (void)check_claim("growth");
  std::string certificate = read_file("trilemma-out/growth.json");
  certificate.replace(certificate.find("<= K^t"), 6, ">= K^t");
  write_file("false.json", certificate);
  const ProcessResult result = run_trilemma("explain false.json");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, Not(HasSubstr("Induction")));
  EXPECT_EQ(result.out + "\n", run_trilemma("verify false.json").out);
  expect_valid_json(run_trilemma("explain false.json --json").out, "explain");
  EXPECT_EQ(run_trilemma("explain missing.json").exit_code, 2);
  EXPECT_EQ(run_trilemma("explain trilemma-out").exit_code, 2);
}

}  // namespace
}  // namespace trilemma::testing
