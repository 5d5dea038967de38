#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const std::string provable_claims = R"(claim square
  real   a
  show   a^2 >= 0
claim bounded "<b>Weights</b> are bounded"
  dist   p
  reward r
  pool   K
  real   a in [0, 7]
  assume max(r) < 5
  using  square
  have   H(p, r, K) <= K
  show   H(p, r, K) <= K + a^2
claim mixed
  real   x
  show   x < 1 expect refuted
  show   x^2 + 1 > 0 expect proved
claim stuck
  dist   p
  reward f
  have   Var(p, f) < 1
  have   E(p, f) <= max(f)
  show   exp(exp(exp(1 / (2 + Var(p, f))))) < 200
claim hintless
  dist   p
  exists dist q
  show   TV(p, q) <= 1
)";

class Proving : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write_file("a.claims", provable_claims);
  }

  [[nodiscard]] Json check_one(const std::string& name, const std::string& options = "") const {
    return Json::parse(
        run_trilemma(fmt::format("check a.claims --json --claim {} {}", name, options))
            .out)["claims"][0];
  }
};

TEST_F(Proving, IsOnByDefaultAndItsCertificateIsVerifiedAndExported) {
  const Json claim = check_one("bounded");
  EXPECT_EQ(claim["verdict"], "proved");
  EXPECT_THAT(claim["unused_hypotheses"], ElementsAre("max(r) < 5"));
  for (const Json& step : claim["steps"]) EXPECT_EQ(step["status"], "proved");
  const ProcessResult verified = run_trilemma("verify trilemma-out/bounded.json");
  EXPECT_EQ(verified.exit_code, 0);
  EXPECT_THAT(verified.out, HasSubstr("covers 2 or more states\n  unused max(r) < 5\n"));
  const ProcessResult exported = run_trilemma("export --coq trilemma-out/bounded.json");
  EXPECT_EQ(exported.exit_code, 0) << exported.err;
  EXPECT_THAT(exported.out, HasSubstr("Theorem bounded_holds :"));
}

TEST_F(Proving, OptionsTurnOffTheProversOrTheSearch) {
  const Json unproved = check_one("bounded", "--no-prove --trials 500");
  EXPECT_EQ(unproved["verdict"], "passed");
  EXPECT_FALSE(unproved.contains("open_goal"));
  EXPECT_EQ(check_one("mixed", "--no-prove --trials 500")["shows"][1]["verdict"], "passed");
  EXPECT_EQ(check_one("bounded", "--trials 0")["verdict"], "proved");
  EXPECT_EQ(check_one("hintless", "--trials 0")["verdict"], "undecided");
  for (const char* options : {"--no-prove --prove", "--no-prove --trials 0"})
    EXPECT_EQ(run_trilemma(fmt::format("check a.claims {}", options)).exit_code, 2) << options;
}

TEST_F(Proving, EveryReportHasTheUnusedHypothesesAndTheOpenGoal) {
  for (const std::string file : {"r.html", "r.md", "r.tex"}) {
    const ProcessResult result = run_trilemma(
        "check a.claims --claim bounded --claim hintless --trials 200 --junit r.xml --report " +
        file);
    EXPECT_THAT(result.out, HasSubstr("  unused max(r) < 5\n"));
    EXPECT_THAT(result.out, HasSubstr("  steps  2 proved\n"));
    EXPECT_THAT(read_file(file), HasSubstr("Hypotheses that the proof does not use"));
    for (const std::string& text : {result.out, read_file(file), read_file("r.xml")})
      EXPECT_THAT(text, HasSubstr("variable a hint")) << file;
  }
  EXPECT_THAT(read_file("r.html"), Not(HasSubstr("<b>Weights")));
  EXPECT_THAT(read_file("r.xml"), HasSubstr("unused max(r) &lt; 5"));
}

