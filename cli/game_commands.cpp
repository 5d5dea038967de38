#include <fmt/format.h>

#include <iostream>

#include "cli/command_list.hpp"
#include "cli/game_options.hpp"
#include "cli/output_options.hpp"
#include "cli/space_options.hpp"
#include "cli/terminal.hpp"
#include "commands/audit.hpp"
#include "commands/plot_data.hpp"
#include "commands/run.hpp"
#include "commands/run_groups.hpp"
#include "commands/simulate.hpp"
#include "commands/weights.hpp"
#include "core/language/input_error.hpp"
#include "reports/html/audit_page.hpp"
#include "reports/html/game_page.hpp"
#include "reports/html/simulation_page.hpp"
#include "reports/json/game_groups.hpp"
#include "reports/json/games.hpp"
#include "reports/text/audit.hpp"
#include "reports/text/game.hpp"
#include "reports/text/game_groups.hpp"
#include "reports/text/round_table.hpp"
#include "reports/text/simulation.hpp"
#include "reports/text/table_summary.hpp"

namespace trilemma::cli {
namespace {

using commands::Curators;

std::vector<Option> declare_state_options() {
  return {{"--top", "N", "Of a large game, show the N leading states"},
          {"--all", "", "Show every state, as --json does"}};
}

commands::StateSelection parse_state_selection(const Arguments& arguments) {
  return {arguments.get_integer(commands::top_option), arguments.has_option("--all")};
}

ExitStatus execute_weights(const Arguments& arguments) {
  Terminal terminal;
  const auto result =
      commands::run_weights({parse_table_file(arguments), parse_pool_size(arguments, "-K"),
                             arguments.get_integer(commands::bits_option), arguments.get_limits()},
                            terminal.make_context());
  if (arguments.requests_json()) {
    reports::write_json(std::cout, result);
  } else {
    fmt::print("{}", reports::format_weights(result, parse_state_selection(arguments)));
  }
  return ExitStatus::success;
}

commands::RunCommandOptions parse_run_options(const Arguments& arguments) {
  const bool is_csv = arguments.has_option("--csv");
  if (is_csv && (arguments.requests_json() || arguments.has_option("--out")))
    throw InputError("--csv prints the rounds alone, so it goes with neither --json nor --out");
  commands::RunCommandOptions options{.game = parse_table_file(arguments),
                                      .pools = parse_pools(arguments),
                                      .bits = arguments.get_integer(commands::bits_option),
                                      .rounds = arguments.get_integer(commands::rounds_option),
                                      .round_list = arguments.get_text("--show"),
                                      .round_stride = arguments.get_integer(commands::every_option),
                                      .tabulates_by_default = is_csv,
                                      .states = parse_state_selection(arguments),
                                      .finds_limit = !is_csv && !arguments.has_option("--no-limit"),
                                      .output_directory = arguments.get_text("--out"),
                                      .force = arguments.has_option("--force"),
                                      .limits = arguments.get_limits()};
  if (!is_csv && !arguments.requests_json())
    options.default_state_count = reports::text_table_state_count;
  return options;
}

ExitStatus execute_run_groups(const Arguments& arguments) {
  for (const char* name : {"--show", "--every", "--csv", "--no-limit", "--out", "--report"}) {
    if (!arguments.has_option(name)) continue;
    throw InputError(
        fmt::format("{} does not go with --group-by; select one game with --where", name));
  }
  Terminal terminal;
  const auto result =
      commands::run_game_groups({.table = parse_table_file(arguments),
                                 .group_column = arguments.get_text("--group-by").value(),
                                 .pools = parse_pools(arguments),
                                 .bits = arguments.get_integer(commands::bits_option),
                                 .rounds = arguments.get_integer(commands::rounds_option),
                                 .limits = arguments.get_limits()},
                                terminal.make_context());
  terminal.print_text("");
  if (arguments.requests_json()) {
    reports::write_json(std::cout, result);
  } else {
    fmt::print("{}", reports::format_game_groups(result, parse_state_selection(arguments)));
  }
  return result.status;
}

ExitStatus execute_run(const Arguments& arguments) {
  if (arguments.has_option("--group-by")) return execute_run_groups(arguments);
  const commands::RunCommandOptions options = parse_run_options(arguments);
  Terminal terminal;
  const commands::Context context = terminal.make_context();
  commands::RunCallbacks callbacks;
  callbacks.on_trajectory = [&](const GameFromTable& input, long last_round) {
    terminal.print_text("");
    if (!arguments.has_option("--report")) return;
    const auto data = commands::compute_game_plot_data(input.game, options.pools, last_round,
                                                       options.limits, context);
    save_report(arguments, reports::render_run_page(input, data, get_game_labels(arguments)));
  };
  if (arguments.has_option("--csv")) {
    callbacks.on_game = [](const GameFromTable& input) {
      fmt::print(stderr, "{}\n", reports::format_table_summary(input.summary));
    };
    callbacks.on_table_header = [&](const std::vector<std::string>& state_names) {
      terminal.print_text(reports::format_csv_header(state_names));
    };
    callbacks.on_row = [](const commands::RoundRow& row, Bits bits) {
      fmt::print("{}", reports::format_csv_row(row, bits));
    };
  }
  const auto result = commands::run_game(options, context, callbacks);
  if (arguments.requests_json()) {
    reports::write_json(std::cout, result);
  } else if (!arguments.has_option("--csv")) {
    fmt::print("{}", reports::format_run(result, options.states));
  }
  return result.status;
}

void prepare_limit_certificate(const Arguments& arguments) {
  commands::archive_limit_certificate(*arguments.get_text("--out"),
                                      get_overwrite_policy(arguments));
}

ExitStatus execute_audit(const Arguments& arguments) {
  const auto options = commands::parse_audit_options(arguments, parse_table_file(arguments));
  Terminal terminal;
  const auto result = commands::run_audit(options, terminal.make_context());
  fmt::print("{}", arguments.requests_json() ? reports::format_json(result)
                                             : reports::format_audit(result));
  if (arguments.has_option("--report")) {
    const auto data =
        commands::compute_audit_plot_data(result, options.limits, terminal.make_context());
    save_report(arguments, reports::render_audit_page(result, data, get_game_labels(arguments)));
  }
  return result.status;
}

ExitStatus execute_simulate(const Arguments& arguments) {
  const auto options = commands::parse_simulate_options(arguments, parse_table_file(arguments));
  Terminal terminal;
  const auto result = commands::run_simulate(options, terminal.make_context());
  fmt::print("{}", arguments.requests_json() ? reports::format_json(result)
                                             : reports::format_simulation(result));
  if (arguments.has_option("--report")) {
    const auto data =
        commands::compute_game_plot_data(result.input.game, options.pools, result.sampling.rounds,
                                         options.limits, terminal.make_context());
    save_report(arguments,
                reports::render_simulation_page(result, data, get_game_labels(arguments)));
  }
  return result.status;
}

}  // namespace

Command declare_weights_command() {
  return add_space_variant(
      {"weights", "The Owner's Bradley-Terry weight at each state, certified",
       declare_game_options(Curators::owner_only, declare_state_options()), execute_weights},
      declare_continuous_weights());
}

Command declare_run_command() {
  const std::vector<Option> options{
      {"--rounds", "T", "Rounds to follow (default: 10). The limit does not depend on it"},
      {"--show", "LIST", "Also show these rounds, such as 0,1,5..10 or all"},
      {"--every", "N", "Also show every Nth round"},
      {"--csv", "", "Print only the shown rounds (default: all), as CSV"},
      {"--no-limit", "", "Do not seek the limit"},
      {"--group-by", "COLUMN", "Run one game for each value of this column, and summarise them"},
      {.name = "--out",
       .value_name = "DIR",
       .help = "Have the checker prove the limit, and write the certificate there",
       .prepare_output = prepare_limit_certificate},
      declare_page_option()};
  return add_space_variant(
      {"run", "The certified trajectory of a game, and its limit",
       declare_game_options(Curators::both, join_options(options, declare_state_options())),
       execute_run},
      declare_continuous_run());
}

Command declare_audit_command() {
  std::vector<Option> options = declare_game_options(
      Curators::both,
      {{"--delta", "D",
        "Lemma 1's buffer parameter, such as 0.01 or Delta_O/10 (default: Delta_O/4)"},
       {"--sweep", "NAME[=LIST]", "A table over K, M or delta, such as K=2..8,100,inf"},
       declare_page_option()});
  // --sweep may replace -K or -M.
  for (Option& option : options)
    option.is_required = option.is_required && !option.name.starts_with('-');
  return add_space_variant(
      {"audit", "The paper's constants for a game, beside the true ones", options, execute_audit},
      declare_continuous_audit());
}

Command declare_simulate_command() {
  return {"simulate", "The loop with real draws, beside the certified trajectory. Statistical",
          declare_game_options(
              Curators::both,
              {{"--rounds", "T", "Rounds to draw (default: 20)"},
               {"--batch", "N", "Items that each curator picks in a round (default: 1000)"},
               {"--first-size", "N", "Items in the first dataset (default: the batch)"},
               {"--dataset", "replace|accumulate",
                "What a batch does to the dataset (default: replace)"},
               {"--replicates", "N", "Independent runs (default: 100)"},
               {"--seed", "N", "The seed of the draws (default: 1)"},
               {"--top", "N", "States to follow (default: 6)"},
               declare_page_option()}),
          execute_simulate};
}

}  // namespace trilemma::cli
