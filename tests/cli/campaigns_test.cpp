#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using Json = nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string sharded_claims =
    "claim rises\n dist p\n reward r\n show E(curate(p, r, 2), r) >= E(p, r)\n"
    "claim small\n pool K\n show K < 5\n"
    "claim sum\n show 1 + 1 == 2\n";

/// The general prover proves neither: the first bound is false for K between 2 and 3.
const std::string proofs =
    "claim by_cases\n states 2..3\n dist p\n reward r\n pool K in 2..3\n"
    " show H(p, r, K) < K^2 - 4 * K + 6\n expect proved\n"
    "claim by_boxes\n states 2\n dist p\n reward r in [-10, 10]\n"
    " show entropy(curate(p, r, 2)) <= entropy(p) + 0.18\n expect proved\n";

class Campaigns : public ProgramTest {
 protected:
  void SetUp() override {
    ProgramTest::SetUp();
    write_file("a.claims", sharded_claims);
    write_file("proofs.claims", proofs);
  }

  void run_shard(const std::string& shard_spec,
                 const std::string& extra_options = " --no-prove") const {
    const ProcessResult outcome =
        run_trilemma("check a.claims --trials 1000 --shard " + shard_spec + extra_options);
    EXPECT_EQ(outcome.exit_code, 1) << outcome.err;
  }
  [[nodiscard]] Json merge_shards(const std::string& paths = "trilemma-out") const {
    return Json::parse(run_trilemma("merge --json " + paths).out);
  }
  [[nodiscard]] ProcessResult merge_edited_shard(const std::string& from,
                                                 const std::string& to) const {
    Json shard = Json::parse(read_file("trilemma-out/1-of-1.shard"));
    std::string text = shard.dump();
    for (auto offset = text.find(from); offset != std::string::npos;
         offset = text.find(from, offset + to.size()))
      text.replace(offset, from.size(), to);
    write_file("edited.shard", text);
    return run_trilemma("merge edited.shard");
  }
};

TEST_F(Campaigns, OpenMpiRanksPartitionTrials) {
  const ProcessResult run = run_shell_script(R"(mpirun --allow-run-as-root --oversubscribe -n 3 \
    "$T" check a.claims --claim rises --claim sum --trials 1000 --no-prove --jobs 1 --shard auto)");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  EXPECT_EQ(run_trilemma("merge trilemma-out").exit_code, 0);
  const Json merged_report = merge_shards();
  EXPECT_EQ(merged_report["shards"]["count"], 3);
  EXPECT_EQ(merged_report["claims"][0]["verdict"], "passed");
  EXPECT_EQ(merged_report["claims"][0]["trials"], 1000);
  EXPECT_EQ(merged_report["claims"][1]["verdict"], "passed");
  EXPECT_EQ(merged_report["claims"][1]["trials"], 1);
  const auto read_margin = [&](const std::string& file) {
    return Json::parse(
        read_file("trilemma-out/" + file))["claims"][0]["shows"][0]["closest_margin"];
  };
  EXPECT_NE(read_margin("1-of-3.shard"), read_margin("2-of-3.shard"));
}

TEST_F(Campaigns, OpenMpiRanksPartitionProofCases) {
  const ProcessResult run = run_shell_script(R"(mpirun --allow-run-as-root --oversubscribe -n 3 \
    "$T" check proofs.claims --trials 300 --jobs 1 --shard auto)");
  ASSERT_EQ(run.exit_code, 0) << run.err;
  for (const char* name : {"1-of-3", "2-of-3", "3-of-3"}) {
    const Json single_shard_report = merge_shards(fmt::format("trilemma-out/{}.shard", name));
    for (const Json& claim : single_shard_report["claims"])
      EXPECT_EQ(claim["verdict"], "undecided") << name << claim["name"];
  }
  EXPECT_EQ(run_trilemma("merge trilemma-out/[12]-of-3.shard trilemma-out/1-of-3.shard").exit_code,
            3);
  EXPECT_FALSE(std::filesystem::exists(test_directory / "trilemma-out/by_cases.json"));

  EXPECT_EQ(run_trilemma("merge trilemma-out").exit_code, 0);
  const ProcessResult verified =
      run_trilemma("verify trilemma-out/by_cases.json trilemma-out/by_boxes.json");
  EXPECT_EQ(verified.exit_code, 0) << verified.out;
}

TEST_F(Campaigns, ForgedShardDoesNotYieldProof) {
  ASSERT_EQ(run_trilemma("check proofs.claims --trials 300 --shard 2/2").exit_code, 0);
  Json forged = Json::parse(read_file("trilemma-out/2-of-2.shard"));
  forged["shard"]["share"] = "1/2";
  const auto expect_no_proof = [&] {
    write_file("trilemma-out/1-of-2.shard", forged.dump());
    const Json merged_report = merge_shards();
    EXPECT_THAT(merged_report["shards"]["missing"], IsEmpty());
    for (const Json& claim : merged_report["claims"]) EXPECT_EQ(claim["verdict"], "passed");
  };
  expect_no_proof();
  for (Json& claim : forged["claims"]) {
    auto& draft = claim["draft"]["certificate"].get_ref<std::string&>();
    std::ranges::replace(draft, '?', '.');
  }
  expect_no_proof();
}

TEST_F(Campaigns, ShardsWithoutTrialsMergeToUndecided) {
  ASSERT_EQ(run_trilemma("check a.claims --trials 300 --no-prove --shard 1/2").exit_code, 0);
  Json forged = Json::parse(read_file("trilemma-out/1-of-2.shard"));
  forged["shard"]["share"] = "2/2";
  write_file("trilemma-out/2-of-2.shard", forged.dump());
  EXPECT_EQ(merge_shards()["claims"][0]["verdict"], "undecided");
}

