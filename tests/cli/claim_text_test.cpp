#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <string>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using Json = nlohmann::json;
using ::testing::HasSubstr;

class ClaimText : public ProgramTest {};

TEST_F(ClaimText, ACertificateWithAmbiguousTextVerifiesAndStatesItsCoverage) {
  const std::string statements = "\n let s = [1, 0]\n show max(s) == 1\n";
  write_file("a.claims", "claim c\n states 2" + statements);
  ASSERT_EQ(run_trilemma("check a.claims").exit_code, 0);
  Json certificate = Json::parse(read_file("trilemma-out/c.json"));
  certificate["source"] = "claim c\n states 2..5" + statements;
  write_file("c.json", certificate.dump());
  EXPECT_THAT(run_trilemma("verify c.json").out, HasSubstr("covers 2 states only"));
  EXPECT_EQ(
      Json::parse(run_trilemma("verify c.json --json").out)["certificates"][0]["states_covered"],
      (Json{{"min", 2}, {"max", 2}}));
  write_file("a.claims", certificate["source"].get<std::string>());
  EXPECT_EQ(run_trilemma("check a.claims").exit_code, 2);
}

TEST_F(ClaimText, AProofOverARangeOfStatesPrintsTheRange) {
  write_file("a.claims", "claim c\n states 2..3\n dist p\n show sum(p) == 1\n expect proved\n");
  ASSERT_EQ(run_trilemma("check a.claims --trials 20").exit_code, 0);
  EXPECT_THAT(run_trilemma("verify trilemma-out").out, HasSubstr("covers 2 to 3 states"));
}

TEST_F(ClaimText, AStatementAfterACarriageReturnIsDisplayedOnItsOwnLine) {
  write_file("a.claims", "claim c\n show 1 < 2 # true\r show 2 < 1\n expect refuted\n");
  ASSERT_EQ(run_trilemma("check a.claims --report a.html").exit_code, 0);
  EXPECT_THAT(run_trilemma("verify trilemma-out").out, HasSubstr("# true\n  |  show 2 < 1\n"));
  EXPECT_THAT(run_trilemma("list a.claims --source").out, HasSubstr("# true\n show 2 < 1\n"));
  EXPECT_THAT(read_file("a.html"), HasSubstr("# true\n show 2 &lt; 1"));
}

TEST_F(ClaimText, SetMayNarrowTheStatesButNotLeaveAPoolsRange) {
  write_file("a.claims",
             "claim c\n states 2..5\n dist p\n pool K in [2, inf)\n show K * max(p) >= 1\n");
  EXPECT_EQ(run_trilemma("check a.claims --set 'p=[1, 1]' --set K=2").exit_code, 0);
  const ProcessResult outcome = run_trilemma("check a.claims --set K=inf");
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.err, HasSubstr("excludes inf"));
}

}  // namespace
}  // namespace trilemma::testing
