#include <gmock/gmock.h>

#include <filesystem>
#include <string>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

const std::string claims = "import \"m.claims\"\nclaim c\n use m\n show n < 5\n";

class StaleShards : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write_file("m.claims", "model m\n int n in 1..1\n");
    write_file("a.claims", claims);
    run_campaign();
  }

  void run_campaign() const {
    for (const char* shard : {"1/2", "2/2"})
      ASSERT_EQ(run_trilemma(fmt::format("check a.claims --trials 20 --out out --shard {}", shard))
                    .exit_code,
                0);
    ASSERT_EQ(run_trilemma("merge out").exit_code, 0);
  }
};

TEST_F(StaleShards, AFailedRerunCountsAsMissing) {
  EXPECT_EQ(run_trilemma("check a.claims --trials x --out out --shard 1/2").exit_code, 2);
  const ProcessResult outcome = run_trilemma("merge out");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("missing or interrupted: 1/2"));
  EXPECT_FALSE(fs::is_empty(test_directory / "out/stale"));
}

TEST_F(StaleShards, ALaterCampaignWithAnotherCountIsDetected) {
  EXPECT_EQ(run_trilemma("check absent.claims --out out --shard 1/3").exit_code, 2);
  EXPECT_THAT(run_trilemma("merge out").err,
              HasSubstr("1-of-3.pending belongs to a later campaign"));
  EXPECT_EQ(run_trilemma("merge out/*.shard").exit_code, 2);
  run_campaign();
}

TEST_F(StaleShards, ALaterCampaignWithAnInvalidShardOptionIsDetected) {
  EXPECT_EQ(run_trilemma("check a.claims --out out --shard 3/2").exit_code, 2);
  EXPECT_THAT(run_trilemma("merge out").err, HasSubstr("belongs to a later campaign"));
  run_campaign();
}

TEST_F(StaleShards, AnEditOfTheClaimsOrTheirImportsIsDetected) {
  write_file("a.claims", "# A comment outside the claims.\n" + claims);
  EXPECT_EQ(run_trilemma("merge out").exit_code, 0);
  for (const std::string& edited : {claims + "claim d\n show 2 < 1\n", claims + "claim\n"}) {
    write_file("a.claims", edited);
    EXPECT_THAT(run_trilemma("merge out").err, HasSubstr("a.claims has changed"));
  }
  write_file("a.claims", claims);
  write_file("m.claims", "model m\n int n in 1..9\n");
  EXPECT_EQ(run_trilemma("merge out").exit_code, 2);
  EXPECT_EQ(run_trilemma("merge out --allow-stale").exit_code, 0);
  EXPECT_EQ(
      run_shell_script(R"(mkdir moved; mv out *.claims moved; "$T" merge moved/out)").exit_code, 2);
  fs::remove(test_directory / "moved/a.claims");
  EXPECT_EQ(run_trilemma("merge moved/out").exit_code, 0);
}

TEST_F(StaleShards, OnlyUneditedShardsAreReplaced) {
  const std::string command = "check a.claims --trials 20 --out out --shard 1/2";
  std::string edited = read_file("out/1-of-2.shard");
  write_file("out/1-of-2.shard", edited.insert(1, R"("note": "keep",)"));
  EXPECT_EQ(run_trilemma(command).exit_code, 2);
  EXPECT_EQ(read_file("out/1-of-2.shard"), edited);
  write_file("out/1-of-2.shard", read_file(TRILEMMA_SOURCE_DIR "/tests/cli/version1/1-of-2.shard"));
  EXPECT_EQ(run_trilemma(command).exit_code, 0);
}

}  // namespace
}  // namespace trilemma::testing
