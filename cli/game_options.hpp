#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"
#include "commands/game_input.hpp"
#include "reports/html/html.hpp"

namespace trilemma::cli {

/// --name, --owner, --public, --initial, --where, --decimal and --encoding.
[[nodiscard]] std::vector<Option> declare_column_options();
/// GAME, -K, -M for both curators, the column options and --bits, followed by `command_options`.
[[nodiscard]] std::vector<Option> declare_game_options(commands::Curators curators,
                                                       const std::vector<Option>& command_options);
/// --report, for an HTML page.
[[nodiscard]] Option declare_page_option();

/// The file that `option_name` names, with the column options.
[[nodiscard]] commands::TableFile parse_table_file(const Arguments& arguments,
                                                   const std::string& option_name = "GAME");
[[nodiscard]] reports::GameLabels get_game_labels(const Arguments& arguments);

}  // namespace trilemma::cli
