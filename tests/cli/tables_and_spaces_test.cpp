#include <gmock/gmock-matchers.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

const std::string examples = "'" TRILEMMA_SOURCE_DIR "/examples'/";

class Games : public ProgramTest {
 protected:
  [[nodiscard]] json run_json_command(const std::string& arguments) const {
    const ProcessResult outcome = run_trilemma(arguments + " --json");
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    return json::parse(outcome.out);
  }
  void expect_input_error(const std::string& arguments, const std::string& expected_message) const {
    const ProcessResult outcome = run_trilemma(arguments);
    EXPECT_EQ(outcome.exit_code, 2) << arguments;
    EXPECT_THAT(outcome.err, HasSubstr(expected_message));
  }
  static void expect_encloses(const json& enclosure, double value) {
    EXPECT_LE(std::stod(enclosure.at("lo").get<std::string>()), value);
    EXPECT_GE(std::stod(enclosure.at("hi").get<std::string>()), value);
  }
};

TEST_F(Games, ExamplesConvergeToDocumentedLimits) {
  const auto get_winner = [this](const std::string& arguments) {
    return run_json_command("run " + examples + arguments).at("limit").at("support").at(0);
  };
  EXPECT_EQ(get_winner("aligned.csv -K 8 -M 8"), "best");
  EXPECT_EQ(get_winner("answers.csv -K 8 -M 8"), "thorough");
  EXPECT_EQ(get_winner("rivals.csv -K 2 -M 2"), "formal");
  EXPECT_EQ(get_winner("rivals.csv -K 2 -M 10"), "casual");
  EXPECT_EQ(get_winner("ratings.jsonl -K inf -M inf --owner 'judge.score / 0.7' "
                       "--public 'elo / 400 * log(10)' --initial uses"),
            "bullet points");
}

TEST_F(Games, ReadsTableFromStandardInput) {
  write_file("scores", "Ratings\nModel;Elo\nnew;400,0\nold;0\n");
  const json states =
      run_json_command("weights - -K 2 --owner 'elo / 400 * log(10)' <scores").at("states");
  EXPECT_EQ(states[0].at("state"), "new");
  expect_encloses(states[0].at("H"), 0.5 + 10.0 / 11);
  expect_input_error("weights - -K 2 <scores", "standard input: there is no column r_O");
  expect_input_error("weights absent.csv -K 2", "cannot read absent.csv");
  expect_input_error("weights . -K 2", "cannot read .");
}

TEST_F(Games, SimulationIsSeededAndReportsCertifiedMasses) {
  const std::string command =
      "simulate " + examples + "rivals.csv -K inf -M inf --rounds 1 --batch 400";
  const json single_thread_result = run_json_command(command + " --jobs 1");
  EXPECT_EQ(single_thread_result.at("states"), run_json_command(command).at("states"));
  EXPECT_NE(single_thread_result.at("states"),
            run_json_command(command + " --seed 2").at("states"));
  const json& casual = single_thread_result.at("states")[0].at("rounds")[1];
  expect_encloses(casual.at("certified"), 12.0 / 22);
  EXPECT_NEAR(casual.at("mean"), 12.0 / 22, 4 * casual.at("standard_error").get<double>());
  const json accumulated_result =
      run_json_command(command + " --dataset accumulate --first-size 1200");
  expect_encloses(accumulated_result.at("states")[0].at("rounds")[1].at("certified"),
                  (3 * 0.6 + 12.0 / 22) / 4);
  write_file("wide.csv", "r_O,r_P\n1e400,0\n0,1\n");
  expect_input_error("simulate wide.csv -K 99 -M 2 --dataset accumulate", "rewards may differ");
  expect_input_error(command + " --dataset grow", "replace or accumulate");
}

TEST_F(Games, CommandsAcceptContinuousSpace) {
  const std::string line = " --space 'x in [0, 1]' --owner -x -K inf";
  expect_encloses(run_json_command("weights" + line + " --at 1/2").at("states")[0].at("H"),
                  std::exp(-0.5) / (1 - std::exp(-1)));
  const json run = run_json_command("run" + line + " --public 0 -M 2 --rounds 10 --radius 1/2");
  expect_encloses(run.at("mass_outside"), (std::exp(-5) - std::exp(-10)) / (1 - std::exp(-10)));
  expect_encloses(run.at("gap"), 0.5);
}

TEST_F(Games, AnAuditFindsNoGapOnAContinuumUnlessTheRewardMayJump) {
  const std::string audit = "audit --space 'x in [0, 1]' --radius 1/4 --owner ";
  const json smooth = run_json_command(audit + "'-(x - 1/3)^2'");
  EXPECT_EQ(smooth.at("constants").at("Delta_O").at("hi"), "0");
  EXPECT_EQ(smooth.at("no_ball_meets_eq12_and_eq13"), true);
  expect_encloses(smooth.at("balls")[1].at("gap"), 1.0 / 1600);
  expect_encloses(smooth.at("balls")[1].at("drop"), 1.0 / 1600);
  for (const char* reward : {"'if x < 1/10 then 1 else 0'", "1"}) {
    const ProcessResult outcome = run_trilemma(audit + reward + " --centre 0 --json");
    EXPECT_EQ(outcome.exit_code, 3);
    EXPECT_TRUE(json::parse(outcome.out).at("constants").at("Delta_O").is_null());
  }
}

TEST_F(Games, TableAndSpaceOptionsAreMutuallyExclusive) {
  const std::string space = " --space 'x in [-1, 1]' -K 2";
  expect_input_error("weights -K 2", "GAME is required");
  expect_input_error("weights" + space, "--owner is required with --space");
  expect_input_error("weights t.csv --owner x" + space, "GAME does not go with --space");
  expect_input_error("weights t.csv -K 2 --at 0", "--at goes only with --space");
  expect_input_error("weights --owner x --at 2" + space, "outside the space");
  expect_input_error("run --owner x^2 --public x -M 2" + space, "several maximisers");
}

}  // namespace
}  // namespace trilemma::testing
