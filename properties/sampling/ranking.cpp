#include "properties/sampling/ranking.hpp"

#include <algorithm>

namespace trilemma::search {
namespace {

constexpr int unranked = -1;
constexpr int maximiser_marker = -2;

/// Draws from [min_count, max_count], biased towards small values and the bounds.
int draw_count(int min_count, int max_count, Random& random) {
  if (max_count <= min_count || random.draw_bernoulli(0.4)) return std::min(min_count, max_count);
  const int span = max_count - min_count + 1;
  return min_count + random.draw_index(random.draw_bernoulli(0.5) ? span : std::min(span, 3));
}

/// Marks `count` of the `available_count` eligible states as maximisers, uniformly at random.
template <typename Eligible>
void mark_maximisers(int count, int available_count, Eligible is_eligible, Random& random,
                     Ranking& out) {
  for (std::size_t x = 0; x < out.level.size() && count > 0; ++x) {
    if (!is_eligible(x) || random.draw_index(available_count--) >= count) continue;
    out.level[x] = maximiser_marker;
    --count;
  }
}

/// Returns the number of levels. There are mostly few, since exact weights cost time for each
/// level.
int assign_shuffled_levels(Random& random, Ranking& out) {
  const auto unranked_count = static_cast<int>(std::ranges::count(out.level, unranked));
  const int level_count = std::min(
      unranked_count, random.draw_bernoulli(0.9) ? 1 << random.draw_index(5) : unranked_count);
  std::vector<int> levels(static_cast<std::size_t>(unranked_count));
  for (int k = 0; k < unranked_count; ++k) {
    levels[k] = k % level_count;
    std::swap(levels[k], levels[random.draw_index(k + 1)]);
  }
  auto next = levels.begin();
  for (int& level : out.level) level = level == unranked ? *next++ : level;
  return level_count;
}

/// Returns the number of levels. This takes quadratic time.
int insert_levels(Random& random, Ranking& out) {
  const double tie_probability =
      random.draw_bernoulli(0.6) ? 0 : (random.draw_bernoulli(0.25) ? 1 : 0.5);
  int level_count = 0;
  for (std::size_t x = 0; x < out.level.size(); ++x) {
    if (out.level[x] == maximiser_marker) continue;
    if (level_count > 0 && tie_probability > 0 && random.draw_bernoulli(tie_probability)) {
      out.level[x] = random.draw_index(level_count);
      continue;
    }
    const int position = random.draw_index(++level_count);
    for (std::size_t y = 0; y < x; ++y) out.level[y] += out.level[y] >= position ? 1 : 0;
    out.level[x] = position;
  }
  return level_count;
}

/// Puts the unranked states in a random order below the maximisers.
void rank_remaining_states(Random& random, Ranking& out) {
  constexpr std::size_t max_inserted_states = 500;
  const int level_count = out.level.size() > max_inserted_states
                              ? assign_shuffled_levels(random, out)
                              : insert_levels(random, out);
  std::replace(out.level.begin(), out.level.end(), maximiser_marker, level_count);
  out.level_count = level_count + 1;
}

}  // namespace

void draw_ranking(int states, std::optional<int> maximiser_count, Random& random, Ranking& out) {
  out.level.assign(static_cast<std::size_t>(states), unranked);
  // A constant reward is drawn with a low probability.
  const int count =
      maximiser_count
          ? *maximiser_count
          : (random.draw_bernoulli(0.6)
                 ? 1
                 : draw_count(1, states - (random.draw_bernoulli(0.8) ? 1 : 0), random));
  mark_maximisers(
      std::clamp(count, 1, states), states, [](std::size_t) { return true; }, random, out);
  rank_remaining_states(random, out);
}

int draw_maximiser_count(int states, Regime regime, Random& random) {
  if (regime == Regime::partial) return draw_count(2, states - 1, random);
  return draw_count(
      1, regime == Regime::disjoint || random.draw_bernoulli(0.9) ? states - 1 : states, random);
}

void draw_ranking(const Ranking& other, Regime regime, std::optional<int> maximiser_count,
                  Random& random, Ranking& out) {
  const auto states = static_cast<int>(other.level.size());
  const auto other_maximiser_count =
      static_cast<int>(std::count(other.level.begin(), other.level.end(), other.level_count - 1));
  const int other_non_maximiser_count = states - other_maximiser_count;
  int shared_count = other_maximiser_count;
  int exclusive_count = 0;
  if (regime == Regime::disjoint) shared_count = 0;
  const bool is_strict_subset =
      regime == Regime::nested && other_maximiser_count > 1 &&
      (maximiser_count ? *maximiser_count < other_maximiser_count
                       : other_non_maximiser_count == 0 || random.draw_bernoulli(0.6));
  if (regime == Regime::partial)
    shared_count = draw_count(
        1, std::min(other_maximiser_count, maximiser_count.value_or(other_maximiser_count)) - 1,
        random);
  if (is_strict_subset)
    shared_count = maximiser_count.value_or(draw_count(1, other_maximiser_count - 1, random));
  if (regime != Regime::perfect && !is_strict_subset)
    exclusive_count = maximiser_count
                          ? std::min(*maximiser_count - shared_count, other_non_maximiser_count)
                          : draw_count(1, other_non_maximiser_count, random);
  if (shared_count <= 0 && exclusive_count <= 0)
    return draw_ranking(states, maximiser_count, random, out);

  out.level.assign(other.level.size(), unranked);
  mark_maximisers(
      shared_count, other_maximiser_count, [&](std::size_t x) { return other.is_maximiser(x); },
      random, out);
  mark_maximisers(
      exclusive_count, other_non_maximiser_count,
      [&](std::size_t x) { return !other.is_maximiser(x); }, random, out);
  rank_remaining_states(random, out);
}

}  // namespace trilemma::search
