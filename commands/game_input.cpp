#include "commands/game_input.hpp"

#include <fmt/format.h>

#include <numeric>

#include "commands/option_values.hpp"
#include "core/fast/mass_underflow.hpp"
#include "core/input/text_input.hpp"

namespace trilemma::commands {

GameFromTable load_game(const GameSource& source, Curators curators, const ResourceLimits& limits,
                        const Context& context) {
  Budget budget = limits.make_budget();
  if (const auto* arrays = std::get_if<GameArrays>(&source)) return make_game(*arrays, budget);
  const auto* file = std::get_if<TableFile>(&source);
  if (file == nullptr) return std::get<GameFromTable>(source);
  TableOptions options = file->options;
  options.reads_public = curators == Curators::both;
  GameFromTable input = read_game(
      read_input(file->path), file->path == "-" ? "standard input" : file->path, options, budget);
  for (const std::string& note : input.notes) invoke_callback(context.on_note, note);
  return input;
}

std::vector<std::string> list_table_paths(const GameSource& source) {
  if (const auto* file = std::get_if<TableFile>(&source)) return {file->path};
  return {};
}

long clamp_default_rounds(const Game& game, Pools pools, long default_rounds, Budget& budget,
                          const Context& context) {
  const long last_round = clamp_rounds(game, pools, default_rounds, budget);
  if (last_round < default_rounds) {
    invoke_callback(
        context.on_note,
        fmt::format("the last round is {}, since a mass then falls below exp(-7e8)", last_round));
  }
  return last_round;
}

Bits resolve_bits(std::optional<long> requested_bits, Bits default_bits) {
  return {bits_option.validate(requested_bits).value_or(default_bits.count)};
}

States StateSelection::select_states(const Enclosures& values, std::size_t default_count) const {
  const auto count = top_option.validate(top_count);
  if (!selects_all && (count || values.size() > default_count))
    return values.find_top_states(count.value_or(default_count));
  States states(values.size());
  std::iota(states.begin(), states.end(), 0);
  return states;
}

}  // namespace trilemma::commands
