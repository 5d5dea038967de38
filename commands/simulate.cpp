#include "commands/simulate.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/fast/trajectory.hpp"
#include "core/language/input_error.hpp"
#include "core/runtime/stopwatch.hpp"
#include "core/simulation/accumulating_trajectory.hpp"

namespace trilemma::commands {
namespace {

constexpr long default_simulated_rounds = 20;
constexpr long default_state_count = 6;
/// Far narrower than any confidence band, and within double precision.
constexpr Bits default_bits{20};
constexpr long max_reported_rounds = 201;

SamplingOptions make_sampling(const SimulateOptions& options) {
  SamplingOptions sampling{options.pools};
  sampling.rounds = rounds_option.validate(options.rounds).value_or(default_simulated_rounds);
  sampling.batch_size = batch_option.validate(options.batch_size).value_or(sampling.batch_size);
  sampling.initial_size =
      first_size_option.validate(options.first_size).value_or(sampling.batch_size);
  sampling.replicates =
      replicates_option.validate(options.replicate_count).value_or(sampling.replicates);
  sampling.seed = seed_option.validate(options.seed).value_or(1);
  sampling.dataset = options.dataset;
  return sampling;
}

TopStates certify_masses(const Game& game, const SamplingOptions& sampling, Bits bits,
                         std::size_t state_count, Budget& budget) {
  const auto track_states = [&](auto trajectory) {
    return track_top_states([&](long round) { return trajectory.at(round, budget); },
                            select_evenly_spaced_rounds(sampling.rounds, max_reported_rounds),
                            state_count);
  };
  if (sampling.dataset == Dataset::replaced)
    return track_states(Trajectory(game, sampling.pools, bits));
  return track_states(AccumulatingTrajectory(game, sampling.pools, sampling.initial_size,
                                             sampling.batch_size, bits));
}

Dataset parse_dataset(const Arguments& arguments) {
  const std::string text = arguments.get_text("--dataset").value_or("replace");
  if (text == "replace") return Dataset::replaced;
  if (text == "accumulate") return Dataset::accumulating;
  throw InputError(fmt::format("--dataset must be replace or accumulate, not {}", text));
}

}  // namespace

SimulateOptions parse_simulate_options(const Arguments& arguments, GameSource game) {
  return {.game = std::move(game),
          .pools = parse_pools(arguments),
          .rounds = arguments.get_integer(rounds_option),
          .batch_size = arguments.get_integer(batch_option),
          .first_size = arguments.get_integer(first_size_option),
          .replicate_count = arguments.get_integer(replicates_option),
          .seed = arguments.get_integer(seed_option),
          .dataset = parse_dataset(arguments),
          .bits = arguments.get_integer(bits_option),
          .state_count = arguments.get_integer(simulated_top_option),
          .limits = arguments.get_limits()};
}

SimulateResult run_simulate(const SimulateOptions& options, const Context& context) {
  const CommandScope scope(options.limits, context);
  SamplingOptions sampling = make_sampling(options);
  const Bits bits = resolve_bits(options.bits, default_bits);
  const long state_count =
      simulated_top_option.validate(options.state_count).value_or(default_state_count);
  Budget budget = options.limits.make_budget();
  SimulateResult result{load_game(options.game, Curators::both, options.limits, context), sampling,
                        bits};
  const Game& game = result.input.game;
  if (sampling.dataset == Dataset::replaced && !options.rounds) {
    sampling.rounds = clamp_default_rounds(game, sampling.pools, sampling.rounds, budget, context);
    result.sampling = sampling;
  }
  Stopwatch stopwatch;
  result.certified =
      stopwatch.measure([&] { return certify_masses(game, sampling, bits, state_count, budget); });
  result.sampled = stopwatch.measure(
      [&] { return simulate_loop(game, sampling, result.certified.states, budget); });
  result.seconds = stopwatch.get_seconds();
  if (result.sampled.replicates != sampling.replicates) result.status = ExitStatus::undecided;
  return result;
}

}  // namespace trilemma::commands