TEST_F(Campaigns, FailedCaseYieldsOnlyPartialProof) {
  write_file("b.claims",
             "claim nearly\n states 2..3\n dist p\n pool K in 2..4\n real x in [0, 1]\n"
             " show K != 4 or floor(1e6 * x)^2 != 4 * floor(1e11 * x^2) + 2\n expect proved\n");
  for (const char* shard_spec : {"1/2", "2/2"})
    EXPECT_EQ(
        run_trilemma(std::string("check b.claims --trials 300 --shard ") + shard_spec).exit_code,
        0);
  const Json show = merge_shards()["claims"][0]["shows"][0];
  EXPECT_EQ(show["verdict"], "passed");
  EXPECT_EQ(show["proved_part"], "K <= 3");
}

TEST_F(Campaigns, MergesVersionOneShards) {
  const Json merged_report =
      merge_shards(std::string("'") + TRILEMMA_SOURCE_DIR + "/tests/cli/version1'");
  EXPECT_THAT(merged_report["shards"]["missing"], IsEmpty());
  EXPECT_EQ(merged_report["claims"][0]["trials"], 400);
  EXPECT_EQ(merged_report["claims"][0]["shows"][0]["proved_part"], "up to 3 states");
  EXPECT_EQ(merged_report["claims"][1]["witness"]["K"], "5");
  EXPECT_EQ(merged_report["claims"][2]["verdict"], "proved");
}

TEST_F(Campaigns, MissingShardIsReportedAndCanBeRunSeparately) {
  run_shard("1/3");
  EXPECT_EQ(run_shell_script(R"(SLURM_ARRAY_TASK_ID=0 SLURM_ARRAY_TASK_COUNT=3 \
    "$T" check a.claims --trials 1000 --no-prove --shard auto)")
                .exit_code,
            1);
  Json merged_report = merge_shards();
  EXPECT_THAT(merged_report["shards"]["missing"], ElementsAre("2/3"));
  EXPECT_EQ(merged_report["claims"][0]["verdict"], "undecided");
  EXPECT_EQ(merged_report["claims"][1]["verdict"], "refuted");

  // The 1000 trials are two work units, so this shard has none.
  EXPECT_EQ(run_trilemma("check a.claims --trials 1000 --no-prove --shard 2/3").exit_code, 0);
  merged_report = merge_shards();
  EXPECT_THAT(merged_report["shards"]["missing"], IsEmpty());
  EXPECT_EQ(merged_report["claims"][0]["verdict"], "passed");
  EXPECT_EQ(merged_report["claims"][1]["witness"]["K"], "5");
  EXPECT_EQ(merged_report["claims"][1]["shows"][0]["large_pools"]["verdict"], "refuted");
  EXPECT_EQ(run_trilemma("verify trilemma-out").exit_code, 0);
}

TEST_F(Campaigns, MergeWithMissingShardExitsUndecided) {
  EXPECT_EQ(run_trilemma("check a.claims --claim sum --shard 1/2").exit_code, 0);
  EXPECT_EQ(run_trilemma("merge trilemma-out").exit_code, 3);
}

TEST_F(Campaigns, DuplicateShardCountsOnce) {
  run_shard("1/2");
  run_shard("2/2");
  run_shard("0/2", " --no-prove --out again");
  const Json merged_report = merge_shards("trilemma-out again");
  EXPECT_THAT(merged_report["shards"]["repeated"], ElementsAre("2/2"));
  EXPECT_EQ(merged_report["claims"][0]["trials"], 1000);
}

TEST_F(Campaigns, RejectsMismatchedShards) {
  run_shard("1/2", "");
  for (const char* extra_option :
       {" --seed 2", " --claim small", " --time 100", " --prove", " --no-prove"}) {
    run_shard("2/2", extra_option);
    const ProcessResult outcome = run_trilemma("merge trilemma-out");
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.err, HasSubstr("mismatched shards"));
  }
}

TEST_F(Campaigns, ReverifiesStoredVerdicts) {
  run_shard("1/1");
  EXPECT_THAT(merge_edited_shard(R"("verdict":"passed")", R"("verdict":"proved")").err,
              HasSubstr("nothing supports the verdict 'proved'"));
  run_shard("1/1", "");
  EXPECT_THAT(merge_edited_shard(R"(\"K\": \"5\")", R"(\"K\": \"4\")").err,
              HasSubstr("is rejected"));
  EXPECT_THAT(merge_edited_shard(R"(1 == 2\n")", R"(1 == 3\n")").err,
              HasSubstr("another statement"));
  EXPECT_THAT(merge_edited_shard(R"("complete":true)", R"("complete":false)").out,
              HasSubstr("missing or interrupted: 1/1"));
}

TEST_F(Campaigns, RejectsInvalidShardOptionsAndPaths) {
  for (const char* shard_spec : {"3/2", "1/0", "1", "x/2", "auto", "1/4 --trials 3"})
    EXPECT_EQ(run_trilemma(std::string("check a.claims --shard ") + shard_spec).exit_code, 2)
        << shard_spec;
  for (const char* path : {"a.claims", "absent.shard", "."})
    EXPECT_EQ(run_trilemma(std::string("merge ") + path).exit_code, 2) << path;
}

}  // namespace
}  // namespace trilemma::testing
