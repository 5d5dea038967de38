#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Libraries : public ProgramTest {
 protected:
  /// Checks a library with seed 1, and verifies its certificates in another process.
  [[nodiscard]] Json check_library(const std::string& library) const {
    const ProcessResult outcome =
        run_trilemma("check --json --seed 1 --out certificates " + library);
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    Json report = Json::parse(outcome.out);
    for (const Json& claim : report["claims"]) {
      EXPECT_EQ(claim["met"], true) << claim["name"] << " is " << claim["verdict"];
      // A proof that the search found has an instance, and the checker accepts it.
      EXPECT_FALSE(claim["shows"][0].contains("proof_obstacle")) << claim["name"];
      if (claim["verdict"] == "passed") continue;
      EXPECT_TRUE(
          std::filesystem::exists(test_directory / claim["certificate"].get<std::string>()));
    }
    const ProcessResult verified = run_trilemma("verify certificates");
    EXPECT_EQ(verified.exit_code, 0) << verified.out << verified.err;
    return report;
  }

  /// Only a claim whose name says so may have a witness with a zero mass or a constant reward.
  void expect_nondegenerate_witness(const Json& claim) const {
    const std::string name = claim["name"];
    const Json certificate = Json::parse(read_file(claim["certificate"].get<std::string>()));
    for (const auto& [variable, values] : certificate["proof"]["witness"].items()) {
      if (variable == "p0" && !name.ends_with("_any_start")) {
        EXPECT_EQ(std::count(values.begin(), values.end(), "0"), 0) << name;
      }
      if ((variable == "r_O" || variable == "r_P") && !name.ends_with("_any_reward")) {
        EXPECT_LT(std::count(values.begin(), values.end(), values[0]), std::ssize(values)) << name;
      }
    }
  }
};

TEST_F(Libraries, ThePaperMeetsItsExpectationsAndIsSummarised) {
  const Json report = check_library("alignment-game");
  std::map<std::string, Json> results;
  for (const Json& result : report["summary"]["results"]) results[result["name"]] = result;
  for (const Json& claim : report["claims"]) EXPECT_NE(claim["verdict"], "passed") << claim["name"];
  EXPECT_EQ(results["lemma4"]["status"], "true");
  EXPECT_EQ(results["theorem1"]["status"], "true_with_hypothesis");
  EXPECT_EQ(results["prop9"]["status"], "true_with_broken_proof");
  EXPECT_EQ(results["theorem3_i"]["status"], "false");
  EXPECT_THAT(results["lemma1"]["first_false_steps"],
              ElementsAre("eq16", "eq28", "eq32_off_event"));
  for (const char* name : {"lemma5", "lemma9", "lemma10", "prop12"})
    EXPECT_EQ(results[name]["large_pools"], "refuted") << name;
  EXPECT_EQ(results["theorem5"]["hypothesis"], "the mass v_min is on the maximiser itself");
  for (const Json& claim : report["claims"]) {
    if (claim["verdict"] == "refuted" || claim["verdict"] == "undefined")
      expect_nondegenerate_witness(claim);
  }
  for (const char* name : {"lemma1", "prop6"})
    EXPECT_EQ(results[name]["large_pools"], "passed") << name;
}

TEST_F(Libraries, ThePublishedPaperMeetsItsExpectationsAndIsSummarised) {
  const Json report = check_library("alignment-game-aaai");
  std::map<std::string, std::string> statuses;
  for (const Json& result : report["summary"]["results"])
    statuses[result["name"]] = result["status"];
  for (const char* name : {"lemma2", "theorem4_i", "theorem4_iii", "theorem6_i", "theorem6_ii"})
    EXPECT_EQ(statuses[name], "false") << name;
  for (const char* name : {"theorem1", "theorem3", "theorem5", "theorem7"})
    EXPECT_EQ(statuses[name], "true_with_broken_proof") << name;
  for (const Json& claim : report["claims"]) {
    if (claim["verdict"] == "refuted") expect_nondegenerate_witness(claim);
  }
}

TEST_F(Libraries, TheCorrectedStatementsMeetTheirExpectations) {
  const Json claims = check_library("corrected")["claims"];
  EXPECT_FALSE(claims.empty());
  for (const Json& claim : claims) EXPECT_NE(claim["verdict"], "passed") << claim["name"];
}

TEST_F(Libraries, TheFactsOnCurationMeetTheirExpectations) {
  EXPECT_FALSE(check_library("curation")["claims"].empty());
}

