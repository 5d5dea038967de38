#include <gtest/gtest.h>
#include <tbb/info.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <stdexcept>
#include <thread>
#include <vector>

#include "core/runtime/parallel.hpp"
#include "core/runtime/thread_limit.hpp"
#include "properties/check/check_claim.hpp"
#include "tests/properties/proof_claims.hpp"

namespace trilemma {
namespace {

TEST(CheckPhases, FiniteProversPrecedeTheFullSearchOnAClaimWithoutStates) {
  const Claim claim = testing::make_claim("real x in [0, 1]\n show x * exp(-x) <= 0.37");
  const ClaimResult result = check_claim(claim, {.trials = 100'000, .general_proof_steps = 0});
  EXPECT_EQ(result.verdict(), Verdict::proved);
  EXPECT_LE(result.get_trial_count(), 4096);
}

TEST(CheckPhases, FullSearchFindsTheSameWitnessWithAndWithoutProvers) {
  const Claim claim = testing::make_claim("real x in [0, 1]\n show (x - 0.31831)^2 >= 1e-14");
  const ClaimResult with_provers = check_claim(claim);
  const ClaimResult without_provers = check_claim(claim, {.no_prove = true});
  ASSERT_EQ(with_provers.verdict(), Verdict::refuted);
  ASSERT_EQ(without_provers.verdict(), Verdict::refuted);
  EXPECT_EQ(to_json(with_provers.deciding().evidence->verified.certificate()),
            to_json(without_provers.deciding().evidence->verified.certificate()));
}

TEST(CheckPhases, ExpectedRefutationDoesNotShortenTheSearchOfOtherConclusions) {
  const Claim claim =
      testing::make_claim("dist p\n show size(X) <= 500\n show size(X) < 2  expect refuted");
  const ClaimResult result = check_claim(claim, {.pilot_steps = 80'000'000});
  EXPECT_EQ(result.shows[0].verdict(), Verdict::refuted);
  EXPECT_EQ(result.shows[1].verdict(), Verdict::refuted);
}

TEST(CheckPhases, TrialLimitDoesNotMakeADistantGuardVacuous) {
  const Claim claim =
      testing::make_claim("dist p\n show forall x in {y in X: size(X) > 1000}: p(x) < 0");
  for (const long trials : {50, 2000})
    EXPECT_EQ(check_claim(claim, {.trials = trials}).verdict(), Verdict::refuted) << trials;
}

/// Returns false after a timeout, which only a failing test reaches.
bool wait_until(const std::function<bool()>& condition) {
  const auto deadline = Budget::after(30);
  while (!condition() && Budget::Clock::now() < deadline) std::this_thread::yield();
  return condition();
}

bool can_run_two_threads() { return tbb::info::default_concurrency() >= 2; }

TEST(ForEachIndex, CallingThreadStealsTasksOfAWorker) {
  if (!can_run_two_threads()) GTEST_SKIP();
  const ThreadLimit limit(2);
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<int> outer_count = 0;
  std::atomic<int> inner_count = 0;
  for_each_index(2, [&](std::size_t) {
    ++outer_count;
    EXPECT_TRUE(wait_until([&] { return outer_count == 2; }));
    if (std::this_thread::get_id() == caller) return;
    for_each_index(2, [&](std::size_t) {
      ++inner_count;
      EXPECT_TRUE(wait_until([&] { return inner_count == 2; }));
    });
  });
}

TEST(FindFirstIndex, ReturnsTheLeastMatchAndIgnoresLaterExceptions) {
  const auto is_match = [](std::size_t index) {
    if (index > 40) throw std::runtime_error("index above 40");
    return index >= 39;
  };
  EXPECT_EQ(find_first_index(100, is_match), 39U);
  EXPECT_EQ(find_first_index(30, is_match), 30U);
  EXPECT_THROW(find_first_index(2, [&](std::size_t index) { return is_match(41 - index); }),
               std::runtime_error);
}

TEST(FindFirstIndex, CancelsALaterCallButNotTheCaller) {
  if (!can_run_two_threads()) GTEST_SKIP();
  const ThreadLimit limit(2);
  std::atomic<bool> has_started = false;
  const auto is_match = [&](std::size_t index) {
    if (index == 0) return wait_until([&] { return has_started.load(); });
    has_started = true;
    EXPECT_TRUE(wait_until(CancellationScope::is_cancelled));
    return true;
  };
  EXPECT_EQ(find_first_index(2, is_match), 0U);
  EXPECT_FALSE(CancellationScope::is_cancelled());
}

TEST(FindFirstIndex, PassesTheCallersCancellationToEachCall) {
  CancellationToken token;
  const CancellationScope scope(&token);
  token.cancel();
  EXPECT_EQ(find_first_index(3, [](std::size_t) { return !CancellationScope::is_cancelled(); }),
            3U);
}

TEST(ThreadLimit, OneThreadRunsALoopInOrderUntilItThrows) {
  const ThreadLimit limit(1);
  const std::thread::id caller = std::this_thread::get_id();
  std::vector<std::size_t> indices;
  const auto record_index = [&](std::size_t index) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    indices.push_back(index);
    if (index == 2) throw std::runtime_error("index 2");
  };
  EXPECT_THROW(for_each_index(100, record_index), std::runtime_error);
  EXPECT_EQ(indices, (std::vector<std::size_t>{0, 1, 2}));
}

TEST(ThreadLimit, SmallestExistingLimitApplies) {
  const ThreadLimit outer_limit(2);
  {
    const ThreadLimit inner_limit(1);
    EXPECT_TRUE(ThreadLimit::is_single_threaded());
  }
  EXPECT_FALSE(ThreadLimit::is_single_threaded());
}

}  // namespace
}  // namespace trilemma
