#include "reports/text/limit.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/exact/numeric_environment.hpp"
#include "reports/text/numbers.hpp"
#include "reports/text/state_names.hpp"

namespace trilemma::reports {
namespace {

std::string format_maximiser_outcome(const Game& game, const Reward& reward,
                                     const GameLimit& limit) {
  const std::vector<std::size_t> maximisers = reward.get_input_column().argmax();
  const bool is_in_support = has_maximiser_in_support(reward, limit.support);
  const char* singular = is_in_support ? "favourite is among the winners" : "favourite dies out";
  const char* plural = is_in_support ? "favourites include a winner" : "favourites die out";
  return fmt::format("{}: {}", maximisers.size() == 1 ? singular : plural,
                     format_state_list(game, maximisers));
}

/// A rate that would be rounded to 1 is formatted as its distance from 1.
std::string format_rate(const Interval& rate) {
  const Interval distance = Interval(1, {}) - rate;
  return distance.is_positive() && distance.hi_double() < 1e-11
             ? "1 - " + format_enclosure(distance, 6)
             : format_enclosure(rate, 12);
}

}  // namespace

std::vector<std::string> make_limit_lines(const Game& game, const commands::LimitResult& result) {
  const NumericEnvironment environment;
  const LimitSearch& search = result.search;
  if (!search.limit) return {"Limit: undecided, because " + search.failure_reason};
  const GameLimit& limit = *search.limit;
  std::vector<std::string> lines{
      "Limit: all mass ends on " + format_state_list(game, limit.support, limit.masses),
      "the Owner's " + format_maximiser_outcome(game, game.owner(), limit),
      "the Public's " + format_maximiser_outcome(game, game.public_reward(), limit)};
  if (limit.C == "0") {
    lines.emplace_back("p0 is a fixed point");
  } else {
    lines.push_back("the rest decays at the rate " + format_rate(limit.rate));
    lines.push_back(fmt::format("in every round t it is at most {} * {}^t", limit.C, limit.rho));
  }
  if (result.is_certificate_requested) {
    lines.push_back("certificate " +
                    result.certificate_path.value_or("none: the checker did not get that far"));
  }
  return lines;
}

std::string format_limit(const Game& game, const commands::LimitResult& result) {
  return fmt::format("{}\n", fmt::join(make_limit_lines(game, result), "\n  "));
}

}  // namespace trilemma::reports
