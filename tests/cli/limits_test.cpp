#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

/// Runs the program with limits of 2 GB of data and 20 s of CPU time, above which it is killed.
class LimitsTest : public ProgramTest {
 protected:
  [[nodiscard]] ProcessResult run_with_limits(const std::string& arguments) const {
    // A sanitizer reserves terabytes of shadow memory, and is many times slower.
    return run_trilemma(arguments + " --jobs 2", std::string_view(TRILEMMA_SANITIZERS).empty()
                                                     ? "ulimit -d 2000000 && ulimit -t 20 && "
                                                     : "");
  }

  void expect_input_error(const std::string& text, const std::string& reason) const {
    write_file("big.claims", text);
    const ProcessResult outcome = run_with_limits("check big.claims");
    EXPECT_EQ(outcome.exit_code, 2) << text.substr(0, 100);
    EXPECT_NE(outcome.err.find("big.claims"), std::string::npos) << outcome.err;
    EXPECT_NE(outcome.err.find(reason), std::string::npos) << outcome.err;
    EXPECT_FALSE(std::filesystem::exists(test_directory / "trilemma-out"));
  }
};

TEST_F(LimitsTest, RejectsInputAboveLimitWithFileNameAndLimit) {
  const std::string loop = "claim c\n  loop p from [1, 2]: curate(p, [0, 1], 2)\n";
  expect_input_error("claim c\n  show 9^9^9^9 > 0", "limit of 100000 digits");
  expect_input_error("claim c\n  show 1e999999999999 > 0", "limit of 100000 digits");
  expect_input_error("claim c\n  show " + std::string(200'000, '('), "limit of 200 levels");
  expect_input_error(loop + "  show p[10^15] > 0", "limit of 1000000 rounds");
  expect_input_error(loop + "  show forall t in 0..10^15: p[t] > 0", "limit of 1000000 rounds");
  expect_input_error("claim c\n  states 1000000\n  show 1 < 2", "limit of 100000");
  expect_input_error("claim c\n  let f(a) = f(a)\n  show f(1) > 0", "not itself");
  expect_input_error("import \"big.claims\"\nclaim c\n  show 1 < 2", "imports itself");
  expect_input_error("import \"./big.claims\"\nclaim c\n  show 1 < 2", "imports itself");
  expect_input_error("claim c\n  show forall n in 1..inf: n > 0", "needs finite ends");
  expect_input_error("claim c\n  show exists n in -inf..1: n > 0", "needs finite ends");
  expect_input_error(std::string(65 << 20, '#'), "limit of 64 MB");
}

TEST_F(LimitsTest, RejectsMillionsOfTokensBeforeExhaustingMemory) {
  std::string text = "claim c\n  show 0 < [";
  while (text.size() < (30U << 20)) text += "1,";
  expect_input_error(text, "limit of 4000000 tokens");
}

TEST_F(LimitsTest, EnforcesTimeoutWithinOneEvaluation) {
  for (const std::string show : {"forall i in 1..10^6: forall j in 1..10^6: exp(i / j) > 0",
                                 "binomial_cdf(10^8, 1/3, 10^7) < 1", "p[10^6](state(1)) < 2",
                                 "H([1, 1, 1], [0, 10^7, 10^9], 10^5) < 10^6"}) {
    write_file(
        "slow.claims",
        "claim c\n  loop p from [1, 2, 3]: curate(p, [0, 1, 2], 99) + 1\n  show " + show + "\n");
    const ProcessResult outcome = run_with_limits("check slow.claims --time 0.3");
    EXPECT_TRUE(outcome.exit_code == 0 || outcome.exit_code == 3) << show << "\n" << outcome.err;
  }
}

TEST_F(LimitsTest, EnforcesTimeoutWhileExplainingRefutation) {
  write_file(
      "slow.claims",
      "claim c\n  loop p from [1, 2, 3]: curate(p, [0, 1, 2], 99) + 1\n"
      "  let dear = p[10^6](state(1))\n  int n in 0..9\n  show n < 5 or (n > 20 and dear > 2)\n");
  const ProcessResult outcome = run_with_limits("check slow.claims --time 1");
  EXPECT_EQ(outcome.exit_code, 1) << outcome.err;
  EXPECT_NE(outcome.out.find("n = 5"), std::string::npos) << outcome.out;
}

TEST_F(LimitsTest, ShortClaimCannotExhaustMemory) {
  std::string doubling = "claim c\n  states 10000\n  let f0(a) = a + 1\n";
  for (int i = 0; i < 14; ++i)
    doubling += fmt::format("  let f{1}(a) = f{0}(a + 1) - f{0}(a * 2)\n", i, i + 1);
  write_file("values.claims", doubling + "  show sum(f14(indicator(X) * 3)) > 1\n");
  EXPECT_EQ(run_with_limits("check values.claims").exit_code, 3);

  std::string nested = "claim c\n  real x in [0, 1]\n  assume x < 1 or ";
  for (int i = 0; i < 150; ++i) nested += fmt::format("forall a{} in -100000..100000: ", i);
  write_file("ranges.claims", nested + "x > 0\n  show x < 2\n");
  const ProcessResult outcome = run_with_limits("check ranges.claims --prove --time 2");
  EXPECT_TRUE(outcome.exit_code == 0 || outcome.exit_code == 3) << outcome.err;
}

TEST_F(LimitsTest, RejectsCertificateExceedingResourceLimits) {
  const std::string json_prefix =
      R"({"format": "trilemma-certificate", "version": 1, "claim": "c", "verdict": "proved", )";
  const auto make_certificate_json = [&](const std::string& claim, int states, int bits) {
    return fmt::format(
        R"({}"source": "claim c\n{}", "proof": {{"rule": "instance", "states": {}, "witness": {{}},
            "unbounded": [], "bits": {}, "horizon": 1000000, "facts": []}}}})",
        json_prefix, claim, states, bits);
  };
  for (const std::string& json :
       {json_prefix + R"("source": )" + std::string(200'000, '['),
        make_certificate_json("show 9^9^9^9 < 0", 1, 65536),
        make_certificate_json("show H([1, 1], [0, 1], 10^9) > 0", 2, 4000),
        make_certificate_json("states 10000\\nloop p from 1: p\\nshow p[10^6] < 0", 10'000, 64),
        make_certificate_json("show binomial_cdf(10^10, 1/3, 10^9) > 2", 1, 64),
        make_certificate_json("show (1 + 2^-65000)^(10^19500) + (1 + 2^-65001)^(10^19500) < 0", 1,
                              65536),
        make_certificate_json("states 10000\\nshow best_of(1, [x in X: 1 / 3], 10^9) < 0", 10'000,
                              65536),
        make_certificate_json("show forall t: exp(t) > t", 1, 65536)}) {
    write_file("c.json", json);
    const ProcessResult outcome = run_with_limits("verify c.json --time 0.3");
    EXPECT_EQ(outcome.exit_code, 1) << json.substr(0, 200) << outcome.err;
    EXPECT_NE(outcome.out.find("REJECTED"), std::string::npos);
  }
}

}  // namespace
}  // namespace trilemma::testing
