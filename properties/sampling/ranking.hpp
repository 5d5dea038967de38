#pragma once

#include <optional>
#include <vector>

#include "core/runtime/random.hpp"
#include "properties/sampling/space.hpp"

namespace trilemma::search {

/// The order type of a reward: each state's level, from 0 to levels - 1 with none unused.
struct Ranking {
  std::vector<int> level;
  int level_count = 1;

  [[nodiscard]] bool is_maximiser(std::size_t state) const {
    return level[state] == level_count - 1;
  }
};

/// Draws a ranking, with or without ties. If set, `maximiser_count` fixes the number of maximisers.
void draw_ranking(int states, std::optional<int> maximiser_count, Random& random, Ranking& out);

/// Draws a maximiser count for a reward that allows a second reward to be in `regime` with it.
int draw_maximiser_count(int states, Regime regime, Random& random);

/// Draws a ranking whose maximisers are in `regime` with those of `other`, if that is possible.
void draw_ranking(const Ranking& other, Regime regime, std::optional<int> maximiser_count,
                  Random& random, Ranking& out);

}  // namespace trilemma::search
