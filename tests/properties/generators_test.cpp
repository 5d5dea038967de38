#include "properties/generators.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <set>

#include "core/language/input_error.hpp"

namespace trilemma::gen {
namespace {

rc::Shrinkable<DrawnGame> draw_game(const rc::Gen<DrawnGame>& generator, std::uint64_t seed) {
  return generator(rc::Random(rc::Random::Key{seed, 0, 0, 0}), rc::kNominalSize);
}

Regime classify_regime(const Game& game) {
  const auto a = game.owner().get_input_column().argmax();
  const auto b = game.public_reward().get_input_column().argmax();
  if (a == b) return Regime::perfect;
  if (std::ranges::includes(a, b) || std::ranges::includes(b, a)) return Regime::nested;
  return std::ranges::find_first_of(a, b) == a.end() ? Regime::disjoint : Regime::partial;
}

TEST(Generators, DrawGamesOfRequestedRegimeWithTiesZerosAndEveryScale) {
  for (const Regime regime : all_regimes) {
    const auto generator = games({.regime = regime});
    std::set<std::string> observed_features;
    for (std::uint64_t seed = 0; seed < 300; ++seed) {
      const DrawnGame drawn = draw_game(generator, seed).value();
      ASSERT_EQ(classify_regime(drawn.game), regime) << drawn;
      const double range = std::ranges::max(drawn.r_O) - std::ranges::min(drawn.r_O);
      if (std::ranges::count(drawn.p0, 0.0) > 0) observed_features.insert("zero mass");
      if (std::ranges::count(drawn.r_O, drawn.r_O[0]) > 1) observed_features.insert("tie");
      if (range > 0 && range < 1e-3) observed_features.insert("tiny gap");
      if (range > 20) observed_features.insert("huge gap");
      if (drawn.K == 2 || drawn.K > 1'000'000)
        observed_features.insert(drawn.K == 2 ? "pair" : "huge pool");
    }
    EXPECT_EQ(observed_features.size(), 6U) << name_of(regime);
  }
}

TEST(Generators, ShrinkToTheSmallestGameOfTheRegime) {
  const auto generator = games({.regime = Regime::partial, .full_support = true});
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const DrawnGame minimal_game =
        rc::shrinkable::findLocalMin(draw_game(generator, seed), [](const DrawnGame&) {
          return true;
        }).first;
    EXPECT_EQ(classify_regime(minimal_game.game), Regime::partial);
    EXPECT_EQ(minimal_game.p0, std::vector<double>(3, 1.0 / 3)) << minimal_game;
    EXPECT_EQ(minimal_game.K, 2);
  }
}

TEST(Generators, RejectRegimeThatNeedsMoreStates) {
  EXPECT_THROW(games({.regime = Regime::partial, .most_states = 2}), InputError);
}

}  // namespace
}  // namespace trilemma::gen
