#include "commands/claim_selection.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <algorithm>
#include <iterator>

#include "commands/option_values.hpp"
#include "core/input/text_input.hpp"
#include "core/language/input_error.hpp"
#include "core/language/limits.hpp"
#include "properties/libraries/loader.hpp"

namespace trilemma::commands {
namespace {

constexpr const char* default_library = "alignment-game";

bool matches_glob(const std::string& pattern, const std::string& name) {
  return ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

/// `names` has those of the claims that were not loaded.
void filter_claims(std::vector<Claim>& claims, std::vector<std::string> names,
                   const std::vector<std::string>& patterns) {
  for (const Claim& claim : claims) names.push_back(claim.name);
  for (const std::string& pattern : patterns) {
    if (std::ranges::any_of(names,
                            [&](const std::string& name) { return matches_glob(pattern, name); }))
      continue;
    throw InputError(
        fmt::format("--claim: no claim matches '{}'{}", pattern, suggest_name(pattern, names)));
  }
  std::erase_if(claims,
                [&](const Claim& claim) { return !is_claim_selected(claim.name, patterns); });
}

/// The variable called `name`, or if the claim has none of the game's names, the variable of
/// `kind` at `position`.
std::optional<std::string> find_game_variable(const Claim& claim, const std::string& name,
                                              Kind kind, int position) {
  const bool matches_by_name = claim.find_variable("r_O") != nullptr ||
                               claim.find_variable("r_P") != nullptr ||
                               (kind == Kind::dist && claim.find_variable("p0") != nullptr);
  for (const Variable& variable : claim.variables) {
    if (variable.kind != kind || variable.existential) continue;
    const Node& node = claim.graph[variable.node];
    if (node.domain != 0 || node.type == Type::family) continue;
    if (matches_by_name && (kind == Kind::reward || claim.find_variable(name) != nullptr)
            ? variable.name == name
            : position-- == 0)
      return variable.name;
  }
  return std::nullopt;
}

TableSummary pin_game(std::vector<Claim>& claims, const SearchOptions& options,
                      const Context& context) {
  const bool needs_public = std::ranges::any_of(claims, [](const Claim& claim) {
    return find_game_variable(claim, "r_P", Kind::reward, 1).has_value();
  });
  const GameFromTable input = load_game(
      *options.game, needs_public ? Curators::both : Curators::owner_only, options.limits, context);
  const Game& game = input.game;
  if (game.size() > limits::max_claim_states) {
    throw InputError(fmt::format("--game: {} states exceed the limit of {} for a claim",
                                 game.size(), limits::max_claim_states));
  }
  std::vector<Claim> pinned_claims;
  for (Claim& claim : claims) {
    const auto owner = find_game_variable(claim, "r_O", Kind::reward, 0);
    const auto public_reward = find_game_variable(claim, "r_P", Kind::reward, 1);
    const auto initial = find_game_variable(claim, "p0", Kind::dist, 0);
    if (!(owner || public_reward || initial) ||
        !claim.states.contains_count(static_cast<int>(game.size()))) {
      invoke_callback(context.on_note,
                      fmt::format("{} is left out, as it is not about a game of {} states",
                                  claim.name, game.size()));
      continue;
    }
    if (owner) claim = pin_variable(claim, *owner, {"--game", game.owner().to_list_literal()});
    if (public_reward)
      claim =
          pin_variable(claim, *public_reward, {"--game", game.public_reward().to_list_literal()});
    if (initial) claim = pin_variable(claim, *initial, {"--game", game.format_initial_literal()});
    pinned_claims.push_back(std::move(claim));
  }
  if (pinned_claims.empty()) throw InputError("--game: none of the claims is about such a game");
  claims = std::move(pinned_claims);
  return input.summary;
}

void pin_assignment(std::vector<Claim>& claims, const std::string& assignment,
                    const Context& context) {
  const std::size_t equals = assignment.find('=');
  if (equals == std::string::npos)
    throw InputError(fmt::format("--set takes NAME=VALUE, not '{}'", assignment));
  std::string name = assignment.substr(0, equals);
  std::erase(name, ' ');
  std::vector<std::string> declared_names;
  for (Claim& claim : claims) {
    for (const Variable& variable : claim.variables) declared_names.push_back(variable.name);
    const Variable* variable = claim.find_variable(name);
    if (variable == nullptr) continue;
    if (variable->large || variable->existential) {
      invoke_callback(context.on_note,
                      fmt::format("in {}, {} is {} and stays free", claim.name, name,
                                  variable->large ? "large" : "chosen by 'exists'"));
    } else {
      claim = pin_variable(claim, name, {"--set " + name, assignment.substr(equals + 1)});
    }
  }
  if (std::ranges::count(declared_names, name) == 0) {
    throw InputError(
        fmt::format("--set: no claim declares '{}'{}", name, suggest_name(name, declared_names)));
  }
}

}  // namespace

SearchOptions parse_search_arguments(const Arguments& arguments) {
  return {.claim_patterns = arguments.get_values("--claim"),
          .assignments = arguments.get_values("--set"),
          .seed = arguments.get_integer(seed_option),
          .trials = arguments.get_integer(trials_option),
          .force = arguments.has_option("--force"),
          .limits = arguments.get_limits(),
          .no_prove = arguments.has_option("--no-prove")};
}

InputPaths SearchOptions::list_input_paths() const {
  return {claim_sources, game ? list_table_paths(*game) : std::vector<std::string>()};
}

bool is_claim_selected(const std::string& name, const std::vector<std::string>& patterns) {
  const auto matches_name = [&](const std::string& pattern) { return matches_glob(pattern, name); };
  return patterns.empty() || std::ranges::any_of(patterns, matches_name);
}

std::vector<Claim> load_claim_source(
    const std::string& source, const std::function<bool(const std::string&)>& library_filter) {
  return source == "-" ? load_claims(Source{"standard input", read_input(source)})
                       : load_claims(source, library_filter);
}

ClaimSelection select_claims(const SearchOptions& options, const Context& context) {
  std::vector<std::string> sources = options.claim_sources;
  if (sources.empty()) sources.emplace_back(default_library);
  std::vector<Claim> claims;
  std::vector<std::string> omitted_names;
  const auto is_needed = [&](const std::string& name) {
    if (is_claim_selected(name, options.claim_patterns)) return true;
    omitted_names.push_back(name);
    return false;
  };
  for (const std::string& source : sources) {
    const auto text = options.claim_texts.find(source);
    std::ranges::move(text != options.claim_texts.end() ? load_claims(Source{source, text->second})
                                                        : load_claim_source(source, is_needed),
                      std::back_inserter(claims));
  }
  if (claims.empty() && omitted_names.empty())
    throw InputError(fmt::format("{}: there is no claim in it", fmt::join(sources, ", ")));
  filter_claims(claims, std::move(omitted_names), options.claim_patterns);
  std::optional<TableSummary> table;
  if (options.game) table = pin_game(claims, options, context);
  for (const std::string& assignment : options.assignments)
    pin_assignment(claims, assignment, context);
  return {std::move(claims), std::move(table)};
}

CheckOptions make_check_options(const SearchOptions& options) {
  if (options.no_prove && options.trials == 0)
    throw InputError("--trials 0 and --no-prove together leave nothing to do");
  return {.seed = static_cast<std::uint64_t>(seed_option.validate(options.seed).value_or(1)),
          .trials = trials_option.validate(options.trials),
          .seconds = options.limits.seconds,
          .no_prove = options.no_prove};
}

}  // namespace trilemma::commands
