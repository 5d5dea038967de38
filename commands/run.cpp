#include "commands/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/fast/trajectory.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/atomic_write.hpp"
#include "core/runtime/stopwatch.hpp"
#include "properties/check/certificate_store.hpp"

namespace trilemma::commands {
namespace {

std::filesystem::path get_certificate_path(const std::filesystem::path& output_directory) {
  return output_directory / "game_limit.json";
}

std::vector<long> select_rounds(const RunCommandOptions& options, long last_round) {
  const auto stride = every_option.validate(options.round_stride);
  if (stride && options.round_list) throw InputError("give --show or --every, not both");
  if (options.round_list) return parse_rounds(*options.round_list, last_round);
  std::vector<long> rounds;
  if (!stride && !options.tabulates_by_default) return rounds;
  for (long round = 0; round < last_round; round += stride.value_or(1)) rounds.push_back(round);
  rounds.push_back(last_round);
  return rounds;
}

struct RoundMasses {
  long round = 0;
  Enclosures masses;
};

/// The stages of `run_game`, which share a trajectory, a budget and a stopwatch.
struct GameRunner {
  const RunCommandOptions& options;
  const Context& context;
  const RunCallbacks& callbacks;
  const Game& game;
  Bits bits;
  Budget& budget;
  Trajectory trajectory{game, options.pools, bits};
  Stopwatch stopwatch;
  bool is_complete = true;

  /// Advances in growing strides, so that an exhausted budget still leaves a result.
  RoundMasses advance_to(long last_round) {
    std::optional<RoundMasses> latest;
    try {
      for (long round = std::min(1L, last_round); !latest || latest->round < last_round;
           round = std::min(last_round, round + 1 + round / 8)) {
        latest = {round, stopwatch.measure([&] { return trajectory.at(round, budget); })};
        invoke_callback(context.on_progress, fmt::format("round {} of {}", round, last_round));
      }
    } catch (const OutOfBudget& error) {
      if (!latest) throw;
      invoke_callback(context.on_warning, fmt::format("stopped after round {} of {}: {}",
                                                      latest->round, last_round, error.what()));
    }
    is_complete = latest->round == last_round;
    return *latest;
  }

  /// The columns are the states with the largest `latest.masses`, so this is a second pass.
  RoundTable tabulate_rounds(const std::vector<long>& rounds, const RoundMasses& latest) {
    const States states = options.states.select_states(latest.masses, options.default_state_count);
    RoundTable table;
    for (const std::size_t state : states) table.state_names.emplace_back(game.name(state));
    invoke_callback(callbacks.on_table_header, table.state_names);
    const Observer observer = stopwatch.measure([&] { return Observer(game, bits); });
    const auto compute_row = [&](long round) {
      const Enclosures masses =
          round == latest.round ? latest.masses : trajectory.at(round, budget);
      RoundRow row{round, {}, observer(masses)};
      for (const std::size_t state : states) row.masses.push_back(masses[state]);
      return row;
    };
    try {
      for (const long round : rounds) {
        if (round > latest.round) break;
        RoundRow row = stopwatch.measure([&] { return compute_row(round); });
        invoke_callback(callbacks.on_row, row, bits);
        if (!callbacks.on_row) table.rows.push_back(std::move(row));
      }
    } catch (const OutOfBudget& error) {
      invoke_callback(context.on_warning,
                      fmt::format("some rounds are not shown: {}", error.what()));
      is_complete = false;
    }
    return table;
  }

  [[nodiscard]] LimitResult compute_limit() const {
    const Budget limit_budget(options.limits.get_step_limit(get_default_limit_steps(game)),
                              budget.get_deadline());
    Budget search_budget = limit_budget;
    LimitResult limit{find_limit(game, options.pools, bits, search_budget),
                      options.output_directory.has_value()};
    if (!limit.search.limit || !options.output_directory) return limit;
    if (const auto verified =
            certify_limit_search(game, options.pools, limit.search, limit_budget)) {
      const auto path = get_certificate_path(*options.output_directory);
      write_file(path, to_json(verified->certificate()), [&] { archive_file(path); });
      limit.certificate_path = path.string();
    }
    return limit;
  }
};

}  // namespace

void archive_limit_certificate(const std::filesystem::path& output_directory,
                               const OverwritePolicy& policy) {
  const auto path = get_certificate_path(output_directory);
  require_replaceable(path, is_foreign_to_certificates(path), policy);
  archive_file(path);
}

RunCommandResult run_game(const RunCommandOptions& options, const Context& context,
                          const RunCallbacks& callbacks) {
  const CommandScope scope(options.limits, context);
  if (options.output_directory) {
    archive_limit_certificate(
        *options.output_directory,
        make_overwrite_policy(options.force, {.tables = list_table_paths(options.game)}));
  }
  const Bits bits = resolve_bits(options.bits);
  long rounds = rounds_option.validate(options.rounds).value_or(default_run_rounds);
  if (!options.finds_limit && options.output_directory)
    throw InputError("--out is for the certificate of the limit, so it cannot go with --no-limit");
  std::vector<long> table_rounds = select_rounds(options, rounds);
  Budget budget = options.limits.make_budget();
  GameFromTable input = load_game(options.game, Curators::both, options.limits, context);
  GameRunner runner{options, context, callbacks, input.game, bits, budget};
  if (!options.rounds) {
    rounds = clamp_default_rounds(input.game, options.pools, rounds, budget, context);
    table_rounds = select_rounds(options, rounds);
  }
  invoke_callback(callbacks.on_game, input);

  RoundMasses latest = runner.advance_to(rounds);
  std::optional<RoundTable> table;
  if (!table_rounds.empty()) table = runner.tabulate_rounds(table_rounds, latest);
  invoke_callback(callbacks.on_trajectory, input, latest.round);
  std::optional<LimitResult> limit;
  if (options.finds_limit) limit = runner.stopwatch.measure([&] { return runner.compute_limit(); });
  const Bits working_bits = runner.trajectory.get_working_bits();
  return {.input = std::move(input),
          .pools = options.pools,
          .bits = bits,
          .working_bits = working_bits,
          .last_round = latest.round,
          .masses = std::move(latest.masses),
          .table = std::move(table),
          .limit = std::move(limit),
          .seconds = runner.stopwatch.get_seconds(),
          .status = runner.is_complete ? ExitStatus::success : ExitStatus::undecided};
}

}  // namespace trilemma::commands
