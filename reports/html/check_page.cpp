#include "reports/html/check_page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>

#include "certificates/coq/theory.hpp"
#include "core/diagnostics/display_text.hpp"
#include "core/exact/numeric_environment.hpp"
#include "core/input/text_input.hpp"
#include "properties/results/strategy_text.hpp"
#include "reports/html/plot.hpp"
#include "reports/html/proof_graph.hpp"
#include "reports/referee/latex.hpp"
#include "reports/referee/markdown.hpp"
#include "reports/referee/note.hpp"
#include "reports/text/check.hpp"
#include "reports/text/paper_summary.hpp"
#include "reports/text/table_summary.hpp"

namespace trilemma::reports {
namespace {

constexpr std::size_t max_certificate_bytes = 50'000;

/// Omits the values whose enclosures are too wide to plot.
Series make_series(const Curve& curve, std::size_t style, bool is_logarithmic) {
  Series series{truncate_text(curve.label), style};
  for (std::size_t k = 0; k < curve.values.size(); ++k) {
    const Interval& value = curve.values[k].get_enclosure();
    const bool is_accurate =
        value.is_accurate_to({7}) || (!is_logarithmic && abs(value).hi_double() < 1e-20);
    const double y = is_logarithmic ? compute_log10(value) : compute_midpoint(value);
    series.points.push_back(
        {static_cast<double>(curve.first + static_cast<long>(k)), is_accurate ? y : NAN});
  }
  return series;
}

bool spans_decades(const std::vector<Curve>& curves) {
  double lo = HUGE_VAL;
  double hi = -HUGE_VAL;
  for (const Curve& curve : curves) {
    for (const Real& value : curve.values) {
      if (value.get_enclosure().is_nonpositive()) return false;
      lo = std::fmin(lo, compute_log10(value.get_enclosure()));
      hi = std::fmax(hi, compute_log10(value.get_enclosure()));
    }
  }
  return hi - lo > 1;
}

Html render_failure_plots(const Evidence& evidence, const FailureCurves& curves) {
  const std::string pools =
      evidence.explanation.unbounded.empty() ? "" : " Drawn at the least of the pool sizes.";
  Html figures;
  if (!curves.sides.empty() && curves.sides[0].values.size() > 1) {
    const bool is_comparison = curves.sides.size() == 2;
    Plot plot{.title = is_comparison ? "The two sides" : "The mass that should decay",
              .caption = (is_comparison ? fmt::format("The claim fails at {} = {}.",
                                                      curves.variable, curves.failing_value)
                                        : "No bound C rho^t with rho < 1 stays above it.") +
                         pools,
              .x_label = curves.variable,
              .is_logarithmic = spans_decades(curves.sides)};
    plot.y_label = plot.is_logarithmic ? "value, on a log scale" : "value";
    for (const Curve& side : curves.sides)
      plot.series.push_back(make_series(side, plot.series.size(), plot.is_logarithmic));
    if (is_comparison) {
      plot.includes_zero = false;
      plot.series[1].line = Series::Line::dashed;
      plot.marked_x = static_cast<double>(curves.failing_value);
    }
    figures += render_plot(plot);
  }
  if (!curves.masses.empty() && curves.masses[0].values.size() > 1) {
    Plot plot{.title = "The trajectory " + curves.loop, .caption = pools, .y_label = "mass"};
    for (const Curve& mass : curves.masses)
      plot.series.push_back(make_series(mass, plot.series.size(), false));
    figures += render_plot(plot);
  }
  return figures;
}

Html render_copyable_block(const char* summary, const std::string& text) {
  return Html("<details class='paste'><summary>{}</summary><pre>{}</pre></details>\n", summary,
              text);
}

Html render_refutation(const RefereeNote& note, const Evidence& evidence,
                       const FailureCurves& curves, const std::string& id) {
  Html statement;
  Html details;
  for (const RefereeNote::Part& part : note.parts) {
    const std::string lines = fmt::format("{}", fmt::join(part.lines, "\n"));
    if (part.heading == models_heading) {
      statement += render_copyable_block(models_heading, lines);
    } else {
      (&part == note.parts.data() ? statement : details) +=
          Html("<h4>{0}</h4><{1}>{2}</{1}>\n", part.heading, part.is_code ? "pre" : "p", lines);
    }
  }
  Html copyable_blocks = render_copyable_block("As Markdown", render_markdown(note));
  copyable_blocks += render_copyable_block("As LaTeX", render_latex(note));
  if (const std::string json = to_json(evidence.verified.certificate());
      json.size() <= max_certificate_bytes) {
    copyable_blocks += render_copyable_block("The certificate", json);
  }
  return Html(
      "<section class='refutation {}' id='{}'><h3>{}</h3>{}<div "
      "class='pair'><div>{}</div><div>{}</div></div>{}</section>\n",
      name_of(evidence.verified.finding()), id, note.heading, statement, details,
      render_failure_plots(evidence, curves), copyable_blocks);
}

Html render_proof_note(const RefereeNote& note, const std::string& id) {
  Html parts;
  for (const RefereeNote::Part& part : note.parts) {
    parts += Html("<h4>{0}</h4><{1}>{2}</{1}>\n", part.heading, part.is_code ? "pre" : "p",
                  fmt::format("{}", fmt::join(part.lines, "\n")));
  }
  return Html("<section class='proof' id='{}'><h3>{}</h3>{}</section>\n", id, note.heading, parts);
}

/// A printed page cannot expand <details>, so it lists the models once, at the end.
Html render_printed_models(const std::vector<CheckedClaim>& checked) {
  std::vector<std::string> models;
  for (const CheckedClaim& entry : checked) {
    const std::string source = format_source(entry.claim.source);
    const auto has_witness = [](const StepResult& step) { return step.evidence.has_value(); };
    if (std::ranges::none_of(entry.result.shows, commands::has_counterexample) &&
        std::ranges::none_of(entry.result.steps, has_witness))
      continue;
    for (std::size_t start = 0, end = 0; start < find_models_end(source); start = end + 1) {
      end = std::min(source.find("\nmodel ", start), find_models_end(source) - 1);
      std::string model = source.substr(start, end - start);
      if (std::ranges::count(models, model) == 0) models.push_back(std::move(model));
    }
  }
  if (models.empty()) return {};
  return Html(
      "<div class='on-paper'><h2>The models that these claims use</h2><pre>{}</pre></div>\n",
      fmt::format("{}", fmt::join(models, "\n")));
}

Html render_verdict_counts(const std::vector<CheckedClaim>& checked) {
  std::map<Verdict, int> counts;
  for (const CheckedClaim& entry : checked) ++counts[entry.result.verdict()];
  Html tiles;
  for (const auto& [verdict, count] : counts)
    tiles += Html("<li class='{0}'><b>{1}</b>{0}</li>", name_of(verdict), count);
  return Html("<ul class='tally'>{}</ul>\n", tiles);
}

/// The published results, grouped by status.
Html render_paper_summary(const std::vector<CheckedClaim>& checked) {
  const PaperSummary summary = summarise_paper(checked);
  std::map<ResultStatus, Html> groups;
  for (const ResultSummary& result : summary.results) {
    const Claim& claim = result.checked->claim;
    groups[result.result_status] +=
        Html("<li><a href='#claim-{}'>{}</a><small class='aside'>{}</small></li>\n",
             result.checked - checked.data(), claim.title.empty() ? claim.name : claim.title,
             fmt::format("{}", fmt::join(list_remarks(result), "; ")));
  }
  if (groups.empty()) return {};
  Html section("<h2>The results</h2>\n");
  for (auto group = groups.rbegin(); group != groups.rend(); ++group) {
    section += Html("<h3>{}</h3><ul class='results'>{}</ul>\n", get_status_heading(group->first),
                    group->second);
  }
  Html omitted;
  for (const OmittedStep& step : summary.omitted) {
    omitted += Html("<li>{}<small class='aside'>{}</small></li>\n", step.step, step.reason);
  }
  if (!summary.omitted.empty())
    section += Html("<h3>Not stated</h3><ul class='results'>{}</ul>\n", omitted);
  return section;
}

/// A short justification of the verdict.
std::string format_justification(const CheckedClaim& entry) {
  const ShowResult& show = entry.result.deciding();
  std::string text;
  switch (show.verdict()) {
    case Verdict::passed: text = format_trial_statistics(show.trial_statistics); break;
    case Verdict::vacuous:
      text = show.trial_statistics.passed > 0
                 ? show.get_reason()
                 : "no instance met " + show.trial_statistics.most_rejecting_hypothesis;
      break;
    case Verdict::undecided:
      text = show.get_reason();
      for (const auto& [name, value] : format_instance(show.undecided_instance)) {
        text += fmt::format("{} {} = {}",
                            name == show.undecided_instance[0].name ? ". Undecided with" : ";",
                            name, value);
      }
      break;
    default: break;
  }
  if (entry.result.shows.size() == 1 && !show.proved_subdomain.empty())
    text += "; proved for " + show.proved_subdomain;
  if (const auto theorem = coq::find_claim_theorem(entry.claim))
    text = fmt::format("Proved in Coq for all instances, as the theorem {}. {}", *theorem, text);
  if (const std::string counts = format_step_counts(entry.result.steps); !counts.empty())
    text += fmt::format("{}Steps: {}", text.empty() ? "" : ". ", counts);
  if (const std::string order = describe_choice_order(entry.claim); !order.empty())
    text += (text.empty() ? "" : ". ") + order;
  std::string expectations;
  for (const UnmetExpectation& unmet : entry.result.find_unmet_expectations(entry.claim))
    expectations += fmt::format("Expected: {}. ", describe_expectation(entry.result, unmet));
  return expectations + text;
}

}  // namespace

std::string render_check_page(const commands::ClaimResults& results,
                              const commands::CheckPlotData& data, const CheckLabels& labels) {
  const NumericEnvironment environment;
  const std::vector<CheckedClaim>& checked = results.checked;
  std::vector<std::vector<Html>> rows;
  Html refutations;
  Html proofs;
  for (std::size_t k = 0; k < checked.size(); ++k) {
    const Claim& claim = checked[k].claim;
    const ClaimResult& result = checked[k].result;
    Html links;
    for (std::size_t part = 0; part < result.shows.size(); ++part) {
      const ShowResult& show = result.shows[part];
      if (!commands::has_counterexample(show)) continue;
      const std::string id = fmt::format("witness-{}-{}", k, part);
      refutations += render_refutation(make_referee_note(claim, show), *show.evidence,
                                       data.at(k).at(part), id);
      links += Html("<a href='#{}'>witness{}</a> ", id,
                    result.shows.size() > 1 ? fmt::format("\u00A0{}", part + 1) : "");
    }
    for (std::size_t index = 0; index < result.steps.size(); ++index) {
      const StepResult& step = result.steps[index];
      if (!step.evidence) continue;
      const std::string id = fmt::format("step-{}-{}", k, index);
      refutations += render_refutation(make_referee_note(claim, step), *step.evidence, {}, id);
      links +=
          Html("<a href='#{}'>{} step\u00A0{}</a> ", id, name_of(step.get_status()), index + 1);
    }
    const std::vector<RefereeNote> proof_notes = make_proof_notes(checked[k]);
    for (std::size_t index = 0; index < proof_notes.size(); ++index) {
      const std::string id = fmt::format("proof-{}-{}", k, index);
      const bool is_open_goal = result.open_goal && index + 1 == proof_notes.size();
      proofs += render_proof_note(proof_notes[index], id);
      links += Html("<a href='#{}'>{}</a> ", id, is_open_goal ? "open\u00A0goal" : "proof");
    }
    rows.push_back({Html("<code id='claim-{}'>{}</code>", k, claim.name),
                    render_verdict_badge(result.verdict()),
                    Html("{} {}<small class='aside'>{}</small>", claim.title, links,
                         format_justification(checked[k]))});
  }

  Html body;
  if (results.table)
    body += Html("<p class='aside'>{}</p>\n", format_table_summary(*results.table));
  body += render_verdict_counts(checked);
  body += Html(
      "<p class='aside'><b>Refuted</b> and <b>proved</b> rest on certificates that anyone can "
      "check again. "
      "<b>Passed</b> means that a search found no counterexample, which is no proof.{}</p>\n",
      results.is_interrupted ? " The run was interrupted, so this is what was known by then." : "");
  if (const Html graph = render_proof_graph(checked); !graph.markup().empty()) {
    body += Html(
        "<h2>What rests on what</h2>{}<p class='aside'>The published proof of each claim uses "
        "those joined to it "
        "below. A dashed line leads to a refuted one. A claim may hold though a step of its "
        "proof fails.</p>\n",
        graph);
  }
  body += render_paper_summary(checked);
  body += Html("<h2>All verdicts</h2>{}",
               render_table("stack", {"claim", "verdict", "statement"}, rows));
  if (!refutations.markup().empty())
    body += Html("<h2>Counterexamples</h2>\n{}{}", refutations, render_printed_models(checked));
  if (!proofs.markup().empty()) body += Html("<h2>Proofs and open goals</h2>\n{}", proofs);

  std::vector<std::string> files;
  for (const CheckedClaim& entry : checked) {
    const std::string file = std::filesystem::path(entry.claim.file).filename();
    if (std::ranges::count(files, file) == 0) files.push_back(file);
  }
  std::string subtitle =
      fmt::format("{} claims, searched with seed {}", checked.size(), results.seed);
  if (labels.game_path)
    subtitle += ", on the game " + std::filesystem::path(*labels.game_path).filename().string();
  for (const std::string& assignment : labels.assignments) subtitle += ", with " + assignment;
  return render_page(fmt::format("Check of {}", fmt::join(files, ", ")), subtitle, body);
}

}  // namespace trilemma::reports
