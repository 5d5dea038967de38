#include "reports/html/game_page.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <utility>

#include "core/exact/numeric_environment.hpp"
#include "reports/html/plot.hpp"
#include "reports/html/winner_map.hpp"
#include "reports/text/limit.hpp"
#include "reports/text/numbers.hpp"
#include "reports/text/state_names.hpp"
#include "reports/text/table_summary.hpp"

namespace trilemma::reports {
namespace {

constexpr int displayed_digits = 4;
static_assert(commands::max_plotted_states == Plot::style_count);

Html render_mass_plot(const Game& game, const TopStates& leading) {
  Plot plot{.title = "Masses by round", .y_label = "mass"};
  plot.caption = "Certified enclosures, narrower than the lines.";
  if (leading.states.size() < game.size()) {
    plot.caption +=
        fmt::format(" Shown are the {} of {} states that lead at the end or on the way.",
                    leading.states.size(), game.size());
  }
  for (std::size_t k = 0; k < leading.states.size(); ++k) {
    Series& series =
        plot.series.emplace_back(Series{format_state_name(game, leading.states[k]), k});
    for (std::size_t round_index = 0; round_index < leading.rounds.size(); ++round_index) {
      series.points.push_back({static_cast<double>(leading.rounds[round_index]),
                               compute_midpoint(leading.masses[k][round_index])});
    }
  }
  return render_plot(plot);
}

Html render_state_table(const Game& game, const TopStates& leading) {
  Rows rows{{"state", "r_O", "r_P", "round 0", fmt::format("round {}", leading.rounds.back())}};
  for (std::size_t k = 0; k < leading.states.size(); ++k) {
    const std::size_t x = leading.states[k];
    rows.push_back({format_state_name(game, x),
                    fmt::format("{:.4g}", game.owner().r(x, {}).to_double()),
                    fmt::format("{:.4g}", game.public_reward().r(x, {}).to_double()),
                    format_enclosure(leading.masses[k].front(), displayed_digits),
                    format_enclosure(leading.masses[k].back(), displayed_digits)});
  }
  return render_figure("The leading states", render_text_table(rows),
                       "Rewards, and masses in the first and the last round.");
}

Series make_bound_series(std::string label, std::size_t style, const Interval& factor,
                         const Interval& ratio, long rounds) {
  const auto last = static_cast<double>(rounds);
  return {
      std::move(label),
      style,
      Series::Line::dashed,
      false,
      {{0, compute_log10(factor)}, {last, compute_log10(factor) + last * compute_log10(ratio)}}};
}

/// Lines from `start` with the slopes of the paper's factors: those that it uses for such a game,
/// or all if there are none. Each ends `margin` decades outside the range of the true masses.
void add_paper_factors(const Audit& audit, double start, long rounds, Plot& plot) {
  double min_y = start;
  for (const Series& series : plot.series) min_y = std::fmin(min_y, series.points.back().y);
  const double margin = std::max(2.0, -min_y / 3);
  const auto is_applicable = [](const AuditedConstant& constant) {
    return constant.is_factor && constant.assessments.front().outside_scope.empty();
  };
  const bool has_applicable_factor = std::ranges::any_of(audit.constants, is_applicable);
  std::size_t style = 2;
  for (const AuditedConstant& constant : audit.constants) {
    if (!(has_applicable_factor ? is_applicable(constant) : constant.is_factor) ||
        style == Plot::style_count)
      continue;
    const double slope = compute_log10(*constant.value);
    if (!std::isfinite(slope)) continue;
    const double end = std::min(static_cast<double>(rounds),
                                std::abs(((slope > 0 ? margin : min_y - margin) - start) / slope));
    plot.series.push_back({fmt::format("the paper's {} = {}", constant.name,
                                       format_enclosure(*constant.value, displayed_digits)),
                           style++,
                           Series::Line::dashed,
                           true,
                           {{0, start}, {end, start + end * slope}}});
  }
  if (style == 2) {
    plot.caption = "None of the paper's factors is known to have a value for this game.";
    return;
  }
  plot.caption =
      "Each of the paper's lines changes by its factor in every round. One that rises bounds "
      "nothing.";
  if (!has_applicable_factor)
    plot.caption += " The paper states none of them for this regime and pool size.";
}

Html render_decay_plot(const Audit& audit, const commands::DecayCurves& decay,
                       const std::vector<long>& rounds) {
  Plot plot{.title = "Decay", .y_label = "mass, on a log scale", .is_logarithmic = true};
  const auto add_series = [&](std::string label, std::size_t style,
                              const std::vector<Interval>& masses) {
    Series& series = plot.series.emplace_back(Series{std::move(label), style});
    for (std::size_t k = 0; k < rounds.size(); ++k)
      series.points.push_back({static_cast<double>(rounds[k]), compute_log10(masses[k])});
  };
  if (decay.outside_support) {
    const GameLimit& limit = *audit.limit.limit;
    add_series("mass off the winners", 0, *decay.outside_support);
    plot.series.push_back(make_bound_series("its proved bound", 0, enclose_decimal(limit.C),
                                            enclose_decimal(limit.rho), rounds.back()));
  }
  if (decay.outside_owner_optima)
    add_series("mass off the Owner's favourites", 1, *decay.outside_owner_optima);
  const double start = compute_log10(decay.initial_outside_owner_optima);
  if (std::isfinite(start)) add_paper_factors(audit, start, rounds.back(), plot);
  return render_plot(plot);
}

}  // namespace

std::string render_game_page(const std::string& title, const GameFromTable& input,
                             const commands::GamePlotData& data, const GameLabels& labels,
                             const Html& command_section) {
  const NumericEnvironment environment;
  const Game& game = input.game;
  Fields fields{{"States", std::to_string(game.size())}, {"Rounds", std::to_string(data.rounds)}};
  for (auto& field : make_fields(labels)) fields.push_back(std::move(field));
  Html body("<p class='aside'>{}</p>\n", format_table_summary(input.summary));
  body += render_fields(fields);
  if (!command_section.markup().empty())
    body += Html("{}<h2>With infinite batches that replace the dataset</h2>\n", command_section);
  body += render_summary(make_limit_lines(game, {data.audit.limit}));

  Html figures;
  if (data.leading_states) figures += render_mass_plot(game, *data.leading_states);
  if (data.decay) {
    figures += render_decay_plot(data.audit, *data.decay, data.leading_states->rounds);
    figures += render_state_table(game, *data.leading_states);
  } else {
    figures += Html("<p class='aside'>The time ran out before all plots were made.</p>");
  }
  figures += render_winner_map(game, data.winner_map);
  body += Html("<div class='pair'>{}</div>\n", figures);

  const std::filesystem::path path = labels.source;
  return render_page(title, path == "-" ? "A table from standard input" : path.filename().string(),
                     body);
}

std::string render_run_page(const GameFromTable& input, const commands::GamePlotData& data,
                            const GameLabels& labels) {
  return render_game_page("The certified trajectory", input, data, labels, {});
}

}  // namespace trilemma::reports
