#include "commands/weights.hpp"

#include <cassert>
#include <ctime>
#include <utility>

#include "core/fast/weights.hpp"
#include "core/runtime/stopwatch.hpp"

namespace trilemma::commands {

WeightsResult run_weights(const WeightsOptions& options, const Context& context) {
  const CommandScope scope(options.limits, context);
  const Bits bits = resolve_bits(options.bits);
  Budget budget = options.limits.make_budget();
  GameFromTable input = load_game(options.game, Curators::owner_only, options.limits, context);
  const Game& game = input.game;
  Stopwatch stopwatch;
  const std::clock_t start = std::clock();
  Enclosures weights = stopwatch.measure(
      [&] { return certified_weights(game.owner(), game.masses(), options.pool, bits, budget); });
  const double cpu_seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  return {std::move(input),        options.pool, bits, std::move(weights),
          stopwatch.get_seconds(), cpu_seconds};
}

void run_weight_bounds(const WeightsOptions& options, BoundArrays bounds, const Context& context) {
  const CommandScope scope(options.limits, context);
  const Bits bits = resolve_bits(options.bits);
  Budget budget = options.limits.make_budget();
  const Game game = load_game(options.game, Curators::owner_only, options.limits, context).game;
  assert(bounds.lo.size() == game.size() && bounds.hi.size() == game.size());
  write_weight_bounds(game.owner(), game.masses(), options.pool, bits, bounds, budget);
}

}  // namespace trilemma::commands
