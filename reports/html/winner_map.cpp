#include "reports/html/winner_map.hpp"

#include <algorithm>

#include "reports/html/plot.hpp"
#include "reports/text/state_names.hpp"

namespace trilemma::reports {
namespace {

using commands::WinnerMap;

class SupportLegend {
 public:
  /// A letter on a background colour, which identify `support`.
  Html render_key(const char* tag, const std::optional<States>& support) {
    if (!support) {
      has_undecided_ = true;
      return Html("<{0} class='key open'>?</{0}>", tag);
    }
    const std::size_t index = std::ranges::find(supports_, *support) - supports_.begin();
    if (index == supports_.size()) supports_.push_back(*support);
    const std::string letter =
        index < 26 ? std::string(1, static_cast<char>('A' + index)) : std::to_string(index + 1);
    return Html("<{0} class='key s{1}'>{2}</{0}>", tag, index % Plot::style_count, letter);
  }

  Html render_entries(const Game& game, const States& owner_optima) {
    Html entries;
    for (const States& support : supports_) {
      std::string name = format_state_name(game, support.front());
      if (support.size() > 1) name += fmt::format(" and {} tied with it", support.size() - 1);
      if (std::ranges::binary_search(owner_optima, support.front())) name += " (Owner's favourite)";
      entries += Html("<li>{}<span>{}</span></li>", render_key("span", support), name);
    }
    if (has_undecided_)
      entries += Html("<li>{}<span>undecided</span></li>", render_key("span", {}));
    return Html("<ul class='legend'>{}</ul>", entries);
  }

 private:
  std::vector<States> supports_;
  bool has_undecided_ = false;
};

}  // namespace

Html render_winner_map(const Game& game, const std::optional<WinnerMap>& map) {
  const char* const title = "Who wins";
  if (!map) {
    return render_figure(title, {},
                         fmt::format("Drawn for games of up to {} states.", WinnerMap::max_states));
  }
  const States owner_optima = game.owner().get_input_column().argmax();
  SupportLegend legend;
  Html rows;
  for (std::size_t row = 0; row < map->supports.size(); ++row) {
    Html cells;
    for (const auto& support : map->supports[row]) cells += legend.render_key("td", support);
    rows += Html("<tr><th>{}</th>{}</tr>\n", WinnerMap::initial_masses[row], cells);
  }
  Html pools;
  for (const char* size : WinnerMap::pool_sizes) pools += Html("<th>{}</th>", size);
  return render_figure(
      title,
      Html("<table class='map'>{}<tr><th>K=M</th>{}</tr></table>{}", rows, pools,
           legend.render_entries(game, owner_optima)),
      fmt::format("The certified limit by pool size (columns) and by the starting mass of "
                  "{}, the Owner's favourite (rows). The other states share the rest in "
                  "their given proportions.",
                  format_state_name(game, owner_optima.front())));
}

}  // namespace trilemma::reports
