#pragma once

#include <rapidcheck/Gen.h>

#include <optional>
#include <ostream>
#include <vector>

#include "core/exact/instance.hpp"
#include "core/game/game.hpp"
#include "core/game/regime.hpp"

/// RapidCheck generators for your own properties. They draw as the search does, with ties, zero
/// masses, and gaps and pools of every scale, and they shrink as it does, staying in their regime.
///
///   rc::check([] {
///     const auto drawn = *trilemma::gen::games({.regime = trilemma::Regime::partial});
///     RC_ASSERT(my_weights(drawn.p0, drawn.r_O, drawn.K).size() == drawn.p0.size());
///   });
namespace trilemma::gen {

/// A game with its pool sizes, exactly and in doubles.
struct DrawnGame {
  Game game;
  std::vector<double> r_O;
  std::vector<double> r_P;
  std::vector<double> p0;
  long K = 2;
  long M = 2;
};

/// Prints the exact values in the claim language.
std::ostream& operator<<(std::ostream& out, const DrawnGame& drawn);

struct GameOptions {
  /// Any regime if empty. Partial alignment requires at least three states.
  std::optional<Regime> regime;
  bool full_support = false;
  int most_states = 8;
  long largest_pool = 1'000'000'000;
};

/// Throws InputError if no game meets the options.
rc::Gen<DrawnGame> games(const GameOptions& options = {});

/// Generates instances that certainly meet the hypotheses of `claim`, with a value for each
/// variable in declaration order. Throws rc::GenerationFailure if none is found.
rc::Gen<Instance> instances(const Claim& claim);

}  // namespace trilemma::gen
