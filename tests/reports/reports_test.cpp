#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "commands/plot_data.hpp"
#include "reports/ci/junit.hpp"
#include "reports/html/game_page.hpp"
#include "reports/json/claims.hpp"
#include "reports/json/games.hpp"
#include "reports/output_files.hpp"
#include "reports/text/check.hpp"
#include "reports/text/game.hpp"
#include "tests/commands/inputs.hpp"

namespace trilemma::reports {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Reports, RenderWeightsAsTextAndJson) {
  const auto result = commands::run_weights({commands::make_test_game(), PoolSize(2)});
  EXPECT_THAT(format_weights(result), HasSubstr("  a      1.5833333333\n  b      0.80555555556\n"));
  EXPECT_THAT(format_weights(result, {.top_count = 1}), HasSubstr("and 1 more"));
  std::ostringstream json;
  write_json(json, result);
  EXPECT_THAT(json.str(), HasSubstr(R"({"state":"a","H":{"lo":"1.58333333333)"));
}

TEST(Reports, RenderOneCheckResultInEachFormat) {
  auto result = commands::run_check(commands::make_test_check_options());
  commands::ClaimResults& claims = result.claims;
  EXPECT_THAT(format_claim_results(claims), HasSubstr("square_grows  REFUTED"));
  EXPECT_THAT(format_claim_results(claims, Colour::enabled), HasSubstr("\x1b[1;31mREFUTED\x1b[0m"));
  EXPECT_THAT(format_json(result), HasSubstr(R"("verdict": "refuted")"));
  EXPECT_THAT(render_junit(claims), HasSubstr(R"(tests="2" failures="1" errors="0")"));
  EXPECT_THAT(render_referee_notes(claims, ReportFormat::markdown), Not(HasSubstr("interrupted")));
  claims.is_interrupted = true;
  EXPECT_THAT(render_referee_notes(claims, ReportFormat::latex), HasSubstr("interrupted"));
}

TEST(Reports, GamePageShowsOnlyTheComputedPlotData) {
  const GameFromTable input = commands::make_test_game();
  auto data = commands::compute_game_plot_data(input.game, commands::make_test_pools(), 5);
  EXPECT_THAT(render_run_page(input, data, {"games/a.csv"}), HasSubstr("<h3>Decay</h3>"));
  data.decay.reset();
  const std::string page = render_run_page(input, data, {"games/a.csv"});
  EXPECT_THAT(page, Not(HasSubstr("<h3>Decay</h3>")));
  EXPECT_THAT(page, HasSubstr("The time ran out before all plots were made."));
}

}  // namespace
}  // namespace trilemma::reports
