#include "reports/text/state_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/input/text_input.hpp"
#include "reports/text/numbers.hpp"

namespace trilemma::reports {

std::string format_state_list(const Game& game, const States& states,
                              const std::vector<Interval>& masses) {
  constexpr std::size_t max_listed_states = 8;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(states.size(), max_listed_states); ++i) {
    names.push_back(truncate_text(game.name(states[i])));
    if (masses.size() > 1) names.back() += fmt::format(" ({})", format_enclosure(masses[i], 6));
  }
  if (names.size() < states.size()) {
    names.push_back(fmt::format("and {} more", states.size() - names.size()));
  }
  return fmt::format("{}", fmt::join(names, ", "));
}

std::string format_state_name(const Game& game, std::size_t state) {
  return truncate_text(game.name(state), 60);
}

}  // namespace trilemma::reports
