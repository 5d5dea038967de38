#include <memory>
#include <nlohmann/json.hpp>
#include <span>
#include <sstream>
#include <utility>

#include "commands/plot_data.hpp"
#include "python/native/call.hpp"
#include "reports/html/audit_page.hpp"
#include "reports/html/game_page.hpp"
#include "reports/html/simulation_page.hpp"
#include "reports/json/games.hpp"
#include "reports/json/values.hpp"
#include "reports/text/audit.hpp"
#include "reports/text/game.hpp"
#include "reports/text/round_table.hpp"
#include "reports/text/simulation.hpp"

namespace trilemma::python {
namespace {

using commands::Context;

template <class Result>
std::shared_ptr<const Result> share_result(Result result) {
  return std::make_shared<const Result>(std::move(result));
}

template <class Result>
std::string format_streamed_json(const Result& result) {
  std::ostringstream out;
  reports::write_json(out, result);
  return std::move(out).str();
}

std::string pack_doubles(std::span<const double> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

/// All lower endpoints, and then all upper endpoints.
std::string pack_bounds(const Enclosures& values, const Context& context) {
  const commands::CommandScope scope({}, context);
  Budget budget;
  std::vector<double> endpoints(2 * values.size());
  const std::span<double> all(endpoints);
  write_bounds(values, {all.first(values.size()), all.last(values.size())}, budget);
  return pack_doubles(endpoints);
}

reports::GameLabels make_game_labels(const Request& request) {
  return {.source = "A game from Python",
          .K = request.arguments.get_text("-K"),
          .M = request.arguments.get_text("-M")};
}

commands::RunCommandOptions make_run_options(const Request& request) {
  const commands::Arguments& arguments = request.arguments;
  return {.game = request.game.value(),
          .pools = commands::parse_pools(arguments),
          .bits = arguments.get_integer(commands::bits_option),
          .rounds = arguments.get_integer(commands::rounds_option),
          .finds_limit = !arguments.has_option("--no-limit"),
          .output_directory = arguments.get_text("--out"),
          .force = arguments.has_option("--force"),
          .limits = arguments.get_limits()};
}

Output call_weights(const Request& request, const Context& context) {
  const commands::Arguments& arguments = request.arguments;
  const auto result = share_result(
      commands::run_weights({request.game.value(), commands::parse_pool_size(arguments, "-K"),
                             arguments.get_integer(commands::bits_option), arguments.get_limits()},
                            context));
  return {{{"json", [result](const Context&) { return format_streamed_json(*result); }}}};
}

Output call_run(const Request& request, const Context& context) {
  const commands::RunCommandOptions options = make_run_options(request);
  const auto result = share_result(commands::run_game(options, context));
  Output output;
  output.renderers["json"] = [result](const Context&) {
    return reports::format_summary_json(*result);
  };
  output.renderers["text"] = [result](const Context&) { return reports::format_run(*result); };
  output.renderers["masses"] = [result](const Context& render_context) {
    return pack_bounds(result->masses, render_context);
  };
  output.renderers["html"] = [result, limits = options.limits,
                              labels = make_game_labels(request)](const Context& page_context) {
    const auto data = commands::compute_game_plot_data(result->input.game, result->pools,
                                                       result->last_round, limits, page_context);
    return reports::render_run_page(result->input, data, labels);
  };
  return output;
}

/// The table of `run --csv`. The JSON has the names of the observables, and those of the states. A
/// row has the round, and both endpoints for each of those columns.
Output call_tabulate(const Request& request, const Context& context) {
  commands::RunCommandOptions options = make_run_options(request);
  options.tabulates_by_default = true;
  options.round_stride = request.arguments.get_integer(commands::every_option);
  const auto top_count = request.arguments.get_integer(commands::top_option);
  options.states = {top_count, !top_count};
  std::vector<std::string> observable_names;
  observable_names.reserve(reports::observable_columns.size());
  for (const auto& column : reports::observable_columns) observable_names.emplace_back(column.key);
  std::string json;
  std::vector<double> rows;
  commands::RunCallbacks callbacks;
  callbacks.on_table_header = [&](const std::vector<std::string>& state_names) {
    json = reports::format_compact_json(reports::Json::array({observable_names, state_names}));
  };
  callbacks.on_row = [&](const commands::RoundRow& row, Bits /*bits*/) {
    const auto add_entry = [&](const Interval& x) {
      rows.insert(rows.end(), {x.lo_double(), x.hi_double()});
    };
    rows.push_back(static_cast<double>(row.round));
    for (const auto& column : reports::observable_columns)
      add_entry(row.observables.*column.member);
    for (const Interval& mass : row.masses) add_entry(mass);
  };
  static_cast<void>(commands::run_game(options, context, callbacks));
  return {{{"json", [json = std::move(json)](const Context&) { return json; }},
           {"rows", [rows = std::move(rows)](const Context&) { return pack_doubles(rows); }}}};
}

Output call_audit(const Request& request, const Context& context) {
  const auto options = commands::parse_audit_options(request.arguments, request.game.value());
  const auto result = share_result(commands::run_audit(options, context));
  Output output;
  output.renderers["json"] = [result](const Context&) { return reports::format_json(*result); };
  output.renderers["text"] = [result](const Context&) { return reports::format_audit(*result); };
  output.renderers["html"] = [result, limits = options.limits,
                              labels = make_game_labels(request)](const Context& page_context) {
    const auto data = commands::compute_audit_plot_data(*result, limits, page_context);
    return reports::render_audit_page(*result, data, labels);
  };
  return output;
}

Output call_simulate(const Request& request, const Context& context) {
  const auto options = commands::parse_simulate_options(request.arguments, request.game.value());
  const auto result = share_result(commands::run_simulate(options, context));
  Output output;
  output.renderers["json"] = [result](const Context&) { return reports::format_json(*result); };
  output.renderers["text"] = [result](const Context&) {
    return reports::format_simulation(*result);
  };
  output.renderers["html"] = [result, pools = options.pools, limits = options.limits,
                              labels = make_game_labels(request)](const Context& page_context) {
    const auto data = commands::compute_game_plot_data(
        result->input.game, pools, result->sampling.rounds, limits, page_context);
    return reports::render_simulation_page(*result, data, labels);
  };
  return output;
}

}  // namespace

std::map<std::string, Call> list_game_calls() {
  return {{"weights", call_weights},
          {"run", call_run},
          {"tabulate", call_tabulate},
          {"audit", call_audit},
          {"simulate", call_simulate}};
}

}  // namespace trilemma::python
