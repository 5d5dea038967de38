#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::HasSubstr;

constexpr const char* choice_order_text = "chosen after the sizes of X and of the index sets";

class ExistentialReports : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write_file("a.claims",
               "claim curve\n exists real C\n real x in (0, 1]\n show 1 / x <= C\n"
               "claim dual\n dist p\n reward r\n exists pool K\n"
               " show E(curate(p, r, K), r) > E(p, r)\n"
               "claim hinted\n real x\n exists real c = x + 1\n show c > x\n");
  }

  void expect_schema_match(const std::string& file, const std::string& schema) const {
    const ProcessResult validation = run_shell_script(fmt::format(
        R"(/usr/bin/python3 -m jsonschema -i {} "$S/schemas/{}.schema.json")", file, schema));
    EXPECT_EQ(validation.exit_code, 0) << validation.err;
  }
};

TEST_F(ExistentialReports, EachReportHasTheWitnessAndTheOrderOfTheChoices) {
  const ProcessResult result = run_trilemma("check a.claims --trials 500 --report r.html");
  EXPECT_EQ(result.exit_code, 1);
  EXPECT_THAT(result.out, HasSubstr("each fails at x = 1/n\n"));
  for (const char* name : {"C", "K", "c"})
    EXPECT_THAT(result.out, HasSubstr(fmt::format("  exists {} is {}", name, choice_order_text)));
  for (const std::string file : {"r.html", "r.md", "r.tex"}) {
    EXPECT_EQ(run_trilemma("check a.claims --trials 500 --report " + file).exit_code, 1);
    EXPECT_THAT(read_file(file), HasSubstr("1/n")) << file;
    EXPECT_THAT(read_file(file), HasSubstr(choice_order_text)) << file;
  }
}

TEST_F(ExistentialReports, TheOtherCommandsReadAStrategy) {
  EXPECT_EQ(run_trilemma("check a.claims --trials 500").exit_code, 1);
  expect_schema_match("trilemma-out/curve.json", "certificate");
  const ProcessResult verification = run_trilemma("verify trilemma-out");
  EXPECT_EQ(verification.exit_code, 0);
  EXPECT_THAT(verification.out, HasSubstr("where n is any sufficiently large integer"));
  EXPECT_THAT(verification.out, HasSubstr(choice_order_text));
  EXPECT_THAT(run_trilemma("explain trilemma-out/dual.json").out, HasSubstr("\nProof\n"));
  EXPECT_THAT(run_trilemma("export --coq trilemma-out/curve.json").out,
              HasSubstr("Theorem curve_is_false :"));
  EXPECT_THAT(run_trilemma("eval trilemma-out/curve.json x").err, HasSubstr("no single instance"));
}

TEST_F(ExistentialReports, AStrategySurvivesAMerge) {
  for (const std::string shard : {"1/2", "2/2"})
    EXPECT_EQ(run_trilemma("check a.claims --trials 500 --shard " + shard).exit_code, 1);
  write_file("m.json", run_trilemma("merge --json trilemma-out").out);
  expect_schema_match("m.json", "results");
  const auto claims = nlohmann::json::parse(read_file("m.json")).at("claims");
  EXPECT_EQ(claims[0].at("witness").at("x"), "1/n");
  EXPECT_EQ(claims[0].at("witness_index"), "n");
  EXPECT_EQ(claims[1].at("verdict"), "refuted");
  for (const auto& claim : claims)
    EXPECT_THAT(claim.at("choice_order").get<std::string>(), HasSubstr(choice_order_text));
}

}  // namespace
}  // namespace trilemma::testing
