#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "commands/context.hpp"
#include "commands/game_arrays.hpp"
#include "core/fast/enclosures.hpp"
#include "core/game/pools.hpp"
#include "core/game/read_game.hpp"

namespace trilemma::commands {

struct TableFile {
  /// "-" is standard input.
  std::string path;
  /// `load_game` sets `reads_public`.
  TableOptions options;
};

/// A table to read, a game that the caller has constructed, or arrays to convert.
using GameSource = std::variant<TableFile, GameFromTable, GameArrays>;

/// The curators whose rewards a command reads.
enum class Curators : std::uint8_t { owner_only, both };

/// Passes the reader's notes to `context.on_note`.
[[nodiscard]] GameFromTable load_game(const GameSource& source, Curators curators,
                                      const ResourceLimits& limits, const Context& context);
/// The path of `source`, if it is a file.
[[nodiscard]] std::vector<std::string> list_table_paths(const GameSource& source);

/// Reduces `default_rounds`, with a note, to the last round in which every mass is representable.
[[nodiscard]] long clamp_default_rounds(const Game& game, Pools pools, long default_rounds,
                                        Budget& budget, const Context& context);

/// Validates --bits. Results are certified to a relative width of 2^-bits.
[[nodiscard]] Bits resolve_bits(std::optional<long> requested_bits, Bits default_bits = {40});

/// The options --top and --all.
struct StateSelection {
  std::optional<long> top_count;
  bool selects_all = false;

  /// The `top_count` states with the largest `values`, or `default_count` of them. All states, in
  /// index order, if `selects_all`, or if `top_count` is absent and `default_count` suffices.
  [[nodiscard]] States select_states(const Enclosures& values, std::size_t default_count) const;
};

}  // namespace trilemma::commands
