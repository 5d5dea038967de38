#include "cli/game_options.hpp"

#include <fmt/format.h>

#include <optional>

#include "cli/output_options.hpp"
#include "core/language/input_error.hpp"
#include "reports/output_files.hpp"

namespace trilemma::cli {
namespace {

std::optional<DecimalMark> parse_decimal_mark(const Arguments& arguments) {
  const auto text = arguments.get_text("--decimal");
  if (!text) return std::nullopt;
  if (*text == "point" || *text == ".") return DecimalMark::point;
  if (*text == "comma" || *text == ",") return DecimalMark::comma;
  throw InputError(fmt::format("--decimal must be point or comma, not {}", *text));
}

}  // namespace

std::vector<Option> declare_column_options() {
  return {
      {"--name", "COLUMN", "The states' names (default: state, else the first column of text)"},
      {"--owner", "FORMULA",
       "The Owner's reward: a column, or a formula such as 'elo / 400 * log(10)' (default: r_O)"},
      {"--public", "FORMULA", "The Public's reward, likewise (default: r_P)"},
      {"--initial", "FORMULA", "The starting masses, likewise (default: p0, else equal)"},
      {.name = "--where",
       .value_name = "COLUMN=VALUE",
       .help = "Read only the rows with this value; may be repeated",
       .is_repeatable = true},
      {"--decimal", "point|comma", "The decimal mark, for a table that leaves it open"},
      {"--encoding", "NAME", "The table's encoding (default: UTF-8)"},
  };
}

std::vector<Option> declare_game_options(commands::Curators curators,
                                         const std::vector<Option>& command_options) {
  std::vector<Option> options{
      {"GAME", "FILE", "A table as CSV, TSV, JSON or JSON Lines; - for standard input", true},
      {"-K", "N", "The Owner's pool size: 2 or more, or inf", true}};
  if (curators == commands::Curators::both) {
    options.push_back({"-M", "N", "The Public's pool size: 2 or more, or inf", true});
  }
  options = join_options(options, declare_column_options());
  options.push_back(
      {"--bits", "N", "Certify to a relative width of 2^-N (default: 40; in simulate 20)"});
  return join_options(options, command_options);
}

Option declare_page_option() {
  return {.name = "--report",
          .value_name = "FILE.html",
          .help = "Also write a page with plots",
          .prepare_output = [](const Arguments& arguments) {
            reports::prepare_report_file(*arguments.get_text("--report"), reports::page_extensions,
                                         get_overwrite_policy(arguments));
          }};
}

commands::TableFile parse_table_file(const Arguments& arguments, const std::string& option_name) {
  return {arguments.get_text(option_name).value(),
          {.name = arguments.get_text("--name"),
           .owner = arguments.get_text("--owner"),
           .public_reward = arguments.get_text("--public"),
           .initial = arguments.get_text("--initial"),
           .decimal = parse_decimal_mark(arguments),
           .encoding = arguments.get_text("--encoding").value_or(""),
           .row_conditions = arguments.get_values("--where")}};
}

reports::GameLabels get_game_labels(const Arguments& arguments) {
  return {
      .source = arguments.get_text(arguments.has_option("--space") ? "--space" : "GAME").value(),
      .K = arguments.get_text("-K"),
      .M = arguments.get_text("-M"),
      .owner_reward = arguments.get_text("--owner"),
      .public_reward = arguments.get_text("--public"),
      .initial = arguments.get_text("--initial")};
}

}  // namespace trilemma::cli