TEST_F(Proving, AConclusionIsProvedBesideARefutedOne) {
  for (int run = 0; run < 2; ++run) {
    const Json claim = check_one("mixed");
    EXPECT_EQ(claim["verdict"], "refuted");
    EXPECT_EQ(claim["met"], true);
    EXPECT_EQ(claim["shows"][1]["certificate"], "trilemma-out/mixed+show2.json");
  }
  EXPECT_FALSE(std::filesystem::exists(test_directory / "trilemma-out/stale"));
  EXPECT_THAT(run_trilemma("verify trilemma-out").out, HasSubstr("mixed.show2 is proved"));
}

TEST_F(Proving, ASavedProofIsKeptUntilItsClaimChanges) {
  const std::string text =
      "claim c\n states 2\n dist p\n reward r in [-10, 10]\n"
      " show entropy(curate(p, r, 2)) <= entropy(p) + 0.18";
  write_file("a.claims", text);
  ASSERT_EQ(check_one("c", "--trials 200 --prove")["verdict"], "proved");
  EXPECT_EQ(check_one("c", "--trials 200 --no-prove")["verdict"], "passed");
  const Json replayed = check_one("c", "--trials 200");
  EXPECT_EQ(replayed["verdict"], "proved");
  EXPECT_EQ(replayed["shows"][0]["replayed"], true);
  write_file("a.claims", text + " - 0.11");
  EXPECT_EQ(check_one("c", "--trials 0")["verdict"], "undecided");
  EXPECT_FALSE(std::filesystem::exists(test_directory / "trilemma-out/c.json"));
}

TEST_F(Proving, ARunWithoutTrialsKeepsASavedCounterexample) {
  write_file("a.claims", "claim c\n real x\n show x < 1");
  EXPECT_EQ(check_one("c")["verdict"], "refuted");
  EXPECT_EQ(check_one("c", "--trials 0")["verdict"], "undecided");
  EXPECT_TRUE(std::filesystem::exists(test_directory / "trilemma-out/c.json"));
}

TEST_F(Proving, MergedShardsGiveTheResultsOfOneRunAndMatchTheSchemas) {
  const ProcessResult script = run_shell_script(R"(
    "$T" check a.claims --trials 400 --json --out whole > whole.json
    for i in 1 2; do "$T" check a.claims --trials 400 --shard $i/2 --json > $i.json; done
    "$T" merge trilemma-out --json > merged.json
    validate() { /usr/bin/python3 -m jsonschema "$@"; }
    validate -i 1.json -i merged.json "$S/schemas/results.schema.json"
    validate -i whole/bounded.json "$S/schemas/certificate.schema.json"
    cmp whole/bounded.json trilemma-out/bounded.json)");
  ASSERT_EQ(script.exit_code, 0) << script.out << script.err;
  Json whole = Json::parse(read_file("whole.json"))["claims"];
  Json merged = Json::parse(read_file("merged.json"))["claims"];
  for (std::size_t i = 0; i < whole.size(); ++i) {
    for (const char* field : {"verdict", "met", "steps", "unused_hypotheses", "open_goal"})
      EXPECT_EQ(merged[i][field], whole[i][field]) << whole[i]["name"] << ' ' << field;
  }
}

TEST_F(Proving, MergeDoesNotTrustTheStatusOfAStep) {
  Json shard =
      Json::parse(run_trilemma("check a.claims --claim stuck --trials 400 --shard 1/1 --json").out);
  Json& steps = shard["claims"][0]["steps"];
  ASSERT_EQ(steps[0]["status"], "false");
  ASSERT_EQ(steps[1]["status"], "proved");
  steps[0]["status"] = "proved";
  steps[0]["certificates"][0] = nullptr;
  write_file("edited.shard", shard.dump());
  const Json merged = Json::parse(run_trilemma("merge edited.shard --json").out)["claims"][0];
  EXPECT_EQ(merged["steps"][0]["status"], "untested");
  EXPECT_EQ(merged["steps"][1]["status"], "proved");
}

}  // namespace
}  // namespace trilemma::testing
