#include <gmock/gmock.h>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

constexpr const char* refereed_paper = R"(
claim step "Eq. 3: a square is larger"
  real δ₁ in (0, 1)
  show δ₁^2 > δ₁
claim main "Theorem 1: a square is below 1"
  real δ₁ in (0, 1)
  show δ₁^2 < 1
  needs step
  note result
claim wrong "Lemma 2: a mean is positive"
  dist p
  reward r
  show E(p, r) > 0
  note result
claim sound "Lemma 4: a square is not negative"
  real a
  show a^2 >= 0
  note result
claim mended "R1, in place of Lemma 2: a mean is at least the minimum"
  dist p
  reward r
  show E(p, r) >= min(r)
)";

class RefereeOption : public ProgramTest {
 protected:
  /// The report in the file `name` on `claims`.
  [[nodiscard]] std::string write_report(const std::string& claims, const std::string& name,
                                         const std::string& options = "") const {
    write_file("paper.claims", claims);
    const ProcessResult outcome =
        run_trilemma("check paper.claims --trials 200 --referee " + name + " " + options);
    EXPECT_THAT(outcome.err, HasSubstr("referee " + name));
    return read_file(name);
  }

  static void expect_in_order(const std::string& text, const std::vector<std::string>& parts) {
    std::size_t offset = 0;
    for (const std::string& part : parts) {
      offset = text.find(part, offset);
      ASSERT_NE(offset, std::string::npos) << part << " is missing or too early in\n" << text;
    }
  }

  void expect_compiles(const std::string& name) const {
    const ProcessResult typeset =
        run_shell_script("pdflatex -draftmode -interaction=nonstopmode -halt-on-error " + name);
    EXPECT_EQ(typeset.exit_code, 0) << typeset.out;
    EXPECT_THAT(read_file(name + ".log"), Not(HasSubstr("Missing character")));
  }
};

TEST_F(RefereeOption, TheSummaryComesFirstAndARepairFollowsItsFault) {
  expect_in_order(
      write_report(refereed_paper, "report.md"),
      {"## 1 Summary", "### False", "**Lemma 2** (2.1)", "A corrected statement is proved (2.2)",
       "the published proof has a false step", "**Theorem 1**", "First false step: Eq. 3.",
       "### Proved", "**Lemma 4**", "### 2.1 Lemma 2", "**Counterexample.**", "### 2.2 R1",
       "**Proof.**", "### 3.1 Eq. 3", R"(\delta_{1}=\frac{1}{2})", "Appendix: commands"});
}

TEST_F(RefereeOption, AStatementWithoutAProofIsNeverCalledProved) {
  const std::string report = write_report(refereed_paper, "report.md", "--no-prove");
  expect_in_order(report, {"### Only tested\n", "**Lemma 4**", "This is not a proof."});
  EXPECT_THAT(report, Not(HasSubstr("is proved")));
}

TEST_F(RefereeOption, ASelectionSaysThatThePublishedProofWasNotChecked) {
  EXPECT_THAT(write_report(refereed_paper, "report.md", "--claim main"),
              HasSubstr("The steps of its published proof were not all checked in this run."));
}

TEST_F(RefereeOption, AHypothesisStandsWithTheQuantifierThatItRestricts) {
  expect_in_order(
      write_report("claim order\n real a\n exists real c = a + 1\n real b\n"
                   " assume b > c and c > a and a > 0\n show b > 0\n",
                   "report.md"),
      {"For all $a", "with $a>0$, there is $c", "with $c>a$ such that for all $b", "with $b>c$:"});
}

TEST_F(RefereeOption, TheCommandsOfTheAppendixRun) {
  EXPECT_THAT(write_report(refereed_paper, "report.md", "--set a=3 --out 'my out'"),
              HasSubstr("--claim sound --trials 200 --out 'my out' --set 'a=3'\n"));
  const ProcessResult outcome = run_shell_script(R"(
    rm -r 'my out'
    trilemma() { "$T" "$@" || [ "$1 $?" = "check 1" ] || exit 9; }
    source <(grep '^trilemma ' report.md))");
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("accepted, mended is proved"));
}

TEST_F(RefereeOption, ALibraryAddsTheRepairThatAnotherLibraryHas) {
  ASSERT_EQ(run_trilemma("check --claim eq27 --claim lemma1 --referee report.md").exit_code, 0);
  expect_in_order(read_file("report.md"), {"### 2.1 Lemma 1", "### 2.2 C3, in place of Lemma 1",
                                           "trilemma check corrected --claim c3_threshold"});
}

TEST_F(RefereeOption, TheLatexCompilesWithGreekNamesAndMarkupInTitles) {
  const std::string claims = std::string(refereed_paper) + R"(
claim hostile "[Theorem] \end{document} $ & % # _ ^ ~ Ünïcode 中: α ≤ β, \input{missing}"
  index I
  reward Ω′ per I
  real Α, ϑ₁₂, 𝜆, ℓ_max_star
  sequence s from Α: s / 2
  show "\bad{" sum(i in I: max(Ω′(i))) + s[1]^2^2 > ϑ₁₂ * 𝜆 + ℓ_max_star^2
  show forall real u in [0, 1]: u < 1/2
)";
  EXPECT_THAT(write_report(claims, "report.tex"), HasSubstr(R"(\vartheta_{12})"));
  expect_compiles("report");
}

TEST_F(RefereeOption, TheHtmlHasMathMlAndLoadsNothing) {
  const std::string page = write_report(
      std::string(refereed_paper) + "claim tag \"<script src='x'>: <img>\"\n show 1 < 2\n",
      "report.html");
  EXPECT_THAT(page, HasSubstr("<msub><mi>δ</mi><mn>1</mn></msub>"));
  EXPECT_THAT(page, HasSubstr("default-src 'none'"));
  for (const char* markup : {"<script", "<img", "<link", "url(", "http:", "https:"})
    EXPECT_THAT(page, Not(HasSubstr(markup)));
}

TEST_F(RefereeOption, ReplacesOnlyItsOwnUneditedOutput) {
  for (const std::string name : {"report.tex", "report.md", "report.html"}) {
    const std::string command = "check paper.claims --claim sound --referee " + name;
    const std::string report = write_report(refereed_paper, name, "--claim sound");
    EXPECT_EQ(run_trilemma(command).exit_code, 0);
    write_file(name, "Dear authors,\n" + report);
    EXPECT_EQ(run_trilemma(command).exit_code, 2);
    EXPECT_EQ(read_file(name), "Dear authors,\n" + report);
    EXPECT_EQ(run_trilemma(command + " --force").exit_code, 0);
  }
}

TEST_F(RefereeOption, RejectsInvalidOptions) {
  write_file("paper.claims", refereed_paper);
  for (const auto& [options, message] :
       {std::pair("--referee report.pdf", "--referee: the file's name must end in"),
        std::pair("--referee a.md --report ./a.md", "--report and --referee both name"),
        std::pair("--referee a.md --shard 1/2", "excludes --shard")}) {
    const ProcessResult outcome = run_trilemma(std::string("check paper.claims ") + options);
    EXPECT_EQ(outcome.exit_code, 2) << options;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(RefereeOption, ThePublishedTheoremOnTruthfulReportingIsFalse) {
  ASSERT_EQ(run_trilemma("check alignment-game-aaai --claim theorem6_example --referee report.md")
                .exit_code,
            0);
  expect_in_order(read_file("report.md"), {R"(p_{\infty }=(0,1))", R"(\hat{p}_{\infty }=(1,0))",
                                           R"(=\log 2)", R"(=\log 3)"});
}

}  // namespace
}  // namespace trilemma::testing
