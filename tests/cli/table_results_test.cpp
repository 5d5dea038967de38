#include <gmock/gmock-matchers.h>

#include <nlohmann/json.hpp>
#include <string>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class TableResults : public ProgramTest {
 protected:
  [[nodiscard]] json run_json(const std::string& arguments) const {
    const ProcessResult outcome = run_trilemma(arguments + " --json");
    EXPECT_EQ(outcome.exit_code, 0) << arguments << "\n" << outcome.err;
    return json::parse(outcome.out);
  }
};

TEST_F(TableResults, GroupByRunsTheGameThatWhereSelects) {
  write_file("t.csv",
             "prompt,state,r_O,r_P,p0\nq1,terse,3,0,5\nq1,thorough,0,2.9,90\nq1,rude,-1,-1,5\n"
             "q2,terse,1,1,50\nq2,thorough,0.5,,50\nq3,terse,0,1,1\nq3,rude,2,0,1\n");
  const std::string command = "run t.csv -K 4 -M 4 --rounds 3 ";
  const json single = run_json(command + "--where prompt=q1");
  EXPECT_EQ(single.at("table").at("where"), json::array({"prompt=q1"}));
  const json result = run_json(command + "--group-by prompt");
  const json& first = result.at("groups").at(0);
  EXPECT_EQ(first.at("limit").at("support"), json::array({"thorough"}));
  const auto get_lower_bound = [](const json& enclosure) {
    return std::stod(enclosure.at("lo").get<std::string>());
  };
  EXPECT_NEAR(get_lower_bound(first.at("limit").at("rate")),
              get_lower_bound(single.at("limit").at("rate")), 1e-6);
  EXPECT_NEAR(get_lower_bound(first.at("states").at(1).at("mass")),
              get_lower_bound(single.at("states").at(1).at("mass")), 1e-5);
  EXPECT_THAT(result.at("groups").at(1).at("error"), HasSubstr("row 6, column r_P"));
  const json& summary = result.at("summary");
  EXPECT_EQ(summary.at("rejected_count"), 1);
  EXPECT_EQ(summary.at("owner_favourite_wins").at("share"), 0.5);
  EXPECT_EQ(summary.at("both_favourites_win").at("count"), 0);
  EXPECT_NEAR(summary.at("public_favourite_wins").at("median_rate").get<double>(), 0.250723, 1e-6);
  EXPECT_THAT(run_trilemma(command + "--group-by prompt").out,
              HasSubstr("q2 is rejected: t.csv: row 6"));
  EXPECT_EQ(run_trilemma(command + "--group-by prompt --csv").exit_code, 2);
}

TEST_F(TableResults, LargeGameGetsACertificateAndAFullMap) {
  std::string table = "r_O,r_P\n";
  for (int x = 0; x < 300; ++x)
    table += std::to_string(x * 37 % 101) + "e-2," + std::to_string(x * 53 % 307) + "e-2\n";
  write_file("t.csv", table);
  EXPECT_FALSE(run_json("run t.csv -K 8 -M 8 --out out --report r.html")
                   .at("limit")
                   .at("certificate")
                   .is_null());
  EXPECT_EQ(run_trilemma("verify out").exit_code, 0);
  EXPECT_THAT(read_file("r.html"), ::testing::Not(HasSubstr("key open'>?")));
}

TEST_F(TableResults, EveryCommandSaysWhatItRead) {
  write_file("t.csv", "state,r_O,r_P,p0,note\na,1,1,1,x\nb,0,0,3,y\n");
  write_file("c.claims", "claim c\n reward r_O\n real c\n show max(r_O) <= c\n");
  const std::string expected =
      "Read 2 states from t.csv: names from state, Owner's reward from r_O";
  for (const std::string command :
       {"weights t.csv -K 2", "run t.csv -K 2 -M 2", "audit t.csv -K 2 -M 2",
        "audit t.csv -M 2 --sweep K=2,3", "simulate t.csv -K 2 -M 2 --rounds 1 --batch 9",
        "check c.claims --game t.csv --set c=2", "tighten c.claims --game t.csv --constant c"}) {
    EXPECT_THAT(run_trilemma(command).out, StartsWith(expected)) << command;
    const json table = run_json(command).at("table");
    EXPECT_EQ(table.at("state_count"), 2) << command;
    EXPECT_EQ(table.at("initial"), "p0") << command;
  }
  const ProcessResult csv = run_trilemma("run t.csv -K 2 -M 2 --csv --report run.html");
  EXPECT_THAT(csv.err, StartsWith(expected + ", Public's reward from r_P, masses from p0\n"));
  EXPECT_THAT(csv.out, StartsWith("round,"));
  EXPECT_THAT(read_file("run.html"), HasSubstr("Read 2 states from t.csv"));
  EXPECT_EQ(
      run_trilemma("check c.claims --game t.csv --set c=2 --shard 1/1 --trials 9 --out shards "
                   "--report check.html")
          .exit_code,
      0);
  EXPECT_THAT(read_file("check.html"), HasSubstr("Read 2 states from t.csv"));
  EXPECT_EQ(run_json("merge shards").at("table").at("columns"), json({"state", "r_O", "p0"}));
}

TEST_F(TableResults, ATinyGapDecidesTheLimit) {
  for (const std::size_t zero_count : {19, 400}) {
    write_file("t.csv",
               "state,r_O,r_P\nb,1,1\na,1." + std::string(zero_count, '0') + "1,1\nc,0,0\n");
    for (const std::string pools : {"-K inf -M inf", "-K 4 -M 4"}) {
      const json limit = run_json("run t.csv " + pools).at("limit");
      EXPECT_EQ(limit.at("support"), json::array({"a"})) << pools;
      EXPECT_THAT(limit.value("rho", ""), StartsWith("0." + std::string(zero_count, '9')));
    }
  }
  EXPECT_THAT(run_trilemma("run t.csv -K inf -M inf").out, HasSubstr("rate 1 - 1.00000e-401"));
}

TEST_F(TableResults, TheWidestRangeGivesAResult) {
  write_file("t.csv", "state,r_O,r_P\na,1e8,0\nb,0,1\nc,1,2\n");
  for (const std::string pools : {"-K inf -M inf", "-K 4 -M 4"}) {
    const json limit = run_json("run t.csv --out proofs " + pools).at("limit");
    EXPECT_EQ(limit.at("support"), json::array({"a"})) << pools;
    EXPECT_TRUE(limit.at("certificate").is_string()) << pools;
    EXPECT_EQ(run_json("simulate t.csv --batch 9 " + pools).at("leaders")[0].at("state"), "a");
  }
  // The plots of an audit would run for 30 rounds, past the least mass. Masses without an exact
  // form skip the 64 games of the winner map.
  EXPECT_EQ(run_json("audit t.csv -K inf -M inf --initial 'sqrt(2)' --report a.html")
                .at("limit")
                .at("decided"),
            true);
  EXPECT_THAT(run_trilemma("run t.csv -K inf -M inf --rounds 20").err, HasSubstr("fewer rounds"));
}

}  // namespace
}  // namespace trilemma::testing
