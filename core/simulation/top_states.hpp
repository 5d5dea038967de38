#pragma once

#include <functional>
#include <vector>

#include "core/fast/enclosures.hpp"

namespace trilemma {

/// The masses in a round. Rounds are requested in increasing order, from 0 again for a second pass.
using MassesByRound = std::function<Enclosures(long round)>;

/// Up to `count` rounds from 0 to `last`, evenly spaced.
[[nodiscard]] std::vector<long> select_evenly_spaced_rounds(long last, long count);

/// The states selected for display, and their masses.
struct TopStates {
  /// Sorted by decreasing final mass.
  std::vector<std::size_t> states;
  std::vector<long> rounds;
  /// Indexed by position in `states`, then in `rounds`.
  std::vector<std::vector<Interval>> masses;
};

/// Selects `count` states: half with the largest final mass, and the rest with the largest peak
/// mass over `rounds`.
[[nodiscard]] TopStates track_top_states(const MassesByRound& get_masses, std::vector<long> rounds,
                                         std::size_t count);

}  // namespace trilemma
