#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "core/exact/real.hpp"
#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::Not;

class GameCommand : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write_file("two.csv", "state,w_O,w_P,p0\nfirst,2,1,1\nsecond,1,2,1\n");
    std::string large = "state,r_O,r_P\n";
    for (int x = 0; x < 50; ++x) large += fmt::format("s{0}.,{0}e-1,-{0}e-2\n", x);
    write_file("large.csv", large);
  }

  [[nodiscard]] json run_json_command(const std::string& arguments) const {
    const ProcessResult outcome = run_trilemma(arguments + " --json");
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return json::parse(outcome.out);
  }
};

void expect_encloses(const json& enclosure, const Real& value, long bits) {
  const Real lo = Real::from_decimal(enclosure.at("lo").get<std::string>());
  const Real hi = Real::from_decimal(enclosure.at("hi").get<std::string>());
  EXPECT_TRUE(less_equal(lo, value).is_true() && less_equal(value, hi).is_true()) << enclosure;
  EXPECT_TRUE(less_equal((hi - lo) * pow(Real(2), bits), lo).is_true()) << enclosure;
}

TEST_F(GameCommand, WeightsPrintsEnclosuresOfTheRequestedWidth) {
  for (const long bits : {1, 40, 43, 44, 45, 53, 300}) {
    const json result = run_json_command(fmt::format("weights two.csv -K 2 --bits {}", bits));
    EXPECT_GT(result.at("seconds"), 0);
    EXPECT_EQ(result["states"][1]["state"], "second");
    expect_encloses(result["states"][0]["H"], Real(7) / 6, bits);
    expect_encloses(result["states"][1]["H"], Real(5) / 6, bits);
  }
  expect_encloses(run_json_command("weights two.csv -K inf")["states"][0]["H"], Real(4) / 3, 40);
  EXPECT_THAT(run_trilemma("weights two.csv -K 2").out, HasSubstr("first   1.1666666667\n"));
}

TEST_F(GameCommand, LargeGamePrintsOnlyTopStatesByDefault) {
  const std::string out = run_trilemma("weights large.csv -K 8").out;
  EXPECT_THAT(out, AllOf(HasSubstr("s49."), Not(HasSubstr("s29.")), HasSubstr("and 30 more")));
  EXPECT_THAT(run_trilemma("weights large.csv -K 8 --top 1").out, Not(HasSubstr("s48.")));
  EXPECT_THAT(run_trilemma("weights large.csv -K 8 --all").out, HasSubstr("s0."));
  EXPECT_EQ(run_json_command("run large.csv -K 8 -M 8")["states"].size(), 50);
}

TEST_F(GameCommand, RunAppliesTheOwnersStageAndThenThePublics) {
  const json result = run_json_command("run two.csv -K 2 -M 2 --rounds 1 --show 0..1 --bits 100");
  expect_encloses(result["states"][0]["mass"], Real(217) / 432, 100);
  expect_encloses(result["rounds"][0]["owner_optimal"], Real(1) / 2, 100);
  expect_encloses(result["rounds"][1]["public_optimal"], Real(215) / 432, 100);
  EXPECT_EQ(result["limit"]["decided"], true);
  EXPECT_EQ(result["limit"]["support"], json::array({"first"}));
  EXPECT_EQ(result["limit"]["owner_favourite_wins"], true);
  EXPECT_EQ(result["limit"]["public_favourite_wins"], false);
  expect_encloses(result["limit"]["rate"], Real(8) / 9, 100);
}

TEST_F(GameCommand, RunPreservesRelativeWidthBelowDoubleRange) {
  write_file("steep.csv", "state,w_O,w_P\na,10,10\nb,1,1\n");
  const json result = run_json_command("run steep.csv -K inf -M inf --rounds 2500");
  expect_encloses(result["states"][1]["mass"], 1 / (1 + Real::from_decimal("1e5000")), 40);
}

TEST_F(GameCommand, RunWritesLimitCertificateWithOutOption) {
  const json result = run_json_command("run two.csv -K 2 -M 3 --out proofs");
  EXPECT_EQ(json::parse(read_file(result["limit"]["certificate"]))["verdict"], "proved");
}

TEST_F(GameCommand, RunEscapesNamesInCsvAndJson) {
  write_file("odd.csv", "state,r_O,r_P\n\"=1+1,\"\"x\"\"\",1,1\nb,0,0\n");
  const std::string csv = run_trilemma("run odd.csv -K 2 -M 2 --rounds 5 --every 2 --csv").out;
  EXPECT_THAT(csv, HasSubstr(",\"p(=1+1,\"\"x\"\")_lo\","));
  EXPECT_EQ(std::count(csv.begin(), csv.end(), '\n'), 5);
  EXPECT_EQ(run_json_command("run odd.csv -K 2 -M 2")["states"][0]["state"], "=1+1,\"x\"");
}

TEST_F(GameCommand, RunReportsLastCompletedRoundOnTimeout) {
  const ProcessResult outcome =
      run_trilemma("run large.csv -K 99 -M 99 --rounds 1e6 --bits 300 --time 1 --json");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("stopped after round"));
  EXPECT_LT(json::parse(outcome.out)["round"], 1'000'000);
}

TEST_F(GameCommand, RunRejectsInvalidOptions) {
  for (const char* options :
       {"--rounds -1", "--rounds 2e6", "--show 11", "--show 3..1", "--show 1,,2", "--show x",
        "--csv --json", "--show 1 --every 2", "--no-limit --out x", "--top 0", "--bits 0"}) {
    const ProcessResult outcome = run_trilemma(fmt::format("run two.csv -K 2 -M 2 {}", options));
    EXPECT_EQ(outcome.exit_code, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr("--")) << options;
  }
}

}  // namespace
}  // namespace trilemma::testing
