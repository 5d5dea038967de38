#include "reports/text/game.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/exact/numeric_environment.hpp"
#include "core/input/text_input.hpp"
#include "reports/text/columns.hpp"
#include "reports/text/limit.hpp"
#include "reports/text/numbers.hpp"
#include "reports/text/round_table.hpp"
#include "reports/text/table_summary.hpp"

namespace trilemma::reports {
namespace {

constexpr std::size_t default_state_count = 20;

/// One row for each selected state, and the number of omitted states.
std::string format_state_table(const Game& game, const std::string& heading,
                               const Enclosures& values, Bits bits,
                               const commands::StateSelection& selection) {
  const NumericEnvironment environment;
  const int digits = std::max(1, static_cast<int>((bits.count - 1) * 1000 / 3322));
  const States states = selection.select_states(values, default_state_count);
  Rows rows{{"state", heading}};
  for (const std::size_t state : states)
    rows.push_back({truncate_text(game.name(state)), format_enclosure(values[state], digits)});
  std::string text = format_columns(rows);
  if (states.size() < values.size())
    text +=
        fmt::format("  and {} more (--top N or --all shows them)\n", values.size() - states.size());
  return text;
}

}  // namespace

std::string format_weights(const commands::WeightsResult& result,
                           const commands::StateSelection& selection) {
  return format_table_heading(result.input.summary) +
         format_state_table(result.input.game,
                            fmt::format("H(p0, r_O, {})", result.pool.to_literal()), result.weights,
                            result.bits, selection);
}

std::string format_run(const commands::RunCommandResult& result,
                       const commands::StateSelection& selection) {
  const Game& game = result.input.game;
  std::string text = format_table_heading(result.input.summary);
  if (result.table) text += format_round_table(*result.table) + "\n";
  text += format_state_table(game, fmt::format("mass in round {}", result.last_round),
                             result.masses, result.bits, selection);
  if (result.limit) text += "\n" + format_limit(game, *result.limit);
  return text;
}

}  // namespace trilemma::reports
