#include "reports/html/continuous_page.hpp"

#include <algorithm>
#include <cmath>

#include "core/exact/numeric_environment.hpp"
#include "reports/html/plot.hpp"
#include "reports/text/continuous.hpp"

namespace trilemma::reports {
namespace {

std::string render_continuous_page(const char* title, const GameLabels& labels,
                                   const std::vector<std::string>& lines, const Html& figures) {
  Html body = render_fields(make_fields(labels));
  body += render_summary(lines);
  body += Html("<div class='pair'>{}</div>\n", figures);
  return render_page(title, "The continuous space " + labels.source, body);
}

void add_enclosure(Series& series, double x, const Interval& value) {
  series.points.push_back({x, compute_log10(value)});
  series.band.push_back(
      {x, compute_log10(value.get_lower_endpoint()), compute_log10(value.get_upper_endpoint())});
}

double compute_coordinate(const Space::Axis& axis, double index, std::size_t size) {
  return std::lerp(axis.lo.to_double(), axis.hi.to_double(), index / static_cast<double>(size));
}

Html render_density_plot(const Space::Axis& axis, const ContinuousRun& run) {
  Series density{.has_markers = false};
  const double step =
      compute_coordinate(axis, 1, run.grid_size) - compute_coordinate(axis, 0, run.grid_size);
  for (std::size_t k = 0; k < run.grid_size; ++k) {
    for (const std::size_t edge : {k, k + 1}) {
      const double x = compute_coordinate(axis, static_cast<double>(edge), run.grid_size);
      density.points.push_back({x, compute_midpoint(run.grid[k]) / step});
      density.band.push_back({x, run.grid[k].lo_double() / step, run.grid[k].hi_double() / step});
    }
  }
  return render_plot(
      {.title = "The density in the last round",
       .caption =
           fmt::format("Its mean on {} equal pieces, within the shaded enclosure.", run.grid_size),
       .x_label = axis.name,
       .y_label = "density",
       .has_integer_x = false,
       .series = {density}});
}

Html render_heat_map(const Space& space, const ContinuousRun& run) {
  double max_mass = 0;
  for (const Interval& mass : run.grid) max_mass = std::max(max_mass, compute_midpoint(mass));
  Html rows;
  for (std::size_t row = run.grid_size; row-- > 0;) {
    Html cells;
    for (std::size_t column = 0; column < run.grid_size; ++column) {
      const double mass = compute_midpoint(run.grid[row * run.grid_size + column]);
      cells += Html("<td style='background: hsl(202 70% {:.0f}%); color: {}'>{}</td>",
                    96 - 68 * mass / max_mass, mass > max_mass / 2 ? "#fff" : "#000",
                    mass < 0.005 ? "" : fmt::format("{:.0f}", 100 * mass));
    }
    rows += Html("<tr>{}</tr>\n", cells);
  }
  return render_figure(
      "Masses in the last round", Html("<table class='map heat'>{}</table>", rows),
      fmt::format("Per cent of the mass, at the middle of each enclosure. {} rises to "
                  "the right and {} upwards.",
                  space.get_axes()[0].name, space.get_axes()[1].name));
}

}  // namespace

std::string render_continuous_run_page(const commands::ContinuousRunResult& result,
                                       const GameLabels& labels) {
  const NumericEnvironment environment;
  const Space& space = result.space;
  const ContinuousRun& run = result.trajectory;
  const auto [lines, rows] = summarise_continuous_run(result);
  Series outside;
  for (std::size_t round = 0; round < run.outside.size(); ++round) {
    add_enclosure(outside, static_cast<double>(round), run.outside[round]);
  }
  Html figures = render_plot({.title = "Mass outside the ball",
                              .caption = "The shaded enclosure holds for the continuum.",
                              .y_label = "mass, on a log scale",
                              .is_logarithmic = true,
                              .series = {outside}});
  figures += space.get_axes().size() == 1 ? render_density_plot(space.get_axes()[0], run)
                                          : render_heat_map(space, run);
  figures += render_figure("Enclosures", render_text_table(rows),
                           fmt::format("From {} cells.", run.refinement.cell_count));
  return render_continuous_page("The certified trajectory", labels, lines, figures);
}

std::string render_continuous_audit_page(const commands::ContinuousAuditResult& result,
                                         const GameLabels& labels) {
  const NumericEnvironment environment;
  const auto [lines, rows] = summarise_continuous_audit(result);
  Series gap{"gap outside", 0};
  Series threshold{"twice the drop inside, which it must exceed", 1, Series::Line::dashed};
  for (auto ball = result.balls.rbegin(); ball != result.balls.rend(); ++ball) {
    const double x = compute_log10(ball->gaps.radius.get_enclosure());
    if (ball->gaps.gap) add_enclosure(gap, x, *ball->gaps.gap);
    add_enclosure(threshold, x, ball->gaps.drop + ball->gaps.drop);
  }
  Html figures = render_plot({.title = "Gaps of shrinking balls",
                              .x_label = "log10 of the radius",
                              .y_label = "reward, on a log scale",
                              .has_integer_x = false,
                              .is_logarithmic = true,
                              .series = {gap, threshold}});
  figures += render_figure("Enclosures", render_text_table(rows), "");
  return render_continuous_page("Audit of the paper's gaps", labels, lines, figures);
}

}  // namespace trilemma::reports
