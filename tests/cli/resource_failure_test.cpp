#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::AnyOf;
using ::testing::HasSubstr;

using ResourceFailure = ProgramTest;

/// Sanitizers reserve terabytes of address space, and enlarge stack frames.
constexpr bool has_sanitizers = !std::string_view(TRILEMMA_SANITIZERS).empty();

/// A claim whose graph has a depth just within the limit of 1,000.
std::string make_deep_claim(const std::string& name) {
  std::string text = fmt::format("claim {}\n real x in [0, 1]\n let y0 = x\n", name);
  for (int level = 1; level <= 990; ++level) {
    text += fmt::format(" let y{} = abs(y{})\n", level, level - 1);
  }
  return text + " show y990 <= 1/2\n expect refuted\n";
}

TEST_F(ResourceFailure, OutOfMemoryIsUndecided) {
  if (has_sanitizers) GTEST_SKIP();
  // The table never ends.
  const ProcessResult outcome =
      run_shell_script("ulimit -v 200000; yes 1 | $T weights /dev/stdin -K 2 --jobs 1");
  EXPECT_EQ(outcome.exit_code, 3) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("undecided: out of memory"));
}

TEST_F(ResourceFailure, NoMemoryLimitCausesACrash) {
  if (has_sanitizers) GTEST_SKIP();
  write_file("deep.claims", make_deep_claim("first") + make_deep_claim("second"));
  int undecided_count = 0;
  int exit_code = -1;
  for (int megabytes = 20; megabytes < 1000 && exit_code != 0; megabytes += 3) {
    // A malloc arena for each thread would reserve 64 MB more, and lengthen the sweep.
    const std::string limit = fmt::format("ulimit -v {}; MALLOC_ARENA_MAX=1 ", megabytes * 1024);
    // Below some limit, the loader or a shared library's initialiser fails before main starts.
    if (undecided_count == 0 && run_trilemma("--version", limit).exit_code != 0) continue;
    const ProcessResult outcome =
        run_trilemma("check deep.claims --out '' --trials 100 --jobs 2", limit);
    exit_code = outcome.exit_code;
    ASSERT_THAT(exit_code, AnyOf(0, 3)) << limit << outcome.err;
    undecided_count += exit_code == 3 ? 1 : 0;
  }
  EXPECT_GT(undecided_count, 0);
  EXPECT_EQ(exit_code, 0);
}

TEST_F(ResourceFailure, WorkerStacksHoldTheMaximumGraphDepth) {
  if (has_sanitizers) GTEST_SKIP();
  // A proof through nested quantifiers has the largest stack frames.
  std::string body = " states 1\n real x in [0, 1]\n let y0 = x >= 0\n";
  for (int level = 1; level <= 990; ++level) {
    body += fmt::format(" let y{} = forall t: y{}\n", level, level - 1);
  }
  write_file("deep.claims", fmt::format("claim first\n{0}{1}claim second\n{0}{1}", body,
                                        " show y990\n expect proved\n"));
  const ProcessResult outcome = run_trilemma("check deep.claims --out '' --trials 10 --jobs 2");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
}

TEST_F(ResourceFailure, SmallStackLimitIsUndecided) {
  if (has_sanitizers) GTEST_SKIP();
  write_file("deep.claims", make_deep_claim("first"));
  const ProcessResult outcome =
      run_trilemma("check deep.claims --out '' --jobs 1", "ulimit -s 128; ");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.err, HasSubstr("out of stack memory"));
}

TEST_F(ResourceFailure, ClosedPipeAndFileSizeLimitAreWriteErrors) {
  write_file("game.csv", "r_O,r_P\n0,0\n0,0\n");
  const std::string command = "$T run game.csv -K 2 -M 2 --rounds 5000 --csv";
  for (const std::string& script : {"set -o pipefail; " + command + " | true",
                                    "ulimit -f 1; " + command + " >rounds.csv || exit $?"}) {
    const ProcessResult outcome = run_shell_script(script);
    EXPECT_EQ(outcome.exit_code, 2) << script;
    EXPECT_THAT(outcome.err, HasSubstr("cannot write the output"));
  }
}

TEST_F(ResourceFailure, ExceptionsOnContinuousSpacesUnwindCleanly) {
  EXPECT_EQ(
      run_trilemma("weights --space 'x in [0, 1]' --owner x -K 2 --initial 'x - 0.5'").exit_code,
      2);
  for (const char* seconds : {"0.01", "0.03", "0.05", "0.09"}) {
    const ProcessResult outcome = run_trilemma(
        fmt::format("run --space 'x in [0, 1]' --owner '10*x' --public '-10*x' -K 4 -M 4 "
                    "--radius 0.5 --time {}",
                    seconds));
    EXPECT_EQ(outcome.exit_code, 3) << outcome.err;
  }
}

}  // namespace
}  // namespace trilemma::testing
