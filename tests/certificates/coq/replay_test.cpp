#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "certificates/coq/theory.hpp"
#include "certificates/format/certificate.hpp"
#include "certificates/rules/general/axioms.hpp"
#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::HasSubstr;

const std::filesystem::path sample_directory =
    std::filesystem::path(TRILEMMA_SOURCE_DIR) / "tests/certificates/coq/sample";
const std::filesystem::path small_proof = sample_directory / "def5.json";

class CoqReplay : public ProgramTest {
 protected:
  /// The tests share one compiled theory, in the build directory.
  [[nodiscard]] ProcessResult run_with_coq(const std::string& paths,
                                           const std::string& prefix = "") const {
    const auto cache = std::filesystem::path(TRILEMMA_PROGRAM).parent_path() / "coq-cache";
    return run_trilemma("verify --coq " + paths,
                        fmt::format("{}XDG_CACHE_HOME='{}' ", prefix, cache.string()));
  }

  /// With a script in place of coqc, which runs `replay_command` for an exported proof.
  [[nodiscard]] ProcessResult run_with_mock(const std::string& replay_command,
                                            const std::string& options = "") const {
    write_file("coqc",
               fmt::format("#!/bin/sh\ncase \"$*\" in *Replayed.v) {};; esac\n", replay_command));
    std::filesystem::permissions(test_directory / "coqc", std::filesystem::perms::owner_all);
    return run_trilemma(fmt::format("verify --coq {} '{}'", options, small_proof.string()),
                        "XDG_CACHE_HOME=\"$PWD\" PATH=\"$PWD:$PATH\" ");
  }
};

TEST_F(CoqReplay, AcceptsEverySampleCertificate) {
  const ProcessResult outcome = run_with_coq(fmt::format("'{}'", sample_directory.string()));
  EXPECT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("Coq    accepted the theorem def5_holds"));
}

TEST_F(CoqReplay, SampleUsesEveryRuleThatTheTheoryProves) {
  std::set<std::string> used_rules;
  for (const auto& file : std::filesystem::directory_iterator(sample_directory)) {
    const Certificate certificate = parse_certificate(read_source(file.path()));
    for (const auto& node : certificate.general.value_or(GeneralProof()).nodes)
      used_rules.insert(node.rule);
  }
  for (const general::Axiom& axiom : general::get_axioms()) {
    const std::string rule(axiom.name);
    EXPECT_TRUE(used_rules.contains(rule) || !coq::find_rule_proof(rule)) << rule;
  }
}

// The script changes the exported file, so only Coq can find the fault.
TEST_F(CoqReplay, RejectsAnExportWithAChangedStatementOrNode) {
  for (const char* edit :
       {"s/holds (0 < Delta_O/holds (1 < Delta_O/", "s/Step by_choice/Step Logic/",
        "s/Literal 0) part0/Literal 1) part0/; s/holds (0 < Delta_O/holds (1 < Delta_O/"}) {
    write_file("coqc", fmt::format("#!/bin/sh\n[ ! -f Replayed.v ] || sed -i '{}' Replayed.v\n"
                                   "PATH=${{PATH#*:}} exec coqc \"$@\"\n",
                                   edit));
    std::filesystem::permissions(test_directory / "coqc", std::filesystem::perms::owner_all);
    const ProcessResult outcome =
        run_with_coq(fmt::format("'{}'", small_proof.string()), "PATH=\"$PWD:$PATH\" ");
    EXPECT_EQ(outcome.exit_code, 1) << edit << outcome.out << outcome.err;
    EXPECT_THAT(outcome.out, HasSubstr("Coq    rejected: ")) << edit;
  }
}

TEST_F(CoqReplay, AcceptsOnlyStandardAssumptions) {
  const std::string standard =
      R"(printf 'Axioms:\nClassical_Prop.classic : forall P : Prop,\n  P\n')";
  EXPECT_EQ(run_with_mock(standard).exit_code, 0);
  const ProcessResult admitted = run_with_mock(standard + "; echo 'Exported.gap : False'");
  EXPECT_EQ(admitted.exit_code, 1);
  EXPECT_THAT(admitted.out, HasSubstr("depends on the assumption Exported.gap"));
  EXPECT_EQ(run_with_mock("true").exit_code, 1);
  EXPECT_EQ(run_with_mock(standard + "; exit 1").exit_code, 1);
}

TEST_F(CoqReplay, AttributesTheFailureOfAGroupToOneCertificate) {
  std::string paths = fmt::format("'{}'", (sample_directory / "eq6.json").string());
  for (int i = 0; i < 6; ++i) paths += fmt::format(" '{}'", small_proof.string());
  const ProcessResult outcome = run_with_mock(
      "! grep -q eq6_ Replayed.v && echo 'Closed under the global context'", paths + " --json");
  EXPECT_EQ(outcome.exit_code, 1);
  std::vector<std::string> statuses;
  const auto report = nlohmann::json::parse(outcome.out);
  for (const auto& file : report.at("certificates"))
    statuses.push_back(file.at("coq").at("status"));
  std::vector<std::string> expected(8, "accepted");
  expected[0] = "rejected";
  EXPECT_EQ(statuses, expected);
}

TEST_F(CoqReplay, ReportsATimeoutAsUndecided) {
  const ProcessResult outcome = run_with_mock("exec sleep 60", "--time 1");
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.out, HasSubstr("Coq    timeout: "));
}

TEST_F(CoqReplay, NamesTheMissingRuleOrProgram) {
  const std::string root = TRILEMMA_SOURCE_DIR "/tests/certificates/coq/refused/two_equations.json";
  const ProcessResult refused = run_with_coq("--json '" + root + "'");
  EXPECT_EQ(refused.exit_code, 3);
  EXPECT_THAT(refused.out, HasSubstr("no Poincare-Miranda theorem"));
  const ProcessResult missing = run_with_coq("'" + root + "'", "PATH=\"$PWD\" ");
  EXPECT_EQ(missing.exit_code, 2);
  EXPECT_THAT(missing.err, HasSubstr("cannot run coqc"));
}

}  // namespace
}  // namespace trilemma::testing
