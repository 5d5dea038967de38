#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::HasSubstr;
using Json = nlohmann::json;
using Check = ProgramTest;

const std::string false_claim =
    "claim drop\n dist p\n reward r\n pool K\n show entropy(curate(p, r, K)) <= entropy(p)\n";

TEST_F(Check, AFailedInclusionNamesTheStatesOutside) {
  write_file("a.claims", "claim inclusion\n dist p\n show X <= support(p)\n");
  const std::string output = run_trilemma("check a.claims").out;
  EXPECT_NE(output.find("the part of X outside support(p) = {"), std::string::npos) << output;
  EXPECT_NE(output.find("differs from empty"), std::string::npos) << output;
}

TEST_F(Check, TheClaimFilesOfTheTestsMeetTheirExpectationsWithValidCertificates) {
  for (const char* name : {"arithmetic", "curation", "long_run"}) {
    const ProcessResult outcome = run_trilemma(
        fmt::format("check {}/tests/claims/{}.claims --trials 5000", TRILEMMA_SOURCE_DIR, name));
    EXPECT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
  }
  EXPECT_EQ(run_trilemma("verify trilemma-out").exit_code, 0);
}

TEST_F(Check, TheReportDoesNotDependOnTheNumberOfThreads) {
  const std::string command =
      "check --claim 'lemma[125]' --claim 'theorem3*' --trials 9000 --seed 4 --out '' --jobs ";
  const ProcessResult single_thread_outcome = run_trilemma(command + "1");
  EXPECT_EQ(single_thread_outcome.exit_code, 0);
  EXPECT_EQ(run_trilemma(command + "2").out, single_thread_outcome.out);
  EXPECT_EQ(run_trilemma(command + "7").out, single_thread_outcome.out);
}

TEST_F(Check, ExitCodesDistinguishContradictionUndecidedAndInputError) {
  const auto get_exit_code = [this](const std::string& text) {
    write_file("a.claims", text);
    return run_trilemma("check a.claims --trials 600").exit_code;
  };
  EXPECT_EQ(get_exit_code(false_claim + " expect refuted"), 0);
  EXPECT_EQ(get_exit_code(false_claim), 1);
  EXPECT_EQ(get_exit_code("claim c\n real x\n show x^2 >= 0\n expect refuted"), 1);
  EXPECT_EQ(run_trilemma("check a.claims --trials 600 --no-prove --out ''").exit_code, 3);
  EXPECT_EQ(get_exit_code("claim c\n real x\n show y > 0"), 2);
  EXPECT_THAT(run_trilemma("check a.claims").err, HasSubstr("a.claims:3:7: unknown name 'y'"));
  EXPECT_THAT(run_trilemma("check alignment-gane").err, HasSubstr("did you mean 'alignment-game'"));
  EXPECT_EQ(run_trilemma("check --claim nothing").exit_code, 2);
  EXPECT_EQ(run_trilemma("check --set nothing=1").exit_code, 2);
  EXPECT_EQ(run_trilemma("check --trials -5").exit_code, 2);
}

TEST_F(Check, ReplaysSavedCounterexampleAndArchivesItAfterClaimIsFixed) {
  write_file("a.claims", false_claim);
  EXPECT_EQ(run_trilemma("check a.claims").exit_code, 1);
  const std::string certificate = read_file("trilemma-out/drop.json");
  EXPECT_THAT(run_trilemma("check a.claims").out, HasSubstr("earlier run"));

  write_file("a.claims", "claim drop\n dist p\n show entropy(p) >= 0\n");
  EXPECT_EQ(run_trilemma("check a.claims --trials 600 --no-prove").exit_code, 0);
  EXPECT_FALSE(std::filesystem::exists(test_directory / "trilemma-out/drop.json"));
  bool is_archived = false;
  for (const auto& file :
       std::filesystem::directory_iterator(test_directory / "trilemma-out/stale")) {
    is_archived = is_archived || read_file(file.path().string()) == certificate;
  }
  EXPECT_TRUE(is_archived);
}

TEST_F(Check, PinsVariablesFromATableAndFromTheCommandLine) {
  write_file("a.claims", false_claim);
  write_file("game.csv", "state,w_O,p0\na,3,1\nb,1,9\n");
  const Json claim =
      Json::parse(run_trilemma("check a.claims --game game.csv --set K=5 --json").out)["claims"][0];
  EXPECT_EQ(claim["verdict"], "refuted");
  EXPECT_EQ(claim["witness"],
            Json::parse(R"j({"p": ["1/10", "9/10"], "r": ["log(3)", "0"], "K": "5"})j"));
  EXPECT_EQ(run_trilemma("check a.claims --set 'K=2\n show 1 < 0'").exit_code, 2);
}

TEST_F(Check, EvalGivesExactValuesAtTheWitness) {
  write_file("a.claims", false_claim + " fix p = [1, 2]\n fix r = [log(2), 0]\n fix K = 2\n");
  EXPECT_EQ(run_trilemma("check a.claims").exit_code, 1);
  EXPECT_THAT(run_trilemma("eval trilemma-out/drop.json 'H(p, r, K)'").out,
              HasSubstr("[11/9, 8/9]"));
  EXPECT_EQ(run_trilemma("eval trilemma-out/drop.json 'argmax(r) == support(p)'").out, "false\n");
  EXPECT_EQ(run_trilemma("eval trilemma-out/drop.json 'q'").exit_code, 2);
}

TEST_F(Check, UnwritableOutputDirectoryIsAnError) {
  write_file("a.claims", false_claim);
  write_file("occupied", "");
  const ProcessResult outcome = run_trilemma("check a.claims --out occupied/inside");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("cannot write occupied/inside/drop"));
}

TEST_F(Check, ResolvesImportsRelativeToFileAndEmbedsThemInCertificate) {
  std::filesystem::create_directory(test_directory / "sub");
  write_file("sub/models.claims", "import alignment-game\nmodel mine\n use game\n");
  write_file("sub/a.claims",
             "import \"models.claims\"\nclaim c\n use mine\n show A_O == A_P\n expect refuted\n");
  EXPECT_EQ(run_trilemma("check sub/a.claims").exit_code, 0);
  std::filesystem::remove_all(test_directory / "sub");
  EXPECT_EQ(run_trilemma("verify trilemma-out/c.json").exit_code, 0);
}

TEST_F(Check, TightenReportsBothBoundsAndSavesCounterexample) {
  write_file("a.claims",
             "claim a\n real c in [0, 1]\n real x in [0, 1]\n show x * (1 - x)^2 <= c\n");
  const Json bracket =
      Json::parse(run_trilemma("tighten a.claims --constant c --trials 20000 --json").out);
  EXPECT_LT(bracket["refuted_at"].get<double>(), 4.0 / 27);
  EXPECT_NEAR(bracket["holds_at"].get<double>(), 4.0 / 27 * 1.0005, 4.0 / 27 * 0.0005);
  EXPECT_EQ(bracket["holds_by"], "proved");
  EXPECT_EQ(run_trilemma("verify " + bracket["certificate"].get<std::string>()).exit_code, 0);
  EXPECT_EQ(run_trilemma("tighten a.claims --constant y").exit_code, 2);
}

}  // namespace
}  // namespace trilemma::testing
