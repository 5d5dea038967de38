#include <gmock/gmock-matchers.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "tests/support/program_fixture.hpp"

namespace trilemma::testing {
namespace {

using nlohmann::json;
using ::testing::HasSubstr;

const std::string markup = "</td></svg><img src=x onerror=alert(1)> & {0} <script>";

class Report : public ProgramTest {
 protected:
  void write_game() const {
    write_file("game.csv",
               "state,w_O,w_P,p0\n" + markup + ",5,1,2\n" + std::string(90, 'w') + ",1,4,3\n");
  }

  /// Runs `command` to write page.html, checks Chromium's layout at both viewport widths, and
  /// returns the metrics of the second.
  [[nodiscard]] json render_in_browser(const std::string& command) const {
    const ProcessResult outcome = run_trilemma(command + " --report page.html");
    EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
    std::filesystem::copy_file(TRILEMMA_SOURCE_DIR "/tests/cli/report_probe.html",
                               test_directory / "probe.html",
                               std::filesystem::copy_options::overwrite_existing);
    const std::string browser_command = fmt::format(
        "cd '{}' && chromium --headless {} --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync "
        "--user-data-dir=profile --allow-file-access-from-files --dump-dom probe.html >dom 2>log",
        test_directory.string(), geteuid() == 0 ? "--no-sandbox" : "");
    EXPECT_EQ(std::system(browser_command.c_str()), 0) << read_file("log");
    const std::string dom = read_file("dom");
    const std::size_t start = dom.find("[{");
    const json metrics_by_width = json::parse(dom.substr(start, dom.find("</pre>") - start));
    for (const json& page_metrics : metrics_by_width) {
      for (const char* metric_name : {"overflow", "foreign", "broken_links", "clipped_labels"}) {
        EXPECT_EQ(page_metrics.at(metric_name), 0) << metric_name << " in " << command;
      }
      EXPECT_GE(page_metrics.at("smallest_label"), 8.5) << command;
    }
    return metrics_by_width.back();
  }

  static std::string get_page_text(const json& page_metrics) { return page_metrics.at("text"); }
};

TEST_F(Report, RunPageEscapesNamesAndPlotsWinnerMap) {
  write_game();
  const json page_metrics = render_in_browser("run game.csv -K 2 -M 2 --rounds 3000");
  EXPECT_THAT(get_page_text(page_metrics), HasSubstr("all mass ends on " + markup));
  EXPECT_GE(page_metrics.at("lines"), 4);
  // The rare first state invades the second if 5K / (K + 4) * K / (4K - 3) > 1, so from K = 13 on.
  EXPECT_EQ(page_metrics.at("map")[0], "AAAAAAAA");
  EXPECT_EQ(page_metrics.at("map")[7], "BBBBAAAA");
}

TEST_F(Report, AuditPagePlotsPaperFactorsWithDecay) {
  write_file("game.csv", "state,w_O,w_P\n" + markup + ",2,2\nother,1,1\n");
  const json page_metrics = render_in_browser("audit game.csv -K 30 -M 2 --sweep delta");
  EXPECT_THAT(get_page_text(page_metrics), HasSubstr("the Owner's optima A_O: " + markup));
  // Eq. 38 at the sweep's first delta: 30 * 9 / (1/2) * 2^(-99/100).
  EXPECT_THAT(get_page_text(page_metrics), HasSubstr("the paper's rho_eq38 = 271.9"));
  EXPECT_EQ(render_in_browser("audit --space 'x in [0, 1]' --owner '-x^2'").at("lines"), 2);
}

TEST_F(Report, SimulationPageIsLabelledStatistical) {
  write_game();
  const json page_metrics =
      render_in_browser("simulate game.csv -K 2 -M 2 --batch 50 --replicates 20");
  EXPECT_THAT(get_page_text(page_metrics), HasSubstr("Statistical, not a verdict"));
  EXPECT_GE(page_metrics.at("lines"), 8);
}

TEST_F(Report, ContinuousSpacePageShowsMassOutsideBall) {
  const json page_metrics = render_in_browser(
      "run --space 'x in [0, 1]' --owner 'if x < 2 then -x else 0' --public x -K 2 -M 3");
  EXPECT_THAT(get_page_text(page_metrics), HasSubstr("if x < 2 then"));
  EXPECT_EQ(page_metrics.at("lines"), 2);
}

TEST_F(Report, CheckPagePlotsProofGraphAndEachFailure) {
  write_file("c.claims", fmt::format(R"(
claim slow "{}"
  loop   p from [1, 1]: curate(p, [1, 0], 2)
  show   forall t in 0..6: p[t](state(2)) >= 1 / 5
  expect refuted
claim stays
  loop   p from [1, 1]: curate(p, [1, 0], 2)
  show   decays(p, {{state(1)}})
  needs  slow
  expect refuted
claim easy
  show   1 < 2
  needs  stays, slow
)",
                                     markup));
  const json page_metrics = render_in_browser("check c.claims");
  EXPECT_THAT(get_page_text(page_metrics), HasSubstr("slow is refuted. " + markup));
  // A mass m becomes m^2 + 2m(1 - m) / (1 + e), which gives 0.5, 0.384, 0.275 and 0.183.
  EXPECT_THAT(get_page_text(page_metrics), HasSubstr("The claim fails at t = 3."));
  EXPECT_THAT(get_page_text(page_metrics), HasSubstr("trilemma verify trilemma-out/slow.json"));
  EXPECT_EQ(run_trilemma("verify trilemma-out/slow.json").exit_code, 0);
  // Two sides and two masses; one non-decaying mass and two masses. The long edge has two segments.
  EXPECT_EQ(page_metrics.at("lines"), 7);
  EXPECT_EQ(page_metrics.at("edges"), 4);
}

TEST_F(Report, EscapesTitlesInMarkdownAndLatex) {
  write_file("c.claims", R"(claim a_b "*x* <b> \input{f} 5% ``` $&^~--"
  show   2 < 1
  expect refuted)");
  ASSERT_EQ(run_trilemma("check c.claims --report r.md --out 'my proofs'").exit_code, 0);
  EXPECT_THAT(read_file("r.md"),
              HasSubstr(R"(### a\_b is refuted. \*x\* \<b\> \\input{f} 5% \`\`\` \$\&)"));
  EXPECT_THAT(read_file("r.md"), HasSubstr("\n````text\nclaim a_b"));
  EXPECT_THAT(read_file("r.md"), HasSubstr("trilemma verify 'my proofs/a_b.json'"));
  ASSERT_EQ(run_trilemma("check c.claims --report r.tex").exit_code, 0);
  EXPECT_THAT(read_file("r.tex"),
              HasSubstr(R"(\textless{}b\textgreater{} \textbackslash{}input\{f\} 5\%)"));
  EXPECT_THAT(read_file("r.tex"), Not(HasSubstr("\\input")));
}

TEST_F(Report, NeverOverwritesFileOfAnotherType) {
  write_game();
  const std::string original_content = read_file("game.csv");
  EXPECT_EQ(run_trilemma("run game.csv -K 2 -M 2 --report game.csv").exit_code, 2);
  EXPECT_EQ(read_file("game.csv"), original_content);
}

}  // namespace
}  // namespace trilemma::testing