TEST_F(Libraries, TheRemediesMeetTheirExpectations) {
  EXPECT_FALSE(check_library("remedies")["claims"].empty());
}

TEST_F(Libraries, TheLiteratureMeetsItsExpectations) {
  // The default amount of work takes minutes of CPU time on these 76 claims.
  EXPECT_EQ(check_library("literature --trials 300 --no-prove")["claims"].size(), 76U);
}

TEST_F(Libraries, TheLemmasMeetTheirExpectations) {
  EXPECT_FALSE(check_library("lemmas")["claims"].empty());
}

TEST_F(Libraries, TheInequalitiesAreProved) {
  const Json claims = check_library("inequalities")["claims"];
  EXPECT_FALSE(claims.empty());
  for (const Json& claim : claims) EXPECT_EQ(claim["verdict"], "proved") << claim["name"];
}

TEST_F(Libraries, SummarisesUserDefinedResultsInText) {
  write_file("own.claims",
             "claim step\nshow 1 > 2\nclaim main\nshow 2 > 1\nneeds step\nnote result\n");
  EXPECT_THAT(run_trilemma("check own.claims").out,
              ::testing::ContainsRegex("proof is broken\n +main *\n +first false step: step\n"));
}

class AuditCommand : public ProgramTest {
 protected:
  [[nodiscard]] ProcessResult run_audit(const std::string& options) const {
    write_file("game.csv", "state,w_O,w_P\ngood,1024,2\nbad,1,1\n");
    return run_trilemma("audit game.csv " + options);
  }
};

TEST_F(AuditCommand, PrintsEnclosureAndTextLineForEachConstant) {
  const Json constants = Json::parse(run_audit("-K 4 -M 2 --delta 0.02 --json").out)["constants"];
  for (const char* name : {"Delta_O", "K0", "C_O", "rho_eq38", "rho_lemma5", "K0_least", "rate"}) {
    EXPECT_LE(std::stod(constants[name]["lo"].get<std::string>()),
              std::stod(constants[name]["hi"].get<std::string>()));
  }
  EXPECT_EQ(constants["K0"]["lo"], "4");
  EXPECT_TRUE(constants["sigma"].is_null());
  EXPECT_THAT(run_audit("-K 4 -M 2 --delta 0.02").out, HasSubstr("too small: K0_least is 9"));
}

TEST_F(AuditCommand, EachClaimThatItCallsProvedHasAnAcceptedCertificate) {
  EXPECT_THAT(run_audit("-K 4 -M 2").out,
              ::testing::ContainsRegex("K0_least +[0-9]+ +rests on c3_threshold: proved"));
  const Json details = Json::parse(run_audit("-K 4 -M 2 --json").out)["details"];
  for (const char* name : {"K0_least", "m_factor_most", "rate", "contraction"})
    EXPECT_FALSE(details.at(name).at("proved_claims").empty()) << name;
  std::set<std::string> claim_names;
  for (const Json& constant : details) {
    for (const Json& name : constant.at("proved_claims")) claim_names.insert(name);
  }
  std::string command = "check corrected --trials 0";
  for (const std::string& name : claim_names) command += " --claim " + name;
  EXPECT_EQ(run_trilemma(command).exit_code, 0);
  const ProcessResult verified = run_trilemma("verify trilemma-out");
  for (const std::string& name : claim_names)
    EXPECT_THAT(verified.out, HasSubstr(fmt::format("accepted, {} is proved", name)));
}

TEST_F(AuditCommand, EachRowOfASweepIsTheAuditAtThatValue) {
  const Json sweep = Json::parse(run_audit("-M 2 --sweep K=2..4,inf --json").out)["sweep"];
  ASSERT_EQ(sweep.size(), 4U);
  EXPECT_EQ(sweep[2]["constants"], Json::parse(run_audit("-K 4 -M 2 --json").out)["constants"]);
  EXPECT_THAT(run_audit("-K 2 -M 2 --sweep delta").out, HasSubstr("change with delta"));
}

TEST_F(AuditCommand, RejectsInvalidOptions) {
  for (const char* options :
       {"-K 2", "-K 2 -M 2 --delta 4", "-K 2 -M 2 --sweep v",
        "-M 2 --sweep K=", "-M 2 --sweep K=5..2", "-M 2 --sweep K=2..1e15", "-M 2 --sweep K=1"}) {
    const ProcessResult outcome = run_audit(options);
    EXPECT_EQ(outcome.exit_code, 2) << options;
    EXPECT_EQ(outcome.out, "") << options;
  }
}

}  // namespace
}  // namespace trilemma::testing
