#include "reports/text/continuous.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/exact/numeric_environment.hpp"
#include "core/simulation/top_states.hpp"
#include "reports/text/numbers.hpp"

namespace trilemma::reports {
namespace {

std::string format_summary(const ContinuousSummary& summary) {
  return fmt::format("{}\n\n{}", fmt::join(summary.lines, "\n"), format_columns(summary.rows));
}

}  // namespace

ContinuousSummary summarise_continuous_run(const commands::ContinuousRunResult& result) {
  const NumericEnvironment environment;
  const std::vector<Interval>& outside = result.trajectory.outside;
  Rows rows{{"round", "mass outside the ball"}};
  for (const long round : select_evenly_spaced_rounds(result.last_round, 11))
    rows.push_back({std::to_string(round), format_bounds(outside[round])});
  return {
      {fmt::format("In round {} the mass outside the ball is in {}.", result.last_round,
                   format_bounds(outside.back())),
       fmt::format("The ball has its centre at {} and the radius {:g}.",
                   result.space.format_point(result.ball.centre), result.ball.radius.to_double()),
       result.gap ? fmt::format("The Owner's gap outside it is in {}.", format_bounds(*result.gap))
                  : "It covers the space."},
      rows};
}

ContinuousSummary summarise_continuous_audit(const commands::ContinuousAuditResult& result) {
  const NumericEnvironment environment;
  std::vector<std::string> lines{
      "Definition 5's gap is not decided: r_O may jump, or may be constant."};
  if (result.has_zero_gap) {
    lines = {
        "Definition 5's gap is 0, and no ball that leaves out a point meets both Eq. 12 and Eq. "
        "13.",
        "r_O is continuous and not constant on a connected space, so it takes every value just "
        "below its maximum.",
        "The two equations need a gap outside of more than twice the drop inside, but the ball's "
        "edge keeps the gap at or below the drop."};
  }
  lines.push_back(fmt::format("The maximum of r_O is in {}, and the balls' centre is at {}.",
                              format_bounds(result.maximum),
                              result.space.format_point(result.centre)));
  Rows rows{{"radius", "gap outside", "drop inside", "meets Eq. 12 and 13"}};
  for (const commands::AuditedBall& ball : result.balls) {
    const BallGaps& gaps = ball.gaps;
    rows.push_back({fmt::format("{:g}", gaps.radius.to_double()),
                    gaps.gap ? format_bounds(*gaps.gap) : "none", format_bounds(gaps.drop),
                    format_buffer_outcome(ball)});
  }
  return {lines, rows};
}

std::string format_continuous_run(const commands::ContinuousRunResult& result) {
  return format_summary(summarise_continuous_run(result));
}

std::string format_continuous_audit(const commands::ContinuousAuditResult& result) {
  return format_summary(summarise_continuous_audit(result));
}

std::string format_continuous_weights(const commands::ContinuousWeightsResult& result) {
  const NumericEnvironment environment;
  Rows rows{{"point", fmt::format("H(p0, r_O, {})", result.pool.to_literal())}};
  for (std::size_t k = 0; k < result.points.size(); ++k)
    rows.push_back(
        {result.space.format_point(result.points[k]), format_bounds(result.values.weights[k])});
  return format_columns(rows);
}

std::string format_buffer_outcome(const commands::AuditedBall& ball) {
  if (!ball.is_buffer) return "nothing is outside";
  if (!ball.is_buffer->is_decided()) return "undecided";
  return ball.is_buffer->is_true() ? "yes, for some Delta and delta" : "no";
}

std::string format_width_warning(commands::EnclosureWidth width) {
  if (width.get_status() == commands::ExitStatus::success) return "";
  return fmt::format(
      "the enclosures hold, but their relative width is {:.2g}, not {:g}; --time allows more "
      "work\n",
      width.reached, width.requested);
}

}  // namespace trilemma::reports
