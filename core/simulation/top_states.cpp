#include "core/simulation/top_states.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace trilemma {

std::vector<long> select_evenly_spaced_rounds(long last, long count) {
  const long step = std::max(1L, (last + count - 2) / (count - 1));
  std::vector<long> rounds;
  for (long round = 0; round < last; round += step) rounds.push_back(round);
  rounds.push_back(last);
  return rounds;
}

TopStates track_top_states(const MassesByRound& get_masses, std::vector<long> rounds,
                           std::size_t count) {
  std::map<std::size_t, double> peaks;
  std::optional<Enclosures> last;
  for (const long round : rounds) {
    last = get_masses(round);
    for (const std::size_t state : last->find_top_states(count)) {
      const double log_mass = last->get_approximate_log(state);
      double& peak = peaks.try_emplace(state, log_mass).first->second;
      peak = std::max(peak, log_mass);
    }
  }
  // Every log mass is at most 0, so a peak of 1 ranks these states first.
  for (const std::size_t state : last->find_top_states((count + 1) / 2)) peaks[state] = 1;

  TopStates result{.rounds = std::move(rounds)};
  std::vector<std::size_t>& states = result.states;
  for (const auto& [state, peak] : peaks) states.push_back(state);
  std::ranges::stable_sort(states, std::greater(), [&](std::size_t x) { return peaks[x]; });
  states.resize(std::min(count, states.size()));
  std::ranges::stable_sort(states, std::greater(),
                           [&](std::size_t x) { return last->get_approximate_log(x); });

  result.masses.resize(states.size());
  for (const long round : result.rounds) {
    const Enclosures masses = get_masses(round);
    for (std::size_t k = 0; k < states.size(); ++k) result.masses[k].push_back(masses[states[k]]);
  }
  return result;
}

}  // namespace trilemma
