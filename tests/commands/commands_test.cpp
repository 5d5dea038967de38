#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <string>
#include <thread>
#include <vector>

#include "commands/check.hpp"
#include "commands/run.hpp"
#include "commands/simulate.hpp"
#include "commands/weights.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/parallel.hpp"
#include "tests/commands/inputs.hpp"

namespace trilemma::commands {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Commands, WeightsEncloseTheExactValue) {
  const WeightsResult result = run_weights({make_test_game(), PoolSize(2)});
  EXPECT_EQ(result.bits.count, 40);
  EXPECT_NEAR(result.weights[0].lo_double(), 19.0 / 12, 1e-11);
  EXPECT_NEAR(result.weights[1].hi_double(), 29.0 / 36, 1e-11);
}

TEST(Commands, RejectOptionsOutsideTheirRanges) {
  const auto throws_naming = [](const char* name) {
    return ThrowsMessage<InputError>(HasSubstr(name));
  };
  EXPECT_THAT([] { return run_weights({make_test_game(), PoolSize(2), 0}); },
              throws_naming("--bits"));
  EXPECT_THAT([] { return run_weights({make_test_game(), PoolSize(2), {}, {.jobs = 0}}); },
              throws_naming("--jobs"));
  EXPECT_THAT([] { return run_weights({make_test_game(), PoolSize(2), {}, {.seconds = -1}}); },
              throws_naming("--time"));
  EXPECT_THAT(
      [] {
        return run_simulate(
            {.game = make_test_game(), .pools = make_test_pools(), .replicate_count = 1});
      },
      throws_naming("--replicates"));
  CheckCommandOptions options = make_test_check_options();
  options.shard = Shard{3, 2};
  EXPECT_THAT([&] { return run_check(options); }, throws_naming("--shard"));
}

TEST(Commands, CheckStreamsResultsAndPrintsNothing) {
  std::vector<std::string> names;
  const CheckCallbacks callbacks{
      .on_result = [&](const CheckedClaim& checked) { names.push_back(checked.claim.name); }};
  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  const CheckCommandResult result = run_check(make_test_check_options(), {}, callbacks);
  EXPECT_EQ(::testing::internal::GetCapturedStdout() + ::testing::internal::GetCapturedStderr(),
            "");
  EXPECT_THAT(names, ElementsAre("square_grows", "square_is_bounded"));
  EXPECT_EQ(result.claims.checked.at(0).result.verdict(), Verdict::refuted);
  EXPECT_EQ(result.claims.checked.at(1).result.verdict(), Verdict::passed);
  EXPECT_EQ(result.status, ExitStatus::contradicted);
}

TEST(Commands, RunReportsProgressAndStreamsRows) {
  std::vector<std::string> messages;
  std::vector<long> rounds;
  const RunCommandResult result = run_game(
      {.game = make_test_game(), .pools = make_test_pools(), .rounds = 3, .round_stride = 2},
      {.on_progress = [&](const std::string& text) { messages.push_back(text); }},
      {.on_row = [&](const RoundRow& row, Bits /*bits*/) { rounds.push_back(row.round); }});
  EXPECT_THAT(messages, ElementsAre("round 1 of 3", "round 2 of 3", "round 3 of 3"));
  EXPECT_THAT(rounds, ElementsAre(0, 2, 3));
  EXPECT_TRUE(result.table.value().rows.empty());
  // The mass of state 0 increases from 1/4 to 0.2523 in round 1, and the map is monotone.
  EXPECT_THAT(result.limit.value().search.limit.value().support, ElementsAre(0));
}

TEST(Cancellation, StopsOneCallAndNeitherAConcurrentNorALaterOne) {
  CheckCommandOptions options = make_test_check_options();
  options.search.claim_patterns = {"square_is_bounded"};
  CheckCommandOptions long_options = options;
  long_options.search.trials = 1'000'000'000'000;
  CancellationToken token;
  ExitStatus concurrent_status = ExitStatus::internal_error;
  const CheckCommandResult cancelled = run_check(
      long_options,
      {.cancellation = &token, .on_progress = [&](const std::string& /*text*/) { token.cancel(); }},
      {.on_result = [&](const CheckedClaim& /*checked*/) {
        std::thread([&] { concurrent_status = run_check(options).status; }).join();
      }});
  EXPECT_TRUE(cancelled.claims.is_interrupted);
  EXPECT_EQ(cancelled.status, ExitStatus::undecided);
  EXPECT_EQ(concurrent_status, ExitStatus::success);
  EXPECT_EQ(run_check(options).status, ExitStatus::success);
}

TEST(Cancellation, ReachesEveryTaskOfANestedParallelLoop) {
  const auto count_expired_budgets = [] {
    std::atomic<int> count{0};
    for_each_index(32, [&](std::size_t /*outer*/) {
      for_each_index(32, [&](std::size_t /*inner*/) { count += Budget().is_expired() ? 1 : 0; });
    });
    return count.load();
  };
  CancellationToken token;
  token.cancel();
  {
    const CancellationScope scope(&token);
    EXPECT_EQ(count_expired_budgets(), 32 * 32);
  }
  EXPECT_EQ(count_expired_budgets(), 0);
}

}  // namespace
}  // namespace trilemma::commands
