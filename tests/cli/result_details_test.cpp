#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class ResultDetails : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write_file(
        "a.claims",
        "claim divergence\n dist p, q\n show KL(p, q) >= 0\n"
        "claim no_choice\n states 2\n dist p\n real a in [1, 2]\n exists int c, d in 1..inf\n"
        " show c^2 == 2 * d^2 and a >= max(p)\n");
  }

  void expect_valid_results(const std::string& file) const {
    const ProcessResult validation = run_shell_script("/usr/bin/python3 -m jsonschema -i " + file +
                                                      R"( "$S/schemas/results.schema.json")");
    EXPECT_EQ(validation.exit_code, 0) << validation.err;
  }
};

TEST_F(ResultDetails, AppearInEachReport) {
  const std::string text =
      run_trilemma("check a.claims --trials 500 --report r.html --junit r.xml").out;
  EXPECT_THAT(text, HasSubstr("  add    assume support(p) <= support(q)\n"));
  EXPECT_THAT(text, ContainsRegex("'exists' variables\n  with   p = \\[.*\\]   a = [0-9/.]+\n"));
  for (const char* file : {"r.html", "r.xml"})
    EXPECT_THAT(read_file(file), HasSubstr("assume support(p) &lt;= support(q)"));
  EXPECT_THAT(read_file("r.html"), HasSubstr("Undecided with p = ["));
  EXPECT_THAT(run_trilemma("verify trilemma-out/divergence.json").out,
              HasSubstr("assume support(p) <= support(q)"));
}

TEST_F(ResultDetails, SurviveAMerge) {
  const auto shard =
      nlohmann::json::parse(run_trilemma("check a.claims --trials 1000 --json --shard 1/2").out);
  EXPECT_NE(run_trilemma("check a.claims --trials 1000 --shard 2/2").exit_code, 2);
  write_file("m.json", run_trilemma("merge --json trilemma-out").out);
  expect_valid_results("m.json");
  const auto claims = nlohmann::json::parse(read_file("m.json")).at("claims");
  EXPECT_EQ(claims[0].at("suggestion"), "assume support(p) <= support(q)");
  EXPECT_EQ(claims[0].at("shows")[0].at("suggestion"), claims[0].at("suggestion"));
  const auto instance = claims[1].at("shows")[0].at("undecided_instance");
  EXPECT_EQ(instance, shard.at("claims")[1].at("shows")[0].at("undecided_instance"));
  EXPECT_EQ(instance.at("p").size(), 2);
  EXPECT_FALSE(instance.contains("c"));
}

TEST_F(ResultDetails, AreOptionalInAShard) {
  auto shard =
      nlohmann::json::parse(run_trilemma("check a.claims --trials 500 --json --shard 1/1").out);
  ASSERT_EQ(shard["claims"][1]["shows"][0].erase("undecided_instance"), 1);
  write_file("earlier.shard", shard.dump());
  const std::string text = run_trilemma("merge earlier.shard").out;
  EXPECT_THAT(text, HasSubstr("no_choice  UNDECIDED"));
  EXPECT_THAT(text, Not(HasSubstr("a = ")));
}

}  // namespace
}  // namespace trilemma::testing
