#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/arguments.hpp"
#include "commands/context.hpp"
#include "commands/game_input.hpp"
#include "commands/output_file.hpp"
#include "properties/check/check_claim.hpp"

namespace trilemma::commands {

/// The options that `check` and `tighten` share.
struct SearchOptions {
  /// Claim files or libraries. The default is alignment-game.
  std::vector<std::string> claim_sources;
  /// Globs that select claims by name. The default is all claims.
  std::vector<std::string> claim_patterns;
  /// Pins r_O, r_P and p0.
  std::optional<GameSource> game;
  /// NAME=VALUE, as for --set.
  std::vector<std::string> assignments;
  std::optional<long> seed;
  std::optional<long> trials;
  /// For certificates. If it is empty, no file is written.
  std::string output_directory = default_output_directory;
  bool force = false;
  ResourceLimits limits;
  /// Turns all proving off.
  bool no_prove = false;
  /// The contents of the `claim_sources` that are in memory, by name.
  std::map<std::string, std::string> claim_texts;

  [[nodiscard]] InputPaths list_input_paths() const;
};

/// Leaves the claim sources, the game and the output directory at their defaults.
[[nodiscard]] SearchOptions parse_search_arguments(const Arguments& arguments);

struct ClaimSelection {
  std::vector<Claim> claims;
  std::optional<TableSummary> table;
};

/// Loads, filters and pins the claims. Throws InputError if none remains.
[[nodiscard]] ClaimSelection select_claims(const SearchOptions& options, const Context& context);

/// Whether `patterns` is empty or has a glob that matches `name`.
[[nodiscard]] bool is_claim_selected(const std::string& name,
                                     const std::vector<std::string>& patterns);

/// Validates the seed, and the trial count with `no_prove`.
[[nodiscard]] CheckOptions make_check_options(const SearchOptions& options);

/// The claims of a file, of a library, or for "-" of standard input.
[[nodiscard]] std::vector<Claim> load_claim_source(
    const std::string& source, const std::function<bool(const std::string&)>& library_filter = {});

}  // namespace trilemma::commands
